"""`tinkertoe experiment` with a student's options."""

import io
import json

import pytest
from PIL import Image

from bot.cli.arguments import build_parser
from bot.cli.experiment import experiment
from learner.experiment import Setup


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
