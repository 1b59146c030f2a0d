"""What the demo tells its page, and what it does when it is asked."""

import asyncio
import io
import re
from collections import Counter
from dataclasses import replace
from urllib.parse import quote, urljoin

import aiohttp
import discord
import numpy as np
import pytest
from PIL import Image

from bot.chat.layouts import card
from bot.runtime.clock import SECOND, wall_clock
from bot.runtime.config import Settings
from tests.support.demos import cells, demo_here, visit
from tests.support.walk import Walk

GUEST = {"opponent": ["user", 1]}


@pytest.fixture
def settings(tmp_path):
    return Settings(tmp_path, self_play_cpu=0)


def is_private(message):
    return bool(message["flags"] & discord.MessageFlags.ephemeral.flag)


async def test_without_the_key_there_is_only_a_note_of_what_to_do(settings):
    async with demo_here(settings) as demo, visit(demo.address) as visitor:
        page = await visitor.http.get(demo.address)
        assert page.status == 200 and "'self'" in page.headers["Content-Security-Policy"]
        for path in ("/", "/channel", "/old/", "/old/channel", "/old/files/hole_v1.png"):
            refused = await visitor.http.get(urljoin(demo.address, path))
            assert refused.status == 404 and "tinkertoe demo" in await refused.text()


async def test_a_socket_from_another_site_is_refused_and_nonsense_is_answered(settings, caplog):
    async with demo_here(settings) as demo, visit(demo.address) as visitor:
        channel = f"{demo.address}channel"
        for origin in ("https://example.org", "http://127.0.0.1:1", "null"):
            with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
                await visitor.http.ws_connect(channel, origin=origin)
        async with visitor.http.ws_connect(channel, origin=urljoin(channel, "/")[:-1]) as socket:
            await socket.send_str("hello")
            while "JSON" not in (await socket.receive_json()).get("error", ""):
                pass
        assert "does not know" in await visitor.answer(await visitor.send(dance=True))
        assert "Traceback" not in caplog.text
        assert "failed" in await visitor.answer(await visitor.send(dismiss="all"))
        assert is_private(await visitor.type("help"))


async def test_the_first_board_has_all_its_pictures_and_so_has_a_resumed_one(settings):
    for first_run in (True, False):
        async with demo_here(settings) as demo, visit(demo.address) as visitor:
            board = await visitor.type("play", board="connect4") if first_run else visitor.newest
            emojis = re.findall(r'value=":(\w+):', str(board))
            assert len(emojis) >= 49
            for name in set(emojis):
                png = await (await visitor.http.get(f"{demo.address}files/{name}.png")).read()
                Image.open(io.BytesIO(png)).verify()


async def test_a_post_arrives_by_itself_with_its_file_and_leaves_when_deleted(settings):
    async with demo_here(settings) as demo, visit(demo.address) as visitor:
        view = discord.ui.LayoutView().add_item(discord.ui.File("attachment://game.gif"))
        channel = demo.app.client.get_channel(demo.world.channel.id)
        post = await channel.send(view=view, file=discord.File(io.BytesIO(b"GIF89a"), "game.gif"))
        while str(post.id) not in visitor.messages:
            await visitor.listen()
        url = quote(visitor.newest["components"][0]["file"]["url"], safe="")
        gif = await visitor.http.get(f"{demo.address}files/{url}")
        assert (gif.content_type, await gif.read()) == ("image/gif", b"GIF89a")
        await post.delete()
        while str(post.id) in visitor.messages:
            await visitor.listen()
        assert await visitor.press({"id": post.id}, {"custom_id": "any"})


async def test_a_move_sends_only_its_own_message_and_a_stale_press_does_nothing(settings):
    async with demo_here(settings) as demo, visit(demo.address) as visitor:
        board = visitor.newest
        await visitor.type("help")
        visitor.news.clear()
        assert not await visitor.press(board, cells(board)[0])
        assert await visitor.press(board, cells(board)[1])
        (changed,) = (message for news in visitor.news for message in news["changed"])
        assert changed["id"] == board["id"] and len(cells(changed)) == 7


async def test_a_slow_answer_shows_as_thinking_and_holds_up_no_other(settings):
    async with demo_here(settings) as demo, visit(demo.address) as visitor:
        board, done, client = visitor.newest, asyncio.Event(), demo.app.client

        @client.tree.command()
        async def ponder(interaction: discord.Interaction):
            await interaction.response.defer(ephemeral=True)
            await done.wait()
            await interaction.edit_original_response(view=card("At last"))

        await client.tree.sync()
        slow = await visitor.send(command="ponder", options={}, named={})
        assert not await visitor.press(board, cells(board)[0])
        assert visitor.newest["flags"] & discord.MessageFlags.loading.flag
        done.set()
        await visitor.answer(slow)
        assert "At last" in str(visitor.newest)


async def test_a_refusal_that_comes_after_thinking_arrives_in_private(settings, monkeypatch):
    monkeypatch.setattr("bot.chat.exchange.DEFER_AFTER", 0)
    async with demo_here(settings) as demo, visit(demo.address) as visitor:
        assert is_private(await visitor.type("resume", "Guest")) and len(visitor.messages) == 2


async def test_after_a_restart_every_open_game_waits_and_returns_with_its_time(settings):
    async with demo_here(settings) as demo, visit(demo.address) as visitor:
        await visitor.press(visitor.newest, cells(visitor.newest)[0])
        await visitor.type("play", "Guest", board="4x4", private=True)
        await visitor.type("play", named=GUEST)
        before = list(visitor.messages.values())
        async with demo.app.client.context.database.transaction() as transaction:
            await transaction.execute("UPDATE games SET deadline = deadline - 3600000")
    async with demo_here(settings) as demo:
        assert not demo.app.client.is_connected(), "so no clock runs"
        began = wall_clock() // SECOND
        async with visit(demo.address) as visitor:
            after = list(visitor.messages.values())
            assert Counter(map(looks, after)) == Counter(map(looks, before))
            times = [int(re.search(r"t:(\d+):R", str(message))[1]) for message in after]
            assert min(times) >= began + settings.move_timeout
            assert demo.app.client.is_connected()
        async with visit(demo.address) as again:
            assert len(again.messages) == 3


def looks(message):
    return is_private(message), re.sub(r"t:\d+:R", "", str(message["components"]))


async def test_whoever_comes_after_a_timeout_gets_a_board_that_works(settings, monkeypatch):
    monkeypatch.setattr("bot.games.outages.GRACE", 0)
    async with demo_here(replace(settings, move_timeout=0.2)) as demo:
        async with visit(demo.address) as visitor:
            while cells(visitor.newest):
                await visitor.listen()
        async with visit(demo.address) as late:
            assert len(late.messages) == 2


async def test_simulated_members_fill_the_leaderboard_and_show_a_lesson(settings, monkeypatch):
    monkeypatch.setattr("bot.demo.members.GAMES", 4)
    monkeypatch.setattr("bot.demo.members.READING_TIME", 0)
    async with demo_here(settings) as demo, visit(demo.address) as visitor:
        demo.members._rng = np.random.default_rng(0)
        first, second = await visitor.send(simulate=True), await visitor.send(simulate=True)
        assert "already" in await visitor.answer(second)
        assert not await visitor.answer(first)
        _, lesson, tried_again = map(str, visitor.messages.values())
        assert "💡" in lesson and "Try it again" in lesson
        assert "Last time I played" in tried_again
        assert any(news["played"] is not None for news in visitor.news)
        assert str(await visitor.type("leaderboard")).count("Simulated ") >= 2
        assert "Simulated " in str(await visitor.type("brain", board="connect4"))

        await visitor.type("settings", cooldown=3600)
        assert "cooldown" in await visitor.answer(await visitor.send(simulate=True))


async def test_every_command_and_button_is_answered_in_simcord(settings, caplog):
    async with demo_here(settings) as demo, visit(demo.address):
        actions = {action for each in demo.app.client.extensions for action in each.buttons}
        await (walk := Walk(demo)).everywhere(actions)
        assert walk.faults == [] and demo.world.env.errors == []
    assert [r.message for r in caplog.records if r.levelname != "INFO" and "bot" in r.name] == []
    assert (walk.commands | actions) - walk.worked == set()
