"""A card to draw on. Its own light ground reads the same in Discord's dark and light themes."""

import io
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

Spot = tuple[float, float]

WIDTH, MARGIN = 800, 32
# Drawn this many times too large and then reduced, which smooths the edges.
FINENESS = 2
PAPER, INK, MUTED, RULE = "#ffffff", "#1d2129", "#565d6b", "#dde1e7"
# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, ORANGE, GREEN, PURPLE, GREY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#c3c8d1"


@cache
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    file = files("font_roboto") / "files" / ("Roboto-Bold.ttf" if bold else "Roboto-Regular.ttf")
    return ImageFont.truetype(str(file), size * FINENESS, layout_engine=ImageFont.Layout.BASIC)


def text_width(text: str, size: int, bold: bool = False) -> float:
    return _font(size, bold).getlength(text) / FINENESS


def can_write(letter: str) -> bool:
    """Whether the font has this letter, and does not draw an empty box for it."""
    font = _font(24, False)
    return bytes(font.getmask(letter)) != bytes(font.getmask("\uffff"))


def _fine(*spots: Spot) -> list[Spot]:
    return [(x * FINENESS, y * FINENESS) for x, y in spots]


class Canvas:
    def __init__(self, height: int, title: str) -> None:
        self._image = Image.new("RGB", (WIDTH * FINENESS, height * FINENESS), PAPER)
        self._draw = ImageDraw.Draw(self._image)
        self.text((MARGIN, 48), title, 36, bold=True)

    def text(
        self, spot: Spot, text: str, size: int, colour: str = INK, anchor: str = "lm",
        bold: bool = False, room: float = WIDTH - 2 * MARGIN,
    ) -> None:  # fmt: skip
        """Shrinks to fit `room`, since languages differ in length."""
        while size > 12 and text_width(text, size, bold) > room:
            size -= 1
        self._draw.text(_fine(spot)[0], text, colour, _font(size, bold), anchor)

    def line(self, spots: Sequence[Spot], colour: str, width: int) -> None:
        self._draw.line(_fine(*spots), colour, width * FINENESS, joint="curve")

    def dashes(self, left: float, right: float, y: float) -> None:
        for x in range(int(left), int(right), 16):
            self.line([(x, y), (min(x + 9, right), y)], INK, 2)

    def box(self, corner: Spot, opposite: Spot, colour: str, radius: int = 0) -> None:
        self._draw.rounded_rectangle(_fine(corner, opposite), radius * FINENESS, colour)

    def area(self, spots: Sequence[Spot], colour: str) -> None:
        """A see-through wash, so that two may overlap."""
        ImageDraw.Draw(self._image, "RGBA").polygon(_fine(*spots), f"{colour}38")

    def ring(self, centre: Spot, radius: float, colour: str, width: int) -> None:
        self._draw.circle(_fine(centre)[0], radius * FINENESS, None, colour, width * FINENESS)

    def polygon(self, centre: Spot, radius: float, sides: int, turn: float, colour: str) -> None:
        self._draw.regular_polygon((*_fine(centre)[0], radius * FINENESS), sides, turn, colour)

    def png(self) -> bytes:
        file = io.BytesIO()
        self._image.reduce(FINENESS).save(file, "PNG", compress_level=3)
        return file.getvalue()


class Illustrated(NamedTuple):
    """`draw` returns a PNG. It is slow, and can be sent to another process."""

    text: str
    alt_text: str
    draw: Callable[[], bytes]


def writable(name: str, otherwise: str) -> str:
    """Fancy letters become plain and emoji are dropped. Other scripts give `otherwise`."""
    name = unicodedata.normalize("NFKC", name)
    kept = "".join(filter(can_write, name)).strip()
    lost_letters = any(letter.isalnum() and letter not in kept for letter in name)
    return kept if any(map(str.isalnum, kept)) and not lost_letters else otherwise
