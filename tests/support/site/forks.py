"""`tinkertoe` as a process that is forked from one with everything imported.

Importing is most of what a short command or a bot's start costs. In every other way it is a
process like any other: it has its own settings and files, takes signals, and can be killed.
"""

import asyncio
import multiprocessing
import os
import runpy
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import wait
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

SITE = Path(__file__).parent
# The pauses between two tries of the gateway are so many times shorter.
HURRY = 25

_context = multiprocessing.get_context("forkserver")
# Each fork imports the main module, which is pytest's.
_context.set_forkserver_preload(["pytest", "tests.support.site.warm", __name__])
# Starting a process reads the others' statuses, and each can be read only once.
_statuses = threading.Lock()


def _hurry_reconnecting():
    import discord

    from bot.chat import gateway
    from bot.runtime.retrying import Backoff

    hurried = vars(asyncio) | {"sleep": lambda seconds: asyncio.sleep(seconds / HURRY)}
    discord.client.asyncio = SimpleNamespace(**hurried)
    gateway.RECONNECTING = Backoff(*(seconds / HURRY for seconds in gateway.RECONNECTING))


def _run(arguments, directory, environment, streams, constants):
    from bot.__main__ import main

    os.setsid()  # away from the terminal of whoever runs the tests
    os.chdir(directory)
    os.environ.clear()
    os.environ.update(environment)
    for number, path in enumerate(streams):
        opened = os.open(path, os.O_WRONLY | os.O_APPEND if number else os.O_RDWR)
        os.dup2(opened, number)
    sys.stdin = os.fdopen(0, encoding="utf-8", closefd=False)
    sys.stdout = os.fdopen(1, "w", encoding="utf-8", closefd=False)
    sys.stderr = os.fdopen(2, "w", 1, "utf-8", "backslashreplace", closefd=False)
    sys.argv = ["tinkertoe", *arguments]
    if "STANDIN_ADDRESS" in environment:
        runpy.run_path(str(SITE / "sitecustomize.py"))
        _hurry_reconnecting()
    for name, value in constants.items():
        mock.patch(name, value).start()
    sys.exit(main())


class Fork:
    """Like asyncio's `Process`. `streams` are the paths of stdin, stdout and stderr.

    `constants` replace the program's own, by their dotted names, so that a test need not wait.
    """

    def __init__(self, arguments, directory, environment, streams, constants=None):
        job = list(arguments), directory, environment, streams, constants or {}
        self._process = _context.Process(target=_run, args=job, daemon=True)
        with _statuses:
            self._process.start()
        self.pid = self._process.pid

    @property
    def returncode(self):
        with _statuses:
            return self._process.exitcode

    def send_signal(self, number):
        with suppress(ProcessLookupError):
            os.kill(self.pid, number)

    def join(self):
        try:
            wait([self._process.sentinel])
        except BaseException:
            self._process.kill()
            raise
        return self.returncode

    async def wait(self):
        while self.returncode is None:
            await asyncio.sleep(0.01)
        return self.returncode
