"""The page at a phone's size, in Chromium."""

import asyncio
import os
import re
import time
from contextlib import AsyncExitStack

import pytest
from playwright.async_api import expect

from bot.runtime.config import Settings
from tests.support.browser import CHROMIUM, PHONE, PHONE_HEIGHT, free_cells, open_tab
from tests.support.demos import Cable, demo_here
from tests.support.gateway import until

OFF_THE_SCREEN = f"""[...document.querySelectorAll("button, select, input, img")]
    .filter(part => part.getBoundingClientRect().right > {PHONE}).map(part => part.outerHTML)"""
# The box is emptied at once, since Chromium takes many seconds to draw so much.
SEND_FIVE_MEGABYTES = """box => {
    box.value = "/event start length:1h name:" + "x".repeat(5e6);
    box.dispatchEvent(new Event("input"));
    box.form.requestSubmit();
    box.value = "";
}"""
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
        await tab.pick("board", "board:connect4")
        board = await tab.press("Play")
        await expect(board.locator("time").last).to_have_text(re.compile("in . minutes"))
        while await free_cells(board).count():
            await tab.press(free_cells(board).first)
        (rating,) = re.findall(r"\d+ → (\d+)", await board.inner_text())
        await tab.choose(board, "5x5")
        assert await free_cells(board).count() >= 24

        private = await tab.press("Help")
        await tab.sit("Guest")
        await expect(private).to_be_hidden()
        await tab.press("Help")
        table = await tab.press("/leaderboard")
        assert re.search(f"Host.*{rating}|{rating}.*Host", await table.inner_text())
        await expect((await tab.press("Chart")).locator(".gallery img")).to_have_count(1)
        assert await tab.problems() == await page.evaluate(OFF_THE_SCREEN) == []
        assert requests and all(url.startswith(demo.address) for url in requests)


async def double_tap(tab, button, apart):
    """The times are given, so that a busy computer does not stretch them."""
    await tab.reach(button)
    await button.scroll_into_view_if_needed()
    box = await button.bounding_box()
    spot = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    screen, began = await tab.page.context.new_cdp_session(tab.page), time.time()
    for moment in (began, began + apart):
        for kind, touches in (("touchStart", [spot]), ("touchEnd", [])):
            event = {"type": kind, "touchPoints": touches, "timestamp": moment}
            await screen.send("Input.dispatchTouchEvent", event)
        await asyncio.sleep(apart)
        await tab.settled()  # the worst case: the answer has put a new button under the finger
    return await tab.newest()


async def discs_on(board):
    return (
        await board.locator(".text > p")
        .filter(has=board.page.get_by_alt_text("hole"))
        .evaluate("grid => 42 - grid.querySelectorAll('[alt=hole]').length")
    )


async def test_a_double_tap_is_one_action(settings):
    async with demo_here(settings) as demo, open_tab(demo.address, touch=True) as tab:
        await tab.pick("board", "board:connect4")
        board = await double_tap(tab, tab.button("Play"), 0.25)
        assert await tab.messages.count() == 2
        for apart in (0.12, 0.25):
            before = await discs_on(board)
            await double_tap(tab, board.get_by_role("button", name="4", exact=True), apart)
            assert await discs_on(board) == before + 2, "one disc, and the bot's"
        while await free_cells(board).count():
            await double_tap(tab, free_cells(board).first, 0.12)
        await expect(board.get_by_role("button", name="Rematch")).to_be_visible()
        assert await tab.messages.count() == 2 and await tab.problems() == []


async def shows_from_its_top(tab, message):
    await tab.problems()  # waits for its pictures
    await expect(message.locator(".text > *").first).to_be_in_viewport(ratio=1)


async def test_on_a_phone_the_newest_card_shows_from_its_top_and_notes_make_way(settings):
    async with demo_here(settings) as demo, open_tab(demo.address) as tab:
        assert (await tab.page.locator("#scroller").bounding_box())["height"] > 0.82 * PHONE_HEIGHT
        await tab.type("/settings level:easy board:4x4")
        await expect(await tab.press("Play")).to_contain_text(re.compile("4x4.*easy"))

        board = await tab.type("/play board:3x3 opponent:@Guest first:me")
        await tab.press("Accept")
        await tab.press("Sit as Guest")
        await tab.press("Accept")
        for _ in range(3):
            note = await tab.press(free_cells(board).first)
        await expect(tab.page.locator(".note")).to_have_count(1)
        await expect(note).to_contain_text("It is not your turn.")
        await expect(note).to_be_in_viewport(ratio=0.99)
        await shows_from_its_top(tab, board)
        await tab.press("Sit as Host")
        for seat in ("Host", "Guest", "Host", "Guest", "Host", "Guest", "Host"):
            await tab.sit(seat)
            await tab.press(free_cells(board).first)
        await expect(board).to_contain_text("wins")
        await shows_from_its_top(tab, board)

        await tab.sit("Guest")
        for report in ("Chart", "Review"):
            await shows_from_its_top(tab, tall := await tab.press(report))
        assert (await tall.bounding_box())["height"] > 0.83 * PHONE_HEIGHT
        await tab.press("Dismiss message")
        await tab.visit(demo.address)
        await expect(tall).to_have_count(0)
        await expect(tab.page.get_by_role("radio", name="Guest")).to_be_checked()


async def test_it_reconnects_and_does_each_thing_once(settings):
    async with (
        demo_here(settings) as demo,
        Cable(demo.address) as cable,
        open_tab(cable.address) as tab,
    ):
        await tab.sit("Guest")
        cable.carries_answers = False
        await tab.button("Play").click()
        await until(lambda: len(demo.world.messages) == 2)
        cable.cut()
        await expect(tab.page.get_by_role("alert")).to_contain_text("reconnecting")
        await tab.composer.fill("/help")
        await tab.composer.press("Enter")
        cable.mend()
        await expect(await tab.settled()).to_contain_text("Guest used /help")
        await expect(tab.page.get_by_role("alert")).to_have_count(0)
        await expect(tab.messages.filter(has_text="Guest used /play")).to_have_count(1)
        assert len(demo.world.messages) == 3


async def test_with_the_keyboard_alone_until_the_demo_stops(settings):
    async with AsyncExitStack() as browser:
        async with demo_here(settings) as demo:
            tab = await browser.enter_async_context(open_tab(demo.address))
            await move_by_keys(tab)
            await type_commands(tab)
            await wait_for_a_slow_answer(tab, demo)
            assert await tab.problems() == []
        await expect(tab.page.get_by_role("alert")).to_contain_text("tinkertoe demo")


async def move_by_keys(tab):
    board, focused = await tab.newest(), tab.page.locator(":focus")
    for key in ("Tab", "Tab", "ArrowDown", "ArrowRight", "Enter"):
        await tab.page.keyboard.press(key)
    await expect(board.locator("button").nth(4)).to_have_text("X")
    await expect(board.locator(":focus")).to_be_enabled()
    assert ":move:" in await focused.get_attribute("name")

    while await free_cells(board).count():
        await free_cells(board).first.press("Enter")
        await tab.settled()
    menu = board.locator("select")
    for key in ("ArrowDown", "ArrowDown", "ArrowUp", "5"):
        await menu.press(key)
        await tab.settled()
        assert not await free_cells(board).count(), "these keys only browse"
    await menu.press("Enter")
    await tab.settled()
    assert await free_cells(board).count() >= 24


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
        "/play 3x3 me True": "Write open:True or private:True",
        "/play 3x3 4x4": "only one board",
        "/event start Summer Cup 90m": "name:… and length:…",
    }.items():
        await tab.type(typed)
        await expect(tab.page.get_by_role("alert")).to_contain_text(said)
    await tab.composer.evaluate(SEND_FIVE_MEGABYTES)
    await expect(tab.page.get_by_role("alert")).to_contain_text("too long")
    await expect(await tab.type(f"/event start name:{NAME} length: 1h30")).to_contain_text(NAME)
    await tab.type("/event end")
    await expect(await tab.type("/event start Cup 90m")).to_contain_text("Cup")
    await expect(await tab.type("/play 4x4 easy private:True")).to_have_class(re.compile("private"))


async def wait_for_a_slow_answer(tab, demo):
    done = asyncio.Event()
    demo.members.play = done.wait
    await tab.page.locator("#simulate").press("Enter")
    await expect(tab.page.get_by_role("status")).to_contain_text("compiles")
    done.set()
    await tab.settled()
    await expect(tab.page.get_by_role("status")).to_be_hidden()
