"""A heat map of a board's first moves, and `classic`'s weights as bars."""

from typing import NamedTuple

from bot.pictures.canvas import BLUE, BODY, INK, MARGIN, ORANGE, PANEL, SMALL, WIDTH, Canvas, tint
from learner.game.rules import Position

GAP, LARGEST_TILE = 4, 130
# Room above a picture for its title and caption, and the height of a bar's row.
HEADING, ROW = 116, 84


class Figure(NamedTuple):
    value: float
    label: str


def draw_heat_map(position: Position, title: str, caption: str, figures: list[Figure]) -> bytes:
    """A figure from −1 to 1 for each legal move. With gravity, the map is the bottom row."""
    columns, tiles = position.rules.columns, dict(zip(position.legal_moves(), figures, strict=True))
    cells = Position(position.rules).legal_moves()
    pitch = min((WIDTH - 2 * MARGIN) / columns, LARGEST_TILE)
    canvas = Canvas(round(HEADING + len(cells) // columns * pitch + MARGIN))
    canvas.text((WIDTH / 2, HEADING - 72), title, BODY, anchor="mm", bold=True)
    canvas.text((WIDTH / 2, HEADING - 30), caption, SMALL, anchor="mm")
    for index, cell in enumerate(cells):
        row, column = divmod(index, columns)
        x, y = WIDTH / 2 + (column - columns / 2) * pitch, HEADING + row * pitch
        fill, ink, label = INK, PANEL, "X"
        if tile := tiles.get(cell):
            fill = tint(BLUE if tile.value > 0 else ORANGE, 0.5 * abs(tile.value) ** 0.7, PANEL)
            ink, label = INK, tile.label
        canvas.box((x + GAP, y + GAP), (x + pitch - GAP, y + pitch - GAP), fill, 12)
        canvas.text((x + pitch / 2, y + pitch / 2), label, BODY, ink, "mm", True, pitch - 20)
    return canvas.png()


def draw_weights(title: str, bars: list[tuple[str, Figure]]) -> bytes:
    canvas, room = Canvas(HEADING - 20 + ROW * len(bars), title), WIDTH - 2 * MARGIN
    longest = max(1.0, *(abs(figure.value) for _, figure in bars))
    for row, (name, (weight, label)) in enumerate(bars):
        y = HEADING + ROW * row
        canvas.text((MARGIN, y), name, SMALL, room=room - 130)
        canvas.text((WIDTH - MARGIN, y), label, SMALL, anchor="rm", bold=True)
        end, colour = MARGIN + room * abs(weight) / longest, BLUE if weight > 0 else ORANGE
        canvas.box((MARGIN, y + 22), (WIDTH - MARGIN, y + 38), PANEL)
        canvas.box((MARGIN, y + 22), (end, y + 38), colour)
    return canvas.png()
