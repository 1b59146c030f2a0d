"""The page's server. It listens on loopback, and every path starts with a key that it makes up."""

import asyncio
import mimetypes
import secrets
from collections.abc import Awaitable
from contextlib import AsyncExitStack, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

from aiohttp import web
from simcord import SetupError

from bot.demo.markdown import to_html
from bot.demo.session import Demo
from bot.errors import TinkertoeError, UsageError

STATIC = Path(__file__).with_name("static")
HEADERS = {"Content-Security-Policy": "default-src 'self'", "Referrer-Policy": "no-referrer"}


async def serve_page(demo: Demo, port: int, stack: AsyncExitStack) -> str:
    """Returns its address."""

    async def show(request: web.Request) -> web.StreamResponse:
        page, status = ("index.html", 200) if request.path == root else ("elsewhere.html", 404)
        return web.FileResponse(STATIC / page, status=status, headers=HEADERS)

    async def file(request: web.Request) -> web.Response:
        name = request.match_info["name"]
        if (body := demo.world.file(name)) is None:
            raise web.HTTPNotFound
        return web.Response(body=body, content_type=mimetypes.guess_type(name)[0], headers=HEADERS)

    async def talk(request: web.Request) -> web.StreamResponse:
        return await Tab(demo).serve(request)

    root, app = f"/{secrets.token_urlsafe()}/", web.Application()
    app.router.add_get(f"{root}channel", talk)
    app.router.add_get(f"{root}files/{{name}}", file)
    app.router.add_static(f"{root}static", STATIC)
    app.router.add_static(f"{root}fonts", str(files("font_roboto") / "files"))
    app.router.add_get("/{path:.*}", show)
    await (runner := web.AppRunner(app, access_log=None, shutdown_timeout=0.1)).setup()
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
    """A component's Markdown is its `content`."""
    if isinstance(part, dict):
        return {k: to_html(v) if k == "content" else _with_html(v) for k, v in part.items()}
    return list(map(_with_html, part)) if isinstance(part, list) else part


class Tab:
    """One browser's socket: wishes come in, and only what has changed goes out."""

    def __init__(self, demo: Demo) -> None:
        self._demo, self._socket = demo, web.WebSocketResponse(compress=False)
        self._shown: dict[int, Any] = {}
        self._played: int | None = None

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        demo, socket = self._demo, self._socket
        await socket.prepare(request)
        named = {k: [(str(e.id), e.name) for e in each] for k, each in demo.world.named.items()}
        await socket.send_json({"commands": demo.commands, "named": named})
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._answer(0, demo.welcome()))
            tasks.create_task(self._follow())
            async for wish in (frame.json() async for frame in socket):
                tasks.create_task(self._answer(wish["id"], demo.carry_out(wish)))
        return socket

    async def _answer(self, wish: int, work: Awaitable[None]) -> None:
        try:
            await work
            await self._send_news(answered=wish)
        except (SetupError, TinkertoeError) as error:
            await self._send_news(answered=wish, error=str(error))

    async def _follow(self) -> None:
        while not self._socket.closed:
            await self._send_news()
            await asyncio.sleep(0.1)

    async def _send_news(self, **answer: object) -> None:
        world, before, played = self._demo.world, self._shown, self._demo.members.played
        self._shown = now = world.for_visitors()
        if answer or now != before or played != self._played:
            changed = [message for key, message in now.items() if message != before.get(key)]
            news = {"changed": _with_html(changed), "gone": list(map(str, before.keys() - now))}
            self._played = played
            with suppress(ConnectionError):
                await self._socket.send_json(news | answer | {"played": played})
