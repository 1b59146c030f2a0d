"""A diagram of a board of any shape, with its moves numbered."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

from bot.pictures.canvas import (
    BLUE,
    BODY,
    GREEN,
    INK,
    MUTED,
    ORANGE,
    PANEL,
    PAPER,
    SMALL,
    WIDTH,
    Canvas,
    Spot,
    tint,
)
from learner.game.rules import Controls, Position, Rules, Side

FRAME, RED, YELLOW = "#2456c7", "#d92b27", "#fdcb2e"
# The length of a board's longer side, the room above it, and how far beside it its labels are.
SIZE, TOP, LABEL = 540, 36, 28


class Grid(NamedTuple):
    """Where a board's cells are drawn: at the top of the picture, in the middle."""

    rules: Rules

    @property
    def pitch(self) -> float:
        return SIZE / max(self.rules.rows, self.rules.columns)

    @property
    def bottom(self) -> int:
        """Below the columns' numbers."""
        return round(TOP + self.rules.rows * self.pitch) + 2 * LABEL

    def spot(self, cell: int, right: float = 0, down: float = 0) -> Spot:
        """A cell's centre, or a place some share of a cell away from it."""
        row, column = divmod(cell, self.rules.columns)
        return (
            WIDTH / 2 + (column - self.rules.columns / 2 + 0.5 + right) * self.pitch,
            TOP + (row + 0.5 + down) * self.pitch,
        )

    def corners(self, cell: int, reach: float) -> tuple[Spot, Spot]:
        return self.spot(cell, -reach, -reach), self.spot(cell, reach, reach)


def colour_of(rules: Rules, side: Side) -> str:
    x, o = (RED, YELLOW) if rules.controls is Controls.COLUMNS else (BLUE, ORANGE)
    return x if side is Side.X else o


def draw_board(
    canvas: Canvas,
    position: Position,
    better: Sequence[int] = (),
    mistake: int | None = None,
    proved: bool = True,
    skipped: int = 0,
) -> None:
    """`better` cells get a tick, which is green if `proved`, and a `mistake` gets a "?".

    The `skipped` first moves get no number.
    """
    grid = Grid(position.rules)
    if position.rules.controls is Controls.COLUMNS:
        draw_cells, draw_mark = _draw_holes, _draw_disc
    else:
        draw_cells, draw_mark = _draw_squares, _draw_letter
    lit = position.winning_line()
    draw_cells(canvas, grid, [*better, *lit] if proved else lit)
    for column in range(position.rules.columns):
        canvas.text((grid.spot(column)[0], grid.bottom - LABEL), str(column + 1), BODY, MUTED, "mm")
    numbers = {cell: number for number, cell in enumerate(position.moves, 1 - skipped)}
    for cell, number in numbers.items():
        if side := position.mark_at(cell):
            draw_mark(canvas, grid, cell, side, str(number) if number > 0 else "")
    for cell in better:
        tick = [grid.spot(cell, *step) for step in ((-0.2, 0), (-0.05, 0.16), (0.22, -0.17))]
        canvas.line(tick, GREEN if proved else MUTED, round(grid.pitch / 20) + 5)
    if mistake is not None:
        corner = grid.spot(mistake, 0.36, -0.36)
        canvas.dot(corner, 22, INK)
        canvas.text(corner, "?", BODY, PAPER, "mm", bold=True)


def _draw_squares(canvas: Canvas, grid: Grid, lit: Sequence[int]) -> None:
    for cell in range(grid.rules.cells):
        canvas.box(*grid.corners(cell, 0.475), tint(GREEN, 0.25) if cell in lit else PANEL, 12)
    for row, letter in enumerate(ascii_uppercase[: grid.rules.rows]):
        left, y = grid.spot(row * grid.rules.columns, -0.5)
        canvas.text((left - LABEL, y), letter, BODY, MUTED, "mm")


def _draw_holes(canvas: Canvas, grid: Grid, lit: Sequence[int]) -> None:
    cells = grid.rules.cells
    canvas.box(grid.spot(0, -0.58, -0.58), grid.spot(cells - 1, 0.58, 0.58), FRAME, 18)
    for cell in lit:
        canvas.dot(grid.spot(cell), 0.5 * grid.pitch, GREEN)
    for cell in range(cells):
        canvas.dot(grid.spot(cell), 0.42 * grid.pitch, PAPER)


def _draw_letter(canvas: Canvas, grid: Grid, cell: int, side: Side, number: str) -> None:
    colour, width = colour_of(grid.rules, side), round(grid.pitch / 14)
    if side is Side.O:
        canvas.ring(grid.spot(cell), grid.pitch * 0.24, colour, width)
    else:
        for lean in (0.2, -0.2):
            canvas.line([grid.spot(cell, -0.2, -lean), grid.spot(cell, 0.2, lean)], colour, width)
    size = max(round(grid.pitch / 4.5), SMALL)
    canvas.text(grid.spot(cell, -0.43, -0.43), number, size, INK, "lt", bold=True)


def _draw_disc(canvas: Canvas, grid: Grid, cell: int, side: Side, number: str) -> None:
    """One is dark and the other light, so that they differ by more than hue."""
    canvas.dot(grid.spot(cell), 0.42 * grid.pitch, colour_of(grid.rules, side))
    canvas.text(grid.spot(cell), number, BODY, PAPER if side is Side.O else INK, "mm", bold=True)
