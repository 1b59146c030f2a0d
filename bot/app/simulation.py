"""SimCord, turned from a test bench into a place where a bot can live.

As it comes, it stops the clock between actions, waits for the bot's timers, and redraws its page
only after a click. Every use of its private names is in this file.
"""

import asyncio
import base64
from collections.abc import Mapping
from contextlib import AsyncExitStack
from contextvars import Context, copy_context
from datetime import UTC, datetime
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

import discord
from aiohttp import web
from simcord import ChannelHandle, Env, MemberActor, SetupError
from simcord._clock import Clock
from simcord._runtime import _BOT_SCOPE
from simcord.backend.cdn import CDN_BASE
from simcord.preview import Preview
from simcord.preview._media import MediaInfo, MediaWorker
from simcord.preview._pages import _Page
from simcord.preview._server import PreviewServer

from bot.errors import UsageError

# Seconds that the page waits for an answer: as long as Discord would take one.
LONGEST_ACTION = 900
# Seconds between two redrawings of a time such as "in 5 minutes".
TICK = 10
# So that boards line up: an emoji is as tall as its line, and short buttons are equally wide.
BOARD_STYLE = """
.custom-emoji { width: 1.375em; height: 1.375em; vertical-align: bottom; }
.component-button { min-width: 40px; }
"""


async def log_in(client: discord.Client, name: str, stack: AsyncExitStack) -> Env:
    world = Env(client, shard_count=1, settle_timeout=LONGEST_ACTION)
    world.backend.bot_user.name = name
    world.backend.subscribers.append(partial(_stop_thinking, world))
    loop = asyncio.get_running_loop()
    loop.set_task_factory(_task_on_real_time)
    stack.callback(loop.set_task_factory, None)
    await world.start()
    stack.push_async_callback(world.shutdown)
    return world


def _task_on_real_time(
    loop: asyncio.AbstractEventLoop, work: Any, context: Context | None = None, **options: Any
) -> asyncio.Task[Any]:
    """SimCord still waits for the task that answers an action, but not for what that task starts.

    Otherwise any timer that is due within `LONGEST_ACTION`, such as a cache's, holds up the page.
    """
    context = copy_context() if context is None else context.copy()
    context.run(_BOT_SCOPE.set, None)
    return asyncio.Task(work, loop=loop, context=context, **options)


def _stop_thinking(world: Env, event: str, payload: Mapping[str, Any]) -> None:
    """Once "thinking" is deleted, a follow-up is a new message. SimCord would try to edit it."""
    if event == "MESSAGE_DELETE":
        for interaction in world.backend.interactions.values():
            if interaction.loading and interaction.message_id == int(payload["id"]):
                interaction.complete_deferred()


class WallClock(Clock):
    def now(self) -> datetime:
        return datetime.now(UTC)


def _local_zone() -> str:
    """The page wants a zone's name, and Python knows only this machine's offset."""
    now = datetime.now().astimezone()
    zones = sorted(available_timezones())
    return next((z for z in zones if ZoneInfo(z).utcoffset(now) == now.utcoffset()), "UTC")


class LivePreview(Preview):
    """Catches up with the bot whenever a browser asks for news, which it does twice a second.

    `Preview.refresh` will not do: a click that meets it fails, and blocks the page for good.
    """

    def __init__(
        self, world: Env, channel: ChannelHandle, seats: tuple[MemberActor, ...], port: int
    ) -> None:
        super().__init__(
            world, channel, seats, port=port, layout="channel", display="responsive",
            width=960, height=720, locale="en-US", timezone=_local_zone(),
            presentation_time=None, assets=None,
        )  # fmt: skip
        self._server = PageServer(self, port)
        self._media_worker = PatientDecoder()
        self._requests_shown: dict[str, int] = {}
        self._newest_shown: dict[str, int | None] = {}

    def _publish(self, page: _Page, **how: Any) -> None:
        self._requests_shown[page.id] = len(self.env.http_requests)
        self._scroll_to_news(page)
        self._keep_emojis()
        self._advance_presentation_time()
        super()._publish(page, **how)

    def _page_payload(self, page: _Page) -> dict[str, Any]:
        behind = self._requests_shown[page.id] < len(self.env.http_requests)
        if behind and page is not self._action_page:
            self._publish(page, reason="refresh")
        payload = super()._page_payload(page)
        now = self.env.now()
        tick = now.replace(second=now.second // TICK * TICK, microsecond=0)
        payload["profile"]["presentationTime"] = max(tick, self.capture_time).isoformat()
        for message in payload["messages"].values():
            if ":R>" in str(message):
                message["tick"] = tick.isoformat()  # the browser redraws only what has changed
        return payload

    async def _action(self, context_id: str | None, body: Mapping[str, Any]) -> dict[str, Any]:
        """As in Discord, a click counts even if news was on its way to the browser."""
        page = self._get_page(context_id)
        if page.publication_reason == "refresh" and isinstance(body, dict):
            body["published_revision"] = page.revision
        return await super()._action(context_id, body)

    def _scroll_to_news(self, page: _Page) -> None:
        newest = self._initial_target(page.viewer, page.channel_id)
        if newest != self._newest_shown.get(page.id):
            page.target_id = self._newest_shown[page.id] = newest
            page.window_end_id = None

    def _keep_emojis(self) -> None:
        """SimCord throws an emoji's picture away, but its log of requests still has it."""
        emojis = self.env.backend.application_emojis.values()
        urls = {emoji.name: f"{CDN_BASE}/emojis/{emoji.id}.png" for emoji in emojis}
        if self._explicit_assets.keys() >= set(urls.values()):
            return
        for request in self.env.http_requests:
            if request.path.endswith("/emojis") and request.json and request.json["name"] in urls:
                picture = base64.b64decode(request.json["image"].partition(",")[2])
                self._explicit_assets[urls[request.json["name"]]] = "emoji.png", picture


class PageServer(PreviewServer):
    async def start(self) -> None:
        try:
            await super().start()
        except SetupError:
            raise UsageError(
                f"port {self._requested_port} is busy, or closed to this user. "
                "Choose another with --port, or leave that out to get a free one."
            ) from None

    async def _static(self, request: web.Request) -> web.Response:
        response: web.Response = await super()._static(request)
        if request.path == "/preview.css":
            response.text = f"{response.text}{BOARD_STYLE}"
        return response


class PatientDecoder(MediaWorker):
    """SimCord starts a process for each picture, and refuses a ninth. A board has more emojis."""

    def __init__(self) -> None:
        super().__init__()
        self._turn = asyncio.Lock()
        self._decoded: dict[str, MediaInfo] = {}

    async def validate(self, key: str, blob: bytes, **how: Any) -> MediaInfo:
        async with self._turn:
            if key not in self._decoded:
                self._decoded[key] = await super().validate(key, blob, **how)
            return self._decoded[key]
