import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learner import play
from learner.game.match import evaluate, play_match, random_player
from learner.game.notation import parse_position
from learner.game.rules import BOARDS, Outcome, Position, Rules, Side, Termination
from learner.lms import lms_step
from learner.textbook import classic
from learner.textbook.experiment import Setup, run_trial
from learner.textbook.opponents import HAND_MADE_WEIGHTS, OPPONENTS, fixed_player

THREE = BOARDS["3x3"]


def test_the_six_counts_from_each_side():
    position = parse_position(THREE, "xx..o....")
    assert classic.features(position, Side.X).tolist() == [1, 1, 0, 1, 2, 0, 0]
    assert classic.features(position, Side.O).tolist() == [1, 0, 1, 2, 1, 0, 0]
    assert classic.features(parse_position(THREE, "xxxoo...."), Side.O).tolist() == [
        1,
        1,
        0,
        0,
        1,
        0,
        1,
    ]


def test_a_step_removes_its_share_of_the_error():
    weights, x = np.array([0.5, 0.5, 0.5]), np.array([1.0, 2.0, 0.0])
    lms_step(weights, x, 100, 0.1)
    assert weights == pytest.approx([2.47, 4.44, 0.5]) and weights @ x == pytest.approx(11.35)


def test_the_critic_gives_the_result_and_then_each_successors_value():
    final, weights = Position(THREE, [0, 3, 1, 4, 2]), classic.initial_weights()
    won = list(classic.critic(weights, final, final.outcome, Side.X))
    assert [target for _, target in won] == [100, weights @ won[0][0], weights @ won[1][0]]
    assert [target for _, target in classic.critic(weights, final, final.outcome, Side.O)][:2] == [
        -100,
        -100,
    ]


def test_a_resignation_teaches_but_is_not_taken_for_a_win():
    weights = classic.initial_weights()
    ((_, target),) = classic.critic(
        weights, Position(THREE), Outcome(Side.O, Termination.RESIGNED), Side.O
    )
    assert 0.5 < target < 25


def test_the_experiment_learns_to_beat_both_opponents():
    _, curves, weights, _ = run_trial(Setup(), 3000, seed=3)
    assert [curve[-1][0] for curve in curves.values()] == [3000] * 2
    assert curves["random"][-1][1].won >= 0.85 > curves["random"][0][1].won
    assert curves["fixed"][-1][1].won > curves["fixed"][0][1].won
    assert weights[5] > weights[1] > 0 > weights[2]


def test_evaluation_does_not_train_and_its_games_vary(rng):
    weights = classic.initial_weights()
    games = list(play_match(THREE, classic.performance_system(weights), fixed_player, 400, rng))
    assert weights.tolist() == [0.5] * 7
    assert [side for side, _, _ in games[:4]] == [Side.X, Side.O] * 2
    assert len({final.moves for _, final, _ in games}) > 50


@pytest.mark.parametrize("opponent", [None, *OPPONENTS.values()])
def test_it_learns_from_each_opponent(opponent, rng):
    weights = classic.initial_weights()
    classic.train(weights, THREE, 3000, opponent, rng)
    assert evaluate(THREE, classic.performance_system(weights), random_player, 400, rng).won > 0.6


def test_self_play_sometimes_slips_so_that_its_games_differ(rng, monkeypatch):
    """Without slips, these weights would never leave a line of two unblocked."""
    results = []
    monkeypatch.setattr(
        classic, "generalizer", lambda _, __, outcome, *rest: results.append(outcome)
    )
    monkeypatch.setattr(classic, "RANDOM_OPENINGS", 0)
    classic.train(HAND_MADE_WEIGHTS, THREE, 200, None, rng)
    assert sum(outcome.winner is not None for outcome in results) > 20


@pytest.mark.parametrize(("line", "games"), [(5, 20), (3, 100)])
def test_weights_stay_bounded_on_the_largest_board(line, games, rng):
    weights = classic.initial_weights()
    classic.train(weights, Rules(9, line), games, random_player, rng)
    assert 0.5 < np.abs(weights).max() < 1000


@given(st.sampled_from(list(BOARDS)), st.sampled_from(Side), st.booleans(), st.integers(0, 999))
@settings(max_examples=40, deadline=None, derandomize=True)
def test_a_games_steps_are_the_lms_rule_and_lead_to_the_new_weights(board, side, plain, seed):
    final = play(board, random_player, random_player, seed)
    method, weights = classic.Method(rate=0.001, plain=plain), classic.initial_weights()
    steps = classic.generalizer(weights, final, final.outcome, side, method)
    assert (steps[0].board, steps[0].v_train) == (final, 100 * final.outcome.value_for(side))
    reached = classic.initial_weights()
    for step in steps:
        x = classic.features(step.board, side)
        change = 0.001 * (step.v_train - step.v) * x / (1 if plain else x @ x)
        assert step.before == pytest.approx(reached) and np.array_equal(step.x, x)
        assert step.after == pytest.approx(reached := reached + change)
    assert weights == pytest.approx(reached)
