"""What holds for every game, and what defining one checks."""

from dataclasses import replace

import numpy as np
import pytest

import learner
from learner import BOARDS, Brain, Level, Position, Rules, Side, blocker, random_player
from learner.agents.ratings import RATINGS
from learner.game.match import play_match
from learner.search.negamax import negamax
from learner.training.rounds import RoundSpec
from learner.training.verification import EveryLine, EveryOpening, EveryState
from learner.variants import VARIANTS, register, variant_of
from tests.support.small_game import WIDE, defined
from tests.support.trained import noise, noisy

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


def test_a_game_is_found_by_its_name_and_by_its_rules(variant):
    assert learner.rules_named(variant.name) == variant.rules
    assert variant.rules.name == variant.name and variant_of(replace(variant.rules)) is variant


def test_it_starts_from_nothing(variant):
    assert not variant.network().weights.any()


def test_mirror_images_have_the_same_values(variant, rng):
    network = noise(variant, spread=0.02)
    for position in some_positions(variant.rules, rng, games=2):
        cells = position.legal_moves()
        values = network.values(position, cells)
        assert np.abs(values).max() <= 1 and values.any()
        for image in variant.rules.symmetries:
            turned = Position(variant.rules, [image[cell] for cell in position.moves])
            mirrored = network.values(turned, [image[cell] for cell in cells])
            assert np.allclose(mirrored, values, atol=1e-5)


@pytest.mark.parametrize("level", sorted(set(Level) - {Level.PUPIL}))
def test_every_level_moves_legally_and_from_medium_up_takes_its_wins(variant, level, rng):
    brain = noisy(variant.rules)
    for position in some_positions(variant.rules, rng):
        cell = brain.player(level, budget=0)(position, rng)
        assert cell in position.legal_moves()
        if level in LADDER and position.winning_cells():
            assert position.play(cell).outcome.winner is position.turn


def test_a_round_plays_its_games_and_changes_only_its_weights(variant, rng, monkeypatch):
    monkeypatch.setattr("learner.training.verification.MOST_OPENING_LINES", 3)
    weights, champion, played = variant.network().weights, variant.network().weights, []
    result = variant.train_round(weights, RoundSpec(0, 200, champion, progress=played.append), rng)
    assert sum(played) == 200 and weights.any() and not champion.any()
    assert result.candidate.any() and result.candidate.dtype == weights.dtype
    assert not np.shares_memory(result.candidate, weights)
    assert (
        result.counterexamples is None if variant.verifier is None else result.counterexamples > 0
    )


@pytest.mark.parametrize("games", [1, 7, 20_000, 123_456, 10**7])
def test_rounds_add_up(variant, games):
    assert sum(variant.rounds(0, games)) == games


def test_trained_levels_are_rated_in_their_order(variant):
    for side in Side:
        ratings = [RATINGS[variant.name].rating(level, side, trained=True) for level in LADDER]
        assert ratings == sorted(ratings)
        assert RATINGS[variant.name].rating(Level.CLASSIC, side, trained=False) < ratings[0]


def test_a_rating_goes_by_side_and_training():
    ratings = [
        RATINGS["3x3"].rating(Level.HARD, side, trained=trained)
        for trained in (True, False)
        for side in Side
    ]
    assert ratings == [1620, 1490, 1500, 1350]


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
        ({"rules": Rules(6, 4)}, "allows 31 cells, not 36"),
        ({"rules": Rules(5, 4), "verifier": EveryLine}, "allows 20 cells, not 25"),
        ({"rules": Rules(4, 3, keep=3), "verifier": EveryState}, "allows 9"),
        ({"rules": Rules(5, 4, columns=6)}, "9 kinds of cell"),
        ({"rules": Rules(5, 5)}, "lines of up to 4"),
        ({"rules": Rules(3, 3, gravity=True)}, "do not let marks fall"),
        ({"rules": Rules(3, 3, keep=3), "verifier": EveryOpening}, "marks that stay"),
        ({"rules": Rules(3, 3), "verifier": EveryState}, "marks that vanish"),
        ({"verifier": EveryLine, "search": negamax}, "cannot follow a search"),
        ({"rules": Rules(5, 4), "shapes": lambda _: [set(range(25))]}, "states"),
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
