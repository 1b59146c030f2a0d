"""What stored weights mean. The figures here were made by the code of earlier releases.

If one changes, stored weights would be misread: make a new scheme, and migrate.
"""

import subprocess
import sys
import zlib
from dataclasses import replace

import numpy as np
import pytest

from learner import BOARDS, Brain, Position, Side, blocker, play, random_player, variant_of
from learner.people.player_model import PlayerModel, Weight
from learner.textbook.experiment import Setup, run_trial


def fingerprint(name):
    """One number for the chance of each move, by every level with fixed weights, on many boards.

    Rounding hardly moves it, and it does not depend on how a move uses its random numbers.
    """
    rng, blank = np.random.default_rng(0), Brain.blank(name)
    person = PlayerModel(trusts=[Weight(0.55), Weight(0.55), Weight(0.8)])
    network, zeros = blank.variant.network, blank.value.weights
    games = [play(name, blocker, random_player, seed) for seed in range(20)]
    brain = replace(
        blank,
        classic=rng.normal(0, 9, 7),
        # These add up exactly, in any order. Otherwise rounding would choose among mirror images.
        value=network((np.rint(rng.normal(0, 120, len(zeros))) / 4096).astype(zeros.dtype)),
        response=None if name == "connect4" else network(rng.normal(0, 0.03, len(zeros))),
    )
    for game in games:
        person.learn(brain.value, brain.response, game, Side.O)
        for position, cell in zip(game.history(), game.moves, strict=False):
            brain.opponent_model.observe(position, cell)
    levels = [(level, 20) for level in ("classic", "easy", "medium", "hard", "master", "even")]
    total = 0
    for level, strength in [*levels, ("even", 90)]:
        player = brain.player(level, strength, budget=0.02, adjust=person.adjust)
        for position in (position for game in games[:6] for position in game.history()[:-1]):
            scores = rng.normal(size=position.rules.cells)
            total += sum(p * scores[cell] for cell, p in player.chances(position).items())
    return total


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("3x3", 21.68994572),
        ("4x4", -32.48775590),
        ("5x5", 3.21904550),
        ("vanishing", 7.44824259),
        ("connect4", -12.19433548),
    ],
)
def test_the_same_weights_give_the_same_moves(name, expected):
    assert fingerprint(name) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "size", "checksum"),
    [
        ("3x3", 1476, 1740511865),
        ("4x4", 89541, 2275465209),
        ("5x5", 51453, 1534876550),
        ("vanishing", 140042, 2898332952),
    ],
)
def test_each_weight_of_a_square_board_has_its_place(name, size, checksum):
    tuples = variant_of(name).network().tuples
    tables = b"".join(table.astype("<i4").tobytes() for table in tuples[:4])
    assert (tuples.size, zlib.crc32(tables)) == (size, checksum)


def test_each_weight_of_connect_four_has_its_place():
    position = Position.from_numbers(BOARDS["connect4"], [3, 3, 4, 2, 2, 0, 6])
    network = variant_of("connect4").network((np.sin(np.arange(1992804)) / 50).astype(np.float32))
    assert network.values(position, position.legal_moves()).sum() == pytest.approx(
        -5.9022, abs=1e-3
    )


def test_the_same_seed_gives_the_same_experiment():
    _, curves, weights, _ = run_trial(Setup(), 300, seed=7)
    assert curves["random"][-1] == (300, (0.755, 0.162, 0.083))
    assert curves["fixed"][-1] == (300, (0.16, 0.211, 0.629))
    assert weights[:3] == pytest.approx([-3.357573839196, 26.208361638468, -56.854484319805])


def test_no_move_without_a_search_loads_the_compiler():
    script = """
import sys, numpy, learner
for board in learner.BOARDS:
    brain, start = learner.Brain.blank(board), learner.Position(board)
    for level in set(learner.Level) - {"pupil"}:
        brain.player(level, 90, budget=0)(start, numpy.random.default_rng(0))
sys.exit("numba" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
