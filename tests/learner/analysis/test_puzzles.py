"""Puzzles, checked by the solver."""

import numpy as np
import pytest

from learner.analysis import puzzles
from learner.analysis.puzzles import (
    explain,
    first_missed_win,
    hardest,
    invent_puzzle,
    puzzle_on,
    solutions,
)
from learner.game.rules import BOARDS, Position, Side
from tests.support.careless import solver, wins_in
from tests.support.positions import look

SMALL = BOARDS["3x3"]
TAKEN = Position(SMALL, [4, 1, 0, 8, 6, 3, 2]), Side.X, 0
MISSED = Position(SMALL, [4, 1, 7, 0, 2, 6, 3, 5, 8]), Side.X, 0


@pytest.mark.parametrize("rules", BOARDS.values(), ids=BOARDS)
def test_a_board_has_puzzles_of_every_length_and_each_is_explained_truly(rules, rng):
    exact = solver(rules)
    for moves in range(1, hardest(rules) + 1):
        position, length = puzzle = puzzle_on(rules, moves, rng)
        assert length == moves and (moves == 1 or not exact.can_win(position, moves - 1))
        right = [cell for cell in position.legal_moves() if wins_in(position, cell, moves)]
        assert solutions(puzzle) == right
        wrong = next(cell for cell in position.legal_moves() if cell not in right)
        line, reply, loses_in = explain(puzzle, wrong)
        final = Position(rules, [*position.moves, *line])
        assert len(line) == 2 * moves - 1 and final.outcome.winner is position.turn
        after = position.play(wrong)
        assert wins_in(after, reply, loses_in) if loses_in else not exact.can_win(after, 2)
        assert moves == 1 or not exact.can_win(after.play(reply), moves - 1)


def test_only_a_win_that_was_let_go_is_a_puzzle():
    assert first_missed_win([TAKEN], []) is None
    assert first_missed_win([(*MISSED[:2], 4)], []) is None, "that move was set up"
    assert first_missed_win([TAKEN, MISSED], []) == (Position(SMALL, [4, 1]), 3)


def test_no_puzzle_repeats_a_used_one_even_turned_or_mirrored(rng, monkeypatch):
    monkeypatch.setattr(puzzles, "BOARDS", {"3x3": SMALL})
    used = []
    for number in range(24):
        puzzle = invent_puzzle(rng, used) if number % 2 else puzzle_on(SMALL, 2, rng, used)
        assert puzzle.moves_to_win >= 2
        used.append(puzzle.position)
    assert len(set(map(look, used))) == len(used)
    assert first_missed_win([MISSED], [Position(SMALL, [4, 3])]) is None


def test_the_search_for_a_missed_win_has_a_budget(monkeypatch):
    tactics = puzzles.Tactics
    monkeypatch.setattr(puzzles, "Tactics", lambda rules: tactics(rules, budget=5))
    assert first_missed_win([MISSED], []) is None


def test_a_days_seed_gives_the_same_puzzle_in_every_process():
    assert invent_puzzle(np.random.default_rng(2)) == invent_puzzle(np.random.default_rng(2))
