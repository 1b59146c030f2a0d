"""Heat maps of a board's first moves, and `classic`'s weights as bars."""

from typing import NamedTuple

from bot.pictures.canvas import BLUE, BODY, INK, MARGIN, ORANGE, PANEL, SMALL, WIDTH, Canvas, tint

GAP, LARGEST_TILE = 4, 130
# Room above a map for its title and caption, and the height of a bar's row.
HEADING, ROW = 116, 84


class Tile(NamedTuple):
    """On a map, `value` is from −1 to 1, or None for a mark."""

    value: float | None
    label: str


class HeatMap(NamedTuple):
    title: str
    caption: str
    tiles: list[Tile]


def draw_heat_maps(columns: int, maps: list[HeatMap]) -> bytes:
    """Side by side, unless the tiles would be too narrow for their labels."""
    across = len(maps) if columns <= 3 else 1
    room = (WIDTH - MARGIN) / across - MARGIN
    pitch = min(room / columns, LARGEST_TILE)
    height = HEADING + len(maps[0].tiles) // columns * pitch
    canvas = Canvas(round(height * len(maps) / across + MARGIN))
    for number, (title, caption, tiles) in enumerate(maps):
        middle = MARGIN + room / 2 + number % across * (room + MARGIN)
        top = HEADING + number // across * height
        canvas.text((middle, top - 72), title, BODY, INK, "mm", bold=True, room=room)
        canvas.text((middle, top - 30), caption, SMALL, INK, "mm", room=room)
        for index, (value, label) in enumerate(tiles):
            x, y = middle + (index % columns - columns / 2) * pitch, top + index // columns * pitch
            fill, ink = (INK, PANEL) if value is None else (_heat(value), INK)
            canvas.box((x + GAP, y + GAP), (x + pitch - GAP, y + pitch - GAP), fill, 12)
            centre = x + pitch / 2, y + pitch / 2
            canvas.text(centre, label, BODY, ink, "mm", bold=True, room=pitch - 20)
    return canvas.png()


def _heat(value: float) -> str:
    return tint(BLUE if value > 0 else ORANGE, 0.5 * abs(value) ** 0.7, PANEL)


def draw_weights(title: str, bars: list[tuple[str, Tile]]) -> bytes:
    canvas, room = Canvas(HEADING - 20 + ROW * len(bars), title), WIDTH - 2 * MARGIN
    longest = max(1.0, *(abs(tile.value or 0) for _, tile in bars))
    for row, (name, (value, label)) in enumerate(bars):
        y, weight = HEADING + ROW * row, value or 0
        canvas.text((MARGIN, y), name, SMALL, room=room - 130)
        canvas.text((WIDTH - MARGIN, y), label, SMALL, anchor="rm", bold=True)
        end, colour = MARGIN + room * abs(weight) / longest, BLUE if weight > 0 else ORANGE
        canvas.box((MARGIN, y + 22), (WIDTH - MARGIN, y + 38), PANEL)
        canvas.box((MARGIN, y + 22), (end, y + 38), colour)
    return canvas.png()
