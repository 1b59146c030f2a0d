"""The demo, as a process or inside the caller's own, and a visitor to it."""

import asyncio
import gc
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from itertools import count
from subprocess import DEVNULL, PIPE
from urllib.parse import urlsplit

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


class Cable:
    """A second `address` for the demo, whose connections a test can break."""

    def __init__(self, address):
        self._demo, self._ends = urlsplit(address), []
        self.mend()

    def mend(self):
        self.carries_answers = self._is_whole = True

    def cut(self):
        self._is_whole = False
        for end in self._ends:
            end.transport.abort()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._join, "127.0.0.1", 0)
        port = self._server.sockets[0].getsockname()[1]
        self.address = f"http://127.0.0.1:{port}{self._demo.path}"
        return self

    async def __aexit__(self, *_):
        self.cut()
        self._server.close()

    async def _join(self, from_page, to_page):
        from_demo, to_demo = await asyncio.open_connection("127.0.0.1", self._demo.port)
        self._ends += [to_page, to_demo]
        if not self._is_whole:
            self.cut()
        await asyncio.gather(
            self._carry(from_page, to_demo, lambda: True),
            self._carry(from_demo, to_page, lambda: self.carries_answers),
        )

    async def _carry(self, reader, writer, is_open):
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                if is_open():
                    writer.write(data)
        writer.close()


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
