"""What every command does so that a lost, damaged or restored database costs nobody anything."""

from argparse import Namespace
from dataclasses import replace

from bot.cli.recovery import Command, _set_aside
from bot.db.ledger import Ledger
from bot.db.schema import advice_to_restore, connect, has_database, open_database
from bot.errors import DamagedError
from bot.integrity import DECODING_ERRORS
from bot.runtime.config import Purpose, Settings

# These never open the host's database.
OWN_DATA = ("demo", "experiment")
# These take it as it is.
UPKEEP = ("backup", "restore", "doctor", "move-to-postgres")


async def run_command(command: Command, settings: Settings, arguments: Namespace) -> None:
    if arguments.command in OWN_DATA:
        await command(settings, arguments)
        return
    try:
        if arguments.command not in UPKEEP and Ledger(settings.data_dir).deletions():
            try:
                await _repeat_missed_deletions(settings)
            except DECODING_ERRORS:
                await _set_aside(settings)
                await _repeat_missed_deletions(settings)
        await command(settings, arguments)
    except DamagedError as error:
        raise DamagedError(f"{error} {await advice_to_restore(settings)}") from None


async def _repeat_missed_deletions(settings: Settings) -> None:
    """An older copy may have been put in place by `cp` or `pg_restore`.

    A new database takes on the deletions too, so that `import` cannot undo them.
    """
    from bot.erasure.service import keep_in_step, missed_deletions

    if has_database(settings):
        async with connect(settings) as database:
            if not await missed_deletions(database):
                return
    elif settings.purpose is not Purpose.START:
        return
    if settings.purpose is Purpose.READ:
        settings = replace(settings, purpose=Purpose.CHANGE)
    async with open_database(settings) as database:
        await keep_in_step(database)
