"""What holds for every game, and what defining one checks."""

from dataclasses import replace

import numpy as np
import pytest

import learner
from learner import BOARDS, Brain, Level, Position, Rules, Side, blocker, random_player
from learner.audit import EveryLine, EveryOpening, EveryState
from learner.definition import Practice
from learner.game.match import play_match
from learner.habits import blank_habits
from learner.schedule import rounds
from learner.search.negamax import Search
from learner.variants import VARIANTS, register, variant_of
from tests.support.small_game import WIDE, defined

LADDER = [Level.MEDIUM, Level.HARD, Level.MASTER]


@pytest.fixture(params=[*VARIANTS.values(), WIDE], ids=lambda variant: variant.name)
def variant(request):
    if request.param is WIDE:
        with defined(WIDE):
            yield WIDE
    else:
        yield request.param


def some_positions(rules, rng, games=4):
    played = play_match(rules, blocker, random_player, games, rng)
    return [position for _, final, _ in played for position in final.history()[:-1]]


def noise(blank, rng):
    return rng.normal(0, 0.02, len(blank)).astype(blank.dtype)


def test_a_game_is_found_by_its_name_and_by_its_rules(variant):
    assert learner.rules_named(variant.name) == variant.rules
    assert variant.rules.name == variant.name and variant_of(replace(variant.rules)) is variant


def test_it_starts_from_nothing(variant):
    assert not variant.blank_weights().any() and not variant.blank_appeal().any()


def test_mirror_images_have_the_same_values(variant, rng):
    weights = noise(variant.blank_weights(), rng)
    for position in some_positions(variant.rules, rng, games=2):
        cells = position.legal_moves()
        values = variant.move_values(weights, position, cells)
        assert np.abs(values).max() <= 1 and values.any()
        for image in variant.rules.symmetries:
            turned = Position.after(variant.rules, [image[cell] for cell in position.moves])
            mirrored = variant.move_values(weights, turned, [image[cell] for cell in cells])
            assert np.allclose(mirrored, values, atol=1e-5)


@pytest.mark.parametrize("level", Level)
def test_every_level_moves_legally_and_from_medium_up_takes_its_wins(variant, level, rng):
    blank = Brain.blank(variant.rules)
    brain = replace(blank, safe=noise(blank.safe, rng), appeal=noise(blank.appeal, rng))
    for position in some_positions(variant.rules, rng):
        cell = brain.choose(level, position, rng, effort=0)
        assert cell in position.legal_moves()
        if level in LADDER and position.winning_cells():
            assert position.play(cell).outcome.winner is position.turn


def test_a_round_plays_its_games_and_changes_only_the_draft(variant, rng, monkeypatch):
    monkeypatch.setattr("learner.audit.MOST_OPENING_FINDINGS", 3)
    draft, in_play, played = variant.blank_weights(), variant.blank_weights(), []
    verdict = variant.train_round(draft, Practice(0, 200, in_play, progress=played.append), rng)
    assert sum(played) == 200 and draft.any() and not in_play.any()
    assert verdict.candidate.any() and verdict.candidate.dtype == draft.dtype
    assert not np.shares_memory(verdict.candidate, draft)
    assert verdict.holes is None if variant.adversary is None else verdict.holes > 0


def test_rehearsal_changes_only_the_appeal(variant, rng):
    safe, appeal = variant.blank_weights(), variant.blank_appeal()
    variant.rehearse(safe, appeal, blank_habits(), 20, rng)
    assert appeal.any() and not safe.any()


@pytest.mark.parametrize("games", [1, 7, 20_000, 123_456, 10**7])
def test_rounds_add_up(variant, games):
    assert sum(rounds(variant.rules, 0, games)) == games


def test_trained_levels_are_rated_in_their_order(variant):
    for side in Side:
        ratings = [variant.measured.rating(level, side, trained=True) for level in LADDER]
        assert ratings == sorted(ratings)
        assert variant.measured.rating(Level.CLASSIC, side, trained=False) < ratings[0]


def test_a_rating_goes_by_side_and_training():
    ratings = [
        WIDE.measured.rating(Level.HARD, side, trained=trained)
        for trained in (True, False)
        for side in Side
    ]
    assert ratings == [1700, 1300, 1500, 1100]


def test_a_game_defined_here_learns_its_forced_win():
    def wins_as_x(brain):
        master = brain.player(Level.MASTER)
        finals = [learner.play("wide", master, blocker, seed) for seed in range(200)]
        return sum(final.outcome.winner is Side.X for final in finals)

    with defined(WIDE):
        assert wins_as_x(learner.train_brain("wide", 10_000, seed=0)) == 200
        assert wins_as_x(Brain.blank(WIDE.rules)) < 170


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rules": Rules(6, 4)}, "36 cells; its audit allows 31"),
        ({"rules": Rules(5, 4), "adversary": EveryLine}, "25 cells; its audit allows 20"),
        ({"rules": Rules(4, 3, keep=3), "adversary": EveryState}, "its audit allows 9"),
        ({"rules": Rules(5, 4, columns=6)}, "9 kinds of cell"),
        ({"rules": Rules(5, 5)}, "lines of up to 4"),
        ({"rules": Rules(3, 3, gravity=True)}, "do not let marks fall"),
        ({"rules": Rules(3, 3, keep=3), "adversary": EveryOpening}, "marks that stay"),
        ({"rules": Rules(3, 3), "adversary": EveryState}, "marks that vanish"),
        ({"adversary": EveryLine, "search": Search}, "cannot follow a search"),
        ({"rules": Rules(5, 4), "shapes": lambda _: [set(range(25))]}, "fillings"),
    ],
)
def test_a_game_beyond_a_limit_cannot_be_defined(changes, message):
    with pytest.raises(ValueError, match=message):
        replace(WIDE, **changes)


@pytest.mark.parametrize("changes", [{"name": "3x3"}, {"rules": Rules(3, 3)}])
def test_a_game_cannot_replace_another(changes):
    with pytest.raises(ValueError, match="already defined"):
        register(replace(WIDE, **changes))
    assert "wide" not in BOARDS


def test_only_classic_plays_a_board_that_is_no_game(rng):
    brain, position = Brain.blank(Rules(4, 3)), Position(Rules(4, 3))
    assert brain.choose(Level.CLASSIC, position, rng) in position.legal_moves()
    with pytest.raises(ValueError, match="only classic plays 4x4-3"):
        brain.choose(Level.MASTER, position, rng)
