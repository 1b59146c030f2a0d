"""Timeouts. Nobody loses on time for a board that they never saw, or for the bot's downtime."""

import asyncio
import logging
from enum import Enum, auto
from typing import Protocol

from bot.errors import StorageUnavailableError
from bot.games.clocks import Receipts, overdue_games, postpone, unshown_games
from bot.games.game import NO_ROUTE, Game, Status
from bot.games.outages import Outages
from bot.games.service import GameService
from bot.games.store import load_games
from bot.games.timeouts import outcome_on_time
from bot.runtime.clock import DAY, HOUR, MINUTE, Task, repeat

log = logging.getLogger(__name__)

AT_ONCE = 20
SET_ASIDE = HOUR
# How long after its end a game's last board is still worth showing.
STILL_OWED = DAY


class Delivery(Enum):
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
            for failure in await asyncio.gather(*map(self._settle, ids), return_exceptions=True):
                if failure:
                    raise failure
        except StorageUnavailableError:
            service.storage_failures += 1
            raise
        return len(ids) == AT_ONCE

    async def catch_up(self) -> None:
        """Once for each shard: the boards that the last run stored, and did not live to show."""
        service, running = self._service, self._outages.running
        if new := sorted(set(running.ids) - self._caught_up):
            await self._receipts.save()
            since = service.clock() - STILL_OWED
            for game in await unshown_games(service.database, running._replace(ids=new), since):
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
        status, outcome, delivery = Status.CANCELLED, None, Delivery.SHOWN
        if game.status is Status.OFFERED:
            status = Status.LAPSED
        elif game.place.route == NO_ROUTE:
            pass  # its terminal was killed
        elif game.shown < game.revision:
            again = game._replace(deadline=self._service.clock() + game.move_time)
            if (delivery := await self._boards.show(again)) is Delivery.SHOWN:
                self._receipts.note(again)
                # A move may have come in while the old board was on its way.
                if (latest := await self._service.load(game.id)).revision != game.revision:
                    await self._boards.show(latest)
                return
            if game.has_moved(game.turn):
                status = Status.ABANDONED
        elif not game.has_moved(game.turn):
            status = Status.UNPLAYED
        # Showing the board once more is how to find out whether it was still there to click.
        elif (delivery := await self._boards.show(game)) is not Delivery.GONE:
            status = Status.FINISHED
            outcome = await asyncio.to_thread(outcome_on_time, game.position)
        else:
            status = Status.ABANDONED
        if delivery is Delivery.FAILED:
            retry = self._service.clock() + min(game.move_time, MINUTE)
            await postpone(self._service.database, game.id, retry)
        elif self._outages.running.serve(game.place.route):
            closed = await self._service.close(game, status, outcome)
            if delivery is not Delivery.GONE:
                await self._boards.show(closed)
