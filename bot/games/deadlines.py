"""Timeouts. Nobody loses on time for a board that they never saw, or for the bot's downtime."""

import asyncio
import logging
from enum import Enum, auto
from typing import Protocol

from bot.errors import StorageUnavailableError
from bot.games.clocks import overdue_games, postpone
from bot.games.game import NO_ROUTE, Game, Status
from bot.games.outages import Outages
from bot.games.receipts import Receipts, unshown_games
from bot.games.service import GameService
from bot.games.store import load_games
from bot.games.timeouts import outcome_on_time
from bot.runtime.clock import DAY, HOUR, MINUTE, Task, repeat
from learner.game.rules import Outcome

log = logging.getLogger(__name__)

AT_ONCE = 20
SET_ASIDE = HOUR
# How long after its end a game's last board is still worth showing.
STILL_OWED = DAY


class Delivery(Enum):
    """What came of an attempt to reach a message."""

    SHOWN = auto()
    GONE = auto()  # deleted, or out of the bot's reach
    ARCHIVED = auto()  # still there, in a thread that the bot cannot open again
    FAILED = auto()  # for now

    @property
    def is_final(self) -> bool:
        return self in (Delivery.SHOWN, Delivery.GONE)


class Boards(Protocol):
    """How the service reaches players when there is no click to answer."""

    async def show(self, game: Game) -> Delivery: ...

    def owe(self, game: Game) -> None: ...


class Timekeeper:
    """Ends the games whose time is up, and shows the boards that are owed after a restart."""

    def __init__(
        self, service: GameService, boards: Boards, receipts: Receipts, outages: Outages
    ) -> None:
        self._service = service
        self._boards = boards
        self._receipts = receipts
        self._outages = outages
        self._caught_up: set[int] = set()

    def tasks(self) -> list[Task]:
        return [
            repeat("Watching the clock", self._watch, 0.5),
            repeat("Noting boards", self._receipts.save, 0.2),
            repeat("Timing games", self.sweep, 0.5),
            repeat("Catching up on boards", self.catch_up, 0.5),
        ]

    async def _watch(self) -> None:
        self._outages.watch()

    async def sweep(self) -> bool:
        """Ends the games whose time is up. Says whether there may be more."""
        service = self._service
        try:
            await self._receipts.save()
            await self._outages.repay()
            shards = self._outages.running
            ids = await overdue_games(service.database, shards, service.clock(), AT_ONCE)
            # All are given the time to finish before one's failure is passed on.
            failures = await asyncio.gather(*map(self._settle, ids), return_exceptions=True)
            for failure in failures:
                if failure:
                    raise failure
        except StorageUnavailableError:
            service.storage_failures += 1
            raise
        return len(ids) == AT_ONCE

    async def catch_up(self) -> None:
        """Once for each shard, shows the boards that the last run stored and did not show."""
        running = self._outages.running
        new = sorted(set(running.ids) - self._caught_up)
        if not new:
            return
        await self._receipts.save()
        since = self._service.clock() - STILL_OWED
        for game in await unshown_games(self._service.database, running._replace(ids=new), since):
            self._boards.owe(game)
        self._caught_up.update(new)

    async def _settle(self, game_id: str) -> None:
        service = self._service
        try:
            (game,) = await load_games(service.database, [game_id])
            if game and game.finished_at is None and game.deadline <= service.clock():
                await self._expire(game)
        except StorageUnavailableError:
            raise
        except Exception as error:
            log.error("Game %s could not be ended, and is set aside: %r", game_id, error)
            await postpone(service.database, game_id, service.clock() + SET_ASIDE)

    async def _expire(self, game: Game) -> None:
        if game.status is Status.OFFERED:
            await self._end(game, Status.LAPSED)
        elif game.place.route == NO_ROUTE:  # its terminal was killed
            await self._end(game, Status.CANCELLED)
        elif game.shown < game.revision:
            await self._expire_unseen(game)
        elif not game.has_moved(game.turn):
            await self._end(game, Status.UNPLAYED)
        else:
            await self._expire_seen(game)

    async def _expire_unseen(self, game: Game) -> None:
        """The player never saw this board, so they are shown it with their time again."""
        again = game._replace(deadline=self._service.clock() + game.move_time)
        delivery = await self._boards.show(again)
        if delivery is Delivery.SHOWN:
            self._receipts.note(again)
            # A move may have come in while the old board was on its way.
            latest = await self._service.load(game.id)
            if latest.revision != game.revision:
                await self._boards.show(latest)
        elif delivery is Delivery.FAILED:
            await self._try_later(game)
        else:
            status = Status.ABANDONED if game.has_moved(game.turn) else Status.CANCELLED
            await self._end(game, status, show=delivery is not Delivery.GONE)

    async def _expire_seen(self, game: Game) -> None:
        """Shows the board once more, to find out whether it was still there to be clicked."""
        delivery = await self._boards.show(game)
        if delivery is Delivery.FAILED:
            await self._try_later(game)
        elif delivery is Delivery.GONE:
            await self._end(game, Status.ABANDONED, show=False)
        else:
            outcome = await asyncio.to_thread(outcome_on_time, game.position)
            await self._end(game, Status.FINISHED, outcome)

    async def _try_later(self, game: Game) -> None:
        later = self._service.clock() + min(game.move_time, MINUTE)
        await postpone(self._service.database, game.id, later)

    async def _end(
        self, game: Game, status: Status, outcome: Outcome | None = None, show: bool = True
    ) -> None:
        if not self._outages.running.serve(game.place.route):
            return  # an outage has just begun, and the game is owed time
        closed = await self._service.close(game, status, outcome)
        if show:
            await self._boards.show(closed)
