"""The weekly post."""

from types import SimpleNamespace

import pytest

from bot.features.settings import store
from bot.features.settings.recap import end_of_week, post_recap
from bot.features.settings.store import Recap
from bot.games.deadlines import Delivery
from bot.players.servers import Shards
from bot.runtime.clock import DAY, HOUR, MINUTE, WEEK, to_datetime
from learner.agents.levels import Level
from tests.support.results import LOSSES, WINS, record
from tests.support.table import ANN, BEN, CAT, SERVER, sqlite_only


class Channel:
    """Stands for the client, and keeps each attempt to post."""

    def __init__(self, table):
        self.table, self.delivery, self.posts = table, Delivery.SHOWN, []

    async def start(self):
        first = end_of_week(self.table.now)
        await store.start_recaps(self.table.database, Recap(SERVER, 1, "en", first, first))
        return self

    async def post(self, channel, view, nonce):
        self.posts.append(str(view.to_components()))
        if self.delivery is None:
            raise SystemExit
        return self.delivery

    async def after(self, wait, shard=1):
        """What is posted by a process that starts then."""
        self.table.now += wait
        self.posts, shards = [], Shards(2, [shard])
        client = SimpleNamespace(context=self.table.context, display=self)
        for server in await store.due_recaps(self.table.database, shards, self.table.now):
            await post_recap(client, server)
        return self.posts


async def test_a_week_is_posted_once_by_its_own_shard_and_an_empty_one_is_not(table):
    channel, until = await Channel(table).start(), end_of_week(table.now)
    assert f"{to_datetime(until):%A %H:%M}" == "Monday 00:00"
    ann = await record(table, ANN, WINS[:2])
    for person in BEN, CAT:
        await record(table, person, LOSSES[:3], level=Level.EASY, rated=False)
    assert await channel.after(until - table.now - 1) == await channel.after(1, shard=0) == []
    await record(table, ANN, WINS[2:9])
    (post,) = await channel.after(0)
    assert f"improved: **Ann**, all-time rating +{ann.displayed - 800}" in post
    assert "active: **Ben, Cat**, 3 games" in post
    assert await channel.after(DAY) == []
    assert "**Ann**, 7 games" in (await channel.after(WEEK))[0]
    assert await channel.after(WEEK) == []
    await record(table, ANN, WINS[9:10])
    await store.stop_recaps(table.database, SERVER)
    assert await channel.after(WEEK) == []


@sqlite_only
async def test_a_failure_is_tried_again_and_a_refusal_is_not(table):
    channel = await Channel(table).start()
    await record(table, ANN, WINS[:1])
    channel.delivery = Delivery.FAILED
    assert await channel.after(WEEK)
    channel.delivery = Delivery.GONE
    assert await channel.after(HOUR) and not await channel.after(HOUR)


@sqlite_only
async def test_after_a_restore_a_week_is_not_posted_again(table):
    channel = await Channel(table).start()
    await record(table, ANN, WINS[:1])
    backed_up = await store.load_recap(table.database, SERVER)
    assert await channel.after(WEEK)
    await store.save_progress(table.database, backed_up)
    assert not await channel.after(HOUR)
    await record(table, ANN, WINS[1:2])
    assert await channel.after(WEEK)


@sqlite_only
@pytest.mark.parametrize(("away", "repeats"), [(MINUTE, 1), (HOUR, 0)])
async def test_after_a_crash_it_is_sent_again_only_while_discord_drops_repeats(
    table, away, repeats
):
    channel = await Channel(table).start()
    await record(table, ANN, WINS[:1])
    channel.delivery = None
    with pytest.raises(SystemExit):
        await channel.after(WEEK)
    channel.delivery = Delivery.SHOWN
    assert len(await channel.after(away)) == repeats and not await channel.after(MINUTE)
