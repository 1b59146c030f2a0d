"""The pupil in Discord and at the terminal."""

import json
import shutil
import sqlite3
from pathlib import Path

from tests.support.gateway import until
from tests.support.people import MANAGE_SERVER, User
from tests.support.results import GAME, LOSSES, WINS, lines

SAMPLE = Path(__file__).parents[3] / "samples" / "format-3.db"


async def test_people_teach_it_read_its_report_and_a_manager_starts_it_afresh(bot, standin):
    ann, boss = User(standin, "Ann"), User(standin, "Boss", rights=MANAGE_SERVER)
    assert "I know nothing yet" in (await ann.command("brain")).text
    await ann.play_out(level="pupil", private=True)
    public = await ann.command("brain")
    assert "from 1 game" in public.text and "last game" not in public.text
    board = await ann.play_out(level="pupil")
    report = await ann.command("brain")
    lesson = report.text.split("After your last game: “")[1].split("”")[0]
    assert lesson in board.text and "Ann (2)" in report.text and len(report.words) <= 70
    assert "weights" in (await ann.click(report, "Classic’s weights")).text
    stranger = User(standin, "Eve", guild=None)
    await stranger.play_out(level="even")
    assert "Eve" not in (await User(standin, guild=None).command("brain")).text

    assert "Start afresh" not in report.labels
    report = await boss.command("brain")
    assert "Yes, start afresh" not in (await ann.click(report, "Start afresh")).labels
    await boss.click(await boss.click(report, "Start afresh"), "Cancel")
    assert "from 2 games" in (await ann.command("brain")).text
    await boss.click(await boss.click(report, "Start afresh"), "Yes, start afresh")
    text = (await ann.command("brain")).text
    assert "I know nothing yet" in text and "Ann" not in text and "last game" not in text


async def test_a_game_that_is_learned_late_has_its_card_redrawn(launch, standin):
    await launch(constants={"bot.pupil.service.BUSY_GAMES": 0}).start()
    board = await User(standin).play_out(level="pupil")
    await until(lambda: "At move" in board.text or "no new move" in board.text)


def test_an_import_teaches_the_pupil_of_no_server(tinkertoe):
    def moves(*flags):
        return tinkertoe("engine", "--level", "pupil", "--all", *flags, stdin="0 4 1\n").stdout

    endings = [(final, "x") for final in WINS[:6]] + [(final, "o") for final in LOSSES[:6]]
    games = (
        GAME | {"id": f"g{number}", "moves": final.moves, "result": winner, "ended": "line"}
        for number, (final, winner) in enumerate(endings)
    )
    tinkertoe("import", "-", stdin=lines(*games))
    assert moves().split() == ["2"] and len(moves("--server", "5").split()) == 6
    report = tinkertoe("brain").stdout
    assert "from 12 games" in report and "Blocks rows: 100%" in report and "w0 (bias)" in report
    assert "I know nothing yet" in tinkertoe("brain", "--server", "5").stdout
    assert json.loads(tinkertoe("winrate", "--json").stdout)["pupil"]["curve"][-1]["games"] == 12


async def test_after_an_upgrade_it_learns_each_servers_history(launch, tinkertoe):
    tinkertoe.data.mkdir(parents=True, exist_ok=True)
    file = sqlite3.connect(shutil.copy(SAMPLE, tinkertoe.database))
    played = "SELECT server, board, COUNT(*) FROM games WHERE status = 'finished' GROUP BY 1, 2"
    expected = set(file.execute(played))
    await launch(constants={"bot.pupil.rules.TEST_ERROR": 0.5}).start()
    learned = "SELECT server, board, json_extract(record, '$.games') FROM pupils"
    await until(lambda: set(file.execute(learned)) >= expected)
    assert expected and file.execute("SELECT * FROM pupil_teachers").fetchall()
    file.close()
