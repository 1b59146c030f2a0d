"""Puzzles: find the win that cannot be stopped."""

from bot.context import Feature
from bot.features.puzzles.text import recap_lines, streak_lines

FEATURE = Feature(stats_lines=streak_lines, recap_lines=recap_lines)
