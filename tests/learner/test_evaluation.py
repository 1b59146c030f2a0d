"""Scores that are worked out, beside games that are played."""

from dataclasses import replace

import pytest

from learner import BOARDS, Level, blocker, evaluate, random_player
from learner.agents.agent import GreedyAgent
from learner.agents.evaluation import PRECISION, score_against
from tests.support.trained import noise, noisy

THREE = BOARDS["3x3"]


@pytest.mark.parametrize("level", [Level.CLASSIC, Level.EASY, Level.MEDIUM, Level.MASTER])
def test_exact_scores_agree_with_real_games(level):
    brain = noisy(THREE, spread=0.02)
    agent = replace(brain, response=noise(brain.variant, 1)).player(level)
    played = evaluate(THREE, agent, blocker, 1500, seed=0)
    assert score_against(THREE, agent, blocker) == pytest.approx(played, abs=0.035)


@pytest.mark.parametrize(("is_symmetric", "error"), [(True, 1e-9), (False, PRECISION)])
def test_exact_and_sampled_scores_find_the_known_odds_of_random_play(is_symmetric, error):
    class Indifferent(GreedyAgent):
        symmetric = is_symmetric

        def move_values(self, position):
            return dict.fromkeys(position.legal_moves(), 0)

    score = score_against(THREE, Indifferent(), random_player)
    assert score == pytest.approx((55 / 126, 8 / 63, 55 / 126), abs=error)
