"""The picture of a puzzle's solution."""

from bot.pictures.canvas import MARGIN, Canvas
from bot.pictures.diagram import Grid, draw_board
from learner.board import Position


def draw_solution(start: Position, line: list[int]) -> bytes:
    """Only the moves of the line are numbered."""
    canvas = Canvas(Grid(start.rules).bottom + MARGIN)
    draw_board(canvas, Position.after(start.rules, [*start.moves, *line]), skipped=len(start.moves))
    return canvas.png()
