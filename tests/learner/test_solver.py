from functools import cache

import pytest

from learner.game.match import blocker, play_game
from learner.game.rules import BOARDS, Position, Rules, Side
from learner.search.solver import Solver
from tests.support import exact
from tests.support.discord_rules import SHARED_DATA
from tests.support.positions import every_position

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


@pytest.mark.parametrize(("name", "known"), [("random", 0.873), ("blocker", 0.47)])
def test_minimax_wins_its_known_share(name, known):
    person = {"random": lambda p: exact.evenly(p.legal_moves()), "blocker": exact.blocker()}[name]
    wins = exact.share_won(THREE, exact.minimax(THREE), person)
    assert round(wins, 3) == known


def test_vanishing_is_won_in_13_moves_and_only_from_an_edge():
    solver, start = Solver(BOARDS["vanishing"], 0), Position(BOARDS["vanishing"])
    assert solver.can_win(start, 7) and not solver.can_win(start, 6)
    assert [cell for cell in range(9) if solver.move_value(start, cell) == 1] == [1, 3, 5, 7]


def games_of_beginners(rules, count, rng):
    players = dict.fromkeys(Side, blocker)
    return [play_game(Position(rules), players, rng)[0] for _ in range(count)]


@pytest.mark.parametrize(("rows", "columns"), [(4, 5), (5, 5), (6, 7)])
def test_where_marks_fall_the_compiled_proofs_agree_with_the_plain_search(rows, columns, rng):
    rules, verdicts = Rules(rows, 4, columns=columns, gravity=True), set()
    solver = Solver(rules, 10**6)
    for game in games_of_beginners(rules, 80, rng):
        for position in game.history()[rules.cells - 14 :]:
            verdicts.add(verdict := solver.can_win(position))
            assert verdict == solver.can_win(position, within=rules.cells)
    assert verdicts == {True, False}


def test_it_agrees_with_published_values_of_connect_four():
    file = SHARED_DATA / "connect4-positions.txt"
    if not file.exists():
        pytest.skip("the outside data is not here")
    solver = Solver(CONNECT4, 10**6)
    for _, columns, values in map(str.split, file.read_text().splitlines()[:2000:100]):
        position = Position.from_numbers(CONNECT4, map(int, columns))
        found = ["LDW"[solver.move_value(position, cell) + 1] for cell in position.legal_moves()]
        assert found == [values[CONNECT4.number_of(cell)] for cell in position.legal_moves()]


def test_an_attempt_spends_only_its_share_of_the_budget():
    solver, start = Solver(THREE, 1000), Position(THREE)
    assert solver.attempt(lambda: solver.can_win(start), most=2) is None and solver.budget == 998
    assert solver.attempt(lambda: solver.can_win(start, 1), most=10) is False
    assert solver.budget == 997
