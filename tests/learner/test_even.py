"""`even`: it errs as people do, spans the ladder, and meets each person."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner import BOARDS, Brain, Level, Position, Side, blocker
from learner.agents.even import (
    FIRST_STEP,
    FIRST_STRENGTH,
    FULL_STRENGTH,
    MOST_BLUNDER_ODDS,
    StrengthEstimate,
)
from learner.agents.ratings import RATINGS
from learner.game.match import evaluate, play_game
from learner.variants import VARIANTS
from tests.support.positions import positions
from tests.support.trained import noise, trained

THREE = BOARDS["3x3"]
ROW_TO_BLOCK = Position(THREE, [0, 4, 1])


def chances(brain, position, strength=FIRST_STRENGTH):
    return brain.player(Level.EVEN, strength).chances(position)


def having_seen(position, cell, times):
    people = trained().variant.opponent_model()
    for _ in range(times):
        people.observe(position, cell)
    return replace(trained(), opponent_model=people)


def score(player, opponent, games, rng):
    won, drawn, _ = evaluate(THREE, player, opponent, games, rng)
    return won + drawn / 2


@pytest.mark.parametrize(
    ("board", "moves", "right", "missed"),
    [
        ("3x3", [0, 3, 1, 4], 2, 0.14),
        ("3x3", [0, 4, 1], 2, 0.08),
        ("3x3", [0, 4, 3], 6, 0.06),
        ("3x3", [0, 1, 4], 8, 0.13),
        ("5x5", [0, 1, 6, 2, 12], 18, 0.33),
        ("connect4", [0, 6, 0, 6, 0], 0, 0.19),
        ("connect4", [0, 6, 1, 6, 2], 3, 0.25),
        ("connect4", [0, 6, 0, 6, 0, 5], 0, 0.10),
    ],
)
def test_with_no_games_it_errs_at_the_published_rates(board, moves, right, missed):
    position = Position.from_numbers(BOARDS[board], moves)
    found = chances(Brain.blank(position.rules), position)
    assert found[position.cell_for(right)] == pytest.approx(1 - missed)


def test_it_opens_and_blocks_as_the_people_that_it_has_seen():
    assert chances(trained(), Position(THREE))[4] == pytest.approx(1 / 9)
    assert chances(having_seen(Position(THREE), 4, 100), Position(THREE))[4] > 0.7
    assert chances(having_seen(ROW_TO_BLOCK, 2, 300), ROW_TO_BLOCK)[2] > 0.99
    assert chances(having_seen(ROW_TO_BLOCK, 8, 1), ROW_TO_BLOCK)[2] < 0.9


@pytest.mark.parametrize(
    ("position", "blunder", "sound"),
    [(ROW_TO_BLOCK, 8, [2]), (Position(THREE, [4]), 1, [0, 2, 6, 8])],
)
def test_no_teaching_more_than_doubles_its_odds_of_a_blunder(position, blunder, sound):
    def odds(brain):
        return 1 / sum(chances(brain, position)[cell] for cell in sound) - 1

    taught = having_seen(position, blunder, 2000)
    assert odds(taught) == pytest.approx(MOST_BLUNDER_ODDS * odds(trained()))


@given(positions(st.sampled_from([THREE, BOARDS["vanishing"]]), over=False), st.integers(0, 79))
def test_its_chances_add_up_and_a_stronger_one_misses_less(position, strength):
    brain = Brain.blank(position.rules)
    weaker, stronger = (chances(brain, position, s) for s in (strength, strength + 1))
    assert set(weaker) == set(position.legal_moves()) and sum(weaker.values()) == pytest.approx(1)
    assert all(stronger[cell] >= weaker[cell] - 1e-9 for cell in position.options())


def test_it_runs_from_below_easy_up_to_master(rng):
    brain, position = trained(), Position(THREE, [0])
    assert score(brain.player(Level.EVEN, 0), brain.player(Level.EASY), 200, rng) < 0.3
    opinionated = replace(brain, response=noise(brain.variant, spread=0.1))
    strongest, master = (opinionated.player(level, 100) for level in (Level.EVEN, Level.MASTER))
    assert {strongest(position, rng) for _ in range(50)} == {4}
    favourite = np.bincount([master(Position(THREE), rng) for _ in range(100)], minlength=9) > 5
    assert np.mean([favourite[strongest(Position(THREE), rng)] for _ in range(100)]) > 0.9


def test_a_strength_out_of_range_is_refused():
    with pytest.raises(ValueError, match="from 0 to 100, not 101"):
        Brain.blank(THREE).player(Level.EVEN, 101)


def test_a_beginner_scores_half_and_is_followed_when_they_improve(rng):
    brain, results = trained(), np.zeros((30, 40))
    for person in results:
        skill = StrengthEstimate()
        for game, side in enumerate([*Side] * 20):
            player = blocker if game < 20 else brain.player(Level.HARD)
            sides = {side: player, side.other: brain.player(Level.EVEN, skill.strength)}
            person[game] = result = play_game(Position(THREE), sides, rng)[1].value_for(side)
            skill = skill.after(result, skill.strength)
    assert abs(results[:, 5:20].mean()) < 0.1 and abs(results[:, 30:].mean()) < 0.1
    assert score(blocker, brain.player(Level.EVEN), 1000, rng) > 0.53


@given(st.lists(st.tuples(st.integers(-1, 1), st.integers(0, FULL_STRENGTH))))
def test_a_win_never_lowers_the_strength_and_a_loss_never_raises_it(games):
    skill = StrengthEstimate()
    for result, opponent in games:
        before, skill = skill, skill.after(result, opponent)
        assert 0 <= skill.strength <= FULL_STRENGTH and skill.step <= FIRST_STEP
        assert result * (skill.estimate - before.estimate) >= 0


def test_the_step_settles_and_a_run_wakes_it():
    skill = StrengthEstimate()
    for result in [1, -1] * 5:
        skill = skill.after(result, skill.strength)
    assert skill.step == 8
    for _ in range(6):
        skill = skill.after(1, skill.strength)
    assert skill.step == FIRST_STEP


def test_an_expected_result_teaches_little():
    assert StrengthEstimate().after(-1, FULL_STRENGTH).strength == FIRST_STRENGTH
    assert StrengthEstimate().after(1, FULL_STRENGTH).strength == FIRST_STRENGTH + FIRST_STEP


@pytest.mark.parametrize("variant", VARIANTS.values(), ids=lambda variant: variant.name)
def test_its_rating_rises_with_its_strength_to_masters(variant):
    rating = RATINGS[variant.name].rating
    for side in Side:
        curve = [rating(Level.EVEN, side, trained=True, strength=s) for s in range(101)]
        assert curve == sorted(curve) and curve[-1] == rating(Level.MASTER, side, trained=True)
        assert curve[0] < curve[FIRST_STRENGTH] < rating(Level.MEDIUM, side, trained=True)
    ladder = Level.EASY, Level.MEDIUM, Level.HARD, Level.MASTER
    strengths = [RATINGS[variant.name].strength_like(level, trained=True) for level in ladder]
    assert strengths == sorted(set(strengths)) and strengths[-1] == FULL_STRENGTH
