"""The installed command, as a user types it."""

import json
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from PIL import Image

import bot
from tests.support.processes import TINKERTOE
from tests.support.results import GAME, lines

EVERY_CELL = "".join(f"{row} {column}\n" for row in range(9) for column in range(9))

pytestmark = pytest.mark.starts


def test_a_game_needs_no_set_up_and_reaches_records_and_chart(tinkertoe):
    tinkertoe("import", "-")
    assert "no games yet" in tinkertoe("winrate", "--out", "empty.png").stdout
    out = tinkertoe(
        "play", "--name", "=1+1", stdin="nonsense\n9 9\n(1, 1)\n1,1\n" + EVERY_CELL
    ).stdout
    for text in ("such as 1 2", "from 0 to 2", "is taken"):
        assert text in out
    game = json.loads(tinkertoe("export").stdout)
    assert game["moves"][0] == 4
    assert (
        "#1 =1+1" in tinkertoe("leaderboard").stdout
        and "Games: 1" in tinkertoe("stats", "=1+1").stdout
    )
    assert "after 1 game" in tinkertoe("winrate", "--out", "chart.png").stdout
    with (
        Image.open(tinkertoe.directory / "chart.png") as chart,
        Image.open(tinkertoe.directory / "empty.png") as empty,
    ):
        assert chart.tobytes() != empty.tobytes()


def test_any_other_board_is_classic_and_unrated(tinkertoe):
    assert (
        "7x7, 5 in a row · classic · unrated"
        in tinkertoe("play", "--size", 7, "--line", 5, stdin=EVERY_CELL * 2).stdout
    )
    assert "Nobody is ranked" in tinkertoe("leaderboard").stdout
    assert "Already known: 1" in tinkertoe("import", "-", stdin=tinkertoe("export").stdout).stdout


def test_leaving_costs_nothing_before_a_first_move_and_resigns_after(tinkertoe):
    assert "does not count" in tinkertoe("play").stdout
    with subprocess.Popen(
        [TINKERTOE, "play", "--first", "me"],
        env=tinkertoe.environment(),
        cwd=tinkertoe.directory,
        text=True,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        print("1 1", file=process.stdin, flush=True)
        seen = ""
        while seen.count("Your move") < 2:
            seen += process.stdout.read(1)
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 0 and process.stderr.read() == ""
    assert json.loads(tinkertoe("export").stdout)["ended"] == "resigned"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("play --size 4 --line 5", "from 2 to 4"),
        ("play --size 6 --level master", "classic level only"),
        ("play --name bot", "taken for the bot"),
        ("train --games 0", "whole number"),
        ("train --games 100000001", "whole number"),
        ("winrate --out missing/x.png", "cannot write"),
        ("import missing.jsonl", "cannot read"),
        ("rollback", "no earlier weights"),
        ("move-to-postgres", "set DATABASE_URL"),
    ],
)
def test_mistakes_get_their_cause_and_status_2(tinkertoe, arguments, cause):
    tinkertoe("import", "-")  # which starts a database
    assert cause in tinkertoe(*arguments.split(), status=2).stderr


def test_a_command_whose_feature_has_been_removed_says_so(tinkertoe):
    source = tinkertoe.directory / "source"
    shutil.copytree(Path(bot.__path__[0]), source / "bot")
    shutil.rmtree(source / "bot" / "features" / "transfer")
    assert (
        "transfer, which has been removed"
        in tinkertoe("export", status=2, PYTHONPATH=source).stderr
    )


def test_the_engine_answers_each_line_and_stores_nothing(tinkertoe):
    asked = "xx.oo....\r\nxxxoo....\nxoxxoooxx\nxx.......\n\n" + "x" * 5000 + "\nx...o...x\n"
    answers = tinkertoe("engine", "--all", stdin=asked).stdout.splitlines()
    assert answers[:3] == ["2", "x", "draw"] and answers[6] == "1 2 3 5 6 7"
    assert (
        all(answer.startswith("error: ") for answer in answers[3:6]) and not tinkertoe.data.exists()
    )
    assert tinkertoe("engine", "--board", "vanishing", stdin="0 3 1 4\n").stdout == "2\n"


def test_training_is_stored_and_repeatable(tinkertoe, tmp_path):
    brains = []
    for data in ("one", "two"):
        assert (
            "no way to beat"
            in tinkertoe("train", "--games", 20_000, "--seed", 4, DATA_DIR=tmp_path / data).stdout
        )
        brains.append(
            tinkertoe("brain", "--out", "b.png", DATA_DIR=tmp_path / data).stdout
            + str((tmp_path / "b.png").read_bytes())
        )
    assert brains[0] == brains[1]
    tinkertoe.settings["DATA_DIR"] = tmp_path / "one"
    assert tinkertoe("engine", "--level", "master", "--all", stdin="x........\n").stdout == "4\n"
    tinkertoe("train", "--games", 200, "--against", "random")
    assert "20,200" in tinkertoe("weights").stdout
    assert "again" in tinkertoe("rollback").stdout and "(in play)" in tinkertoe("weights").stdout


def test_the_same_seed_gives_the_same_experiment_and_stores_nothing(tinkertoe):
    first, second = (tinkertoe("experiment", "--games", 1, "--seed", 1, "--json") for _ in "12")
    assert first.stdout == second.stdout and not tinkertoe.data.exists()
    assert len(json.loads(first.stdout)["weights"]) == 7


def test_an_import_round_trips_and_counts_each_game_once(tinkertoe):
    same_id = GAME | {"moves": [0], "result": "x", "ended": "resigned", "level": None, "o": "Zoë"}
    (tinkertoe.directory / "games.jsonl").write_text(
        lines(GAME, GAME, same_id), "utf-16", newline="\r\n"
    )
    assert "learned: 2. Already known: 1." in tinkertoe("import", "games.jsonl").stdout
    assert "learned: 0." in tinkertoe("import", "games.jsonl").stdout
    first, second = map(json.loads, tinkertoe("export").stdout.splitlines())
    assert first | GAME == first and second | same_id == second | {"id": "g1"}
    assert "learned from 2 games" in tinkertoe("weights").stdout


def test_a_bad_line_is_named_before_anything_is_stored(tinkertoe):
    error = tinkertoe("import", "-", stdin=lines(GAME) + "\n{", status=2).stderr
    assert "line 3: not JSON" in error and not tinkertoe.data.exists()
