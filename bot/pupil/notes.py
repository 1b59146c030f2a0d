"""What the pupil adds to a finished game once it has learned it. These are its annotations."""

from typing import Any

from bot.games.game import Game

# Under a game that it lost: the fields of its `Lesson`.
LESSON = "lesson_of_loss"
# Under any game against it: how many games of practice followed.
PRACTICE = "practice_games"
# Under a game at any level: the names of the milestones that it reached by that game.
MILESTONES = "milestones"

# By a game's id, its new annotations.
Notes = dict[str, dict[str, Any]]


def lesson_ply(game: Game) -> int | None:
    """How many moves came before the one that the pupil would now change, if it lost."""
    lesson = game.annotation(LESSON)
    return int(lesson[1]) if lesson else None


def has_milestone(game: Game) -> bool:
    return bool(game.annotation(MILESTONES))
