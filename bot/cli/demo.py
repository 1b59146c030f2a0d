"""`tinkertoe demo`."""

import logging
import sys
import webbrowser
from argparse import Namespace
from functools import partial
from importlib.util import find_spec
from threading import Thread

from bot.errors import UsageError
from bot.runtime.config import Settings

EXTRA_MODULES = ("simcord", "linkify_it", "markdown_it", "regex")
NO_EXTRA = "the demo needs the extra `demo`. In Tinkertoe's folder, run: pip install '.[demo]'"


def demo_settings(settings: Settings) -> Settings:
    """Its own SQLite file, and nothing that leads to the host's bot or records."""
    return Settings(
        settings.data_dir / "demo",
        self_play_cpu=settings.self_play_cpu,
        move_timeout=settings.move_timeout,
    )


async def demo(settings: Settings, arguments: Namespace) -> None:
    if not all(map(find_spec, EXTRA_MODULES)):
        raise UsageError(NO_EXTRA)
    # Importing SimCord builds a client of its own, and discord.py warns about that one.
    logging.disable(logging.WARNING)
    from bot.app.application import until_signal
    from bot.app.demo import show_demo

    logging.disable(logging.NOTSET)

    def announce(address: str) -> None:
        print("The demo runs at this address, until you press Ctrl-C:", file=sys.stderr)
        print(address, flush=True)
        if not arguments.no_browser:
            # With some browsers, the call lasts until their window is closed.
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    # Made as a mere parent, it would be open to all, and `run` would keep its records there.
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    await until_signal(partial(show_demo, demo_settings(settings), arguments.port or 0, announce))
