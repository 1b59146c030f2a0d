"""A real PostgreSQL server in a temporary directory, on loopback."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

from tests.support.gateway import until

PASSWORD = "a-password-for-tests"
PGBOUNCER = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


def find_programs():
    candidates = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    initdb = next(iter(candidates), None) or shutil.which("initdb")
    return initdb and Path(initdb).resolve().parent


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    def __init__(self, fsync=True):
        self._fsync = fsync
        self._programs, self.port, self._names = find_programs(), free_port(), itertools.count()
        # PostgreSQL refuses to run as root.
        self.user = "nobody" if os.geteuid() == 0 else None

    def __enter__(self):
        self._directory = Path(tempfile.mkdtemp(prefix="tinkertoe-postgres-"))
        (self._directory / "password").write_text(PASSWORD)
        if self.user:
            shutil.chown(self._directory, self.user)
        self._run(
            "initdb",
            "-D",
            "data",
            "-U",
            "bot",
            "-A",
            "scram-sha-256",
            "--pwfile=password",
            "-E",
            "UTF8",
            "--locale=C",
            "--no-sync",
        )
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._directory)

    def _run(self, program, *arguments):
        command = [self._programs / program, *arguments]
        subprocess.run(
            command, cwd=self._directory, user=self.user, check=True, capture_output=True
        )

    def tool(self, program, *arguments):
        """A client, such as pg_dump, run as the test's own user."""
        subprocess.run([self._programs / program, *arguments], check=True, capture_output=True)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        options += f" -c fsync={self._fsync}"
        self._run("pg_ctl", "start", "-w", "-D", "data", "-l", "log", "-o", options)

    def stop(self):
        """As in a crash: nothing is flushed."""
        self._run("pg_ctl", "stop", "-w", "-D", "data", "-m", "immediate")

    def url(self, name):
        return f"postgresql://bot:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        name = f"test_{next(self._names)}"
        self._run("psql", self.url("postgres"), "-c", f"CREATE DATABASE {name}")
        return self.url(name)

    def drop_database(self, url):
        name = url.rpartition("/")[2]
        self._run("psql", self.url("postgres"), "-c", f"DROP DATABASE {name} WITH (FORCE)")


@asynccontextmanager
async def pooled(postgres, url):
    """The same database, through a real PgBouncer in session mode."""
    port = free_port()
    with tempfile.TemporaryDirectory() as name:
        (directory := Path(name)).chmod(0o755)
        (directory / "users").write_text(f'"bot" "{PASSWORD}"')
        (directory / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "pool_mode = session\nauth_type = scram-sha-256\nauth_file = users\n"
        )
        with subprocess.Popen(
            [PGBOUNCER, "-q", "pgbouncer.ini"], cwd=directory, user=postgres.user
        ) as process:
            try:
                await until(lambda: _listens(port))
                yield url.replace(f":{postgres.port}/", f":{port}/")
            finally:
                process.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
