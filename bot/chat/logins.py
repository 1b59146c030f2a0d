"""Keeping within Discord's limits on logins: 1,000 a day, and one in 5 s for each bucket.

A login is an IDENTIFY on the gateway. It counts even if Discord refuses it, and one too many makes
Discord reset the token.
"""

import asyncio
import hashlib
import json
import logging
from contextlib import suppress
from pathlib import Path

import discord

from bot.db.database import Writer
from bot.db.key_values import take_turn
from bot.errors import StorageUnavailableError
from bot.runtime.clock import SECOND, wall_clock
from bot.runtime.disk import create, write_whole
from bot.runtime.retrying import Backoff

log = logging.getLogger(__name__)

# Milliseconds between two logins in one bucket.
SPACING = 6000
# So many logins in a row may come to nothing before the bot starts to wait.
FREE_FAILURES = 2
BACKOFF = Backoff(5, 900)
# Logins that are never used, since several processes may read the same count.
RESERVE = 10


class FailedLogins:
    """A shard's logins in a row that did no good: refused, or followed by a drop or a crash.

    They are kept in a file, which outlasts a restart even when the database is the trouble.
    """

    def __init__(self, file: Path, token: str) -> None:
        self._file = file
        self._token_hash = hashlib.sha256(token.encode()).hexdigest()[:8]
        self.count, self._last = self._load()

    def _load(self) -> tuple[int, int]:
        """The count, and the time of the last one. A new token starts afresh."""
        with suppress(OSError, ValueError, TypeError, OverflowError):
            token_hash, count, last = json.loads(self._file.read_text())
            if token_hash == self._token_hash:
                return int(count), int(last)
        return 0, 0

    def add(self, now: int) -> None:
        """A login counts as failed from the moment that it is sent, until `clear` is called."""
        self.count += 1
        self._last = now
        with suppress(OSError):
            create(self._file, self._file.parent)
            write_whole(self._file, json.dumps([self._token_hash, self.count, now]).encode())

    def clear(self) -> None:
        if self.count:
            self.count = 0
            with suppress(OSError):
                self._file.unlink()

    def wait(self, now: int) -> float:
        """The seconds until the next login may be sent."""
        waited = max(0, now - self._last) / SECOND
        return max(0, BACKOFF.pause(self.count - FREE_FAILURES) - waited)


def budget_wait(limits: discord.SessionStartLimits) -> float:
    """Once half of the day's logins are gone, the rest are spread over what is left of the day."""
    if 2 * limits.remaining > limits.total:
        return 0
    spare = max(0, limits.remaining - RESERVE)
    return limits.reset_after / SECOND / (spare + 1)


async def wait_to_log_in(seconds: float, reason: str) -> None:
    if seconds:
        log.warning("Waiting %.0f s before logging in, because %s", seconds, reason)
        await asyncio.sleep(seconds)


async def wait_for_turn(database: Writer, bucket: int) -> None:
    """The turns are kept in the database, so they hold over every process of the bot."""
    try:
        while not await take_turn(database, f"login {bucket}", wall_clock(), SPACING):
            await asyncio.sleep(0.25)
    except StorageUnavailableError:
        await asyncio.sleep(SPACING / SECOND)
