"""An event, and how it is scored.

Each player has a card with room for a fixed number of games, so hours of play earn nothing. A game
goes on the card when it starts and can only add points, so walking away from it is a loss.
"""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from bot.games.game import Game
from bot.runtime.clock import DAY, HOUR, MINUTE
from learner.board import Side

CARD_SIZE, AGAINST_A_LEVEL, AGAINST_A_PERSON = 30, 10, 2
# A draw earns a point for each `STEP` that the opponent is rated above `BASE`.
BASE, STEP = 1000, 100
PODIUM = 3

SHORTEST, LONGEST = MINUTE, 90 * DAY
UNITS = {"m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}
_UNIT = "minutes?|mins?|m|hours?|hrs?|h|days?|d|weeks?|w"
_PART = rf"([0-9]{{1,9}}(?:\.[0-9]{{1,9}})?) ?({_UNIT}) ?"


class JobState(StrEnum):
    """Something to be done in Discord when an event ends."""

    WAITING = "waiting"
    DONE = "done"
    FAILED = "failed"


class Event(NamedTuple):
    """No `board` means every board, and a `role` of 0 means none."""

    id: str
    server: int
    channel: int
    name: str
    started_at: int
    ends_at: int
    board: str = ""
    role: int = 0
    locale: str = "en"
    handover: JobState = JobState.WAITING
    announcement: JobState = JobState.WAITING

    def admits(self, game: Game) -> bool:
        return game.rated and self.board in ("", game.rules.name)


class CardEntry(NamedTuple):
    """A game on a player's card, against a level or a person's id.

    `line` stands for its moves, once it has earned points.
    """

    game: str
    opponent: str
    draw_points: int
    points: int = 0
    line: str = ""


class Total(NamedTuple):
    player: str
    name: str
    points: int
    games: int
    last_scored: int = 0


class EventTable(NamedTuple):
    """An event's table, from first to last."""

    event: Event
    table: list[Total]

    @property
    def winners(self) -> list[Total]:
        return [total for total in self.table[:PODIUM] if total.points]


def parse_length(text: str) -> int:
    """Milliseconds, from text such as `90m`, `2h` or `1d 12h`. Raises `ValueError`."""
    text = " ".join(text.lower().split())
    if not re.fullmatch(f"(?:{_PART})+", text):
        raise ValueError("not a length")
    parts = re.findall(_PART, text)
    length = round(sum(float(count) * UNITS[unit[0]] for count, unit in parts))
    if not SHORTEST <= length <= LONGEST:
        raise ValueError("too short or too long")
    return length


def entered(
    card: Sequence[CardEntry], game: Game, side: Side, opponent_rating: float
) -> CardEntry | None:
    """The entry for a game that starts now. None if the card has no room for it."""
    opponent = game.level or game.player(side.other).id
    met = sum(entry.opponent == opponent for entry in card)
    if len(card) >= CARD_SIZE or met >= (AGAINST_A_LEVEL if game.level else AGAINST_A_PERSON):
        return None
    return CardEntry(game.id, opponent, max(1, round((opponent_rating - BASE) / STEP)))


def settled(
    card: Sequence[CardEntry], entry: CardEntry, game: Game, side: Side
) -> CardEntry | None:
    """The entry once its game is over. None takes it off the card, and so makes room."""
    if game.outcome is None:
        return entry if all(map(game.has_moved, Side)) else None
    points = entry.draw_points * (game.outcome.value_for(side) + 1)
    if not points:
        return entry
    line = game.line_key(side)
    if any(other.line == line for other in card):
        return None
    return entry._replace(points=points, line=line)


def ranked(totals: Sequence[Total]) -> list[Total]:
    """By points; then whoever needed fewer games, and then whoever got there first."""
    return sorted(totals, key=lambda t: (-t.points, t.games, t.last_scored, t.player))
