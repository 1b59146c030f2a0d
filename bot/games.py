"""The game service: who may move, the bot's replies, and results. It knows nothing of Discord."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple
from weakref import WeakValueDictionary

from numpy.random import Generator

from bot.clock import SECOND, Clock, wall_clock
from bot.errors import RefusedError, StorageUnavailableError
from bot.game import BOT, THE_BOT, Game, Person, Place, Status
from bot.learning.brains import Brains
from bot.searching import Searcher
from bot.storage.batch import Batcher
from bot.storage.database import Database
from bot.storage.games import count_open_games, load_games
from bot.storage.players import PlayerKey, Record, load_records
from bot.storage.results import save_games
from bot.storage.servers import ServerSettings, load_servers
from bot.workers import Runner, run_here
from learner.board import BOARDS, IllegalMoveError, Outcome, Position, Rules, Side, Termination
from learner.brain import Level, searches

MOST_OPEN_GAMES = 100


class NewGame(NamedTuple):
    """What is left out comes from the server's settings. Without a `side`, sides alternate."""

    id: str
    person: Person
    place: Place = Place()
    opponent: Person = THE_BOT
    rules: Rules | None = None
    level: Level | None = None
    side: Side | None = None
    rated: bool = True


class OutOfDateError(Exception):
    """A player acted on a board that has since changed. `game` is how it stands."""

    def __init__(self, game: Game) -> None:
        self.game = game


class Seat(NamedTuple):
    record: Record
    open_games: int


class GameService:
    """Every method stores its change before it returns, or raises and changes nothing."""

    def __init__(
        self,
        database: Database,
        brains: Brains,
        move_time: int,
        rng: Generator,
        clock: Clock = wall_clock,
        search: Runner = run_here,
    ) -> None:
        self.database = database
        self.brains = brains
        self.clock = clock
        self.move_time = move_time
        self.storage_failures = 0
        self.server_settings = Batcher[int, ServerSettings](partial(load_servers, database))
        self._rng = rng
        self.find = Batcher[str, Game | None](self._load_games)
        self._save = Batcher[Game, bool](self._save_games)
        self._seat = Batcher[PlayerKey, Seat](self._load_seats)
        self._starting: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._searcher = Searcher(search, rng)

    async def load(self, game_id: str) -> Game:
        if game := await self.find(game_id):
            return game
        raise RefusedError("refused.unknown_game")

    async def start(self, request: NewGame) -> Game:
        """A game against the bot, or a challenge. An id that is in use is `OutOfDateError`."""
        person, opponent, place = request.person, request.opponent, request.place
        if opponent.id == person.id:
            raise RefusedError("refused.yourself")
        async with self._starting.setdefault(person.id, asyncio.Lock()):
            settings, seat = await asyncio.gather(
                self.server_settings(place.server), self._seat((person.id, place.server))
            )
            now = self.clock()
            wait = seat.record.last_started + settings.cooldown - now
            if 0 < wait <= settings.cooldown:
                raise RefusedError("refused.cooldown", seconds=-(-wait // SECOND))
            self._require_room(seat)
            side = request.side or Side(seat.record.last_side).other
            rules = request.rules or BOARDS[settings.board]
            level = (request.level or settings.level) if opponent.id == BOT else None
            move_time = settings.move_time or self.move_time
            game = Game(
                id=request.id,
                rules=rules,
                level=level,
                x=person if side is Side.X else opponent,
                o=opponent if side is Side.X else person,
                status=Status.RUNNING if level else Status.OFFERED,
                starter=side,
                rated=request.rated and level is not Level.EASY,
                still_learning=level is not None and self.brains.still_learning(rules, level),
                place=place,
                move_time=move_time,
                deadline=now + move_time,
                started_at=now,
            )
            game = await self._with_reply(game)
            if not await self._save(game):
                raise OutOfDateError(await self.load(game.id))
            return game

    async def move(self, game_id: str, revision: int, person: Person, cell: int) -> Game:
        """The person's move on the board that they saw at `revision`, and the bot's reply."""

        async def play(game: Game) -> Game:
            side = seat_of(game, person)
            if game.revision != revision:
                raise OutOfDateError(game)
            _require_running(game)
            if side is not game.turn:
                raise RefusedError("refused.not_your_turn")
            try:
                position = game.position.play(cell)
            except IllegalMoveError:
                raise RefusedError("refused.cell_taken") from None
            return await self._with_reply(self._advance(game.seated(side, person), position))

        return await self.change(game_id, play)

    async def resign(self, game_id: str, person: Person) -> Game:
        async def give_up(game: Game) -> Game:
            side = seat_of(game, person)
            if game.finished_at is not None:
                raise OutOfDateError(game)
            _require_running(game)
            return game.closed(
                Status.FINISHED, self.clock(), Outcome(side.other, Termination.RESIGNED)
            )

        return await self.change(game_id, give_up)

    async def leave(self, game: Game, person: Person) -> Game:
        """Walking away is a resignation, but costs nothing before one's first move."""
        if game.status is Status.RUNNING and game.has_moved(seat_of(game, person)):
            return await self.resign(game.id, person)
        return await self.close(game, Status.CANCELLED)

    async def close(self, game: Game, status: Status, outcome: Outcome | None = None) -> Game:
        """Ends a game, unless it has changed since it was loaded. Returns it as it now stands."""
        closed = game.closed(status, self.clock(), outcome)._replace(revision=game.revision + 1)
        stored = game.finished_at is None and await self._save(closed)
        return closed if stored else await self.load(game.id)

    async def change(self, game_id: str, edit: Callable[[Game], Awaitable[Game]]) -> Game:
        """Loads, edits and stores a game. If someone else stored first, `edit` judges afresh."""
        while True:
            game = await self.load(game_id)
            edited = await edit(game)
            edited = edited._replace(
                revision=game.revision + 1, deadline=self.clock() + game.move_time
            )
            if await self._save(edited):
                return edited

    async def require_room(self, person: Person, server: int) -> None:
        self._require_room(await self._seat((person.id, server)))

    def _require_room(self, seat: Seat) -> None:
        if seat.open_games >= MOST_OPEN_GAMES:
            raise RefusedError("refused.too_many_games", most=MOST_OPEN_GAMES)

    def _advance(self, game: Game, position: Position) -> Game:
        game = game._replace(moves=position.moves)
        return (
            game.closed(Status.FINISHED, self.clock(), position.outcome)
            if position.outcome
            else game
        )

    async def _with_reply(self, game: Game) -> Game:
        if not game.level or game.outcome or game.player(game.turn).id != BOT:
            return game
        brain, position = self.brains.brain(game.rules), game.position
        if searches(game.rules, game.level):
            cell = await self._searcher.choose((brain, position))
        else:
            cell = brain.choose(game.level, position, self._rng)
        return self._advance(game, position.play(cell))

    async def _load_games(self, ids: list[str]) -> list[Game | None]:
        try:
            return await load_games(self.database, ids)
        except StorageUnavailableError:
            self.storage_failures += 1
            raise

    async def _save_games(self, games: list[Game]) -> list[bool]:
        try:
            return await save_games(self.database, games, self.clock())
        except StorageUnavailableError:
            self.storage_failures += 1
            raise

    async def _load_seats(self, keys: list[PlayerKey]) -> list[Seat]:
        records = await load_records(self.database, keys)
        counts = await count_open_games(self.database, [player for player, _ in keys])
        return [Seat(records.get(key, Record()), counts.get(key[0], 0)) for key in keys]


def seat_of(game: Game, person: Person) -> Side:
    if side := game.side_of(person.id):
        return side
    raise RefusedError("refused.not_your_game")


def _require_running(game: Game) -> None:
    if game.status is not Status.RUNNING:
        raise RefusedError(
            "refused.not_started" if game.finished_at is None else "refused.game_over"
        )
