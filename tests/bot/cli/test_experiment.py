"""`tinkertoe experiment` with a student's options."""

import io
import json
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image, ImageColor

from bot.cli.arguments import build_parser
from bot.cli.experiment import experiment
from bot.pictures.curves import COLOURS
from bot.pictures.experiment import RESULTS, WEIGHT_COLOURS, WEIGHTS, draw_experiment
from learner import Rules, Score
from learner.textbook.classic import Method
from learner.textbook.experiment import Setup, Spread, Stage


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr(Setup, "evaluation_games", 20)
    monkeypatch.chdir(tmp_path)

    async def run(options):
        await experiment(None, build_parser().parse_args(["experiment", *options.split()]))
        return capsys.readouterr()

    return run


async def test_each_option_changes_what_is_learned(run):
    options = ["", "--rate 0.05", "--plain", "--against self", "--against random", "--board 4x4-3"]
    learned = [json.loads((await run(f"--games 4 --json {each}")).out) for each in options]
    assert len({tuple(result["weights"]) for result in learned}) == len(options)
    assert set(learned[0]) == {"curves", "weights"}


async def test_seeds_are_drawn_as_a_band(run, tmp_path):
    def colours():
        picture = Image.open(io.BytesIO((tmp_path / "e.png").read_bytes()))
        return {colour: count for count, colour in picture.getcolors(100_000)}

    alone = json.loads((await run("--games 20 --seed 5 --json --out e.png")).out)
    without = colours()
    several = json.loads((await run("--games 20 --seed 4 --seeds 3 --json --out e.png")).out)
    assert several["runs"][1] == {"seed": 5, "weights": alone["weights"]}
    assert any(p["least_won"] < p["won"] < p["most_won"] for p in several["curves"]["random"])
    assert any(count > 5000 > without.get(colour, 0) for colour, count in colours().items())
    assert "weights of seed 1:" in (await run("--games 0 --seeds 2")).out


async def test_a_run_that_diverges_says_so(run):
    assert "Seed 0 diverged in game" in (await run("--games 50 --plain --board 5x5")).out
    out, err = await run("--games 50 --rate 1000 --seeds 2 --json --out e.png")
    assert [run["seed"] for run in json.loads(out)["diverged"]] == [0, 1] and "diverged" in err
    assert "NaN" not in out and "Infinity" not in out


@pytest.mark.parametrize("options", ["", "--plain --rate 0.01", "--seeds 2 --board vanishing"])
async def test_the_trace_is_the_last_games_steps_and_changes_nothing(run, options):
    untraced = json.loads((await run(f"--games 30 --json {options}")).out)
    traced = json.loads((await run(f"--games 30 --json --trace {options}")).out)
    trace = traced.pop("trace")
    assert traced == untraced and trace[-1]["after"] == traced["weights"]
    assert all(step["after"] == then["before"] for step, then in pairwise(trace))
    for step in trace:
        x, before = np.array(step["x"]), np.array(step["before"])
        rate = 0.01 if "plain" in options else 0.1 / (x @ x)
        assert step["v"] == pytest.approx(before @ x) and len(step["board"]) == 9
        assert step["after"] == pytest.approx(before + rate * (step["v_train"] - step["v"]) * x)


async def test_the_table_labels_the_weights_and_has_a_row_for_each_step(run):
    assert "w0      0.5  bias" in (await run("--games 0 --trace")).out
    *_, title, _, headings, first, _, _, _ = (await run("--games 5 --trace")).out.splitlines()
    assert title.startswith("Training game 5, as X against fixed")
    assert headings.split()[:6] == ["board", "x(b)", "V", "Vtrain", "error", "dw0"]
    assert first == (
        "x.oxo.ox.  1 0 0 0 1 0 1  -28.3  -100.0  -71.7  "
        "-2.39      0      0      0  -2.39    0  -2.39"
    )


async def test_the_trace_begins_with_an_early_game_and_names_the_books_step(run):
    out, err = await run("--games 300 --trace --against random")
    titles = [line for line in out.splitlines() if line.startswith("Training game")]
    assert [title.split(",")[0] for title in titles] == ["Training game 2", "Training game 300"]
    assert "against random" in titles[0] and "--plain" in out and "experiment.png" in err


@pytest.mark.filterwarnings("error")
async def test_the_trace_of_a_game_that_overflows_has_only_numbers(run, monkeypatch):
    monkeypatch.setattr(Setup, "evaluation_games", 1)
    setup = Setup(Rules(9, 9), None, Method(rate=1e100, plain=True))
    monkeypatch.setattr("bot.cli.experiment.Setup", lambda *_: setup)
    out, _ = await run("--games 1 --json --trace --out e.png")
    assert json.loads(out)["trace"] and "NaN" not in out and "Infinity" not in out


@pytest.mark.parametrize("w5, score", [(50, Score(0.7, 0.2, 0.1)), (80, Score(0.2, 0.5, 0.3))])
def test_the_picture_draws_each_result_and_each_weight_where_it_was(w5, score):
    stages = [Stage(0, np.zeros(7), ()), Stage(10, np.array([0, 99, 0, 0, 0, w5, w5]), ())]
    results = {"random": [Spread(0, Score(0, 0, 1), 0, 0), Spread(10, score, score.won, score.won)]}
    right_edge = np.array(Image.open(io.BytesIO(draw_experiment(results, stages, []))))
    right_edge = right_edge[:, WEIGHTS.right]

    def height_of(colour):
        return np.flatnonzero((right_edge == ImageColor.getrgb(colour)).all(axis=1)).mean()

    assert height_of(WEIGHT_COLOURS[5]) == pytest.approx(WEIGHTS.y(w5 / 100), abs=8)
    for colour, share in zip(COLOURS.values(), score, strict=True):
        assert height_of(colour) == pytest.approx(RESULTS[0].y(share), abs=5)
