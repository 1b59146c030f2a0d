"""The diagrams of a review: boards of any shape, with their moves numbered."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.pictures.canvas import BLUE, GREEN, INK, MARGIN, MUTED, ORANGE, PAPER, WIDTH, Canvas, Spot
from learner.board import Controls, Position, Rules, Side

SIDE, TOP, GAP = 352, 136, 3
EMPTY, WON, WRONG, RIGHT = "#eef0f3", "#fff0b8", "#fbdccb", "#cdeee3"
# Red and round, and yellow and square, as on the board in Discord.
RED, YELLOW = "#c5221f", "#fdcb58"


class Diagram(NamedTuple):
    """If some cells were `right`, the position's last move is the mistake."""

    title: str
    position: Position
    right: Sequence[int] = ()


class Grid(NamedTuple):
    rules: Rules
    left: float

    @property
    def pitch(self) -> float:
        return SIDE / max(self.rules.rows, self.rules.columns)

    def spot(self, cell: int, right: float = 0, down: float = 0) -> Spot:
        """A cell's centre, or a place some share of a cell away from it."""
        row, column = divmod(cell, self.rules.columns)
        return (
            self.left + (column + 0.5 + right) * self.pitch,
            TOP + (row + 0.5 + down) * self.pitch,
        )

    def corners(self, cell: int, reach: float) -> tuple[Spot, Spot]:
        return self.spot(cell, -reach, -reach), self.spot(cell, reach, reach)


def numbered_marks(position: Position) -> dict[int, int]:
    """The cells that hold a mark now, each with the number of the move that made it."""
    moves = enumerate(position.moves, 1)
    return {cell: number for number, cell in moves if position.mark_at(cell)}


def _draw_letter(canvas: Canvas, grid: Grid, cell: int, side: Side | None, number: int) -> None:
    width = round(grid.pitch / 14)
    if side is Side.O:
        canvas.ring(grid.spot(cell), grid.pitch * 0.24, ORANGE, width)
    else:
        for lean in (0.2, -0.2):
            canvas.line([grid.spot(cell, -0.2, -lean), grid.spot(cell, 0.2, lean)], BLUE, width)
    canvas.text(grid.spot(cell, -0.42, -0.42), str(number), round(grid.pitch / 5) + 2, MUTED, "lt")


def _draw_disc(canvas: Canvas, grid: Grid, cell: int, side: Side | None, number: int) -> None:
    if side is Side.O:
        canvas.box(*grid.corners(cell, 0.34), YELLOW, 4)
    else:
        canvas.box(*grid.corners(cell, 0.38), RED, round(grid.pitch))
    ink = INK if side is Side.O else PAPER
    canvas.text(grid.spot(cell), str(number), round(grid.pitch * 0.44), ink, "mm", bold=True)


def _draw_board(canvas: Canvas, grid: Grid, diagram: Diagram) -> None:
    title, position, right = diagram
    rules, pitch = grid.rules, grid.pitch
    wrong = position.moves[-1:] if right else ()
    tints = dict.fromkeys(position.winning_line(), WON)
    tints |= dict.fromkeys(right, RIGHT) | dict.fromkeys(wrong, WRONG)
    canvas.text((grid.left + SIDE / 2, TOP - 26), title, 26, INK, "mm", bold=True, room=SIDE)
    for cell in range(rules.cells):
        canvas.box(*grid.corners(cell, 0.5 - GAP / pitch), tints.get(cell, EMPTY), 8)
    for line, mask in zip(rules.lines, rules.line_masks, strict=True):
        if mask & position.theirs == mask:
            canvas.line([grid.spot(line[0]), grid.spot(line[-1])], INK, 5)
    by_column = rules.controls is Controls.COLUMNS
    draw_mark = _draw_disc if by_column else _draw_letter
    for cell, number in numbered_marks(position).items():
        draw_mark(canvas, grid, cell, position.mark_at(cell), number)
    for column in range(rules.columns if by_column else 0):
        canvas.text(grid.spot(rules.cells + column), str(column + 1), 24, MUTED, "mm")
    for cell in right:
        tick = [(-0.2, 0), (-0.05, 0.16), (0.22, -0.17)]
        canvas.line([grid.spot(cell, *step) for step in tick], GREEN, max(round(pitch / 14), 5))
    for cell in wrong:
        corner = grid.spot(cell, 0.34, -0.34)
        canvas.ring(corner, 14, INK, 14)
        canvas.text(corner, "?", 22, PAPER, "mm", bold=True)


def draw_diagrams(title: str, diagrams: list[Diagram], legend: str) -> bytes:
    """One diagram, or two side by side."""
    canvas = Canvas(TOP + SIDE + 64, title)
    lefts = [(WIDTH - SIDE) / 2] if len(diagrams) == 1 else [MARGIN, WIDTH - MARGIN - SIDE]
    for left, diagram in zip(lefts, diagrams, strict=True):
        _draw_board(canvas, Grid(diagram.position.rules, left), diagram)
    canvas.text((WIDTH / 2, TOP + SIDE + 30), legend, 22, MUTED, "mm")
    return canvas.png()
