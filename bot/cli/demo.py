"""`tinkertoe demo`."""

import logging
from argparse import Namespace
from dataclasses import replace
from functools import partial
from importlib.util import find_spec

from bot.errors import UsageError
from bot.runtime.config import Settings

EXTRA_MODULES = ("simcord", "linkify_it", "markdown_it", "regex")
NO_EXTRA = "the demo needs the extra `demo`. In Tinkertoe's folder, run: pip install '.[demo]'"


async def demo(settings: Settings, arguments: Namespace) -> None:
    """The parser asks for no setting that leads to the host's bot or database."""
    if not all(map(find_spec, EXTRA_MODULES)):
        raise UsageError(NO_EXTRA)
    # Importing SimCord builds a client of its own, and discord.py warns about that one.
    logging.disable(logging.WARNING)
    from bot.app.application import until_signal
    from bot.app.demo import show_demo

    logging.disable(logging.NOTSET)
    # Made as a mere parent, it would be open to all, and `run` would keep its records there.
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    own = replace(settings, data_dir=settings.data_dir / "demo")
    await until_signal(partial(show_demo, own, arguments.port or 0, not arguments.no_browser))
