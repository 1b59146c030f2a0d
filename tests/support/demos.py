"""The demo, as a process or inside the caller's own."""

import asyncio
import gc
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from subprocess import DEVNULL, PIPE

from bot.demo.page import serve_page
from bot.demo.session import Demo
from tests.support.processes import TINKERTOE


class DemoProcess:
    """`tinkertoe demo`, from the moment that it has printed its address."""

    def __init__(self, installation, arguments=("--no-browser",), **settings):
        self._installation, self._arguments, self._settings = installation, arguments, settings
        self._log = installation.directory / "demo.log"

    @property
    def log(self):
        return self._log.read_text("utf-8")

    async def __aenter__(self):
        with self._log.open("ab") as log:
            self.process = await asyncio.create_subprocess_exec(
                TINKERTOE, "demo", *self._arguments,
                stdin=DEVNULL, stdout=PIPE, stderr=log, cwd=self._installation.directory,
                env=self._installation.environment(**self._settings),
            )  # fmt: skip
        self.address = (await self.process.stdout.readline()).decode().strip()
        assert self.address, self.log
        return self

    async def __aexit__(self, *_):
        if self.process.returncode is None:
            self.process.terminate()
        await self.process.wait()


@asynccontextmanager
async def demo_here(settings):
    """Its page is at `address`. A bot changes the garbage collector's ways, which are put back."""
    threshold = gc.get_threshold()
    async with AsyncExitStack() as stack:
        stack.callback(gc.set_threshold, *threshold)
        stack.callback(gc.unfreeze)
        await (demo := Demo(replace(settings, backup_hours=0))).open(stack)
        demo.address = await serve_page(demo, 0, stack)
        yield demo
