"""Reviews, checked by a solver that is given all the time that it needs."""

from types import SimpleNamespace

import pytest

from learner.agents.levels import Brain
from learner.analysis.evaluator import Value
from learner.analysis.review import review_game
from learner.analysis.tactics import Skill, losing_slip, survives, turns_of
from learner.game.notation import parse_game, parse_position
from learner.game.rules import BOARDS, Position, Rules, Side
from tests.support.careless import mixed_games, move_values, solver, wins_in

SMALL, FALLING = BOARDS["3x3"], BOARDS["connect4"]


def check_moment(moment):
    """The better moves are better: they keep more, win sooner, or hold out longer."""
    position, played, better, value, best, allowed, passed_up = moment
    values, exact = move_values(position), solver(position.rules)
    assert better and played not in better
    assert {values[cell] for cell in better} == {best.result} == {max(values.values())}
    assert values[played] == value.result or not value.proved
    assert values[played] < best.result or allowed or passed_up
    if allowed:
        assert exact.can_win(moment.after, allowed)
        assert not any(exact.can_win(position.play(cell), allowed) for cell in better)
    if passed_up:
        assert not wins_in(position, played, passed_up)
        assert all(wins_in(position, cell, passed_up) for cell in better)


@pytest.mark.parametrize(("board", "count"), [("3x3", 60), ("4x4", 20), ("vanishing", 40)])
def test_on_the_small_boards_it_is_exact_and_shows_what_a_remark_would_blame(board, count):
    blamed = 0
    for final in mixed_games(BOARDS[board], count):
        review, turns = review_game(final), list(zip(final.history(), final.moves, strict=False))
        best = [max(move_values(position).values()) for position, _ in turns]
        thrown = [
            ply
            for ply, (position, cell) in enumerate(turns)
            if final.outcome.winner is position.turn.other
            and move_values(position)[cell] < 0 <= best[ply]
        ]
        assert review.exact and review.proved
        assert [review.deciding and review.deciding.ply] == (thrown[-1:] or [None])
        assert [v.score for v in review.lead[:-1]] == [v * (-1) ** n for n, v in enumerate(best)]
        assert len(review.moments) <= 3 and review.deciding in (None, *review.moments[:1])
        for moment in review.moments:
            check_moment(moment)
        if (slip := losing_slip(final.history())) and slip.skill is not Skill.FORK:
            assert slip.ply in [moment.ply for moment in review.moments]
            blamed += 1
    assert blamed


@pytest.mark.parametrize(("board", "late"), [("5x5", 4), ("connect4", 12)])
def test_on_the_large_boards_what_it_calls_proved_is_true(board, late, monkeypatch):
    monkeypatch.setattr("learner.analysis.evaluator.BUDGET", 3000)
    moments = [m for final in mixed_games(BOARDS[board], 3) for m in review_game(final).moments]
    proved = [moment for moment in moments if moment.proved and moment.ply >= late]
    assert proved
    for moment in proved:
        check_moment(moment)


@pytest.mark.parametrize("rules", BOARDS.values(), ids=BOARDS)
def test_the_shortcut_for_surviving_two_moves_agrees_with_the_solver(rules):
    for final in mixed_games(rules, 6):
        for position, cell in turns_of(final, Side.X) + turns_of(final, Side.O):
            assert survives(position, cell) != solver(rules).can_win(position.play(cell), 2)


def test_moves_that_were_set_up_are_nobodys_mistakes():
    final = parse_game(SMALL, "4 1 0 2 6 5 3")
    assert {moment.ply for moment in review_game(final).moments} == {1, 4}
    review = review_game(final, set_up=4)
    assert review.deciding is None and [moment.ply for moment in review.moments] == [4]


def test_a_win_that_is_left_for_several_turns_is_one_moment():
    final = parse_game(FALLING, "121217374756563")
    moments = review_game(final, asker=Side.X).moments
    assert len([moment for moment in moments if moment.position.winning_cells()]) == 1


def test_a_move_is_not_proved_to_decide_while_a_later_one_is_an_estimate():
    review = review_game(parse_game(SMALL, "4 1 0 8 6 3 2"))
    lead = [*review.lead[:3], Value(0.9, proved=False), *review.lead[4:]]
    assert review.deciding_is_proved and not review._replace(lead=lead).deciding_is_proved


def test_untrained_weights_still_see_an_open_three(monkeypatch):
    monkeypatch.setattr("learner.analysis.evaluator.BUDGET", 1000)
    network = Brain.blank(FALLING).value
    (moment,) = review_game(parse_game(FALLING, "4624315"), network=network).moments
    assert (moment.ply, moment.allowed, moment.proved) == (3, 2, False)
    assert [FALLING.number_of(cell) for cell in moment.better] == [0, 2, 4]


def test_the_only_legal_move_is_not_blamed(monkeypatch):
    monkeypatch.setattr("learner.analysis.evaluator.BUDGET", 1000)
    final = parse_game(FALLING, "46424466212622611441133333326155555577")
    deciding = review_game(final).deciding
    assert (deciding.ply + 1, deciding.proved) == (25, True)
    assert losing_slip(final.history()) is None


def test_where_the_solver_gives_up_the_networks_search_judges(monkeypatch):
    def look_ahead(position, budget):
        """X wins by the centre alone, and O is lost throughout."""
        good = position.cell_for(3) if not position.moves else None
        return {cell: 0.9 if cell == good else -0.9 for cell in position.legal_moves()}

    monkeypatch.setattr("learner.analysis.evaluator.BUDGET", 100)
    network = SimpleNamespace(look_ahead=look_ahead)
    review = review_game(parse_game(FALLING, "14742414"), network=network)
    assert not review.exact and not review.proved
    assert (review.deciding.played, review.deciding.better) == (35, [38])


def test_giving_up_has_a_deciding_move_only_if_the_game_was_lost():
    forked, level = (Position(SMALL, moves) for moves in ([4, 1, 0, 8, 6], [4, 1, 7, 0]))
    assert review_game(forked, loser=Side.O).deciding.ply == 1
    assert review_game(forked).deciding is review_game(level, loser=Side.O).deciding is None


def test_a_board_with_no_weights_is_reviewed_by_proofs_alone(monkeypatch):
    monkeypatch.setattr("learner.analysis.evaluator.BUDGET", 500)
    final = Position(Rules(7, 4), [24, 0, 25, 6, 23, 22, 26])
    assert [(m.ply, m.allowed) for m in review_game(final).moments] == [(3, 2)]


def test_a_winner_who_walked_into_a_lost_position_is_not_told_of_no_mistake():
    final = parse_position(FALLING, "4 5 0 0 0 1 3 1 5 6 4 2 3 2 6")
    review = review_game(final, asker=Side.X)
    (moment,) = review.moments
    assert final.outcome.winner is Side.X and moment.changed_result
    assert solver(FALLING).can_win(moment.after)
