"""`master` never loses the same game twice, and no lost game makes it worse."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from learner import BOARDS, Brain, Level, Position, Side, blocker, random_player, train_brain
from learner.agents.lost_lines import LAST_MOVES, LostLines
from learner.game.match import play_game, play_match
from learner.ntuple.connect4 import non_losing_cells
from learner.search.solver import Solver
from tests.support.positions import can_be_beaten, every_position
from tests.support.trained import noisy, trained

THREE, CONNECT4 = BOARDS["3x3"], BOARDS["connect4"]
FORK, LOST_AS_X = (0, 8, 2, 1, 6, 4, 3), (1, 4, 7, 0, 8, 6, 3, 2)


def told(brain, rules, lines):
    return replace(brain, lost_lines=LostLines(rules, lines))


def losses(brain, rules, opponent, games, listening):
    """Every game has the same dice, so only what `master` was told can change it."""
    lost = []
    for _ in range(games):
        master = told(brain, rules, lost) if listening else brain
        sides = {Side.X: opponent, Side.O: master.player(Level.MASTER, budget=0)}
        final, outcome = play_game(Position(rules), sides, np.random.default_rng(0))
        lost += [final.moves] * (outcome.winner is Side.X)
    return lost


@pytest.mark.parametrize("brain", [Brain.blank(THREE), noisy(THREE, 1, spread=0.1)])
def test_a_winning_line_works_once(brain):
    solver = Solver(THREE, 10**9)

    def from_a_corner(position, rng):
        return max(position.options(), key=partial(solver.move_value, position))

    assert len(losses(brain, THREE, from_a_corner, 20, listening=False)) == 20
    lost = losses(brain, THREE, from_a_corner, 20, listening=True)
    assert len(set(map(THREE.canonical, lost))) == len(lost) < 10


def test_it_leaves_a_long_line_before_its_last_moves():
    brain = train_brain(CONNECT4, 4000, seed=1)
    opponent = train_brain(CONNECT4, 20_000, seed=2).player(Level.MASTER, budget=0.05)
    assert len(set(losses(brain, CONNECT4, opponent, 2, listening=False))) == 1
    first, *later = losses(brain, CONNECT4, opponent, 12, listening=True)
    shared = len(first) - LAST_MOVES
    assert shared > 4 and later and all(line[:shared] != first[:shared] for line in later)


@pytest.mark.parametrize("image", THREE.symmetries)
def test_it_leaves_every_mirror_image(image):
    position = Position(THREE, [image[FORK[0]]])
    candidates = told(Brain.blank(THREE), THREE, [FORK]).player(Level.MASTER).candidates(position)
    assert set(position.legal_moves()) - set(candidates) == {image[FORK[1]]}


def test_it_owns_to_leaving_only_when_it_had_picked_the_lost_move():
    brain, position = told(Brain.blank(THREE), THREE, [FORK]), Position(THREE, FORK[:1])

    def decide(level, cells):
        return brain.player(level).move(position, np.random.default_rng(2), searched=cells)

    assert decide(Level.MASTER, [4]) == (4, False)
    assert decide(Level.HARD, [8]) == (8, False)
    cell, left = decide(Level.MASTER, [8])
    assert left and cell != 8


def test_no_stored_games_change_a_move_of_weights_that_cannot_be_beaten(rng):
    games = [*play_match(THREE, blocker, random_player, 1500, rng)]
    sound = trained()
    brain = told(sound, THREE, [final.moves for _, final, outcome in games if outcome.winner])
    for side in Side:
        assert not can_be_beaten(THREE, brain.player(Level.MASTER).candidates, side)
    solver = Solver(THREE, 10**9)
    for position in every_position(THREE).values():
        if len(position.moves) < 4 and not solver.is_lost(position):
            assert brain.player(Level.MASTER).candidates(position) == sound.player(
                Level.MASTER
            ).candidates(position)


def test_new_weights_judge_the_lines_afresh():
    position, lines = Position(THREE), LostLines(THREE, [LOST_AS_X])
    assert 1 not in lines.steer(Brain.blank(THREE).value, position, [1, 4])
    assert 1 in lines.steer(trained().value, position, [1, 4])


def test_where_a_search_decides_a_line_binds_though_its_last_move_was_careless(rng):
    finals = (final for _, final, _ in play_match(CONNECT4, blocker, blocker, 200, rng))
    for final in (final for final in finals if len(final.moves) > 20):
        *_, earlier, _, last, _, _ = final.history()
        if non_losing_cells(last) and len(earlier.options()) > 1:
            blank, lines = Brain.blank(CONNECT4), LostLines(CONNECT4, [final.moves])
            assert final.moves[-4] not in lines.steer(blank.value, earlier, earlier.options())
            return
    pytest.fail("no such game")
