"""`tinkertoe demo`, and its page as a browser asks for it."""

import asyncio
import io
import re
import signal
import socket
import sys
import time
from argparse import Namespace
from contextlib import asynccontextmanager
from datetime import datetime

import aiohttp
import psutil
import pytest
from PIL import Image

from bot.cli.demo import demo as demo_command
from bot.errors import UsageError
from bot.runtime.config import Settings
from tests.support.demos import DemoProcess, demo_here
from tests.support.gateway import TOKEN, until
from tests.support.processes import is_alive
from tests.support.walk import Walk, moves


@asynccontextmanager
async def page_at(address):
    """Gives a function that fetches a path, as one tab."""
    origin, key = address.split("/#")
    async with aiohttp.ClientSession(origin, headers={"X-Simcord-Capability": key}) as session:
        opened = await (await session.post("/api/pages", json={})).json()
        session.headers["X-Simcord-Context"] = opened["context"]["id"]

        async def fetch(path="/api/state", body=None):
            response = await session.request("POST" if body else "GET", path, json=body)
            response.raise_for_status()
            return await (response.read() if "assets" in path else response.json())

        yield fetch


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
    async with DemoProcess(
        tinkertoe, ["--port", str(port)], BROWSER=browser, SELF_PLAY_CPU=0.1, **host
    ) as demo:
        process = psutil.Process(demo.process.pid)
        assert [tuple(c.laddr) for c in process.net_connections()] == [("127.0.0.1", port)]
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


async def test_it_opens_with_a_board_which_the_next_run_resumes(tinkertoe):
    games = []
    for _ in range(2):
        async with DemoProcess(tinkertoe) as demo, page_at(demo.address) as fetch:
            welcome, board = (await fetch())["messages"].values()
            assert "/winrate" in str(welcome)
            games.append(re.findall(r"ttt:move:(\d+)", str(board)))
    assert len(games[0]) == 9 and games[0] == games[1]


def test_a_busy_port_is_named_and_the_new_folder_is_private(tinkertoe):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = tinkertoe("demo", "--no-browser", "--port", port, status=2)
    assert f"port {port} is busy" in result.stderr and "--port" in result.stderr
    assert result.stdout == ""
    assert tinkertoe.data.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("missing", ["simcord", "linkify_it"])
async def test_a_missing_extra_is_named(tmp_path, monkeypatch, missing):
    monkeypatch.setitem(sys.modules, missing, None)
    with pytest.raises(UsageError, match=r"pip install .*\[demo\]"):
        await demo_command(Settings(tmp_path), Namespace(port=0, no_browser=True))


async def test_a_timer_that_an_answer_leaves_behind_does_not_hold_up_the_page(tmp_path):
    async with demo_here(Settings(tmp_path, self_play_cpu=0)) as demo:

        @demo.app.client.event
        async def on_app_command_completion(*_):
            timers.append(asyncio.get_running_loop().call_later(600, print))

        timers = []
        answer = await asyncio.wait_for(demo.host.slash(demo.channel, "play"), 30)
        assert timers and moves(answer.response)


async def test_a_refusal_that_comes_after_thinking_arrives_in_private(tmp_path, monkeypatch):
    monkeypatch.setattr("bot.chat.exchange.PATIENCE", 0)
    async with demo_here(Settings(tmp_path, self_play_cpu=0)) as demo:
        answer = await demo.host.slash(demo.channel, "resume")
        assert answer.response is None and answer.followups[0].ephemeral


async def test_a_timeout_reaches_the_page_by_itself_and_times_are_true(tmp_path, monkeypatch):
    monkeypatch.setattr("bot.app.simulation.TICK", 1)
    monkeypatch.setattr("bot.games.outages.GRACE", 0)
    settings = Settings(tmp_path, self_play_cpu=0, move_timeout=2)
    async with demo_here(settings) as demo, page_at(demo.preview.url) as fetch:
        began = time.time()
        board = (await demo.host.slash(demo.channel, "play")).response

        async def shown():
            return (await fetch())["messages"][str(board.id)]

        async def has_changed(since, part):
            return (await shown()).get(part) != since[part]

        first = await shown()
        assert (await fetch())["targetId"] == str(board.id), "the page scrolls to it"
        assert began <= datetime.fromisoformat(first["timestamp"]).timestamp() <= time.time()
        await until(lambda: has_changed(first, "tick"))
        await until(lambda: has_changed(first, "components"))
        assert not moves(board)
        now = datetime.fromisoformat((await fetch())["profile"]["presentationTime"])
        assert began + 2 <= now.timestamp() <= time.time()


async def test_a_click_counts_though_news_was_on_its_way_to_the_browser(tmp_path):
    async with demo_here(Settings(tmp_path, self_play_cpu=0)) as demo:
        board = (await demo.host.slash(demo.channel, "play")).response
        async with page_at(demo.preview.url) as fetch:
            seen, cell = await fetch(), moves(board)[0]
            await demo.guest.slash(demo.channel, "play")
            assert (await fetch())["publishedRevision"] > seen["publishedRevision"]
            click = {
                "kind": "click", "protocol_version": 3, "sequence": 1, "request_id": "first",
                "generation": 1, "bot_generation": 1, "target_id": str(board.id),
                "published_revision": seen["publishedRevision"],
                "control_key": f"message:{board.id}:component:{cell['id']}",
            }  # fmt: skip
            assert (await fetch("/api/action", click))["settlement"] == "settled"
        assert len(moves(board)) == 7


async def test_more_emojis_than_simcord_decodes_at_once_keep_their_pictures(tmp_path):
    async with demo_here(Settings(tmp_path, self_play_cpu=0)) as demo:
        client, emojis = demo.app.client, []
        for shade in range(9):
            Image.new("RGB", (8, 8), (shade, 0, 0)).save(png := io.BytesIO(), "PNG")
            emojis.append(
                await client.create_application_emoji(name=f"shade{shade}", image=png.getvalue())
            )
        await client.get_channel(demo.channel.id).send("".join(map(str, emojis)))
        async with page_at(demo.preview.url) as fetch:
            assets = [key for key, asset in (await fetch())["assets"].items() if asset["available"]]
            pngs = await asyncio.gather(*(fetch(f"/api/assets/{key}") for key in assets))
    assert sorted(Image.open(io.BytesIO(png)).getpixel((0, 0))[0] for png in pngs) == [*range(9)]


async def test_every_command_and_button_is_answered_in_simcord(tmp_path, caplog):
    async with demo_here(Settings(tmp_path, self_play_cpu=0)) as demo:
        extensions = demo.app.client.extensions
        # Only the first release's boards have `resign`.
        actions = {action for extension in extensions for action in extension.buttons} - {"resign"}
        await (walk := Walk(demo)).everywhere(actions)
        assert walk.faults == [] and demo.world.errors == []
        assert (await demo.preview.snapshot())["diagnostics"] == []
    assert [r.message for r in caplog.records if r.levelname != "INFO" and "bot" in r.name] == []
    assert (walk.commands | actions) - walk.worked == set()
