"""The page at a phone's width, in Chromium."""

import asyncio
import os
import re
from contextlib import AsyncExitStack

import pytest
from playwright.async_api import expect

from bot.runtime.config import Settings
from tests.support.browser import CHROMIUM, PHONE, free_cells, open_tab
from tests.support.demos import demo_here

OFF_THE_SCREEN = f"""[...document.querySelectorAll("button, select, input, img")]
    .filter(part => part.getBoundingClientRect().right > {PHONE}).map(part => part.outerHTML)"""
NAME = "<b>Cup</b> round: <@1> *2*"


@pytest.fixture
def settings(tmp_path):
    if not CHROMIUM:
        assert not os.environ.get("REQUIRE_BROWSER"), "chromium is not installed"
        pytest.skip("chromium is not installed, so the demo was not tried in a browser")
    expect.set_options(timeout=120_000)
    return Settings(tmp_path, self_play_cpu=0)


async def test_with_presses_alone(settings):
    async with demo_here(settings) as demo, open_tab(demo.address) as tab:
        page, requests = tab.page, []
        page.on("request", lambda request: requests.append(request.url))
        await page.get_by_label("Board", exact=True).select_option("connect4")
        board = await tab.press("Play")
        await expect(board.locator("time")).to_have_text(re.compile("in . minutes"))
        while await free_cells(board).count():
            await tab.press(free_cells(board).first)
        (rating,) = re.findall(r"\d+ → (\d+)", await board.inner_text())
        await tab.choose(board, "5x5")
        assert await free_cells(board).count() >= 24
        await expect(page.get_by_label("Board", exact=True)).to_have_value("5x5")

        private = await tab.press("Help")
        await tab.sit("Guest")
        await expect(private).to_be_hidden()
        await tab.press("Help")
        table = await tab.press("/leaderboard")
        assert re.search(f"Host.*{rating}|{rating}.*Host", await table.inner_text())
        await expect((await tab.press("Chart")).locator(".gallery img")).to_have_count(1)
        assert await tab.problems() == await page.evaluate(OFF_THE_SCREEN) == []
        assert requests and all(url.startswith(demo.address) for url in requests)


async def test_with_the_keyboard_alone_until_the_demo_stops(settings):
    async with AsyncExitStack() as browser:
        async with demo_here(settings) as demo:
            tab = await browser.enter_async_context(open_tab(demo.address))
            await move_by_keys(tab)
            await type_commands(tab)
            await wait_for_a_slow_answer(tab, demo)
            assert await tab.problems() == []
        await expect(tab.page.get_by_role("alert")).to_contain_text("tinkertoe demo")
        await expect(tab.composer).to_be_disabled()


async def move_by_keys(tab):
    board, focused = await tab.newest(), tab.page.locator(":focus")
    for key in ("Tab", "Tab", "ArrowDown", "ArrowRight", "Enter"):
        await tab.page.keyboard.press(key)
    await expect(board.locator("button").nth(4)).to_have_text("X")
    await expect(board.locator(":focus")).to_be_enabled()
    assert ":move:" in await focused.get_attribute("name")


async def type_commands(tab):
    await tab.composer.press_sequentially("/pl")
    await tab.composer.press("Tab")
    await tab.composer.press_sequentially("opponent:")
    offered = tab.page.get_by_role("listbox").get_by_role("option")
    await expect(offered).to_have_text(["@Host", "@Guest", "@Tinkertoe"])
    for key in ("ArrowDown", "ArrowDown", "Enter", "Enter"):
        await tab.composer.press(key)
    await expect((await tab.settled()).locator(".mention")).to_have_text("@Guest")

    for typed, said in {
        "hello": "Type /",
        "/event": "/event start",
        "/event start name:Cup": "length:",
        "/play board:6x6": "connect4",
        "/play colour:red": "level:",
        "/settings move_time:soon": "number",
        "/settings move_time:1": "5",
    }.items():
        await tab.type(typed)
        await expect(tab.page.get_by_role("alert")).to_contain_text(said)
    await expect(await tab.type(f"/event start name:{NAME} length: 1h30")).to_contain_text(NAME)
    await expect(await tab.type("/play 4x4 easy private:True")).to_have_class(re.compile("private"))


async def wait_for_a_slow_answer(tab, demo):
    done = asyncio.Event()
    demo.members.play = done.wait
    await tab.page.locator("#simulate").press("Enter")
    await expect(tab.page.get_by_role("status")).to_contain_text("compiles")
    done.set()
    await tab.settled()
    await expect(tab.page.get_by_role("status")).to_be_hidden()
