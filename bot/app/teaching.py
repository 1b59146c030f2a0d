"""Teaching the pupils in the background, and showing people what they have learned."""

import logging
import time
from collections import deque
from collections.abc import Awaitable
from functools import partial

from bot.chat.client import Client
from bot.chat.display import Display
from bot.chat.faults import deliver
from bot.chat.game_message import translator_for
from bot.chat.layouts import Accent, card
from bot.errors import StorageUnavailableError
from bot.games.deadlines import Delivery
from bot.games.receipts import replacement_of
from bot.pupil import store
from bot.pupil.news import News
from bot.pupil.record import RIVALS
from bot.pupil.store import PupilKey
from bot.pupil.text import milestone_lines
from bot.runtime.clock import MINUTE, Task, repeat

log = logging.getLogger(__name__)

# A game that has waited for longer than this is part of the backlog.
LIVE_FOR = MINUTE
# The share of one core that the pupils take, in the long run.
SHARE = 0.2
# Seconds of work by which each kind may run ahead of that share.
LIVE_BURST, BACKLOG_BURST = 12.0, 2.0
# Seconds. A job that took longer was waiting for its worker to start or compile.
LONGEST_JOB = 3.0
# Seconds for which a pupil is left alone after a failure. They double with each one.
FIRST_PAUSE, LONGEST_PAUSE = 5.0, 3600.0
# Turns that do not fit are not lost, since the database knows what is left to do.
MOST_TURNS = 10_000


def teaching_tasks(client: Client) -> list[Task]:
    return [
        repeat("Teaching the pupils", Teaching(client).step, 0.2),
        repeat("Keeping the learner ready", client.context.pupils.warm_up, 1, longest_rest=60),
    ]


class Teaching:
    """Which pupil goes next, among the servers of this process's shards."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._database = client.context.database
        self._pupils = client.context.pupils
        # Each turn is one job: a test, or a batch of games.
        self._turns: deque[PupilKey] = deque(maxlen=MOST_TURNS)
        # By then, the work done so far will have been within its share.
        self._rested_at = 0.0
        # For a pupil that has failed: its pause, and when that ends.
        self._paused: dict[PupilKey, tuple[float, float]] = {}

    async def step(self) -> bool:
        """Says whether there was anything to do."""
        return await self._learn_live_games() or await self._take_turn()

    async def _learn_live_games(self) -> bool:
        since = self._client.context.clock() - LIVE_FOR
        worked = False
        for key, games in (await store.live_games(self._database, since)).items():
            if self._is_ready(key) and self._may_work(LIVE_BURST):
                await self._run(key, self._pupils.learn_live(key, games))
                self._turns.extendleft([key] * len(RIVALS))  # its tests go before any backlog
                worked = True
        return worked

    async def _take_turn(self) -> bool:
        if not self._may_work(BACKLOG_BURST):
            return False
        if not self._turns:
            self._turns.extend(filter(self._is_ready, await store.pupils_with_work(self._database)))
        if not self._turns:
            return False
        key = self._turns.popleft()
        if self._is_ready(key) and await store.has_work(self._database, key):
            await self._run(key, self._pupils.work_on(key))
        return True

    def _is_ready(self, key: PupilKey) -> bool:
        _, until = self._paused.get(key, (0, 0))
        return self._client.own_shards.serve(key.server >> 22) and until <= time.monotonic()

    def _may_work(self, burst: float) -> bool:
        return (self._rested_at - time.monotonic()) * SHARE < burst

    async def _run(self, key: PupilKey, job: Awaitable[list[News]]) -> None:
        began = time.monotonic()
        try:
            all_news = await job
        except StorageUnavailableError:
            raise
        except Exception:
            log.exception("The pupil of server %d could not learn on %s", *key)
            last_pause, _ = self._paused.get(key, (0, 0))
            pause = min(2 * last_pause, LONGEST_PAUSE) or FIRST_PAUSE
            self._paused[key] = pause, time.monotonic() + pause
            return
        finally:
            worked = min(time.monotonic() - began, LONGEST_JOB)
            self._rested_at = max(self._rested_at, began) + worked / SHARE
        self._paused.pop(key, None)
        for news in all_news:
            telling = partial(_tell, self._client, news)
            name = "news", news.game.id, news.game.revision
            self._client.display.retries.start(name, telling, at_once=True)


async def _tell(client: Client, news: News) -> Delivery:
    """On the game's card. If a rematch has taken that, a milestone gets a message of its own."""
    game, display = news.game, client.display
    await client.finish_clicks_on(game.id)
    if not game.place.message:
        return Delivery.GONE
    if not await replacement_of(client.context.database, game):
        display.owe(game, at_once=True)
        return Delivery.SHOWN
    return await _post_milestones(display, news) if news.milestones else Delivery.GONE


async def _post_milestones(display: Display, news: News) -> Delivery:
    """The token of the game's last click needs no permission, and can write in private."""
    game, place = news.game, news.game.place
    lines = milestone_lines(translator_for(game), game.told_apart(), news.milestones)
    message = card(*lines, accent=Accent.GOLD)
    if token := display.token(game):
        sending = token.interaction.followup.send(view=message, ephemeral=place.private)
        await deliver(sending, f"tell of the milestones of game {game.id}")
        return Delivery.SHOWN  # a follow-up has no nonce, so a second try could repeat it
    if place.private:
        return Delivery.GONE
    return await display.post(place.channel, message, nonce=f"{game.revision}/{game.id}"[:25])
