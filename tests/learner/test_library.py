import doctest
import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import learner
from learner import Position, Rules, Side, blocker, random_player
from learner.lms import lms_step
from learner.textbook.classic import Method
from learner.textbook.experiment import Setup, run_trial, spreads
from learner.textbook.features import counts_after_each, line_counts
from learner.textbook.opponents import teacher_for
from tests.support.trained import trained


class QuickSetup(Setup):
    evaluation_games = 20


def test_the_packages_own_example():
    assert doctest.testmod(learner) == (0, 2)


def test_a_seed_repeats_a_game():
    games = [learner.play("4x4", random_player, blocker, seed) for seed in (1, 1, 2)]
    assert games[0] == games[1] != games[2] and games[0].outcome


def test_features_of_ones_own_are_what_it_learns_from():
    def owns_cells(position, side):
        return [position.mark_at(cell) is side for cell in range(9)]

    player = learner.train("3x3", 1500, against=random_player, features=owns_cells, seed=0)
    assert len(player.weights) == 9 and player.weights.argmax() == 4
    assert player.value(Position(Rules(3, 3), [4]), Side.X) == player.weights[4]


def test_the_quick_way_to_the_six_counts_plays_as_the_plain_way_does():
    quick = learner.train("vanishing", 30, seed=0)
    plain = learner.train("vanishing", 30, features=lambda *b: learner.line_features(*b), seed=0)
    assert quick.weights == pytest.approx(plain.weights)


def test_counts_after_each_move_on_a_large_board(rng):
    rules = Rules(7, 5)
    for position in learner.play(rules, blocker, blocker, rng).history():
        cells, (_, _, mine, theirs, _) = tuple(position.legal_moves()), position
        expected = [line_counts(rules, mine | 1 << cell, theirs) for cell in cells]
        assert counts_after_each(rules, mine, theirs, cells) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"board": "chess"}, "unknown board"),
        ({"games": -1}, "at least 0"),
        ({"rate": 0}, "above 0"),
        ({"rate": float("nan")}, "above 0"),
        ({"features": lambda position, side: []}, "flat list"),
        ({"features": lambda position, side: 1}, "flat list"),
        ({"features": lambda position, side: ["x", "o"]}, "flat list"),
        ({"features": lambda p, side: [1, np.nan if p.moves else 0]}, "finite numbers: .*nan"),
        ({"features": lambda position, side: [1, *position.moves]}, "at first, and [2-9] for"),
        ({"features": [1, 2]}, "features is a function"),
        ({"games": 1.5}, "games must be a whole number"),
        ({"games": float("inf")}, "games must be a whole number"),
        ({"games": "9"}, "games must be a whole number"),
        ({"rate": "0.1"}, "above 0"),
        ({"seed": 0.5}, "a seed is"),
        ({"against": "fixed"}, "a player is a function"),
        ({"against": lambda position, rng: None}, "a move must be a whole number"),
        ({"board": 3}, "unknown board"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        learner.train(**{"board": "3x3", "games": 1} | options)


def test_numpys_integers_are_moves_and_whole_floats_are_counts():
    final = learner.play("9x9-5", *[lambda p, rng: rng.choice(p.legal_moves())] * 2, seed=0)
    assert final.outcome and {type(cell) for cell in final.moves} == {int}
    assert str(learner.train("3x3", 1e1, seed=0)) == str(learner.train("3x3", 10, seed=0))
    assert Rules(np.int64(9), 5.0).lines == Rules(9, 5).lines


def test_a_name_serves_wherever_a_board_a_side_or_a_level_does(rng):
    position = Position("3x3", [0, 3, 1, 4, 2])
    assert (
        position
        == learner.parse_position("3x3", "0 3 1 4 2")
        == pickle.loads(pickle.dumps(position))
    )
    assert learner.variant_of("3x3").rules == position.rules == learner.rules_named(position.rules)
    assert (position.marks("x"), position.marks("o")) == (0b111, 0b11000)
    assert (position.outcome.value_for("x"), position.outcome.value_for("o")) == (1, -1)
    player = learner.train("3x3", 50, seed=0)
    assert player.value(position, "o") == player.value(position, Side.O) < 0
    start, brain = Position("3x3", [1]), trained()
    policies = {str(brain.player(name).chances(start)) for name in ("classic", "even", "master")}
    assert len(policies) == 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: trained().player("expert"), "not a valid Level"),
        (lambda: trained().player("pupil"), "weights of its own"),
        (lambda: trained().player("even", "20"), "the strength must be"),
        (lambda: Position("3x3").marks("X"), "not a valid Side"),
        (lambda: Position("3x3", [0, 0]), "cell 0 is taken"),
        (lambda: Position("connect4").cell_for(0.5), "a column must be a whole number"),
        (lambda: Rules("3", 3), "size must be a whole number"),
        (lambda: learner.parse_position("3x3", [0, 1]), "a position is text"),
        (lambda: learner.train_brain("7x7-5", 1), "only classic plays 7x7-5"),
        (lambda: learner.evaluate("3x3", trained(), blocker), "a player is a function"),
        (lambda: learner.variant_of("connect4").network(np.zeros(9)), "has 1992804 weights, not 9"),
    ],
)
def test_a_bad_argument_is_a_value_error(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("level", sorted(set(learner.Level) - {"pupil"}))
@pytest.mark.parametrize(
    ("own", "other"), [("3x3", "connect4"), ("4x4", "3x3"), ("connect4", "5x5")]
)
def test_a_brain_plays_only_its_own_board(level, own, other, rng):
    with pytest.raises(ValueError, match=f"for {own}, not {other}"):
        learner.Brain.blank(own).player(level)(Position(other), rng)


def test_no_player_moves_in_a_finished_game(rng):
    for player in (random_player, blocker, learner.fixed_player, trained().player("hard")):
        with pytest.raises(learner.IllegalMoveError, match="the game is over"):
            player(Position("3x3", [0, 3, 1, 4, 2]), rng)


def test_the_books_step_is_not_divided():
    weights = np.array([0.5, 0.5, 0.5])
    lms_step(weights, np.array([1.0, 2.0, 0.0]), 100, 0.1, normalised=False)
    assert weights == pytest.approx([10.35, 20.2, 0.5])


@pytest.mark.parametrize("rate", [0.1, 1e300])
def test_the_books_step_diverges_where_the_divided_one_does_not(rate):
    learner.train("5x5", 50, seed=0)
    with pytest.raises(learner.DivergedError):
        learner.train("5x5", 50, rate=rate, plain=True, seed=0)


def test_a_trial_that_diverges_keeps_its_curve_so_far():
    trial = run_trial(QuickSetup(method=Method(rate=0.3, plain=True)), 1000, seed=0)
    (*_, (last, _)) = trial.curves["random"]
    assert 0 < last < trial.diverged_in_game < 1000 and np.isfinite(trial.weights).all()


def test_a_spread_is_the_mean_and_the_range_of_the_trials():
    trials = [run_trial(QuickSetup(), 10, seed) for seed in range(3)]
    wins = [trial.curves["random"][-1][1].won for trial in trials]
    games, mean, least, most = spreads(trials, "random")[-1]
    assert (games, least, most) == (10, min(wins), max(wins))
    assert least < mean.won == pytest.approx(np.mean(wins))


def test_after_training_five_in_a_row_on_7x7_is_blocked(rng):
    """Most of all on an open board, where a move in the middle would begin many lines."""
    rules = Rules(7, 5)
    threatened = [
        Position(rules, [line[0], 24, line[1], 39, line[2], 30, line[3]])
        for line in rules.lines
        if not {24, 39, 30} & set(line)
    ]

    def blocked(games):
        player = learner.train(rules, games, against=teacher_for(rules), seed=0)
        return [player(position, rng) in position.options() for position in threatened]

    assert not any(blocked(0)) and all(blocked(500))


def test_a_learning_curve_rises_with_good_features_and_not_with_useless_ones():
    def curve(features):
        options = {"against": learner.fixed_player, "test_games": 100, "seed": 0}
        return learner.learning_curve("3x3", 600, features=features, **options)

    first, *_, last = curve(lambda position, side: learner.line_features(position, side)[1:])
    assert (first.games, last.games) == (0, 600) and last.score.won > first.score.won + 0.3
    assert first.player.weights.tolist() == [0.5] * 6
    assert curve(lambda position, side: [1])[-1].score.won < 0.6


def test_a_learning_curves_test_games_change_its_scores_and_not_its_weights():
    easy, hard = (
        learner.learning_curve("3x3", 20, opponent=opponent, test_games=games, seed=1)[-1]
        for opponent, games in ((random_player, 40), (learner.fixed_player, 30))
    )
    assert np.array_equal(easy.player.weights, hard.player.weights)
    assert easy.score.lost < hard.score.lost


def test_a_learning_curve_names_the_game_that_diverged_and_a_bad_number_of_tests():
    with pytest.raises(learner.DivergedError) as raised:
        learner.learning_curve("3x3", 1000, rate=0.3, plain=True, test_games=1, seed=0)
    trial = run_trial(QuickSetup(opponent=None, method=Method(rate=0.3, plain=True)), 1000, 0)
    assert raised.value.games == trial.diverged_in_game
    with pytest.raises(ValueError, match="test_games must be at least 1"):
        learner.learning_curve("3x3", 1, test_games=0)


def test_printed_weights_are_labelled():
    assert str(learner.train("3x3", 0)).splitlines()[2] == "w2      0.5  their lines one mark short"
    assert str(learner.train("3x3", 0, features=lambda *_: [1, 2])) == "w0      0.5\nw1      0.5"


def test_the_manual_names_everything_that_the_package_exports():
    page = (Path(__file__).parents[2] / "docs" / "library.md").read_text("utf-8")
    assert set(learner.__all__) <= set(re.findall(r"\w+", page))
