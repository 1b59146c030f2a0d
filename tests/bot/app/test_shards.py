"""Several processes, one bot, one learner."""

import asyncio
import signal

from bot.db.database import write
from tests.support.faults import LEADS, all_learned, break_shards_in_turn, opened
from tests.support.gateway import until
from tests.support.people import User
from tests.support.postgres import PASSWORD, Postgres
from tests.support.standin import GUILD, OTHER_GUILD


async def test_processes_share_logins_commands_and_one_trainer(
    launch, standin, tinkertoe, postgres
):
    tinkertoe.settings["DATABASE_URL"] = postgres.new_database()
    constants = {"bot.chat.logins.SPACING": 600_000, "bot.db.postgres.SILENCE": "4s"}
    bots = [launch(constants=constants, SHARD_COUNT=2, SHARD_IDS=ids) for ids in "01"]
    starting = asyncio.gather(*(bot.start() for bot in bots))
    await until(lambda: standin.gateway.handshakes == 2 and standin.registrations)
    await until(lambda: standin.gateway.logins)
    await asyncio.sleep(0.3)
    assert len(standin.gateway.logins) == 1
    async with opened(tinkertoe) as database:
        await write(database, "DELETE FROM shared_facts WHERE name LIKE 'login %'")
    await starting

    twin = await launch(SHARD_COUNT=2, SHARD_IDS="1").launch()
    assert await twin.exit_status() == 1 and "already serving" in twin.log

    # Frozen rather than dead, as when its machine is cut off: no socket closes.
    await until(lambda: any(LEADS in bot.log for bot in bots))
    (leader,) = [bot for bot in bots if LEADS in bot.log]
    (other,) = set(bots) - {leader}
    leader.process.send_signal(signal.SIGSTOP)
    await User(standin, guild=(GUILD, OTHER_GUILD)[bots.index(other)]).play_out()
    async with opened(tinkertoe) as database:
        await until(lambda: all_learned(database))
        leader.process.send_signal(signal.SIGCONT)
        await asyncio.sleep(1)
        await User(standin, guild=(GUILD, OTHER_GUILD)[bots.index(leader)]).play_out()
        await until(lambda: all_learned(database))
    assert leader.log.count(LEADS) == other.log.count(LEADS) == standin.registrations == 1
    await tinkertoe.call("doctor")


async def test_killing_each_process_and_the_database_loses_nothing(tinkertoe, postgres):
    # A server of its own: after a crash, the shared one would sync every other test's files.
    with Postgres() as server:
        tinkertoe.settings["DATABASE_URL"] = server.new_database()
        totals = await break_shards_in_turn(tinkertoe, server, cycles=1, players=10, seed=1)
    assert totals["games finished"] > 0 and totals["try again"] > 0


def test_a_bad_url_gets_one_line_without_the_password(tinkertoe, postgres):
    good = postgres.url("postgres")
    for url, status in (
        (postgres.url("missing"), 2),
        (good.replace(PASSWORD, PASSWORD + "x"), 2),
        (good.replace(PASSWORD, f"{PASSWORD}/x@y"), 2),
        (good.replace(str(postgres.port), "port"), 2),
        (good.replace("postgresql", "mysql"), 2),
    ):
        (line,) = tinkertoe("leaderboard", status=status, DATABASE_URL=url).stderr.splitlines()
        assert "DATABASE_URL" in line and PASSWORD not in line
