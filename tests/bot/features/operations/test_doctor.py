"""What `doctor` notices, and what `--mend` puts right."""

import asyncio
from argparse import Namespace
from dataclasses import replace

import pytest

from bot.cli.doctor import doctor
from bot.db.leases import TIDIER
from bot.errors import TinkertoeError
from bot.features.operations.backups import Backups
from bot.features.privacy.service import begin_deletion
from bot.runtime.clock import HOUR, wall_clock
from bot.runtime.config import Settings
from bot.training.learners import catch_up_classic
from tests.support.results import GAME, lines
from tests.support.table import ANN, BEN, CAT, DRAW, X_WINS, sqlite_only

CHECK, MEND = (Namespace(discord=False, mend=mend) for mend in (False, True))
DAMAGE = {
    "UPDATE players SET won = won + 1, lost = 0": "recount of the games",
    "DELETE FROM score_counts": "counts of scores",
    "UPDATE standings SET score = score + 100000": "scores differ from their ratings",
    "UPDATE standings SET listed = 1": "should be hidden",
    "INSERT INTO standings (player, ladder, server, listed, rating, deviation, volatility, won, "
    "drawn, lost, score) VALUES ('x', '0/all/0', 0, 1, 9, 9, 0, 1, 0, 0, 0)": "deleted",
}


async def change(database, sql):
    async with database.transaction() as transaction:
        await transaction.execute(sql)


async def rankings(database):
    tables = "players", "standings", "score_counts WHERE players <> 0"
    return [sorted(map(tuple, await database.fetch(f"SELECT * FROM {name}"))) for name in tables]


async def test_each_miscount_is_noticed_and_mended_to_what_it_was(table, settings):
    await table.duel(X_WINS), await table.duel(DRAW, BEN, CAT)
    right = await rankings(table.database)
    for sql, problem in DAMAGE.items():
        await change(table.database, sql)
        with pytest.raises(TinkertoeError, match=f"{problem}.*--mend"):
            await doctor(settings, CHECK)
        await doctor(settings, MEND)
        assert await rankings(table.database) == right


async def test_a_miscount_of_learned_games_is_mended_also_after_damaged_weights(table, settings):
    await table.duel(X_WINS)
    await change(table.database, "DELETE FROM learning_queue")
    with pytest.raises(TinkertoeError, match="learned from 0 games, but should have from 1"):
        await doctor(settings, CHECK)
    await doctor(settings, MEND)
    await table.duel(DRAW)
    await catch_up_classic(table.database)
    await change(table.database, "UPDATE weights SET checksum = 0 WHERE kind = 'classic'")
    with pytest.raises(TinkertoeError, match=r'"kind": "classic".*damaged'):
        await doctor(settings, CHECK)
    await doctor(settings, MEND)


def test_it_names_the_data_the_newest_backup_and_a_token_that_others_can_read(tinkertoe):
    tinkertoe("import", "-", stdin=lines(GAME))
    (env := tinkertoe.directory / ".env").write_text("DISCORD_TOKEN=abc")
    env.chmod(0o644)
    report = tinkertoe("doctor").stdout
    assert f"{tinkertoe.database}, whole" in report and "Games: 1 finished" in report
    assert f"can read {env}" in report and "no backup" in report and "No problems" not in report
    env.chmod(0o600)
    asyncio.run(Backups(Settings(tinkertoe.data)).tend(wall_clock() - 3 * HOUR))
    (copy,) = tinkertoe.data.glob("backups/*")
    assert f"3.0 hours old, {copy}\nNo problems found" in tinkertoe("doctor").stdout
    tinkertoe.database.write_bytes(b"junk" * 999)
    assert f"newest good backup is {copy}" in tinkertoe("doctor", status=1).stderr


@sqlite_only
async def test_jobs_that_are_not_being_done_are_named(table, settings):
    settings, lease = replace(settings, backup_hours=1), table.database.lease(TIDIER)
    await Backups(settings).tend(wall_clock() - 2 * HOUR)
    await doctor(settings, CHECK)
    await lease.hold()
    with pytest.raises(TinkertoeError, match="backup is late"):
        await doctor(settings, CHECK)
    await Backups(settings).tend(wall_clock())
    await doctor(settings, CHECK)
    table.now = wall_clock() - HOUR
    await begin_deletion(table.service, ANN.id)
    with pytest.raises(TinkertoeError, match="1 deletions"):
        await doctor(settings, CHECK)
    await lease.release()
