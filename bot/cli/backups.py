"""`tinkertoe backup`, `restore` and `move-to-postgres`."""

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from bot.app.wiring import build_context
from bot.db.copies import replace_database
from bot.db.database import COMMAND_TIMEOUT
from bot.db.files import back_up, is_copy_of, readable, verify, with_companions
from bot.db.ledger import NO_LEDGER
from bot.db.locks import using
from bot.db.schema import connect, connect_to, migrate, migrations, open_database, stored_format
from bot.db.sqlite import Sqlite
from bot.errors import BadDatabaseError, TinkertoeError, UsageError
from bot.features.operations.backups import lifetime, scheduled_backups
from bot.features.operations.move import move_everything
from bot.features.privacy.service import repeat_deletions
from bot.players.deletions import Register, load_register
from bot.runtime.clock import DAY, wall_clock
from bot.runtime.config import Settings
from bot.runtime.disk import obstacle, scratch_folder
from bot.training.in_play import WeightsInPlay


def _require_sqlite(settings: Settings, tool: str) -> None:
    if settings.database_url:
        raise UsageError(f"this is for SQLite; with DATABASE_URL, use PostgreSQL's {tool}")


def _require_database_file(settings: Settings) -> None:
    if not settings.database_file.exists():
        raise UsageError(settings.not_found)


async def _may_write(target: Path, live: Path, source: Path) -> bool:
    if target in with_companions(live.resolve()) or target.suffix == ".lock":
        return False
    if not target.exists():
        return True
    return target.is_file() and (not target.stat().st_size or await is_copy_of(target, source))


async def backup(settings: Settings, arguments: Namespace) -> None:
    _require_sqlite(settings, "pg_dump")
    _require_database_file(settings)
    live, target = settings.database_file, arguments.file.resolve()
    async with using(live), readable(live, target.parent) as source:
        if not await _may_write(target, live, source):
            await verify(source)
            raise UsageError(
                f"{arguments.file} is not a backup of {live}, and was left as it is. "
                "Name a new file, or check that this is the database that you meant."
            )
        await back_up(source, target)
    print(f"Backed up to {arguments.file}, from {live}")


async def _known_deletions(settings: Settings) -> Register | None:
    """A damaged database can most often still tell them. If not, its newest backup knows some."""
    files = settings.database_file, *scheduled_backups(settings, wall_clock())
    for file in filter(Path.exists, files):
        database = Sqlite(file, COMMAND_TIMEOUT, NO_LEDGER)
        try:
            return await load_register(database) if await stored_format(database) > 1 else None
        except TinkertoeError:
            mend = "use `tinkertoe forget` for any recent one that you know of"
            print(f"{file} cannot tell who has deleted their data: {mend}", file=sys.stderr)
        finally:
            await database.close()
    return None


async def _stage(source: Path, staged: Path, deletions: Register | None) -> int:
    """Returns how many people it deleted from the copy."""
    try:
        async with readable(source, staged.parent) as original:
            await back_up(original, staged)
        async with connect_to(staged) as copy:
            if not await stored_format(copy):
                raise BadDatabaseError
            if not (deletions and deletions.moments):
                return 0
            await migrate(copy, migrations())
            await (in_play := WeightsInPlay()).refresh(copy)
            deleted = await repeat_deletions(build_context(copy, in_play).games, deletions)
        await back_up(staged, staged)  # one file again, whatever has stayed in its log
        return deleted
    except BadDatabaseError:
        raise BadDatabaseError(
            f"{source} is damaged, not a backup, or from a newer Tinkertoe; nothing was changed"
        ) from None


async def restore(settings: Settings, arguments: Namespace) -> None:
    _require_sqlite(settings, "pg_restore")
    source, live = arguments.file, settings.database_file
    if not source.is_file():
        raise UsageError(f"there is no file {source}")
    if cause := obstacle(settings.data_dir):
        raise TinkertoeError(f"cannot restore to {live}: {cause}")
    async with using(live, alone=True):
        with scratch_folder(settings.data_dir) as folder:
            deleted = await _stage(source, folder / live.name, await _known_deletions(settings))
            aside = await replace_database(live, folder / live.name)
    print(f"Restored {source} to {live}")
    if deleted:
        print(f"People who had deleted their data since, and are deleted again: {deleted}")
    if aside:
        print(f"The database that it replaced is {aside}, for {lifetime(settings) // DAY} days")


async def move_to_postgres(settings: Settings, arguments: Namespace) -> None:
    if not settings.database_url:
        raise UsageError("set DATABASE_URL to the PostgreSQL database to move to")
    _require_database_file(local := replace(settings, database_url=""))
    async with (
        open_database(local, check=True, alone=True) as source,
        connect(settings) as target,
    ):
        counts = await move_everything(source, target)
    for table, count in counts.items():
        print(f"{table}: {count:,}")
    print(
        f"Moved, and every count matches. Delete {local.place} and its copies once you have a "
        "backup of the new database: later deletions will not reach them."
    )
