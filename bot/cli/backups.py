"""`tinkertoe backup`, `restore` and `move-to-postgres`."""

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from bot.db.copies import replace_database, scheduled_backups
from bot.db.files import (
    back_up,
    count_games,
    games_lacking,
    is_copy_of,
    is_whole,
    readable,
    verify,
    with_companions,
)
from bot.db.ledger import Ledger
from bot.db.locks import using
from bot.db.schema import connect, has_database, open_database, why_no_database
from bot.erasure.copies import opened_copy, stage_without_deleted
from bot.erasure.service import deletions_in
from bot.errors import BadDatabaseError, TinkertoeError, UsageError
from bot.features.operations.backups import lifetime
from bot.features.operations.move import move_everything
from bot.runtime.clock import DAY, to_datetime, wall_clock
from bot.runtime.config import Settings
from bot.runtime.disk import obstacle, scratch_folder


def _require_sqlite(settings: Settings, tool: str) -> None:
    if settings.database_url:
        raise UsageError(f"this is for SQLite; with DATABASE_URL, use PostgreSQL's {tool}")


async def _require_database(settings: Settings) -> None:
    if not has_database(settings):
        raise UsageError(await why_no_database(settings))


async def _may_write(target: Path, live: Path, source: Path) -> bool:
    if target in with_companions(live.resolve()) or target.suffix == ".lock":
        return False
    if not target.exists():
        return True
    return target.is_file() and (not target.stat().st_size or await is_copy_of(target, source))


async def backup(settings: Settings, arguments: Namespace) -> None:
    _require_sqlite(settings, "pg_dump")
    await _require_database(settings)
    live, target = settings.database_file, arguments.file.resolve()
    async with using(live), readable(live, target.parent) as source:
        if not await _may_write(target, live, source):
            await verify(source)
            raise UsageError(
                f"{arguments.file} is not a backup of {live}, and was left as it is. "
                "Name a new file, or check that this is the database that you meant."
            )
        if await is_whole(target) and await games_lacking(target, source):
            await verify(source)
            kept = target.with_stem(f"{target.stem}-{to_datetime(wall_clock()):%Y%m%d-%H%M%S-%f}")
            target.rename(kept)
            print(f"The last copy has games that {live} lacks, and is now {kept}", file=sys.stderr)
        await back_up(source, target)
    print(f"Backed up to {arguments.file}, from {live}")


async def _complete_ledger(settings: Settings, ledger: Ledger) -> None:
    """An earlier release kept none, and a new machine may have only the backups.

    A damaged database can most often still tell its deletions. If not, a backup knows some.
    """
    is_kept = bool(ledger.deletions())
    files = list(scheduled_backups(settings, wall_clock()))
    if has_database(settings):
        files.insert(0, settings.database_file)
    for file in files:
        try:
            async with opened_copy(file, ledger) as database:
                ledger.add_deletions(await deletions_in(database))
            return
        except (TinkertoeError, ValueError):
            if not is_kept:
                mend = "use `tinkertoe forget` for any recent one that you know of"
                print(f"{file} cannot tell who has deleted their data: {mend}", file=sys.stderr)


async def _report_games(settings: Settings, aside: Path | None) -> None:
    live = settings.database_file
    print(f"Finished games in the copy: {await count_games(live) or 0:,}")
    if aside is None:
        print("There was no database to replace")
        return
    before = await count_games(aside)
    count = "it is too damaged to tell" if before is None else f"{before:,}"
    print(f"Finished games in the database that it replaced: {count}")
    if await games_lacking(aside, live):
        print(f"That one is now {aside}. It has games that the copy lacks, so it is kept.")
    else:
        print(f"That one is now {aside}, for {lifetime(settings) // DAY} days")


async def restore(settings: Settings, arguments: Namespace) -> None:
    _require_sqlite(settings, "pg_restore")
    source, live, ledger = arguments.file, settings.database_file, Ledger(settings.data_dir)
    if not source.is_file():
        raise UsageError(f"there is no file {source}")
    if cause := obstacle(settings.data_dir):
        raise TinkertoeError(f"cannot restore to {live}: {cause}")
    async with using(live, alone=True):
        await _complete_ledger(settings, ledger)
        with scratch_folder(settings.data_dir) as folder:
            staged = folder / live.name
            try:
                erased = await stage_without_deleted(source, staged, ledger)
            except BadDatabaseError:
                raise BadDatabaseError(
                    f"{source} is damaged, not a backup, or from a newer Tinkertoe; "
                    "nothing was changed"
                ) from None
            aside = await replace_database(live, staged)
        print(f"Restored {source} to {live}")
        await _report_games(settings, aside)
    if erased:
        print(f"People who had deleted their data since, and are deleted again: {erased}")


async def move_to_postgres(settings: Settings, arguments: Namespace) -> None:
    if not settings.database_url:
        raise UsageError("set DATABASE_URL to the PostgreSQL database to move to")
    local = replace(settings, database_url="")
    await _require_database(local)
    async with (
        open_database(local, check=True, alone=True) as source,
        connect(settings) as target,
    ):
        counts = await move_everything(source, target)
    for table, count in counts.items():
        print(f"{table}: {count:,}")
    print(
        f"Moved, and every count matches. Delete {local.place} and its copies once you have a "
        "backup of the new database: later deletions will not reach them. Keep the folder `ledger`."
    )
