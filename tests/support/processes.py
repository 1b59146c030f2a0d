"""The installed `tinkertoe` command, as a process."""

import asyncio
import json
import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import psutil

from bot.runtime.clock import wall_clock
from bot.runtime.config import NAMES
from tests.support.gateway import TOKEN, until
from tests.support.site.forks import SITE, Fork

TINKERTOE = str(Path(sys.executable).with_name("tinkertoe"))


def _may_fork(settings):
    """Any other variable may be one that Python reads as it starts. Benchmarks never fork."""
    return "PYTEST_VERSION" in os.environ and settings.keys() <= {*NAMES, "CLOCK_FILE"}


class Installation:
    """A working directory with its own data, and none of the caller's settings."""

    def __init__(self, directory, **settings):
        self.directory = Path(directory)
        self.directory.mkdir(parents=True, exist_ok=True)
        self.data = self.directory / "data"
        self.database = self.data / "tinkertoe.db"
        self.settings = {"DATA_DIR": str(self.data), "SELF_PLAY_CPU": "0", **settings}

    def environment(self, **settings):
        inherited = {name: value for name, value in os.environ.items() if name not in NAMES}
        # Nothing here speaks TLS, and loading the certificates is a tenth of a bot's start.
        inherited["SSL_CERT_FILE"] = os.devnull
        return inherited | {name: str(value) for name, value in (self.settings | settings).items()}

    def __call__(self, *arguments, stdin="", status=0, **settings):
        assert arguments[0] != "run", "start the bot with Bot, which points it at the stand-in"
        arguments, environment = list(map(str, arguments)), self.environment(**settings)
        if _may_fork(self.settings | settings):
            result = self._fork(arguments, stdin, environment)
        else:
            result = subprocess.run(
                [TINKERTOE, *arguments],
                input=stdin, capture_output=True, encoding="utf-8", check=False,
                cwd=self.directory, env=environment,
            )  # fmt: skip
        assert result.returncode == status and "Traceback" not in result.stderr, result.stderr
        return result

    def _fork(self, arguments, stdin, environment):
        with tempfile.TemporaryDirectory() as folder:
            streams = [Path(folder, name) for name in ("in", "out", "err")]
            for stream, text in zip(streams, (stdin, "", ""), strict=True):
                stream.write_text(text, "utf-8")
            status = Fork(arguments, self.directory, environment, streams).join()
            printed = (stream.read_text("utf-8") for stream in streams[1:])
            return subprocess.CompletedProcess(arguments, status, *printed)

    async def call(self, *arguments, **options):
        """The same, while the stand-in goes on serving."""
        return await asyncio.to_thread(self, *arguments, **options)

    def query(self, sql):
        with closing(sqlite3.connect(self.database, timeout=20)) as connection, connection:
            return connection.execute(sql).fetchall()

    async def run_down_clocks(self, left=0):
        """Leaves each open game this share of a move's time, once its board has been shown."""
        shown = "SELECT MIN(shown = revision) FROM games WHERE finished_at IS NULL"
        # Before its first sign of life, a bot would give the time back.
        is_up = "EXISTS (SELECT 1 FROM shared_facts WHERE name LIKE '% was up')"
        await until(lambda: self.query(f"SELECT ({shown}) AND {is_up}") == [(1,)])
        deadline = f"{wall_clock()} + CAST(move_time * {left} AS INTEGER)"
        self.query(f"UPDATE games SET deadline = {deadline} WHERE finished_at IS NULL")

    async def exported(self):
        return [json.loads(line) for line in (await self.call("export")).stdout.splitlines()]


class Bot:
    """`tinkertoe run`, always pointed at the stand-in. For `constants`, see `Fork`."""

    def __init__(
        self, standin, installation, command=(TINKERTOE, "run"), constants=None, **settings
    ):
        self.standin, self.installation, self._command = standin, installation, command
        backups = installation.settings.get("BACKUP_HOURS", 0)
        self.settings = {"DISCORD_TOKEN": TOKEN, "BACKUP_HOURS": backups, **settings}
        self._constants = constants
        self._log = installation.directory / f"bot-{standin.new_id()}.log"
        self.process = None

    @property
    def log(self):
        return self._log.read_text("utf-8")

    async def launch(self, terminal=None):
        """`terminal` is the path of one, to take the place of stdin and the log."""
        installation, (program, *arguments) = self.installation, self._command
        path = os.pathsep.join([str(SITE), str(self.settings.get("PYTHONPATH", SITE))])
        redirect = {"PYTHONPATH": path, "STANDIN_ADDRESS": self.standin.address}
        environment = installation.environment(**self.settings | redirect)
        with self._log.open("ab") as log:
            if program == TINKERTOE and _may_fork(installation.settings | self.settings):
                streams = [terminal] * 3 if terminal else [os.devnull, self._log, self._log]
                self.process = Fork(
                    arguments, installation.directory, environment, streams, self._constants
                )
            else:
                self.process = await asyncio.create_subprocess_exec(
                    *self._command,
                    stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=installation.directory,
                    env=environment,
                )  # fmt: skip
        return self

    async def start(self, seconds=60):
        gateway, earlier = self.standin.gateway, len(self.standin.gateway.logins)
        ids = self.settings.get("SHARD_IDS")
        shards = set(map(int, ids.split(","))) if ids else set(range(self.standin.shards))
        await self.launch()

        def connected():
            assert self.process.returncode is None, self.log
            return shards <= {shard for shard, _ in gateway.logins[earlier:]}

        await until(connected, seconds)
        return self

    async def logs(self, text):
        await until(lambda: text in self.log)

    def children(self):
        try:
            return psutil.Process(self.process.pid).children(recursive=True)
        except psutil.NoSuchProcess:  # it has just ended by itself
            return []

    async def exit_status(self, seconds=60):
        return await asyncio.wait_for(self.process.wait(), seconds)

    async def stop(self, number=signal.SIGTERM):
        if self.process and self.process.returncode is None:
            self.process.send_signal(number)
        return self.process and await self.exit_status()

    async def kill(self):
        """kill -9, and a check that its workers follow by themselves."""
        children = self.children() if self.process and self.process.returncode is None else []
        await self.stop(signal.SIGKILL)
        await until(lambda: not any(map(is_alive, children)))

    async def __aenter__(self):
        try:
            return await self.start()
        except BaseException:
            await self.kill()
            raise

    async def __aexit__(self, *_):
        await self.kill()


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
