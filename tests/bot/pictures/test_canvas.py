"""What every picture shares."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ImageColor

from bot.pictures import canvas
from bot.pictures.canvas import BODY, shortened, text_width, tint, writable


@pytest.mark.parametrize(
    ("name", "drawn"),
    [
        ("Zoë Ψ Юля", "Zoë Ψ Юля"),
        ("\U0001d400nn 🎮", "Ann"),
        ("Ann\tLee", "Ann Lee"),
        ("Ann🎮Lee", "Ann Lee"),
        ("Annツ", "Ann"),
        ("A\u200bn\u0336\u0336n", "Ann"),
        ("007", "007"),
        ("小明", "XiaoMing"),
        ("小明 (1234)", "XiaoMing (1234)"),
        ("민수", "MinSu"),
        ("مريم", "mrym"),
        ("🎮", ":video_game:"),
        ("\u200b", "?"),
    ],
)
def test_a_name_keeps_what_the_font_can_draw(name, drawn):
    assert writable(name) == drawn


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.text(max_size=40))
def test_any_name_fits_on_one_line_of_its_room(name):
    drawn = shortened(writable(name), BODY, 200)
    assert drawn.isprintable() and 0 < text_width(drawn, BODY, bold=True) <= 200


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
