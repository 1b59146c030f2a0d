"""Deletions and the host's commands: `forget`, `restore` and `import`."""

import json
import shutil
from argparse import Namespace

import pytest

from bot.cli.backups import backup, restore
from bot.db.schema import open_database
from bot.features.operations.backups import Backups
from bot.features.operations.recount import find_discrepancies
from bot.features.transfer.json_format import exported
from bot.runtime.clock import HOUR, SECOND, wall_clock
from bot.runtime.config import Settings
from tests.support.people import User, duel
from tests.support.results import GAME, everything_stored, lines
from tests.support.table import ANN, BEN, CAT, X_WINS, Table, forget, sqlite_only


class Host:
    def __init__(self, folder):
        self.settings, self.folder, self.now = (
            Settings(folder / "data"),
            folder,
            wall_clock() - HOUR,
        )

    async def after(self, *steps):
        """A step is a pair who play, one person who deletes their data, or a backup's name."""
        async with open_database(self.settings) as database:
            table = Table(database)
            for step in steps:
                table.now = self.now = self.now + SECOND
                if isinstance(step, str):
                    await backup(self.settings, Namespace(file=self.folder / step))
                elif isinstance(step, list):
                    await table.duel(X_WINS, *step)
                else:
                    await forget(table.service, step)

    async def people_in(self, name):
        await restore(self.settings, Namespace(file=self.folder / name))
        async with open_database(self.settings) as database:
            assert await find_discrepancies(database) == []
            stored = await everything_stored(database)
        stored += str(self.settings.database_file.read_bytes())
        return [
            person for person in (ANN, BEN, CAT) if person.id in stored or person.name in stored
        ]


async def test_every_restore_makes_the_later_deletions_again_and_no_others(tmp_path):
    host = Host(tmp_path)
    await host.after("empty", [ANN, BEN], [CAT, BEN], "before", ANN, [ANN, BEN], "afresh", CAT)
    assert await host.people_in("empty") == []
    assert await host.people_in("before") == [BEN]
    assert await host.people_in("afresh") == [ANN, BEN]


@pytest.mark.parametrize("is_readable", [True, False])
async def test_with_no_ledger_a_damaged_database_or_its_backup_tells_the_deletions(
    tmp_path, capsys, is_readable
):
    host = Host(tmp_path)
    await host.after([ANN, BEN], [BEN, CAT], "before", ANN)
    await Backups(host.settings).tend(wall_clock())
    await host.after(CAT)
    shutil.rmtree(host.settings.data_dir / "ledger")
    async with open_database(host.settings) as database:
        ((page,),) = await database.fetch("SELECT rootpage FROM sqlite_master WHERE name = 'games'")
    with host.settings.database_file.open("rb+") as file:
        file.seek((page - 1) * 4096 * is_readable)
        file.write(b"junk" * 1024)
    assert await host.people_in("before") == ([BEN] if is_readable else [BEN, CAT])
    assert ("cannot tell who has deleted" in capsys.readouterr().err) != is_readable


async def test_a_ledger_that_a_crash_cut_short_loses_no_other_deletion(tmp_path):
    host = Host(tmp_path)
    await host.after([ANN, BEN], [BEN, CAT], "before", ANN)
    with (host.settings.data_dir / "ledger" / "deletions.txt").open("ab") as ledger:
        ledger.write(b"\n0123 ~45\xff\0")
    await host.after(CAT)
    host.settings.database_file.unlink()
    assert await host.people_in("before") == [BEN]


async def test_after_pg_restore_the_first_command_deletes_them_again(tinkertoe, postgres):
    url = tinkertoe.settings["DATABASE_URL"] = postgres.new_database()
    dump = tinkertoe.directory / "sunday.dump"
    async with open_database(Settings(tinkertoe.data, database_url=url)) as database:
        await Table(database).duel(X_WINS)
    postgres.tool("pg_dump", "--format=custom", f"--file={dump}", url)
    tinkertoe("forget", "Ann", "--yes")
    postgres.drop_database(url)
    url = tinkertoe.settings["DATABASE_URL"] = postgres.new_database()
    postgres.tool("pg_restore", f"--dbname={url}", dump)
    assert "older copy" in tinkertoe("doctor", status=1).stderr
    table = tinkertoe("leaderboard")
    assert "Ben" in table.stdout and "Ann" not in table.stdout and "again: 1" in table.stderr
    tinkertoe("doctor")


async def test_an_old_export_brings_nobody_back_into_a_new_database(tinkertoe):
    tinkertoe("import", "-", stdin=lines(GAME | {"x": ANN.id}))
    export = tinkertoe("export").stdout
    tinkertoe("forget", ANN.id, "--yes")
    tinkertoe.database.unlink()
    tinkertoe("import", "-", stdin=export)
    assert ANN.id in export and ANN.id.encode() not in tinkertoe.database.read_bytes()
    assert len(await tinkertoe.exported()) == 1


@sqlite_only
async def test_forget_asks_first_and_an_import_does_not_undo_it(table, tinkertoe):
    game = exported(await table.duel(X_WINS))
    await table.start(BEN, opponent=CAT)
    for typed in ("Nobody", "bot", "deleted"):
        assert "nothing is stored" in (await tinkertoe.call("forget", typed, status=2)).stderr
    asked = await tinkertoe.call("forget", "Ann", stdin="no\n", status=2)
    assert ANN.id in asked.stderr and ANN.id in await everything_stored(table.database)
    await tinkertoe.call("forget", "Ann", stdin="yes\n")
    await tinkertoe.call("forget", CAT.id, "--yes")
    game |= {"id": "elsewhere", "finished_at": "2020-01-01T00:00:00Z"}
    await tinkertoe.call("import", "-", stdin=json.dumps(game))
    stored = await everything_stored(table.database)
    assert [person for person in (ANN, BEN, CAT) if person.id in stored] == [BEN]


async def test_beside_a_running_bot_forget_reaches_their_boards(launch, standin, tinkertoe):
    await launch(constants={"bot.features.privacy.commands.LEFT_UNFINISHED": 0}).start()
    ann, ben = User(standin, "Annabel"), User(standin, "Ben")
    board = await duel(ann, ben, [4, 0])
    await tinkertoe.call("forget", ann.id, "--yes")
    assert "(deleted player)" in board.text and "Annabel" not in board.text


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE deletions SET alias = CAST(x'ff' AS TEXT) || alias",
        "UPDATE deletions SET deleted_at = 'soon'",
        "UPDATE shared_facts SET value = 'junk' WHERE name = 'alias key'",
        "INSERT INTO shared_facts VALUES ('deletions forgotten until', 'junk')",
    ],
)
async def test_a_damaged_note_of_a_deletion_stops_nothing_and_erases_nobody(tinkertoe, damage):
    host = Host(tinkertoe.directory)
    await host.after([BEN, CAT], ANN, [ANN, BEN])
    tinkertoe.query(damage)
    tinkertoe("backup", "damaged.db")
    assert ANN.id in tinkertoe("export").stdout
    tinkertoe("restore", "damaged.db")
    assert ANN.id in tinkertoe("export").stdout
