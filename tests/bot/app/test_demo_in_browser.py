import os
import re

import pytest

from tests.support.browser import CHROMIUM, free_cells, open_tab
from tests.support.demos import DemoProcess

LOADED = "pictures => pictures.filter(picture => picture.naturalWidth > 400).length"


async def test_a_newcomer_plays_a_game_reads_the_leaderboard_and_sees_the_chart(tinkertoe):
    if not CHROMIUM:
        assert not os.environ.get("REQUIRE_BROWSER"), "chromium is not installed"
        pytest.skip("chromium is not installed, so the demo was not tried in a browser")
    async with DemoProcess(tinkertoe) as demo, open_tab(demo.address) as tab:
        board = await tab.newest()
        while await free_cells(board).count():
            await tab.click(free_cells(board).first)
        (rating,) = re.findall(r"\d+ → (\d+)", await board.inner_text())

        await tab.sit("Guest")
        table = await (await tab.command("leaderboard")).inner_text()
        assert "Host" in table and rating in table

        chart = await tab.command("winrate")
        assert await chart.locator("img").evaluate_all(LOADED) == 1
        assert await tab.problems() == []
    assert "Traceback" not in demo.log, demo.log
