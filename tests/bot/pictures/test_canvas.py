"""What every picture shares."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ImageColor

from bot.pictures import canvas
from bot.pictures.canvas import SMALL, text_width, tint, writable
from bot.pictures.podium import STEP_WIDTH, name_lines


@pytest.mark.parametrize(
    ("name", "drawn"),
    [
        ("Zoë Ψ Юля", "Zoë Ψ Юля"),
        ("\U0001d400nn 🎮", "Ann"),
        ("Ann\tLee", "Ann Lee"),
        ("Ann🎮Lee", "Ann Lee"),
        ("A\u200bn\u0336\u0336n", "Ann"),
        ("007", "007"),
        *((name, "") for name in ("Annツ", "山田", "小明 (1234)", "민수", "مريم", "🎮", "\u200b")),
    ],
)
def test_a_name_loses_its_ornaments_but_never_a_letter(name, drawn):
    assert writable(name) == drawn


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.text(max_size=40))
def test_a_name_on_the_podium_is_whole_and_fits_or_is_left_out(name):
    lines = name_lines(name)
    assert " ".join(lines) in ("", writable(name))
    assert all(text_width(line, SMALL, bold=True) <= STEP_WIDTH for line in lines)


def test_a_long_name_takes_two_lines():
    assert name_lines("(deleted player)") == ["(deleted player)"]
    assert name_lines("Alexandra von Humboldt") == ["Alexandra", "von Humboldt"]
    assert name_lines("W" * 32) == []


def contrast(one, other):
    """By WCAG 2."""

    def luminance(colour):
        linear = (((part / 255 + 0.055) / 1.055) ** 2.4 for part in ImageColor.getrgb(colour))
        return sum(w * part for w, part in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    dark, light = sorted(map(luminance, (one, other)))
    return (light + 0.05) / (dark + 0.05)


def test_every_colour_for_text_is_legible_on_the_grounds():
    for colour in (canvas.BLUE, canvas.ORANGE, canvas.GREEN, canvas.PURPLE, *canvas.MEDAL_COLOURS):
        assert contrast(colour, canvas.PANEL) > 4.5 < contrast(canvas.INK, tint(colour, 0.4))
    assert contrast(canvas.MUTED, canvas.PANEL) > 4.5 and contrast(canvas.GREY, canvas.PAPER) > 3
