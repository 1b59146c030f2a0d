"""What the releases promised. The names and figures here were made by their code."""

import inspect
import subprocess
import sys
import zlib
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest

from learner import BOARDS, Brain, Level, random_player
from learner.audit import Auditor
from learner.brain import EASY_CARE, MARGINS
from learner.game.match import play_match
from learner.measure import MINIMAX_WINS, win_rates
from learner.patterns import blank_weights
from learner.schedule import ROUND_GAMES
from learner.textbook.experiment import run_experiment

# A line has a module, a name in it, and the arguments that the name took, if it is called.
RELEASED = Path(__file__).with_name("released_names.txt").read_text().splitlines()
BY_POSITION = inspect.Parameter.POSITIONAL_OR_KEYWORD


def takes(function, arguments):
    """Whether every call that was right still is. `name=` had a default, and `*name` no place."""
    signature = inspect.signature(getattr(function, "py_func", function))
    placed = [name.rstrip("=") for name in arguments if not name.startswith("*")]
    now = [name for name, part in signature.parameters.items() if part.kind is BY_POSITION]
    needed = [name for name in arguments if not name.endswith("=")]
    try:
        for names in (needed, arguments):
            signature.bind(**{name.strip("*="): None for name in names})
    except TypeError:
        return False
    return now[: len(placed)] == placed


def is_kept(line):
    module, name, *arguments = line.split()
    try:
        found = attrgetter(name)(import_module(module))
    except (ImportError, AttributeError):
        return False
    return not arguments or takes(found, arguments)


def test_every_released_name_is_in_its_module_and_takes_its_arguments():
    assert [line for line in RELEASED if not is_kept(line)] == []


@pytest.mark.parametrize(
    "line",
    [
        "learner.nowhere pick",
        "learner.match choose",
        "learner.match pick rng cells",
        "learner.match pick cells",
        "learner.match pick cells rng=",
        "learner.match pick cells rng *seed=",
    ],
)
def test_a_broken_promise_would_be_noticed(line):
    assert not is_kept(line)


def test_the_first_ways_to_audit_and_to_measure_still_work(rng):
    rules = BOARDS["3x3"]
    assert Auditor(rules).audit(blank_weights(rules)).holes > 0
    rates = win_rates(rules, Brain.blank(rules), Level.MASTER, rng)
    assert 1 > rates["random"] > rates["blocker"] > 0


def test_the_tables_by_board_read_as_they_did():
    assert list(BOARDS)[:4] == ["3x3", "4x4", "5x5", "vanishing"]
    assert dict(MARGINS).items() >= {"3x3": 0.3, "4x4": 0.15, "vanishing": 0.01}.items()
    assert (EASY_CARE["4x4"], ROUND_GAMES["3x3"]) == (0.12, 10_000)
    assert MINIMAX_WINS["3x3"] == {"random": 0.873, "blocker": 0.470}


@pytest.mark.parametrize(
    ("name", "checksum"),
    [("3x3", 366637926), ("4x4", 1725454189), ("5x5", 2024436542), ("vanishing", 3136688189)],
)
def test_the_same_weights_give_the_same_moves(name, checksum):
    rules, rng, moves = BOARDS[name], np.random.default_rng(0), []
    size = len(blank_weights(rules))
    brain = Brain(rng.normal(0, 9, 7), rng.normal(0, 0.03, size), rng.normal(0, 0.03, size))
    for level in (Level.CLASSIC, Level.EASY, Level.MEDIUM, Level.MASTER):
        for _, final, _ in play_match(rules, brain.player(level), random_player, 12, rng):
            moves += final.moves
    assert zlib.crc32(bytes(moves)) == checksum


def test_the_same_seed_gives_the_same_experiment():
    curves, weights = run_experiment(300, seed=7)
    assert curves["random"][-1] == (300, (0.755, 0.162, 0.083))
    assert curves["fixed"][-1] == (300, (0.16, 0.211, 0.629))
    assert weights[:3] == pytest.approx([-3.357573839196, 26.208361638468, -56.854484319805])


def test_no_move_without_a_search_loads_the_compiler():
    script = """
import sys, numpy, learner
for rules in learner.BOARDS.values():
    brain, start = learner.Brain.blank(rules), learner.Position(rules)
    for level in learner.Level:
        brain.choose(level, start, numpy.random.default_rng(0), effort=0)
sys.exit("numba" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
