"""The pupil in Discord and at the terminal."""

import json
import re

from tests.support.gateway import until
from tests.support.people import MANAGE_SERVER, User
from tests.support.results import GAME, LOSSES, WINS, lines


async def test_people_teach_it_read_its_report_and_a_manager_starts_it_afresh(
    bot, standin, tinkertoe
):
    ann, boss = User(standin, "Ann"), User(standin, "Boss", rights=MANAGE_SERVER)
    blank = await ann.command("brain")
    assert "I know nothing yet" in blank.text and "Next goal" in blank.text
    await ann.play_out(level="pupil", private=True)
    await ann.play_out(level="pupil")
    await until(lambda: not tinkertoe.query("SELECT 1 FROM learning_queue WHERE learner = 'pupil'"))
    report = await ann.command("brain")
    assert "from 2 games here" in report.text and "guessing" in report.pictures[0].alt_text
    assert "weights" in (await ann.click(report, "Classic’s weights")).text
    stranger = User(standin, "Zoe", guild=None)
    await stranger.play_out(level="even")
    assert "Zoe" not in (await User(standin, guild=None).command("brain")).text

    assert "Start afresh" not in report.labels
    report = await boss.command("brain")
    assert "Yes, start afresh" not in (await ann.click(report, "Start afresh")).labels
    await boss.click(await boss.click(report, "Start afresh"), "Cancel")
    assert "from 2 games" in (await ann.command("brain")).text
    await boss.click(await boss.click(report, "Start afresh"), "Yes, start afresh")
    text = (await ann.command("brain")).text
    assert "I know nothing yet" in text and "Ann" not in text and "last game" not in text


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
    assert "from 12 games" in report and "Blocks rows · " in report and "w0 (bias)" in report
    assert "I know nothing yet" in tinkertoe("brain", "--server", "5").stdout
    assert json.loads(tinkertoe("winrate", "--json").stdout)["pupil"]["curve"][-1]["games"] == 12


def test_an_imported_loss_closes_its_line(tinkertoe):
    line = [3, 3, 2, 2, 1, 1, 0]
    loss = GAME | {"board": "connect4", "level": "pupil", "moves": line, "result": "x"}
    tinkertoe("import", "-", stdin=lines(loss | {"ended": "line"}))
    move = int(re.search(r"A game that I lost: At move (\d+)", tinkertoe("brain").stdout)[1])
    board = " ".join(map(str, line[: move - 1]))
    engine = tinkertoe("engine", "--board", "connect4", "--level", "pupil", "--all", stdin=board)
    assert engine.stdout.strip() and str(line[move - 1]) not in engine.stdout.split()
