"""A stand-in for Discord's HTTP API, on loopback. The real discord.py talks to it over a socket."""

import asyncio
import itertools
import json
import math
import re
import time
from collections import Counter
from dataclasses import dataclass, field

from aiohttp import web

from tests.support import discord_rules as rules
from tests.support.application import Application
from tests.support.channels import (
    ATTACH_FILES,
    SEND_IN_THREADS,
    SEND_MESSAGES,
    VIEW_CHANNEL,
    Threads,
)
from tests.support.gateway import APPLICATION, TOKEN, Gateway
from tests.support.messages import Message
from tests.support.replies import RefusalError, reply, web_page
from tests.support.roles import Roles

# One on each of two shards.
GUILD, OTHER_GUILD = 200_000_000_000 << 22, 200_000_000_001 << 22
CHANNEL = 700_000_000_000_000_001
NEW_MESSAGE, THINKING, DEFERRED_UPDATE, UPDATE = 4, 5, 6, 7


@dataclass
class Pending:
    """An interaction. `answer` is the message that it ends in, after any deferral."""

    id: int
    payload: dict
    channel: int
    guild: int | None
    clicked: Message | None
    sent: float = field(default_factory=time.monotonic)
    answer: asyncio.Future = field(default_factory=asyncio.Future)
    original: Message | None = None
    first_answer: int = 0
    seconds: float = 0.0
    expired: bool = False
    follow_ups: int = 0

    @property
    def is_guest(self):
        return "0" not in self.payload["authorizing_integration_owners"]


@dataclass
class Fault:
    """Requests whose path has `route` wait `delay`, then fail if there is a status.

    The first `skip` pass. One that is `done` fails after its effect, as when a proxy gives up.
    """

    route: str
    status: int = 0
    code: int = 0
    times: float = 1
    delay: float = 0
    method: str = ""
    skip: int = 0
    done: bool = False
    retry_after: float = 0.2
    is_global: bool = False
    as_page: bool = False

    def strikes(self, request):
        if not (self.times and self.route in request.path and self.method in request.method):
            return False
        self.skip -= 1
        self.times -= self.skip < 0
        return self.skip < 0


class StandIn:
    """`problems` lists whatever the bot did that Discord would have refused.

    `requests` leaves out those about the application itself, which come at any time after a start.
    """

    def __init__(self, check_shapes=True, check_limits=True, port=0, tls=None):
        self._ids = itertools.count((int(time.time() * 1000) - 1_420_070_400_000) << 22)
        self.application, self.roles = Application(self), Roles(self)
        self.gateway = Gateway({GUILD, OTHER_GUILD}, self.roles.guild_fields)
        self.threads = Threads(self)
        # On the whole server, and what each channel allows besides.
        self.bot_permissions, self.bot_overwrite = VIEW_CHANNEL, 0
        self.allows_external_apps = True
        self.limited_until = self.banned_until = 0.0
        self.refusals = Counter()
        self.problems = self.gateway.problems
        self.messages, self.interactions = {}, {}
        self.commands, self.registrations, self.requests = {}, 0, 0
        self.shards, self.login_concurrency = 1, 1
        self._check_shapes, self._check_limits = check_shapes, check_limits
        self._faults, self._by_nonce = [], {}
        self._port, self._tls = port, tls
        self.address = f"127.0.0.1:{port}"

    async def __aenter__(self):
        application = web.Application(middlewares=[self._misbehave], client_max_size=10 * 2**20)
        api, hook = "/api/v10", "/api/v10/webhooks/{application}/{token}"
        application.add_routes(
            [
                web.get("/gateway", self.gateway.serve),
                web.get("/gateway/", self.gateway.serve),
                web.get(api + "/gateway/bot", self._gateway_bot),
                *self.application.routes(api),
                *self.roles.routes(api),
                *self.threads.routes(api),
                web.post(api + "/channels/{channel}/messages", self._post_by_channel),
                web.post(api + "/interactions/{id}/{token}/callback", self._callback),
                web.post(hook, self._follow_up),
                web.patch(hook + "/messages/@original", self._edit_by_token),
                web.patch(hook + "/messages/{id}", self._edit_by_token),
                web.delete(hook + "/messages/@original", self._delete_by_token),
                web.delete(hook + "/messages/{id}", self._delete_by_token),
                web.patch(api + "/channels/{channel}/messages/{id}", self._edit_by_channel),
                web.delete(api + "/channels/{channel}/messages/{id}", self._delete_by_channel),
            ]
        )
        self._runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        site = web.TCPSite(
            self._runner, "127.0.0.1", self._port, ssl_context=self._tls, backlog=2048
        )
        await site.start()
        self.address = self.gateway.address = f"127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def new_id(self):
        return next(self._ids)

    @property
    def channel_permissions(self):
        return self.bot_permissions | self.bot_overwrite

    def fail(self, *arguments, **options):
        self._faults.append(fault := Fault(*arguments, **options))
        return fault

    def ban(self, seconds):
        """Bans the bot's address, as Cloudflare does. Sockets that are open stay open."""
        self.banned_until = time.monotonic() + seconds

    def heal(self):
        self._faults.clear()

    def expire_tokens(self):
        for pending in self.interactions.values():
            pending.expired = True

    async def send(self, payload, channel, guild, clicked=None):
        key = self.new_id()
        payload |= {"id": str(key), "token": f"token-{key}", "application_id": str(APPLICATION)}
        pending = self.interactions[payload["token"]] = Pending(
            key, payload, channel, guild, clicked
        )
        await self.deliver(pending)
        return pending

    async def deliver(self, pending):
        if session := self.gateway.session_for(pending.guild):
            await session.dispatch("INTERACTION_CREATE", pending.payload)

    @web.middleware
    async def _misbehave(self, request, handler):
        self.requests += "/applications/" not in request.path
        if time.monotonic() < self.banned_until:
            self.refusals["banned"] += 1
            return web_page(
                429, {"Retry-After": str(math.ceil(self.banned_until - time.monotonic()))}
            )
        retry_after, is_global = 0, False
        try:
            for fault in self._faults:
                if fault.strikes(request):
                    await asyncio.sleep(fault.delay)
                    if fault.done:
                        await handler(request)
                    if fault.as_page:
                        return web_page(fault.status)
                    if fault.status:
                        retry_after, is_global = fault.retry_after, fault.is_global
                        if is_global:
                            self.limited_until = time.monotonic() + retry_after
                        raise RefusalError(fault.status, fault.code)
            # A global limit binds whatever is sent with the bot's token.
            if "Authorization" in request.headers and time.monotonic() < self.limited_until:
                retry_after, is_global = self.limited_until - time.monotonic(), True
                raise RefusalError(429, 0)
            return await handler(request)
        except RefusalError as refusal:
            self.refusals["global"] += is_global
            self.refusals["edit" if request.method == "PATCH" else "send"] += refusal.status == 403
            body = {"message": "refused", "code": refusal.code}
            body |= {"retry_after": retry_after, "global": is_global}
            return reply(body, refusal.status, {"Via": "1.1 google", "Retry-After": "1"})
        except web.HTTPRequestEntityTooLarge:
            return reply({"message": "too large", "code": 40005}, 413)
        except ConnectionError:
            return web.Response(status=499)

    def refuse(self, problems):
        if problems:
            self.problems += problems
            raise RefusalError(400, 50035)

    def authorise(self, request):
        if request.headers.get("Authorization") != f"Bot {TOKEN}":
            raise RefusalError(401, 0)

    def guild_of(self, channel):
        guilds = [p.guild for p in self.interactions.values() if p.channel == channel]
        if channel in self.gateway.deleted_channels or not guilds:
            raise RefusalError(404, 10003)
        return guilds[-1]

    def _require_access(self, guild):
        if guild not in self.gateway.guilds or not self.channel_permissions & VIEW_CHANNEL:
            raise RefusalError(403, 50001)

    def visible_channel(self, request):
        self.authorise(request)
        channel = int(request.match_info["channel"])
        self._require_access(self.guild_of(channel))
        return channel

    async def body(self, request, operation):
        files = []
        if request.content_type == "multipart/form-data":
            form = await request.post()
            body = json.loads(form["payload_json"])
            for part in form.values():
                if isinstance(part, web.FileField):
                    with part.file:
                        files.append(part.file.read())
        else:
            body = await request.json()
        if self._check_shapes:
            self.refuse(rules.shape_problems(operation, body))
        return body, files

    async def _gateway_bot(self, request):
        self.authorise(request)
        limit = {
            "total": 1000,
            "remaining": self.gateway.logins_left,
            "reset_after": 3_600_000,
            "max_concurrency": self.login_concurrency,
        }
        return reply(
            {
                "url": f"ws://{self.address}/gateway",
                "shards": self.shards,
                "session_start_limit": limit,
            }
        )

    def _write(self, message, data, files=()):
        if message.deleted:
            raise RefusalError(404, 10008)
        self.threads.require_editable(message.channel)
        # A field that is left out stays as it is, and one that is null is emptied.
        new = {
            name: data[name] or type(old)() if name in data else old
            for name, old in message.data.items()
        }
        new["flags"] |= message.data["flags"]
        if self._check_limits:
            self.refuse(rules.message_problems(new, self.application.emojis))
        if "attachments" in data:
            message.files = list(files)
        message.data, message.loading = new, False
        return message

    def _reply_to(self, pending, data, files=(), thinking=False):
        if pending.guild and pending.is_guest and not self.allows_external_apps:
            data = data | {"flags": data.get("flags", 0) | rules.EPHEMERAL}
        message = self._create(pending.channel, pending.guild, data, files, thinking)
        message.caller = int(pending.payload.get("member", pending.payload)["user"]["id"])
        message.owners = pending.payload["authorizing_integration_owners"]
        return message

    def _create(self, channel, guild, data, files=(), thinking=False):
        self.threads.wake(channel)
        message = Message(self.new_id(), channel, guild)
        message.data["flags"], message.loading = data.get("flags", 0), thinking
        if not thinking:
            self._write(message, data, files)
            allowed = data.get("allowed_mentions", {"parse": ["users", "everyone"]})
            for user in re.findall(r"(?<!\\)<@!?(\d+)>", "" if message.private else message.text):
                if "users" in allowed.get("parse", ()) or int(user) in map(
                    int, allowed.get("users", ())
                ):
                    message.pings.add(int(user))
            if "everyone" in allowed.get("parse", ()) and "@everyone" in message.text:
                message.pings.add("everyone")
        self.messages[message.id] = message
        return message

    def _answered(self, pending, message):
        if not pending.answer.done() and message.text != "…":  # it only holds a place
            pending.answer.set_result(message)
        return message.payload()

    async def _callback(self, request):
        pending, arrived = self.interactions.get(request.match_info["token"]), time.monotonic()
        body, files = await self.body(request, rules.CALLBACK)
        # An answer has arrived only when its files have.
        if (
            pending is None
            or (seconds := (time.monotonic() if files else arrived) - pending.sent) > 3
        ):
            raise RefusalError(404, 10062)
        if pending.first_answer:
            self.problems.append("a second answer to one interaction")
            raise RefusalError(400, 40060)
        kind, data = body["type"], body.get("data") or {}
        if kind not in (NEW_MESSAGE, THINKING, DEFERRED_UPDATE, UPDATE):
            self.refuse([f"an answer of type {kind}"])
        if kind == THINKING and data.get("flags", 0) & ~rules.EPHEMERAL:
            self.refuse(["a deferral with a flag other than ephemeral"])
        if kind in (NEW_MESSAGE, THINKING):
            message = self._reply_to(pending, data, files, thinking=kind == THINKING)
        else:
            message = (
                self._write(pending.clicked, data, files) if kind == UPDATE else pending.clicked
            )
        pending.original, pending.first_answer, pending.seconds = message, kind, seconds
        resource = {"type": kind}
        if kind in (NEW_MESSAGE, UPDATE):
            resource["message"] = self._answered(pending, message)
        if not request.query.get("with_response"):
            return web.Response(status=204)
        interaction = {
            "id": str(pending.id),
            "type": pending.payload["type"],
            "response_message_id": str(message.id),
            "response_message_ephemeral": message.private,
        }
        return reply({"interaction": interaction, "resource": resource})

    def _by_token(self, request):
        pending = self.interactions.get(request.match_info["token"])
        if pending is None or not pending.first_answer:
            raise RefusalError(404, 10015)
        if pending.expired or time.monotonic() - pending.sent > 15 * 60:
            raise RefusalError(401, 50027)
        return pending

    async def _follow_up(self, request):
        pending = self._by_token(request)
        data, files = await self.body(request, rules.FOLLOW_UP)
        if pending.original.loading:
            # Straight after "thinking", a follow-up only fills that message in, or finds it gone.
            return reply(self._answered(pending, self._write(pending.original, data, files)))
        pending.follow_ups += 1
        if pending.is_guest and pending.follow_ups > 5:
            raise RefusalError(400, 40094)
        return reply(self._answered(pending, self._reply_to(pending, data, files)))

    async def _edit_by_token(self, request):
        pending, key = self._by_token(request), request.match_info.get("id")
        message = self.messages[int(key)] if key else pending.original
        self._write(message, *await self.body(request, rules.EDIT_BY_TOKEN))
        return reply(self._answered(pending, message))

    async def _post_by_channel(self, request):
        channel = self.visible_channel(request)
        data, files = await self.body(request, rules.POST_BY_CHANNEL)
        sending = SEND_IN_THREADS if channel in self.threads.parents else SEND_MESSAGES
        if (sending | (ATTACH_FILES if files else 0)) & ~self.channel_permissions:
            raise RefusalError(403, 50013)
        nonce = data.get("enforce_nonce") and data.get("nonce")
        if not nonce or nonce not in self._by_nonce:
            self._by_nonce[nonce] = self._create(channel, self.guild_of(channel), data, files)
        return reply(self._by_nonce[nonce].payload())

    def _delete(self, message):
        if message.deleted:
            raise RefusalError(404, 10008)
        message.deleted = True
        return web.Response(status=204)

    async def _delete_by_token(self, request):
        pending, key = self._by_token(request), request.match_info.get("id")
        return self._delete(self.messages[int(key)] if key else pending.original)

    def _by_channel(self, request):
        self.authorise(request)
        message = self.messages.get(int(request.match_info["id"]))
        if (
            message is None
            or message.private
            or message.channel != int(request.match_info["channel"])
        ):
            raise RefusalError(404, 10008)
        self._require_access(message.guild)
        return message

    async def _delete_by_channel(self, request):
        return self._delete(self._by_channel(request))

    async def _edit_by_channel(self, request):
        message = self._by_channel(request)
        return reply(
            self._write(message, *await self.body(request, rules.EDIT_BY_CHANNEL)).payload()
        )
