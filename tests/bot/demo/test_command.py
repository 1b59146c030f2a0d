"""`tinkertoe demo`, as a process."""

import re
import signal
import socket
import sys
from argparse import Namespace

import psutil
import pytest

from bot.cli.demo import demo as demo_command
from bot.errors import UsageError
from bot.runtime.config import Settings
from tests.support.demos import DemoProcess, visit
from tests.support.gateway import TOKEN, until
from tests.support.processes import is_alive

pytestmark = pytest.mark.starts


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


async def test_it_keeps_to_loopback_and_its_own_data_and_stops_on_ctrl_c(tinkertoe, tmp_path):
    tinkertoe.data.mkdir()
    tinkertoe.database.write_text("the host's own")
    (browser := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened')
    browser.chmod(0o700)
    port = free_port()
    host = {"DISCORD_TOKEN": TOKEN, "DATABASE_URL": f"postgresql:///bot?host={tmp_path}"}
    async with (
        DemoProcess(
            tinkertoe, ["--port", str(port)], BROWSER=browser, SELF_PLAY_CPU=0.1, **host
        ) as demo,
        visit(demo.address),
    ):
        process = psutil.Process(demo.process.pid)
        assert {tuple(c.laddr) for c in process.net_connections()} == {("127.0.0.1", port)}
        opened = tmp_path / "opened"
        await until(lambda: opened.exists() and opened.read_text().strip() == demo.address)
        second = await tinkertoe.call("demo", "--no-browser", status=1)
        assert "another demo" in second.stderr
        assert (workers := await until(process.children))
        demo.process.send_signal(signal.SIGINT)
        assert await demo.process.wait() == 0
    assert not any(map(is_alive, workers))
    assert not re.search("Traceback|WARNING|ERROR", demo.log), demo.log
    assert {path.name for path in tinkertoe.data.iterdir()} == {"tinkertoe.db", "demo"}
    assert tinkertoe.database.read_text() == "the host's own"


def test_a_busy_port_is_named_and_the_new_folder_is_private(tinkertoe):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = tinkertoe("demo", "--no-browser", "--port", port, status=2)
    assert f"port {port} is busy" in result.stderr and "--port" in result.stderr
    assert result.stdout == ""
    assert tinkertoe.data.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("missing", ["simcord", "markdown_it"])
async def test_a_missing_extra_is_named(tmp_path, monkeypatch, missing):
    monkeypatch.setitem(sys.modules, missing, None)
    with pytest.raises(UsageError, match=r"pip install .*\[demo\]"):
        await demo_command(Settings(tmp_path), Namespace(port=0, no_browser=True))
