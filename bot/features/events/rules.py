"""An event, and how it is scored.

Each player has a card with room for a fixed number of games, so hours of play earn nothing. A game
goes on the card when it starts and can only add points, so walking away from it is a loss.
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from bot.games.eligibility import Counting
from bot.games.game import Game
from bot.players.person import Person
from learner.game.rules import Side

CARD_SIZE, AGAINST_A_LEVEL, AGAINST_A_PERSON = 30, 10, 2
# A draw earns a point for each `STEP` that the opponent is rated above `BASE`.
BASE, STEP = 1000, 100
PODIUM, LISTED = 3, 10
# Under this name a game keeps its event's name, and each side's points and place or `NoPoints`.
ANNOTATION = "event"


class JobState(StrEnum):
    """Something to be done in Discord when an event ends."""

    WAITING = "waiting"
    DONE = "done"
    FAILED = "failed"


class NoPoints(StrEnum):
    """Why a game earned a player nothing."""

    UNRATED = "unrated"
    OTHER_BOARD = "other_board"
    SITTING_OUT = "sitting_out"
    CARD_FULL = "card_full"
    SAME_OPPONENT = "same_opponent"
    TOO_EARLY = "too_early"
    TOO_LATE = "too_late"
    SAME_MOVES = "same_moves"
    LOST = "lost"


class Event(NamedTuple):
    """A contest on one server. No `board` means every board, and a `role` of 0 means none.

    `message` is the invitation, in `channel`. It is 0 if that is not known.
    """

    id: str
    server: int
    channel: int
    name: str
    started_at: int
    ends_at: int
    board: str = ""
    role: int = 0
    locale: str = "en"
    message: int = 0
    handover: JobState = JobState.WAITING
    announcement: JobState = JobState.WAITING

    def excludes(self, game: Game) -> NoPoints | None:
        if self.board not in ("", game.rules.name):
            return NoPoints.OTHER_BOARD
        return None if game.eligibility.counting is Counting.RATED else NoPoints.UNRATED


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
    """A row of an event's table. Of a winner who deleted their data, only the points are known."""

    place: int
    person: Person
    points: int
    games: int
    last_scored: int = 0


class EventTable(NamedTuple):
    """The top of an event's table, and the row of the one who asked for it."""

    event: Event
    top: list[Total]
    own: Total | None = None

    @property
    def winners(self) -> list[Total]:
        return [total for total in self.top[:PODIUM] if total.points]


def draw_points(opponent_rating: float) -> int:
    return max(1, round((opponent_rating - BASE) / STEP))


def entered(
    card: Sequence[CardEntry], game: Game, side: Side, opponent_rating: float
) -> CardEntry | None:
    """The entry for a game that starts now. None if the card has no room for it."""
    opponent = game.level or game.player(side.other).id
    met = sum(entry.opponent == opponent for entry in card)
    if len(card) >= CARD_SIZE or met >= (AGAINST_A_LEVEL if game.level else AGAINST_A_PERSON):
        return None
    return CardEntry(game.id, opponent, draw_points(opponent_rating))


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
