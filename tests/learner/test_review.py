"""The analysis of a game, checked by a solver that is given all the time that it needs."""

from functools import cache

import numpy as np
import pytest

from learner.analysis.chances import Skill, survives
from learner.analysis.review import analyse
from learner.analysis.turning_points import losing_slip
from learner.game.match import blocker, play_game, random_player
from learner.game.notation import parse_game
from learner.game.rules import BOARDS, Position, Rules, Side
from learner.search.solver import Solver
from learner.variants import variant_for
from tests.support.pupils import CARELESS, Pupil, attacker

FALLING = BOARDS["connect4"]
PLAYERS = (random_player, blocker, attacker, Pupil(CARELESS))


def games(rules, count):
    rng = np.random.default_rng(0)
    for _ in range(count):
        players = {side: PLAYERS[rng.integers(len(PLAYERS))] for side in Side}
        yield play_game(Position(rules), players, rng)[0]


@cache
def solver(rules):
    return Solver(rules, 10**9)


def values(position):
    return {c: solver(position.rules).move_value(position, c) for c in position.legal_moves()}


def check_moment(moment):
    """The better moves are better: they keep more, win sooner, or hold out longer."""
    position, played, better, kept, _, allowed, passed_up, _ = moment
    worths, judge = values(position), solver(position.rules)
    assert better and played not in better
    assert {worths[cell] for cell in better} == {kept} == {max(worths.values())}
    assert worths[played] < kept or allowed or passed_up
    if allowed:
        assert judge.can_win(position.play(played), allowed)
        assert not any(judge.can_win(position.play(cell), allowed) for cell in better)
    if passed_up:
        assert not judge.is_lost(position.play(played), passed_up)
        for after in map(position.play, better):
            assert after.winning_line() or judge.is_lost(after, passed_up - 1)


@pytest.mark.parametrize("board", ["3x3", "4x4", "vanishing"])
def test_on_the_small_boards_it_is_exact(board):
    for final in games(BOARDS[board], 60):
        analysis, turns = analyse(final), list(zip(final.history(), final.moves, strict=False))
        best = [max(values(position).values()) for position, _ in turns]
        thrown = [
            ply
            for ply, (position, cell) in enumerate(turns)
            if final.outcome.winner is position.turn.other
            and values(position)[cell] < 0 <= best[ply]
        ]
        assert analysis.exact and all(moment.proved for moment in analysis.moments)
        assert [analysis.deciding and analysis.deciding.ply] == (thrown[-1:] or [None])
        assert [w.value for w in analysis.lead[:-1]] == [v * (-1) ** n for n, v in enumerate(best)]
        assert len(analysis.moments) <= 3 and analysis.deciding in (None, *analysis.moments[:1])
        for moment in analysis.moments:
            check_moment(moment)


@pytest.mark.parametrize(("board", "late"), [("5x5", 2), ("connect4", 12)])
def test_on_the_large_boards_what_it_calls_proved_is_true(board, late):
    moments = [m for final in games(BOARDS[board], 4) for m in analyse(final).moments]
    proved = [moment for moment in moments if moment.proved and moment.ply >= late]
    assert proved
    for moment in proved:
        check_moment(moment)


@pytest.mark.parametrize("rules", BOARDS.values(), ids=BOARDS)
def test_the_shortcut_for_surviving_two_moves_agrees_with_the_solver(rules):
    for final in games(rules, 12):
        for position, cell in zip(final.history(), final.moves, strict=False):
            assert survives(position, cell) != solver(rules).can_win(position.play(cell), 2)


@pytest.mark.parametrize(("board", "count"), [("3x3", 80), ("vanishing", 80), ("connect4", 4)])
def test_a_move_that_a_remark_would_blame_is_a_moment_of_the_review(board, count):
    slips = [(final, losing_slip(final.history())) for final in games(BOARDS[board], count)]
    blamed = [(f, slip.ply) for f, slip in slips if slip and slip.skill is not Skill.FORK]
    assert blamed
    for final, ply in blamed:
        assert ply in [moment.ply for moment in analyse(final).moments]


def test_untrained_weights_still_see_an_open_three():
    (moment,) = analyse(parse_game(FALLING, "4624315")).moments
    assert (moment.ply, moment.allowed, moment.proved) == (3, 2, False)
    assert [FALLING.number_of(cell) for cell in moment.better] == [0, 2, 4]


def test_the_only_legal_move_is_not_blamed():
    final = parse_game(FALLING, "46424466212622611441133333326155555577")
    deciding = analyse(final).deciding
    assert (deciding.ply + 1, deciding.proved) == (25, True)
    assert losing_slip(final.history()) is None


def test_where_the_solver_gives_up_the_search_judges_with_the_weights_given(monkeypatch):
    weights = object()

    def look_ahead(self, safe, position, level, effort):
        """X wins by the centre alone, and O is lost throughout."""
        assert safe is weights
        good = position.cell_for(3) if not position.moves else None
        return {cell: 0.9 if cell == good else -0.9 for cell in position.legal_moves()}

    monkeypatch.setattr(type(variant_for(FALLING)), "look_ahead", look_ahead)
    monkeypatch.setattr("learner.analysis.review.BUDGET", 100)
    analysis = analyse(parse_game(FALLING, "14742414"), safe=weights)
    assert not analysis.exact
    assert analysis.deciding[1:5] == (35, [38], 1, False)


def test_giving_up_has_a_deciding_move_only_if_the_game_was_lost():
    forked, level = (Position(BOARDS["3x3"], m) for m in ([4, 1, 0, 8, 6], [4, 1, 7, 0]))
    assert analyse(forked, loser=Side.O).deciding.ply == 1
    assert analyse(forked).deciding is analyse(level, loser=Side.O).deciding is None


def test_a_board_with_no_weights_is_reviewed_by_proofs_alone(monkeypatch):
    monkeypatch.setattr("learner.analysis.review.BUDGET", 500)
    final = Position(Rules(7, 4), [24, 0, 25, 6, 23, 22, 26])
    assert [(m.ply, m.allowed) for m in analyse(final).moments] == [(3, 2)]
