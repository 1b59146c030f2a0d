"""The page's server. It listens on loopback, and every path starts with a key that it makes up."""

import asyncio
import logging
import mimetypes
import secrets
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, suppress
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from aiohttp import WSMessage, WSMsgType, web
from simcord import SetupError

from bot.demo.markdown import to_html
from bot.demo.session import Demo
from bot.errors import TinkertoeError, UsageError
from bot.runtime.clock import cancel_all

log = logging.getLogger(__name__)

STATIC = Path(__file__).with_name("static")
HEADERS = {"Content-Security-Policy": "default-src 'self'", "Referrer-Policy": "no-referrer"}
# The number of the wish that opening a socket stands for.
WELCOME = 0
WISHES_REMEMBERED = 500

Work = Callable[[], Coroutine[Any, Any, None]]


async def serve_page(demo: Demo, port: int, stack: AsyncExitStack) -> str:
    """Starts the server, and returns the page's address."""

    async def show(request: web.Request) -> web.StreamResponse:
        if request.path == root:
            return web.FileResponse(STATIC / "index.html", headers=HEADERS)
        return web.FileResponse(STATIC / "elsewhere.html", status=404, headers=HEADERS)

    async def file(request: web.Request) -> web.Response:
        name = request.match_info["name"]
        body = demo.world.file(name)
        if body is None:
            raise web.HTTPNotFound
        return web.Response(body=body, content_type=mimetypes.guess_type(name)[0], headers=HEADERS)

    async def talk(request: web.Request) -> web.StreamResponse:
        # A browser lets any site open a socket, but says which site is asking.
        origin = request.headers.get("Origin")
        if origin is not None and urlsplit(origin).netloc != request.host:
            raise web.HTTPForbidden(text="Only the demo's own page may open this socket.")
        page = request.query.get("page") or secrets.token_urlsafe()
        return await Tab(demo, page, wishes).serve(request)

    root = f"/{secrets.token_urlsafe()}/"
    wishes = Wishes()
    stack.push_async_callback(wishes.cancel)
    app = web.Application()
    app.router.add_get(f"{root}channel", talk)
    app.router.add_get(f"{root}files/{{name}}", file)
    app.router.add_static(f"{root}static", STATIC)
    app.router.add_static(f"{root}fonts", str(files("font_roboto") / "files"))
    app.router.add_get("/{path:.*}", show)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    stack.push_async_callback(runner.cleanup)
    try:
        await web.TCPSite(runner, "127.0.0.1", port).start()
    except OSError:
        raise UsageError(
            f"port {port} is busy, or closed to this user. "
            "Choose another with --port, or leave that out to get a free one."
        ) from None
    return f"http://127.0.0.1:{runner.addresses[0][1]}{root}"


def _with_html(part: Any) -> Any:
    """The same components, with HTML in place of the Markdown in each `content`."""
    if isinstance(part, dict):
        return {k: to_html(v) if k == "content" else _with_html(v) for k, v in part.items()}
    if isinstance(part, list):
        return [_with_html(each) for each in part]
    return part


class Wishes:
    """The latest wishes of all pages. One that is repeated on a new socket is not done twice."""

    def __init__(self) -> None:
        self._tasks: dict[tuple[str, int], asyncio.Task[None]] = {}

    async def once(self, page: str, number: int, work: Work) -> None:
        if (page, number) not in self._tasks:
            self._tasks[page, number] = asyncio.create_task(work())
        task = self._tasks[page, number]
        for old in list(self._tasks)[:-WISHES_REMEMBERED]:
            if self._tasks[old].done():
                del self._tasks[old]
        await asyncio.shield(task)

    async def cancel(self) -> None:
        if self._tasks:
            await cancel_all(list(self._tasks.values()))


class Tab:
    """One browser's socket: wishes come in, and only what has changed goes out."""

    def __init__(self, demo: Demo, page: str, wishes: Wishes) -> None:
        self._demo = demo
        self._page = page
        self._wishes = wishes
        self._socket = web.WebSocketResponse(compress=False)
        self._shown: dict[int, Any] = {}
        self._played: int | None = None

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        await self._socket.prepare(request)
        await self._greet()
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._answer(WELCOME, self._demo.welcome))
            tasks.create_task(self._follow())
            async for frame in self._socket:
                tasks.create_task(self._take(frame))
        return self._socket

    async def _greet(self) -> None:
        world = self._demo.world
        named = {
            kind: [(str(one.id), one.name) for one in things]
            for kind, things in world.named.items()
        }
        # So that whatever goes from now on is reported, to a page that may still show it.
        self._shown = dict.fromkeys(world.for_visitors())
        present = [str(key) for key in self._shown]
        await self._send({"commands": self._demo.commands, "named": named, "present": present})

    async def _take(self, frame: WSMessage) -> None:
        if frame.type is WSMsgType.ERROR:  # aiohttp has closed the socket, and said why
            return
        try:
            wish = frame.json()
            number = int(wish["id"])
        except (ValueError, TypeError, KeyError):
            await self._send_news(error="A wish is a JSON object, with a number as its id.")
        else:
            await self._answer(number, partial(self._demo.carry_out, wish))

    async def _answer(self, number: int, work: Work) -> None:
        try:
            await self._wishes.once(self._page, number, work)
        except (SetupError, TinkertoeError) as error:
            await self._send_news(answered=number, error=str(error))
        except Exception:  # if the socket closed instead, the page would repeat the wish for ever
            log.exception("The demo could not carry out a wish")
            await self._send_news(answered=number, error="That failed. The demo's log says why.")
        else:
            await self._send_news(answered=number)

    async def _follow(self) -> None:
        while not self._socket.closed:
            await self._send_news()
            await asyncio.sleep(0.1)

    async def _send_news(self, **answer: object) -> None:
        before, now = self._shown, self._demo.world.for_visitors()
        played = self._demo.members.played
        if not answer and now == before and played == self._played:
            return
        self._shown, self._played = now, played
        changed = [message for key, message in now.items() if message != before.get(key)]
        gone = [str(key) for key in before if key not in now]
        await self._send({"changed": _with_html(changed), "gone": gone, "played": played, **answer})

    async def _send(self, news: dict[str, Any]) -> None:
        with suppress(ConnectionError):
            await self._socket.send_json(news)
