"""A game as it is stored: who plays, where, and how far it has got."""

from __future__ import annotations

import json
from enum import StrEnum
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

from bot.games.eligibility import Eligibility, PlayerResult
from bot.players.person import EVERYWHERE, NOT_PEOPLE, Person, told_apart
from bot.runtime.clock import MINUTE, to_datetime
from learner.agents.levels import Level
from learner.game.rules import Outcome, Position, Rules, Side, Termination

# The `route` of a game that is not in Discord.
NO_ROUTE = -1
# However quick its moves are to be, a challenge stands for this long.
CHALLENGE_TIME = 5 * MINUTE

# The core's own annotations.
FORFEIT = "forfeit"  # the side that pays for an abandoned game
PLAYED_BEFORE = "played_before"  # in a game that is tried again: the bot's move the last time
STRENGTH_CHANGE = "strength_change"  # of `even` for the player: before the game, and after it


class Place(NamedTuple):
    """Where a game is shown. `route` modulo the number of shards is the shard that serves it.

    A challenge is in the server's language until both players turn out to share the starter's.
    """

    server: int = EVERYWHERE
    route: int = NO_ROUTE
    channel: int = 0
    message: int = 0
    locale: str = "en"
    starter_locale: str = ""
    private: bool = False


class Series(NamedTuple):
    """The results of the games that a rematch follows, by the sides that its players now have."""

    x_wins: int = 0
    o_wins: int = 0
    draws: int = 0


class Status(StrEnum):
    OFFERED = "offered"
    RUNNING = "running"
    FINISHED = "finished"
    # The rest end a game with no result.
    DECLINED = "declined"
    WITHDRAWN = "withdrawn"
    LAPSED = "lapsed"
    UNPLAYED = "unplayed"
    CANCELLED = "cancelled"
    ABANDONED = "abandoned"  # time ran out on a board that was deleted, or out of reach


class Game(NamedTuple):
    """A game or a challenge, against the bot if it has a `level`, or else between people.

    Every change raises `revision` by one, and `shown` is the last revision that players saw.
    A game is `hurried` once the bot has had to move with less than its full search.
    """

    id: str
    rules: Rules
    level: Level | None
    x: Person
    o: Person
    status: Status
    moves: tuple[int, ...] = ()
    outcome: Outcome | None = None
    starter: Side = Side.X
    rated: bool = True
    still_learning: bool = False
    place: Place = Place()
    move_time: int = 0
    deadline: int = 0
    revision: int = 0
    shown: int = -1
    started_at: int = 0
    finished_at: int | None = None
    series: Series = Series()
    hurried: bool = False
    eligibility: Eligibility = Eligibility()
    # What the level `even` plays at, from 0 to 100. It is settled before the first move.
    strength: int | None = None
    # A JSON object, with a key for each part of the bot that has something to say of this game.
    annotations: str = ""
    # How many of the first `moves` were set up, and not played. Such a game is only practice.
    set_up: int = 0

    @property
    def position(self) -> Position:
        return _replay(self.rules, self.moves)

    @property
    def turn(self) -> Side:
        return Side.O if len(self.moves) % 2 else Side.X

    @property
    def time_allowed(self) -> int:
        """For the next move, or for the answer to a challenge."""
        return max(self.move_time, CHALLENGE_TIME if self.status is Status.OFFERED else 0)

    @property
    def is_rated(self) -> bool:
        """Whether it can move a rating, on any table."""
        return self.rated and (self.eligibility.counting is None or self.eligibility.counts)

    @property
    def was_left(self) -> bool:
        """Whether it ended because someone let their time run out."""
        return self.outcome is not None and self.outcome.termination is Termination.TIMEOUT

    def told_apart(self) -> Game:
        """The game with names that cannot be confused. It is for showing, and is never stored."""
        x, o = told_apart((self.x, self.o))
        return self._replace(x=x, o=o)

    def player(self, side: Side) -> Person:
        return self.x if side is Side.X else self.o

    def side_of(self, player: str) -> Side | None:
        if player == self.x.id:
            return Side.X
        return Side.O if player == self.o.id else None

    def people(self) -> list[tuple[Side, Person]]:
        seats = (Side.X, self.x), (Side.O, self.o)
        return [(side, person) for side, person in seats if person.id not in NOT_PEOPLE]

    def has_moved(self, side: Side) -> bool:
        """Whether this side has made a move of its own, and not only ones that were set up."""
        played = len(self.moves) - self.set_up
        return played >= 2 or (played == 1 and side is not self.turn)

    def line_key(self, side: Side) -> str:
        """A short name for these moves on this side, which is the same turned or mirrored."""
        line = repr((self.rules.name, side.value, self.rules.canonical(self.moves)))
        return blake2b(line.encode(), digest_size=8).hexdigest()

    def seated(self, side: Side, person: Person) -> Game:
        return self._replace(x=person) if side is Side.X else self._replace(o=person)

    def having(self, side: Side, part: PlayerResult) -> Game:
        return self._replace(eligibility=self.eligibility.having(side, part))

    def at(self, place: Place) -> Game:
        """The same game, in the message of `place`."""
        if place.message == self.place.message:
            return self
        moved = self.place._replace(
            channel=place.channel, message=place.message, private=place.private
        )
        return self._replace(place=moved)

    def score(self, side: Side) -> int:
        """The games of the series that this side's player has won, this one included."""
        before = self.series.x_wins if side is Side.X else self.series.o_wins
        won = self.outcome is not None and self.outcome.winner is side
        return before + int(won)

    @property
    def draws(self) -> int:
        """The draws of the series, this game included."""
        drawn = self.outcome is not None and self.outcome.winner is None
        return self.series.draws + int(drawn)

    def annotation(self, name: str) -> Any:
        return json.loads(self.annotations).get(name) if self.annotations else None

    def annotated(self, name: str, value: object) -> Game:
        """The game with one more annotation. It must name nobody, since deletions leave it."""
        every = json.loads(self.annotations or "{}") | {name: value}
        return self._replace(annotations=json.dumps(every, separators=(",", ":")))

    def closed(self, status: Status, now: int, outcome: Outcome | None = None) -> Game:
        return self._replace(status=status, outcome=outcome, finished_at=now)


@lru_cache(maxsize=2048)
def _replay(rules: Rules, moves: tuple[int, ...]) -> Position:
    # The position one turn earlier is usually still cached.
    if len(moves) < 2:
        return Position(rules, moves)
    return _replay(rules, moves[:-2]).play(moves[-2]).play(moves[-1])


Json = dict[str, Any]


def game_to_json(game: Game) -> Json:
    outcome, end = game.outcome, game.finished_at
    fields: Json = {
        "id": game.id,
        "board": game.rules.name,
        "level": game.level,
        "x": game.x.id,
        "o": game.o.id,
        "moves": [game.rules.number_of(cell) for cell in game.moves],
        "result": outcome and (outcome.winner or "draw"),
        "ended": outcome and outcome.termination,
        "finished_at": None if end is None else f"{to_datetime(end):%Y-%m-%dT%H:%M:%SZ}",
    }
    if game.set_up:
        fields["set_up"] = game.set_up
    return fields
