"""Timeouts. Nobody loses on time for a board that they never saw, or for the bot's downtime."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from enum import Enum, auto

from bot.clock import SECOND
from bot.game import NO_ROUTE, Game, Status
from bot.games import GameService
from bot.storage.games import Shards, mark_shown, overdue_games, restart_clocks
from learner.board import Outcome, Termination

log = logging.getLogger(__name__)

# A step of the clock, or a pause of the process, longer than this many seconds is an outage.
JOLT = 5.0
AT_ONCE = 20


class Delivery(Enum):
    SHOWN = auto()
    GONE = auto()  # the message or its channel was deleted
    FAILED = auto()


class Timekeeper:
    def __init__(
        self,
        service: GameService,
        show: Callable[[Game], Awaitable[Delivery]],
        connected: Callable[[], bool],
        monotonic: Callable[[], float] = time.monotonic,
    ) -> None:
        self._service = service
        self._show = show
        self._connected = connected
        self.shards = Shards()
        self._monotonic = monotonic
        self._seen: dict[str, Game] = {}
        self._last_look = monotonic(), service.clock(), service.storage_failures
        self._outage = True  # the bot was down until now

    def seen(self, game: Game) -> None:
        """Notes that this revision reached the message in `game.place`."""
        if game.finished_at is not None:
            self._seen.pop(game.id, None)
        elif game.revision >= self._seen.get(game.id, game).revision:
            self._seen[game.id] = game

    async def watch(self) -> None:
        """Looks for signs of an outage. Call it every second or so."""
        before = self._last_look
        now = self._last_look = (
            self._monotonic(),
            self._service.clock(),
            self._service.storage_failures,
        )
        passed = now[0] - before[0]
        jumped = abs((now[1] - before[1]) / SECOND - passed) > JOLT
        if jumped or passed > JOLT or now[2] != before[2] or not self._connected():
            self._outage = True

    async def save_seen(self) -> None:
        """Late and in bulk, since losing these notes only ever gives a player more time."""
        if games := list(self._seen.values()):
            await mark_shown(self._service.database, games)
            for game in games:
                if self._seen.get(game.id) is game:
                    del self._seen[game.id]

    async def sweep(self) -> bool:
        """Ends the games whose time is up. Says whether there may be more."""
        service = self._service
        try:
            await self.save_seen()
            await self.watch()
            if self._outage:
                if self._connected():
                    self._outage = False
                    await restart_clocks(service.database, self.shards, service.clock())
                return False
            games = await overdue_games(service.database, self.shards, service.clock(), AT_ONCE)
            for result in await asyncio.gather(*map(self._expire, games), return_exceptions=True):
                if result:
                    raise result
        except Exception:
            self._outage = True
            raise
        return len(games) == AT_ONCE

    async def _expire(self, game: Game) -> None:
        status, outcome = Status.CANCELLED, None
        if game.status is Status.OFFERED:
            status = Status.LAPSED
        elif game.place.route == NO_ROUTE:
            pass  # its terminal was killed
        elif game.shown < game.revision:
            again = game._replace(deadline=self._service.clock() + game.move_time)
            if await self._show(again) is Delivery.SHOWN:
                self.seen(again)
                await self._show_if_changed(game)
                return
        elif not game.has_moved(game.turn):
            status = Status.UNPLAYED
        # Showing the board once more is how to find out whether it was still there to click.
        elif await self._show(game) is not Delivery.GONE:
            status, outcome = Status.FINISHED, Outcome(game.turn.other, Termination.TIMEOUT)
        await self.watch()
        if not self._outage:
            await self._show(await self._service.close(game, status, outcome))

    async def _show_if_changed(self, game: Game) -> None:
        """A move may have come in while the old board was on its way."""
        if (latest := await self._service.load(game.id)).revision != game.revision:
            await self._show(latest)
