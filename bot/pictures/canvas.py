"""A card to draw on. Its own dark ground reads the same in Discord's dark and light themes."""

import io
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from PIL import Image, ImageChops, ImageColor, ImageDraw, ImageFont

Spot = tuple[float, float]

WIDTH, MARGIN = 800, 32
# Drawn this many times too large and then reduced, which smooths the edges.
FINENESS = 2
# A phone shows the card 300 pixels wide, so nothing smaller than SMALL can be read.
SMALL, BODY, TITLE = 28, 34, 40
PAPER, PANEL, RULE, GREY = "#171a26", "#242939", "#363d52", "#69738d"
INK, MUTED = "#f4f6fb", "#a6b0c5"
# Okabe and Ito's hues, which stay apart for colour-blind readers, made lighter for this ground.
BLUE, ORANGE, GREEN, PURPLE = "#56b4f5", "#f5823c", "#35d0a0", "#de8fc0"
MEDAL_COLOURS = "#f7c440", "#c9d1e0", "#dc925a"


def tint(colour: str, strength: float, ground: str = PAPER) -> str:
    """`colour` laid thinly over `ground`. Up to a strength of 0.4, INK is legible on it."""
    ends = zip(ImageColor.getrgb(ground), ImageColor.getrgb(colour), strict=True)
    return "#" + "".join(f"{round(old + (new - old) * strength):02x}" for old, new in ends)


@cache
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    file = files("font_roboto") / "files" / ("Roboto-Bold.ttf" if bold else "Roboto-Regular.ttf")
    return ImageFont.truetype(str(file), size * FINENESS, layout_engine=ImageFont.Layout.BASIC)


def text_width(text: str, size: int, bold: bool = False) -> float:
    return _font(size, bold).getlength(text) / FINENESS


def _can_write(letter: str) -> bool:
    """Whether the font has this letter, and does not draw an empty box for it."""
    font = _font(24, False)
    return bytes(font.getmask(letter)) != bytes(font.getmask("\uffff"))


def _fine(*spots: Spot) -> list[Spot]:
    return [(x * FINENESS, y * FINENESS) for x, y in spots]


class Canvas:
    def __init__(self, height: int, title: str = "") -> None:
        self._image = Image.new("RGB", (WIDTH * FINENESS, height * FINENESS), PAPER)
        self._draw = ImageDraw.Draw(self._image)
        self.text((MARGIN, 48), title, TITLE, bold=True)

    def text(
        self,
        spot: Spot,
        text: str,
        size: int,
        colour: str = INK,
        anchor: str = "lm",
        bold: bool = False,
        room: float = WIDTH - 2 * MARGIN,
    ) -> None:
        """Shrinks to fit `room`, since languages differ in length."""
        while size > 12 and text_width(text, size, bold) > room:
            size -= 1
        self._draw.text(_fine(spot)[0], text, colour, _font(size, bold), anchor)

    def line(self, spots: Sequence[Spot], colour: str, width: int) -> None:
        self._draw.line(_fine(*spots), colour, width * FINENESS, joint="curve")

    def box(self, corner: Spot, opposite: Spot, colour: str, radius: int = 0) -> None:
        self._draw.rounded_rectangle(_fine(corner, opposite), radius * FINENESS, colour)

    def area(self, spots: Sequence[Spot], colour: str) -> None:
        """A see-through wash, so that two may overlap."""
        ImageDraw.Draw(self._image, "RGBA").polygon(_fine(*spots), f"{colour}38")

    def shape(self, corners: Sequence[Spot], colour: str) -> None:
        self._draw.polygon(_fine(*corners), colour)

    def fade(self, edge: Sequence[Spot], floor: float, colour: str) -> None:
        """A glow that hangs from the line `edge`, and dies away towards `floor`."""
        outline = _fine(*edge, (edge[-1][0], floor), (edge[0][0], floor))
        top = round(min(y for _, y in outline))
        size = self._image.width, max(round(floor * FINENESS) - top, 1)
        glow = Image.linear_gradient("L").point(lambda depth: 96 - depth // 3)
        glow = glow.resize(size, Image.Resampling.NEAREST)
        mask = Image.new("L", size)
        ImageDraw.Draw(mask).polygon([(x, y - top) for x, y in outline], 255)
        self._image.paste(colour, (0, top), ImageChops.darker(glow, mask))

    def ring(self, centre: Spot, radius: float, colour: str, width: int) -> None:
        self._draw.circle(_fine(centre)[0], radius * FINENESS, None, colour, width * FINENESS)

    def dot(self, centre: Spot, radius: float, colour: str) -> None:
        self._draw.circle(_fine(centre)[0], radius * FINENESS, colour)

    def polygon(self, centre: Spot, radius: float, sides: int, turn: float, colour: str) -> None:
        self._draw.regular_polygon((*_fine(centre)[0], radius * FINENESS), sides, turn, colour)

    def image(self) -> Image.Image:
        return self._image.reduce(FINENESS)

    def png(self) -> bytes:
        file = io.BytesIO()
        self.image().save(file, "PNG", compress_level=3)
        return file.getvalue()


class Illustrated(NamedTuple):
    """A report with a picture. `draw` returns it as a PNG, and can be sent to another process."""

    text: str
    alt_text: str
    draw: Callable[[], bytes]


def writable(name: str) -> str:
    """A name without its emoji and ornaments. Nothing, if the font lacks one of its letters."""
    kept = ""
    for sign in unicodedata.normalize("NFKC", name):
        # Stacked accents would run over other lines, and invisible signs must not split a word.
        if unicodedata.category(sign) in ("Mn", "Me", "Cf"):
            continue
        if sign.isprintable() and _can_write(sign):
            kept += sign
        elif sign.isalnum():
            return ""
        else:
            kept += " "
    return " ".join(kept.split())
