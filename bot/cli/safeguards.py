"""What every command does so that a lost, damaged or restored database costs nobody anything."""

from argparse import Namespace
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from bot.db.ledger import Ledger
from bot.db.schema import advice_to_restore, connect, has_database, open_database
from bot.errors import DamagedError, TinkertoeError
from bot.integrity import DECODING_ERRORS
from bot.runtime.clock import wall_clock
from bot.runtime.config import Purpose, Settings

Command = Callable[[Settings, Namespace], Awaitable[None]]

# These never open the host's database.
OWN_DATA = ("demo", "experiment")
# These take it as it is.
UPKEEP = ("backup", "restore", "doctor", "move-to-postgres")


async def run_command(command: Command, settings: Settings, arguments: Namespace) -> None:
    if arguments.command in OWN_DATA:
        await command(settings, arguments)
        return
    try:
        if arguments.command in UPKEEP:
            await command(settings, arguments)
            return
        if Ledger(settings.data_dir).deletions():
            await _despite_damage(settings, partial(_repeat_missed_deletions, settings))
        may_repeat = settings.purpose is Purpose.READ
        await _despite_damage(settings, partial(command, settings, arguments), may_repeat)
    except DamagedError as error:
        raise DamagedError(f"{error} {await advice_to_restore(settings)}") from None


async def _despite_damage(
    settings: Settings, work: Callable[[], Awaitable[None]], may_repeat: bool = True
) -> None:
    """If it meets a damaged row, sets that aside as the running bot would, and tries again."""
    try:
        await work()
    except DECODING_ERRORS:
        if not (has_database(settings) and await _set_aside(settings)):
            raise
        if not may_repeat:
            message = "a damaged row stopped this command, and has been set aside. Run it again."
            raise TinkertoeError(message) from None
        await work()


async def _set_aside(settings: Settings) -> int:
    # Imported here, since they would slow the start of every command.
    from bot.app.wiring import load_formats
    from bot.integrity.inspection import set_aside_damage

    async with open_database(settings) as database:
        return await set_aside_damage(database, load_formats(), wall_clock())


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
