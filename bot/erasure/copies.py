"""Taking people who have deleted their data out of a copy of an SQLite database."""

import logging
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from bot.db.copies import delete_companions
from bot.db.database import COMMAND_TIMEOUT, Database
from bot.db.files import back_up, copy_database, empty_log, readable
from bot.db.ledger import Ledger
from bot.db.schema import migrate, migrations, stored_format
from bot.db.sqlite import Sqlite
from bot.erasure.service import missed_deletions, repeat_deletions
from bot.errors import BadDatabaseError
from bot.integrity import DECODING_ERRORS
from bot.runtime.disk import put_in_place, scratch_folder

log = logging.getLogger(__name__)


@asynccontextmanager
async def opened_copy(file: Path, ledger: Ledger) -> AsyncIterator[Database]:
    """Without the lock that `connect` takes, and leaves beside the file."""
    copy = Sqlite(file, COMMAND_TIMEOUT, ledger)
    try:
        yield copy
    finally:
        await copy.close()


async def stage_without_deleted(source: Path, staged: Path, ledger: Ledger) -> int:
    """Makes a checked copy in a scratch folder, and returns how many people it left out."""
    async with readable(source, staged.parent) as original:
        await back_up(original, staged)
    async with opened_copy(staged, ledger) as copy:
        if not await stored_format(copy):
            raise BadDatabaseError(f"{source} is empty")
        try:
            if not await missed_deletions(copy):
                return 0
            await migrate(copy, migrations())
            erased = await repeat_deletions(copy)
        except DECODING_ERRORS:
            log.warning(
                "A damaged row keeps deleted people in %s. Once it is restored, the first command "
                "sets the row aside and deletes them.",
                source,
            )
            erased = 0
    await copy_database(staged, staged)  # one file again, whatever has stayed in its log
    return erased


async def erase_from_copy(file: Path, ledger: Ledger) -> int:
    """Returns how many people that was. The copy keeps its games, and its date."""
    before = file.stat()
    async with opened_copy(file, ledger) as copy:
        is_behind = bool(await missed_deletions(copy))
    erased = 0
    if is_behind:
        with scratch_folder(file.parent) as folder:
            erased = await stage_without_deleted(file, folder / "staged.db", ledger)
            await empty_log(file)
            delete_companions(file)
            put_in_place(folder / "staged.db", file)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    return erased
