"""Verdicts on tries, checked by a solver that is given all the time that it needs."""

import numpy as np
import pytest

from learner.analysis import verdicts
from learner.analysis.evaluator import Value
from learner.analysis.practice import mistakes
from learner.analysis.review import Moment
from learner.analysis.verdicts import Verdict, can_be_judged, judge
from learner.game.notation import parse_game
from learner.game.rules import BOARDS, Position
from tests.support.careless import (
    CARELESS,
    Careless,
    games_of,
    mixed_games,
    move_values,
    solver,
    wins_in,
)
from tests.support.positions import every_position

SMALL, FALLING = BOARDS["3x3"], BOARDS["connect4"]


def pace(position, cell):
    """The larger, the better: by the result, and then by how soon it comes."""
    wins = [wins_in(position, cell, moves) for moves in (1, 2, 3)]
    losses = [solver(position.rules).can_win(position.play(cell), moves) for moves in (1, 2, 3)]
    return move_values(position)[cell], sum(wins) - sum(losses)


def exercises(rules):
    if rules is SMALL:
        return [position for position in every_position(SMALL).values() if position.free][::25]
    games = games_of(Careless(CARELESS), rules, 12, np.random.default_rng(4))
    # Late enough for the solver to check the verdicts.
    late = {FALLING: 12, BOARDS["5x5"]: 12}.get(rules, 0)
    return [Position(rules, moves) for moves in mistakes(games) if len(moves) >= late][:6]


def check(position):
    """Returns the verdicts on all of its moves."""
    paces = {cell: pace(position, cell) for cell in position.legal_moves()}
    tries = {cell: judge(position, cell) for cell in paces}
    for cell, tried in tries.items():
        if tried.verdict is not Verdict.UNSURE:
            assert (tried.verdict is Verdict.RIGHT) == (paces[cell] == max(paces.values()))
        assert not tried.all_moves_lose or max(move_values(position).values()) < 0
        if tried.fault:
            assert tried.fault.better and all(paces[c] > paces[cell] for c in tried.fault.better)
            assert not tried.fault.only_slower or move_values(position)[cell] > 0
        if tried.reply is not None:
            replies = {reply: pace(tried.after, reply) for reply in tried.after.legal_moves()}
            assert replies[tried.reply] == max(replies.values())
    return {tried.verdict for tried in tries.values()}


@pytest.mark.parametrize("rules", BOARDS.values(), ids=BOARDS)
def test_a_try_is_right_exactly_when_it_keeps_the_result_and_the_pace(rules):
    given = set().union(*map(check, exercises(rules)))
    assert given == {Verdict.RIGHT, Verdict.WRONG}


@pytest.fixture
def little_time(monkeypatch):
    monkeypatch.setattr(verdicts, "BUDGET", 4)
    monkeypatch.setattr(verdicts, "FIRST_LOOK", 1)
    verdicts._worths.cache_clear()
    yield
    verdicts._worths.cache_clear()


def test_with_too_little_time_it_is_unsure_and_never_false(little_time):
    positions = [final.history()[14] for final in mixed_games(FALLING, 20) if len(final.moves) > 14]
    assert set().union(*map(check, positions[:6])) == set(Verdict)


def by_column(game):
    position = parse_game(FALLING, game)
    return [judge(position, position.cell_for(column)).verdict for column in range(7)]


def test_both_ends_of_an_open_three_pass_however_little_time_there_is(little_time):
    wrong, unsure = Verdict.WRONG, Verdict.UNSURE
    assert by_column("443") == [wrong, unsure, wrong, wrong, unsure, wrong, wrong]


def test_the_only_move_that_holds_out_is_right_with_no_deep_proof(little_time):
    assert by_column("12121") == [Verdict.RIGHT, *[Verdict.WRONG] * 6]


def test_an_early_position_is_worked_out():
    wrong = [Verdict.WRONG] * 3
    assert by_column("45554") == [*wrong, Verdict.RIGHT, *wrong]


def test_an_estimate_in_the_opening_is_not_set_as_an_exercise():
    def moment(game, allowed=0):
        position = parse_game(FALLING, game)
        played, *others = position.legal_moves()
        return Moment(position, played, others, Value(-0.9, False), Value(0.9, False), allowed)

    assert not can_be_judged(moment("44"))
    assert can_be_judged(moment("443", allowed=2)) and can_be_judged(moment("45554"))
