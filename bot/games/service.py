"""The game service: who may move, the bot's replies, and results. It knows nothing of Discord."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple, Protocol, TypeVar
from weakref import WeakValueDictionary

from bot.db.database import Database
from bot.errors import RefusedError, StorageUnavailableError
from bot.games.game import LEFT_LOST_LINE, Game, Place, Series, Status
from bot.games.results import Results
from bot.games.store import count_open_games, last_board, load_games
from bot.games.timeouts import with_forfeit
from bot.players.deletions import start_before_deletion
from bot.players.person import BOT, DELETED, THE_BOT, Person, PlayerKey, Record
from bot.players.servers import ServerSettings, load_servers
from bot.players.store import is_do_not_disturb, load_records
from bot.runtime.clock import SECOND, Clock
from bot.runtime.queues import Batcher
from learner.agents.levels import Level
from learner.game.rules import BOARDS, IllegalMoveError, Outcome, Position, Rules, Side, Termination

Result = TypeVar("Result")

MOST_OPEN_GAMES = 100
FIRST_BOARD = "3x3"


class NewGame(NamedTuple):
    """What is left out comes from the server's settings, or else from the person's last game."""

    id: str
    person: Person
    place: Place = Place()
    opponent: Person = THE_BOT
    rules: Rules | None = None
    level: Level | None = None
    side: Side | None = None
    rated: bool = True
    series: Series = Series()
    # When it was asked for, so that a deletion which overtakes it is seen to be the later.
    began: int | None = None


class Reply(NamedTuple):
    cell: int
    full_strength: bool = True
    left_lost_line: bool = False


class BotPlayer(Protocol):
    """The bot's side of a game."""

    async def sit_down(self, game: Game) -> Game: ...

    async def reply(self, game: Game) -> Reply: ...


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
        results: Results,
        opponent: BotPlayer,
        move_time: int,
        clock: Clock,
    ) -> None:
        self.database = database
        self.clock = clock
        self.move_time = move_time
        self.storage_failures = 0
        self.server_settings = Batcher[int, ServerSettings](partial(load_servers, database))
        self.find = Batcher[str, Game | None](
            lambda ids: self._noting_failure(load_games(database, ids))
        )
        self._save = Batcher[Game, Game | None](
            lambda games: self._noting_failure(results.save(games))
        )
        self._seat = Batcher[PlayerKey, Seat](self._load_seats)
        self._opponent = opponent
        self._starting: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def load(self, game_id: str) -> Game:
        if game := await self.find(game_id):
            return game
        raise RefusedError("refused.unknown_game")

    async def start(self, request: NewGame) -> Game:
        """A game against the bot, or a challenge. An id that is in use is `OutOfDateError`."""
        now = self.clock()
        person, opponent, place = request.person, request.opponent, request.place
        if opponent.id == person.id:
            raise RefusedError("refused.yourself")
        if opponent.id != BOT and await is_do_not_disturb(self.database, opponent.id):
            raise RefusedError("refused.no_challenges")
        async with self._starting.setdefault(person.id, asyncio.Lock()):
            settings, seat = await asyncio.gather(
                self.server_settings(place.server), self._seat((person.id, place.server))
            )
            if settings.cooldown:
                await self._require_rest(request, seat, settings.cooldown)
            _require_room(seat)
            side = request.side or Side(seat.record.last_side).other
            rules = request.rules or BOARDS.get(settings.board)
            rules = rules or await last_board(self.database, person.id) or BOARDS[FIRST_BOARD]
            level = (request.level or settings.level) if opponent.id == BOT else None
            game = Game(
                id=request.id,
                rules=rules,
                level=level,
                x=person if side is Side.X else opponent,
                o=opponent if side is Side.X else person,
                status=Status.RUNNING if level else Status.OFFERED,
                starter=side,
                rated=request.rated and (level is None or level.rated),
                place=place,
                move_time=settings.move_time or self.move_time,
                started_at=request.began or now,
                series=request.series,
            )
            game = game._replace(deadline=now + game.time_allowed)
            if level:
                game = await self._with_reply(await self._opponent.sit_down(game))
            if not (stored := await self._save(game)):
                raise OutOfDateError(await self.load(game.id))
            if stored.side_of(DELETED):
                theirs = stored.side_of(person.id)
                raise RefusedError("refused.no_challenges" if theirs else "refused.being_deleted")
            return stored

    async def move(
        self, game_id: str, revision: int, person: Person, cell: int, at: Place | None = None
    ) -> Game:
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
            game = game.seated(side, person)
            return await self._with_reply(self._advance(game.at(at) if at else game, position))

        return await self.change(game_id, play)

    async def resign(self, game_id: str, person: Person, only_if_free: bool = False) -> Game:
        """A loss, but before the person's first move the game is only called off."""

        async def give_up(game: Game) -> Game:
            side = seat_of(game, person)
            if game.finished_at is not None:
                raise OutOfDateError(game)
            if not game.has_moved(side):
                return game.closed(Status.CANCELLED, self.clock())
            if only_if_free:
                raise RefusedError("refused.resign_instead")
            outcome = Outcome(side.other, Termination.RESIGNED)
            return game.closed(Status.FINISHED, self.clock(), outcome)

        return await self.change(game_id, give_up)

    async def close(self, game: Game, status: Status, outcome: Outcome | None = None) -> Game:
        """Ends a game, unless it has changed since it was loaded. Returns it as it now stands."""
        closed = game.closed(status, self.clock(), outcome)._replace(revision=game.revision + 1)
        if status is Status.ABANDONED:
            closed = await asyncio.to_thread(with_forfeit, closed)
        stored = await self._save(closed) if game.finished_at is None else None
        return stored or await self.load(game.id)

    async def change(self, game_id: str, edit: Callable[[Game], Awaitable[Game]]) -> Game:
        """Loads, edits and stores a game. If someone else stored first, `edit` judges afresh."""
        while True:
            game = await self.load(game_id)
            edited = await edit(game)
            deadline = self.clock() + game.move_time
            if stored := await self._save(
                edited._replace(revision=game.revision + 1, deadline=deadline)
            ):
                return stored

    async def require_room(self, person: Person, server: int) -> None:
        _require_room(await self._seat((person.id, server)))

    async def _require_rest(self, request: NewGame, seat: Seat, cooldown: int) -> None:
        erased = await start_before_deletion(self.database, request.person.id, request.place.server)
        wait = max(seat.record.last_started, erased) + cooldown - self.clock()
        if 0 < wait <= cooldown:
            raise RefusedError("refused.cooldown", count=-(-wait // SECOND))

    def _advance(self, game: Game, position: Position) -> Game:
        game = game._replace(moves=position.moves)
        if position.outcome:
            return game.closed(Status.FINISHED, self.clock(), position.outcome)
        return game

    async def _with_reply(self, game: Game) -> Game:
        if not game.level or game.outcome or game.player(game.turn).id != BOT:
            return game
        reply = await self._opponent.reply(game)
        game = game if reply.full_strength else game._replace(hurried=True)
        if reply.left_lost_line:
            game = game.annotated(LEFT_LOST_LINE, len(game.moves) + 1)
        return self._advance(game, game.position.play(reply.cell))

    async def _noting_failure(self, query: Awaitable[Result]) -> Result:
        """Clocks must not run while players cannot move."""
        try:
            return await query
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


def _require_room(seat: Seat) -> None:
    if seat.open_games >= MOST_OPEN_GAMES:
        raise RefusedError("refused.too_many_games", most=MOST_OPEN_GAMES)


def _require_running(game: Game) -> None:
    if game.status is not Status.RUNNING:
        raise RefusedError(
            "refused.not_started" if game.finished_at is None else "refused.game_over"
        )
