from functools import cache

import numpy as np
import pytest

from learner.analysis import puzzles
from learner.analysis.puzzles import (
    Puzzle,
    best_defence,
    first_missed_win,
    hardest,
    invent_puzzle,
    missed_win,
    puzzle_on,
    solutions,
    winning_line,
)
from learner.analysis.review import Mistake, review_game
from learner.game.match import blocker, play_game
from learner.game.rules import BOARDS, Position, Rules, Side
from learner.measure import MINIMAX_WINS
from learner.search.solver import Solver
from tests.support import exact
from tests.support.discord_rules import SHARED_DATA
from tests.support.positions import every_position, look

THREE, CONNECT4 = BOARDS["3x3"], BOARDS["connect4"]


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


@pytest.mark.parametrize("name", ["4x4", "vanishing", "connect4"])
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
    review = review_game(Position.after(BOARDS["5x5"], [12, 6, 11, 0, 13, 10, 14]), budget=300)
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


@pytest.mark.parametrize("rules", BOARDS.values(), ids=BOARDS)
def test_a_board_has_puzzles_of_every_length_and_a_winning_line_for_each(rules, rng):
    for moves in range(1, hardest(rules) + 1):
        position, length = puzzle = puzzle_on(rules, moves, rng)
        assert length == moves and not wins_within(position, min(moves - 1, 2))
        line = winning_line(puzzle)
        final = Position.after(rules, [*position.moves, *line])
        assert len(line) == 2 * moves - 1 and final.outcome.winner is position.turn
    wins_within.cache_clear()


def test_no_puzzle_repeats_a_used_one_even_turned_or_mirrored(rng, monkeypatch):
    monkeypatch.setattr(puzzles, "BOARDS", {"3x3": THREE})
    used = []
    for number in range(24):
        puzzle = invent_puzzle(rng, used) if number % 2 else puzzle_on(THREE, 2, rng, used)
        used.append(puzzle.position)
    assert len(set(map(look, used))) == len(used)
    missed = Position.after(THREE, [4, 1, 7, 0, 2, 6, 3, 5, 8]), Side.X
    assert first_missed_win([missed], [Position.after(THREE, [4, 3])]) is None


def games_of_beginners(rules, count, rng):
    players = dict.fromkeys(Side, blocker)
    return [play_game(Position(rules), players, rng)[0] for _ in range(count)]


def test_where_marks_fall_the_compiled_proofs_agree_with_plain_minimax(rng):
    small, verdicts = Rules(4, 4, columns=5, gravity=True), set()
    solver = Solver(small, 10**6)
    for game in games_of_beginners(small, 60, rng):
        for position in game.history()[11:14]:
            verdicts.add(verdict := solver.can_win(position))
            assert verdict == wins_within(position, 5)
    assert verdicts == {True, False}
    wins_within.cache_clear()


def test_it_agrees_with_published_values_of_connect_four():
    file = SHARED_DATA / "connect4-positions.txt"
    if not file.exists():
        pytest.skip("the outside data is not here")
    solver = Solver(CONNECT4, 10**6)
    for _, columns, values in map(str.split, file.read_text().splitlines()[:2000:100]):
        position = Position.from_numbers(CONNECT4, map(int, columns))
        found = ["LDW"[solver.move_value(position, cell) + 1] for cell in position.legal_moves()]
        assert found == [values[CONNECT4.number_of(cell)] for cell in position.legal_moves()]


def test_a_review_of_connect_four_proves_the_late_mistakes_and_estimates_the_early_ones():
    # O leaves an open three on the bottom row.
    final = Position.from_numbers(CONNECT4, [3, 3, 2, 2, 4, 1, 5])
    estimates = [dict.fromkeys(p.legal_moves(), 0.0) for p in final.history()[:-1]]
    plain = review_game(final, budget=100)
    estimates[1] = estimates[1] | {final.moves[1]: -0.5, 39: 0.5}
    estimated = review_game(final, budget=100, estimates=estimates)
    assert not plain.exact and [(m.ply, m.lost, m.proved) for m in plain.mistakes] == [
        (3, True, False)
    ]
    assert plain.mistakes[0].better == [36, 39]
    assert estimated.mistakes[0] == Mistake(1, Side.O, 31, [39], lost=True, proved=False)


def test_the_search_for_a_puzzle_gives_up_in_time(monkeypatch):
    taken = Position.after(THREE, [4, 1, 0, 8, 6, 3, 2]), Side.X
    missed = Position.after(THREE, [4, 1, 7, 0, 2, 6, 3, 5, 8]), Side.X
    monkeypatch.setattr(puzzles, "SEARCH_BUDGET", 1000)
    assert first_missed_win([taken, missed], [])
    assert first_missed_win([taken] * 1000 + [missed], []) is None
