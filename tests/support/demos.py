"""The demo, as a process or inside the caller's own, and a visitor to it."""

import asyncio
import gc
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from itertools import count
from subprocess import DEVNULL, PIPE

import aiohttp
from simcord.components import walk_components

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


@asynccontextmanager
async def visit(address):
    """The page's socket, with no browser."""
    async with aiohttp.ClientSession() as http, http.ws_connect(f"{address}channel") as socket:
        await socket.receive_json()
        await (visitor := Visitor(http, socket)).answer(0)
        yield visitor


class Visitor:
    """`messages` is the channel, and `news` all that it was told."""

    def __init__(self, http, socket):
        self.http, self._socket, self._wishes = http, socket, count(1)
        self.messages, self.news = {}, []

    @property
    def newest(self):
        return next(reversed(self.messages.values()))

    async def listen(self):
        self.news.append(news := await self._socket.receive_json())
        self.messages |= {message["id"]: message for message in news["changed"]}
        for key in news["gone"]:
            del self.messages[key]

    async def answer(self, wish):
        while not (found := [news for news in self.news if news.get("answered") == wish]):
            await self.listen()
        return found[0].get("error")

    async def send(self, **wish):
        await self._socket.send_json({"id": (number := next(self._wishes)), **wish})
        return number

    async def type(self, command, seat="Host", named=(), **options):
        wish = await self.send(command=command, seat=seat, options=options, named=dict(named))
        assert not await self.answer(wish)
        return self.newest

    async def press(self, message, control, seat="Host"):
        """Returns the error, if there is one."""
        wish = await self.send(message=message["id"], control=control["custom_id"], seat=seat)
        return await self.answer(wish)


def cells(message):
    parts = walk_components(message["components"])
    return [p for p in parts if ":move:" in p.get("custom_id", "") and not p["disabled"]]
