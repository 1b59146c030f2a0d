"""`tinkertoe demo`."""

import asyncio
import logging
import sys
import webbrowser
from argparse import Namespace
from contextlib import AsyncExitStack
from dataclasses import replace
from importlib.util import find_spec
from threading import Thread

from bot.errors import UsageError
from bot.runtime.config import Settings

NO_EXTRA = "the demo needs the extra `demo`. In Tinkertoe's folder, run: pip install '.[demo]'"


async def demo(settings: Settings, arguments: Namespace) -> None:
    """The parser asks for no setting that leads to the host's bot or database."""
    if not (find_spec("simcord") and find_spec("markdown_it")):
        raise UsageError(NO_EXTRA)
    # Importing SimCord builds a client of its own, and discord.py warns about that one.
    logging.disable(logging.WARNING)
    from bot.app.application import until_signal
    from bot.demo.page import serve_page
    from bot.demo.session import Demo

    logging.disable(logging.NOTSET)
    # Made as a mere parent, it would be open to all, and `run` would keep its records there.
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    own = Demo(replace(settings, data_dir=settings.data_dir / "demo", backup_hours=0))

    async def show(stack: AsyncExitStack) -> None:
        await own.open(stack)
        address = await serve_page(own, arguments.port or 0, stack)
        print("The demo runs at this address, until you press Ctrl-C:", file=sys.stderr)
        print(address, flush=True)
        if not arguments.no_browser:  # with some browsers, the call lasts until they are closed
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        await asyncio.Event().wait()

    await until_signal(show)
