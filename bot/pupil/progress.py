"""How far a pupil has come, and what it is working toward."""

import math
from enum import StrEnum
from typing import NamedTuple

from bot.pupil.record import BEGINNER, LEVEL_SCORE, RIVALS, PupilRecord

# With this share of draws against its strongest rival, a higher score is out of reach.
MOSTLY_DRAWN = 0.8


class Aim(StrEnum):
    SKILL = "skill"
    SCORE = "score"
    # Against a rival that it has yet to play.
    FIRST_MATCH = "first_match"
    UNBEATABLE = "unbeatable"
    # Here it no longer loses, or nearly every game is drawn.
    OTHER_BOARD = "other_board"


class Goal(NamedTuple):
    """What it is working toward. `name` is the skill's or the rival's, and the rest are shares.

    For `UNBEATABLE`, `now` counts the lines that still beat it.
    """

    aim: Aim
    name: str = ""
    now: float = 0
    needed: float = 1
    start: float = 0

    @property
    def nearness(self) -> float:
        return (self.now - self.start) / (self.needed - self.start)


def next_rival(record: PupilRecord) -> str | None:
    """Of those that it has played: the weakest that is still ahead of it, or else the strongest."""
    played = [rival for rival in RIVALS if record.matches.get(rival)]
    ahead = [rival for rival in played if not record.matches[rival][-1].is_level]
    if ahead:
        return ahead[0]
    return played[-1] if played else None


def next_goal(record: PupilRecord) -> Goal:
    """The next skill or the next rival, whichever is nearer. After those, it aims higher."""
    if record.lines_that_beat_it == 0:
        return Goal(Aim.OTHER_BOARD)
    goals = [
        Goal(Aim.SKILL, name, skill.right, _rounded_up(skill.goal), skill.guessing)
        for name, skill in record.skills.items()
        if not skill.is_learned
    ][:1]
    rival = next_rival(record)
    latest = record.matches[rival][-1] if rival else None
    if rival and latest and not latest.is_level:
        goals.append(Goal(Aim.SCORE, rival, latest.score, LEVEL_SCORE))
    if goals:
        return max(goals, key=lambda goal: round(goal.nearness, 2))
    if record.lines_that_beat_it:
        return Goal(Aim.UNBEATABLE, now=record.lines_that_beat_it)
    if not latest or rival != RIVALS[-1]:
        stronger = RIVALS[RIVALS.index(rival) + 1] if rival else BEGINNER
        return Goal(Aim.FIRST_MATCH, stronger, needed=LEVEL_SCORE)
    if latest.drawn >= MOSTLY_DRAWN or not latest.lost:
        return Goal(Aim.OTHER_BOARD)
    next_tenth = math.floor(round(latest.score * 100) / 10 + 1) / 10
    return Goal(Aim.SCORE, RIVALS[-1], latest.score, min(next_tenth, 1))


def _rounded_up(share: float) -> float:
    """To a whole percent, so that a goal is never shown as reached before it is."""
    return math.ceil(round(100 * share, 6)) / 100
