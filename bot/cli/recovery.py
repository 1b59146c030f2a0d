"""A command that meets a damaged row sets it aside, as the running bot would."""

from argparse import Namespace
from collections.abc import Awaitable, Callable

from bot.db.schema import has_database, open_database
from bot.errors import TinkertoeError
from bot.integrity import DECODING_ERRORS
from bot.runtime.clock import wall_clock
from bot.runtime.config import Purpose, Settings

Command = Callable[[Settings, Namespace], Awaitable[None]]

# These look for damage themselves, or must leave the data as it is.
EXEMPT = ("run", "demo", "doctor")


async def run_despite_damage(command: Command, settings: Settings, arguments: Namespace) -> None:
    try:
        await command(settings, arguments)
    except DECODING_ERRORS:
        if arguments.command in EXEMPT or not await _set_aside(settings):
            raise
        if settings.purpose is not Purpose.READ:
            message = "a damaged row stopped this command, and has been set aside. Run it again."
            raise TinkertoeError(message) from None
        await command(settings, arguments)


async def _set_aside(settings: Settings) -> int:
    # Imported here, since they would slow the start of every command.
    from bot.app.wiring import load_formats
    from bot.integrity.inspection import set_aside_damage

    if not has_database(settings):
        return 0
    async with open_database(settings) as database:
        return await set_aside_damage(database, load_formats(), wall_clock())
