"""Puzzles: find the win that cannot be stopped."""

from bot.context import Feature
from bot.features.puzzles.store import State, decode_puzzle
from bot.features.puzzles.text import recap_lines, streak_lines
from bot.integrity.formats import TableFormat

FEATURE = Feature(
    stats_lines=streak_lines,
    recap_lines=recap_lines,
    tables={
        "puzzles": TableFormat(row_decoder=decode_puzzle),
        "attempts": TableFormat({"state": State}, fallbacks={"moves": ""}),
    },
)
