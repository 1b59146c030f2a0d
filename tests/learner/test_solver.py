from functools import cache

import numpy as np
import pytest

from benchmarks import exact
from learner.board import BOARDS, Position, Side
from learner.match import play_game
from learner.measure import MINIMAX_WINS
from learner.opponents import blocker
from learner.puzzles import Puzzle, best_defence, invent_puzzle, missed_win, solutions
from learner.review import Mistake, review_game
from learner.solver import Solver
from tests.support.positions import every_position

THREE = BOARDS["3x3"]


@cache
def wins_within(position, moves):
    """Plain minimax, with none of the solver's short cuts."""
    return bool(moves) and any(
        after.winning_line()
        or (
            not after.outcome
            and all(wins_within(after.play(c), moves - 1) for c in after.legal_moves())
        )
        for after in map(position.play, position.legal_moves())
    )


def test_it_agrees_with_plain_minimax_on_all_of_3x3():
    solver = Solver(THREE, 10**6)
    for position in every_position(THREE).values():
        assert solver.can_win(position, 2) == wins_within(position, 2)
        assert solver.can_win(position) == wins_within(position, 5)
    wins_within.cache_clear()


@pytest.mark.parametrize("name", ["4x4", "vanishing"])
def test_it_agrees_with_plain_minimax_elsewhere(name, rng):
    rules, verdicts = BOARDS[name], set()
    for _ in range(40):
        for position in play_game(Position(rules), dict.fromkeys(Side, blocker), rng)[0].history()[
            9:12
        ]:
            verdicts.add(verdict := Solver(rules, 10**6).can_win(position, 3))
            assert verdict == wins_within(position, 3)
    assert verdicts == {True, False}
    wins_within.cache_clear()


@pytest.mark.parametrize("name", MINIMAX_WINS["3x3"])
def test_the_charts_line_for_minimax_is_what_minimax_wins(name):
    person = {"random": lambda p: exact.evenly(p.legal_moves()), "blocker": exact.blocker()}[name]
    wins = exact.share_won(THREE, exact.minimax(THREE), person)
    assert round(wins, 3) == MINIMAX_WINS["3x3"][name]


def test_vanishing_is_won_in_13_moves_and_only_from_an_edge():
    solver, start = Solver(BOARDS["vanishing"], 0), Position(BOARDS["vanishing"])
    assert solver.can_win(start, 7) and not solver.can_win(start, 6)
    assert [cell for cell in range(9) if solver.move_value(start, cell) == 1] == [1, 3, 5, 7]


def test_a_review_finds_the_lost_draw_and_the_missed_win():
    review = review_game(Position.after(THREE, [4, 1, 7, 0, 2, 6, 3, 5, 8]))
    assert review.exact and review.mistakes == [
        Mistake(1, Side.O, 1, [0, 2, 6, 8], lost=True),
        Mistake(2, Side.X, 7, [0, 2, 6, 8], lost=False),
    ]
    assert [review.turning_point(side).ply for side in (Side.X, Side.O, None)] == [2, 1, 1]


def test_a_review_that_runs_out_of_budget_says_so():
    review = review_game(Position.after(BOARDS["5x5"], [12, 6, 11, 0, 13, 10, 14]))
    assert not review.exact and review.turning_point(Side.O).lost


def test_a_win_that_was_taken_is_no_puzzle():
    assert missed_win(Position.after(THREE, [4, 1, 0, 8, 6, 3, 2]), Side.X) is None


@pytest.mark.parametrize("seed", range(12))
def test_a_puzzle_takes_exactly_its_number_of_moves(seed):
    position, moves = invent_puzzle(np.random.default_rng(seed))
    assert moves >= 2 and not wins_within(position, moves - 1)
    for left in range(moves, 1, -1):
        position = position.play(solutions(Puzzle(position, left))[0])
        position = position.play(best_defence(position))
    assert position.play(solutions(Puzzle(position, 1))[0]).winning_line()
    wins_within.cache_clear()
