"""The stand-in's gateway: sessions, shards, resuming, and compression."""

import asyncio
import json
import time
import uuid
import zlib
from collections import deque
from contextlib import suppress

from aiohttp import WSMsgType, web

from tests.support.channels import hidden_channel

TOKEN = "stand-in.token.that-must-never-reach-a-log"
APPLICATION = 900_000_000_000_000_001
BOT_USER = {
    "id": str(APPLICATION),
    "username": "Tinkertoe",
    "discriminator": "0",
    "avatar": None,
    "bot": True,
}
DISPATCH, HEARTBEAT, IDENTIFY, RESUME, RECONNECT, INVALID_SESSION, HELLO, ACK = (
    0,
    1,
    2,
    6,
    7,
    9,
    10,
    11,
)
NO_HELLO = "no hello"
PRIVILEGED_INTENTS = 1 << 1 | 1 << 8 | 1 << 15


def _zlib_stream():
    stream = zlib.compressobj(1)
    return lambda data: stream.compress(data) + stream.flush(zlib.Z_SYNC_FLUSH)


def _zstd_stream():
    from compression import zstd  # discord.py asks for it from Python 3.14, which has it

    stream = zstd.ZstdCompressor()
    return lambda data: stream.compress(data, stream.FLUSH_BLOCK)


class Socket(web.WebSocketResponse):
    """Sends in the compression that the client has asked for: one stream for each connection."""

    def __init__(self, compression):
        super().__init__(timeout=0.2, compress=False)
        streams = {"zlib-stream": _zlib_stream, "zstd-stream": _zstd_stream}
        self._pack = streams[compression]() if compression else None

    async def send_str(self, data, compress=None):
        if self._pack:
            await self.send_bytes(self._pack(data.encode()))
        else:
            await super().send_str(data)


class Session:
    def __init__(self, socket, shard, shard_count):
        self.id, self.socket, self.shard, self.shard_count = (
            uuid.uuid4().hex,
            socket,
            shard,
            shard_count,
        )
        self.sequence = 0
        self.sent = deque(maxlen=2000)

    def serves(self, guild):
        return ((guild or 0) >> 22) % self.shard_count == self.shard

    async def dispatch(self, name, data):
        self.sequence += 1
        frame = json.dumps({"op": DISPATCH, "t": name, "s": self.sequence, "d": data})
        self.sent.append((self.sequence, frame))
        with suppress(ConnectionError):
            await self.socket.send_str(frame)


def _channel(guild, channel):
    return {"id": str(channel), "guild_id": str(guild), "name": "games", "type": 0, "position": 0}


class Gateway:
    def __init__(self, guilds, guild_fields):
        self.address = ""
        self.channels, self.deleted_channels = set(), set()
        # The type of each channel that the bot may not view.
        self.hidden_channels = {}
        self._guild_fields = guild_fields
        self.guilds = set(guilds)
        self.sessions = {}
        # The shard and time of each login that was accepted, and the time of each that was sent.
        self.logins, self.identifies = [], []
        self.logins_left = 1000
        self.refuses_logins = False
        self.compresses = True
        self.compressions = set()
        self.resumes = self.handshakes = 0
        # How the next handshakes fail, in turn: with a status, or by closing with NO_HELLO.
        self.failures = deque()
        self.problems = []

    def session_for(self, guild):
        return next((session for session in self.sessions.values() if session.serves(guild)), None)

    def is_up(self, shard):
        return shard in self.sessions and not self.sessions[shard].socket.closed

    async def drop(self, resumable, code=4000):
        for session in list(self.sessions.values()):
            if not resumable:
                del self.sessions[session.shard]
            await session.socket.close(code=code)

    async def ask_to_reconnect(self, shard=0):
        """Routine on Discord: the bot is to close the socket, and resume on a new one."""
        resumes = self.resumes
        await self.sessions[shard].socket.send_json({"op": RECONNECT, "d": None})
        await until(lambda: self.resumes > resumes)

    async def delete_channel(self, guild, channel):
        self.channels.discard(channel)
        self.deleted_channels.add(channel)
        await self.session_for(guild).dispatch("CHANNEL_DELETE", _channel(guild, channel))

    def _guild(self, guild):
        channels = [_channel(guild, channel) for channel in self.channels]
        channels += [hidden_channel(guild, *hidden) for hidden in self.hidden_channels.items()]
        basics = {"id": str(guild), "name": "A server", "unavailable": False, "channels": channels}
        return basics | self._guild_fields(guild)

    async def remove_from(self, guild):
        self.guilds.discard(guild)
        await self.session_for(guild).dispatch("GUILD_DELETE", {"id": str(guild)})

    async def serve(self, request):
        self.handshakes += 1
        failure = self.failures.popleft() if self.failures else None
        if isinstance(failure, int):
            return web.Response(status=failure)
        compression = request.query.get("compress") if self.compresses else None
        self.compressions.add(compression)
        socket = Socket(compression)
        await socket.prepare(request)
        if failure == NO_HELLO:
            await socket.close(code=1001)
            return socket
        with suppress(ConnectionError):
            await socket.send_json({"op": HELLO, "d": {"heartbeat_interval": 41250}})
            async for frame in socket:
                message = frame.json() if frame.type is WSMsgType.TEXT else {"op": None}
                if message["op"] == HEARTBEAT:
                    await socket.send_json({"op": ACK})
                elif message["op"] == IDENTIFY:
                    await self._identify(socket, message["d"])
                elif message["op"] == RESUME:
                    await self._resume(socket, message["d"])
        return socket

    async def _identify(self, socket, data):
        if data["token"] != TOKEN:
            await socket.close(code=4004)
            return
        self.identifies.append(time.monotonic())
        self.logins_left -= 1
        if self.logins_left < 0:
            self.problems.append("more logins than a day allows")
        if self.refuses_logins:
            await socket.send_json({"op": INVALID_SESSION, "d": False})
            return
        if data["intents"] & PRIVILEGED_INTENTS:
            self.problems.append("a privileged intent")
        session = Session(socket, *data.get("shard", (0, 1)))
        guilds = [guild for guild in self.guilds if session.serves(guild)]
        ready = {
            "v": 10,
            "user": BOT_USER,
            "guilds": [{"id": str(guild), "unavailable": True} for guild in guilds],
            "session_id": session.id,
            "resume_gateway_url": f"ws://{self.address}/gateway",
            "shard": [session.shard, session.shard_count],
            "application": {"id": str(APPLICATION), "flags": 0},
        }
        await session.dispatch("READY", ready)
        for guild in guilds:
            await session.dispatch("GUILD_CREATE", self._guild(guild))
        self.sessions[session.shard] = session
        self.logins.append((session.shard, time.monotonic()))

    async def _resume(self, socket, data):
        for session in self.sessions.values():
            if session.id == data["session_id"]:
                session.socket = socket
                for sequence, frame in list(session.sent):
                    if sequence > data["seq"]:
                        await socket.send_str(frame)
                await session.dispatch("RESUMED", {})
                self.resumes += 1
                return
        await socket.send_json({"op": INVALID_SESSION, "d": False})


async def until(condition, seconds=60.0):
    """Waits for `condition()`, which may be a coroutine, to be true, and returns its value."""
    deadline = time.monotonic() + seconds
    while True:
        value = condition()
        if value := await value if asyncio.iscoroutine(value) else value:
            return value
        assert time.monotonic() < deadline, "waited in vain"
        await asyncio.sleep(0.03)
