"""Heat maps of a board's first moves."""

from typing import NamedTuple

from PIL import ImageColor

from bot.pictures.canvas import BLUE, INK, MARGIN, MUTED, ORANGE, PAPER, WIDTH, Canvas

TOP, GAP, LARGEST_TILE = 136, 3, 118
# Room for a map's caption below it, and for the next map's title.
BELOW, ABOVE = 64, 52
PALE = "#eef0f3"


class Tile(NamedTuple):
    """`value` is from −1 to 1."""

    value: float = 0
    label: str = "?"


class HeatMap(NamedTuple):
    title: str
    caption: str
    tiles: list[Tile]


def _heat(value: float) -> str:
    ends = ImageColor.getrgb(PALE), ImageColor.getrgb(BLUE if value > 0 else ORANGE)
    mixed = (pale + (deep - pale) * min(abs(value), 1) for pale, deep in zip(*ends, strict=True))
    return "#" + "".join(f"{round(part):02x}" for part in mixed)


def _draw_map(
    canvas: Canvas,
    heat: HeatMap,
    columns: int,
    pitch: float,
    middle: float,
    top: float,
    room: float,
) -> None:
    canvas.text((middle, top - 26), heat.title, 26, INK, "mm", bold=True, room=room)
    for index, (value, label) in enumerate(heat.tiles):
        x, y = middle + (index % columns - columns / 2) * pitch, top + index // columns * pitch
        canvas.box((x + GAP, y + GAP), (x + pitch - GAP, y + pitch - GAP), _heat(value), 8)
        colour = PAPER if abs(value) > 0.7 else INK
        canvas.text((x + pitch / 2, y + pitch / 2), label, 30, colour, "mm", room=pitch - 12)
    bottom = top + len(heat.tiles) // columns * pitch
    canvas.text((middle, bottom + 28), heat.caption, 22, MUTED, "mm", room=room)


def draw_heat_maps(title: str, columns: int, maps: list[HeatMap]) -> bytes:
    """Side by side, unless the tiles would be too narrow for their labels."""
    across = len(maps) if columns <= 5 else 1
    room = (WIDTH - MARGIN) / across - MARGIN
    pitch = min(room / columns, LARGEST_TILE)
    height = len(maps[0].tiles) // columns * pitch + BELOW + ABOVE
    canvas = Canvas(round(TOP - ABOVE + height * len(maps) / across), title)
    for index, heat in enumerate(maps):
        row, column = divmod(index, across)
        middle = MARGIN + room / 2 + column * (room + MARGIN)
        _draw_map(canvas, heat, columns, pitch, middle, TOP + row * height, room)
    return canvas.png()
