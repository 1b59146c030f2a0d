"""The game service: who may move, the bot's replies, and results. It knows nothing of Discord."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple, Protocol, TypeVar
from weakref import WeakValueDictionary

from bot.db.database import Database
from bot.errors import RefusedError, StorageUnavailableError
from bot.games.game import PLAYED_BEFORE, Game, Place, Series, Status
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
    """A request for a game.

    What is left out comes from the server's settings, or else from the person's last game.
    """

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
    # To try a game again: the moves to set up, and the one that the bot then played.
    set_up: tuple[int, ...] = ()
    played_before: int | None = None


class Reply(NamedTuple):
    """The bot's move."""

    cell: int
    full_strength: bool = True


class BotPlayer(Protocol):
    """The bot's side of a game."""

    async def sit_down(self, game: Game) -> Game: ...

    async def reply(self, game: Game) -> Reply: ...


class OutOfDateError(Exception):
    """A player acted on a board that has since changed. `game` is how it stands."""

    def __init__(self, game: Game) -> None:
        self.game = game


class Starter(NamedTuple):
    """What decides whether a person may start a game on a server, and on which side."""

    record: Record
    open_games: int


class GameService:
    """Starts games, makes moves and ends games.

    Every method stores its change before it returns, or raises and changes nothing.
    """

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
        self._starter = Batcher[PlayerKey, Starter](self._load_starters)
        self._opponent = opponent
        self._starting: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def load(self, game_id: str) -> Game:
        game = await self.find(game_id)
        if game is None:
            raise RefusedError("refused.unknown_game")
        return game

    async def start(self, request: NewGame) -> Game:
        """Starts a game against the bot, or a challenge. An id in use is `OutOfDateError`."""
        person, opponent = request.person, request.opponent
        request = request._replace(began=request.began or self.clock())
        if opponent.id == person.id:
            raise RefusedError("refused.yourself")
        if opponent.id != BOT and await is_do_not_disturb(self.database, opponent.id):
            raise RefusedError("refused.no_challenges")
        # One at a time for each person, or a burst of requests would all pass the limits.
        async with self._starting.setdefault(person.id, asyncio.Lock()):
            game = await self._new_game(request)
            if game.level:
                game = await self._opponent.sit_down(game)
                game = await self._with_reply(game)
            stored = await self._save(game)
        if stored is None:
            raise OutOfDateError(await self.load(game.id))
        if stored.side_of(person.id) is None:
            raise RefusedError("refused.being_deleted")
        if stored.side_of(DELETED):
            raise RefusedError("refused.no_challenges")
        return stored

    async def _new_game(self, request: NewGame) -> Game:
        """Checks the person's limits, and fills in what the request leaves out."""
        person, opponent, place = request.person, request.opponent, request.place
        settings, starter = await asyncio.gather(
            self.server_settings(place.server), self._starter((person.id, place.server))
        )
        if settings.cooldown:
            await self._require_cooldown_over(request, starter, settings.cooldown)
        _require_room(starter)
        side = request.side or Side(starter.record.last_side).other
        rules = (
            request.rules
            or BOARDS.get(settings.board)
            or await last_board(self.database, person.id)
            or BOARDS[FIRST_BOARD]
        )
        level = (request.level or settings.level) if opponent.id == BOT else None
        game = Game(
            id=request.id,
            rules=rules,
            level=level,
            x=person if side is Side.X else opponent,
            o=opponent if side is Side.X else person,
            status=Status.RUNNING if level else Status.OFFERED,
            moves=request.set_up,
            set_up=len(request.set_up),
            starter=side,
            rated=request.rated and (level is None or level.rated),
            place=place,
            move_time=settings.move_time or self.move_time,
            started_at=request.began or 0,
            series=request.series,
        )
        if request.played_before is not None:
            game = game.annotated(PLAYED_BEFORE, request.played_before)
        return game._replace(deadline=self.clock() + game.time_allowed)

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
            game = game.seated(side, person)  # their name may have changed
            if at:
                game = game.at(at)
            return await self._with_reply(self._advance(game, position))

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
        if game.finished_at is not None:
            return await self.load(game.id)
        closed = game.closed(status, self.clock(), outcome)._replace(revision=game.revision + 1)
        if status is Status.ABANDONED:
            closed = await asyncio.to_thread(with_forfeit, closed)
        return await self._save(closed) or await self.load(game.id)

    async def change(self, game_id: str, edit: Callable[[Game], Awaitable[Game]]) -> Game:
        """Loads, edits and stores a game. If someone else stored first, `edit` judges afresh."""
        while True:
            game = await self.load(game_id)
            edited = await edit(game)
            deadline = self.clock() + game.move_time
            edited = edited._replace(revision=game.revision + 1, deadline=deadline)
            stored = await self._save(edited)
            if stored:
                return stored

    async def require_room(self, person: Person, server: int) -> None:
        _require_room(await self._starter((person.id, server)))

    async def _require_cooldown_over(
        self, request: NewGame, starter: Starter, cooldown: int
    ) -> None:
        erased = await start_before_deletion(self.database, request.person.id, request.place.server)
        wait = max(starter.record.last_started, erased) + cooldown - self.clock()
        if 0 < wait <= cooldown:  # any longer, and the clock has been set back
            raise RefusedError("refused.cooldown", count=math.ceil(wait / SECOND))

    def _advance(self, game: Game, position: Position) -> Game:
        game = game._replace(moves=position.moves)
        if position.outcome:
            return game.closed(Status.FINISHED, self.clock(), position.outcome)
        return game

    async def _with_reply(self, game: Game) -> Game:
        """The game after the bot's move, if it is the bot's turn."""
        if not game.level or game.outcome or game.player(game.turn).id != BOT:
            return game
        reply = await self._opponent.reply(game)
        if not reply.full_strength:
            game = game._replace(hurried=True)
        return self._advance(game, game.position.play(reply.cell))

    async def _noting_failure(self, query: Awaitable[Result]) -> Result:
        """Counts the failures of storage, since clocks must not run while players cannot move."""
        try:
            return await query
        except StorageUnavailableError:
            self.storage_failures += 1
            raise

    async def _load_starters(self, keys: list[PlayerKey]) -> list[Starter]:
        records = await load_records(self.database, keys)
        counts = await count_open_games(self.database, [player for player, _ in keys])
        return [
            Starter(records.get((player, server), Record()), counts.get(player, 0))
            for player, server in keys
        ]


def seat_of(game: Game, person: Person) -> Side:
    """The person's side. Anyone who has none is refused."""
    side = game.side_of(person.id)
    if side is None:
        raise RefusedError("refused.not_your_game")
    return side


def _require_room(starter: Starter) -> None:
    if starter.open_games >= MOST_OPEN_GAMES:
        raise RefusedError("refused.too_many_games", most=MOST_OPEN_GAMES)


def _require_running(game: Game) -> None:
    if game.status is Status.OFFERED:
        raise RefusedError("refused.not_started")
    if game.status is not Status.RUNNING:
        raise RefusedError("refused.game_over")
