"""The parts of training and search whose loss the rest would cover for."""

from dataclasses import replace

import numpy as np
import pytest

from learner import BOARDS, Brain, Level, Position, Rules, blocker, variant_of
from learner.game.match import play_match
from learner.ntuple.square import SquareNetwork
from learner.search.negamax import WIDTH, negamax
from learner.search.solver import Solver
from learner.search.square_prover import SquareProver
from learner.training.rounds import RoundSpec
from learner.training.study import study
from learner.training.verification import Counterexamples, EveryOpening, EveryState, Verifier
from tests.support.lost_games import can_blunder_again, can_win_again, find_losses
from tests.support.small_game import WIDE, defined
from tests.support.trained import noise, trained

THREE, FIVE = BOARDS["3x3"], BOARDS["5x5"]


class Blind(Verifier):
    """Finds nothing, so that no repair does a drill's work."""

    @classmethod
    def check_limits(cls, rules, searches):
        pass

    def verify(self, network):
        return Counterexamples(0, [])


# Its one tuple is so large that practice on other lines teaches nothing about this one.
UNVERIFIED = replace(
    WIDE,
    name="unverified",
    rules=Rules(4, 4, columns=5),
    shapes=lambda _: [{5 * row + column for row in range(4) for column in (1, 2, 3)}],
    verifier=Blind,
)
# O's fourth move, 16, lets X play 7 and threaten both ends of the row.
LOST_GAME = (6, 0, 8, 19, 11, 4, 13, 16, 7, 5, 9)


@pytest.mark.parametrize("drill", ["lost_games", "weak_lines", "people_games"])
def test_a_drill_teaches_that_the_losing_move_loses(drill):
    def value_after(**drills):
        weights = UNVERIFIED.network().weights
        UNVERIFIED.train_round(
            weights, RoundSpec(0, 1000, weights, **drills), np.random.default_rng(0)
        )
        before = Position(UNVERIFIED.rules, LOST_GAME[:7])
        return UNVERIFIED.network(weights).values(before, [LOST_GAME[7]])[0]

    with defined(UNVERIFIED):
        assert value_after(**{drill: [LOST_GAME] * 20}) < -0.5 < -0.1 < value_after()


@pytest.mark.parametrize("board", ["3x3", "5x5", "vanishing", "connect4"])
def test_a_round_takes_steps_on_the_boards_of_peoples_games(board):
    """It has no games to play, so only those steps can change a weight."""
    variant, rng = variant_of(board), np.random.default_rng(0)
    games = play_match(variant.rules, blocker, blocker, 20, rng)
    weights = variant.network().weights
    spec = RoundSpec(0, 0, weights, people_games=[final.moves for _, final, _ in games])
    replace(variant, verifier=variant.verifier and Blind).train_round(weights, spec, rng)
    assert weights.min() < 0 < weights.max()


def test_a_thrown_game_teaches_nothing_false():
    """X has a fork, passes up the win, and loses. The fork still counts as good."""
    thrown, network = (4, 1, 0, 8, 6, 2, 7, 5), variant_of(THREE).network()
    study(network, thrown, rate=1, gamma=1)
    assert network.values(Position(THREE, thrown[:4]), [6]) > 0
    assert network.values(Position(THREE, thrown[:5]), [2]) < 0


def test_a_line_that_has_beaten_master_does_not_win_again_after_its_round(rng):
    """As on 5x5, the verifier proves only the openings, so `master` passes it and can lose."""

    def after_a_round(**games):
        spec = RoundSpec(100_000, 5000, brain.value.weights, champion_counterexamples=0, **games)
        result = variant.train_round(brain.value.weights.copy(), spec, np.random.default_rng(0))
        assert result.passed
        return replace(brain, value=variant.network(result.candidate))

    variant, prover = replace(variant_of("4x4"), verifier=EveryOpening), SquareProver()
    brain = Brain.blank("4x4")
    variant.train_round(brain.value.weights, RoundSpec(0, 3000, brain.value.weights), rng)
    lines = find_losses(brain, 8)
    told, control = after_a_round(people_games=lines, lost_games=lines), after_a_round()
    assert not any(can_win_again(told, line) for line in lines)
    assert any(can_win_again(control, line) for line in lines)
    slips = [sum(can_blunder_again(it, line, prover) for line in lines) for it in (told, control)]
    assert slips[0] < slips[1]
    # The gate would not have let the same weights pass again.
    assert (
        EveryOpening(lines).verify(brain.value).found
        > 0
        == EveryOpening().verify(brain.value).found
    )


def test_training_against_an_opponent_meets_that_opponent(rng):
    met = []

    def opponent(position, rng):
        met.append(position)
        return blocker(position, rng)

    weights = variant_of(THREE).network().weights
    variant_of(THREE).train_round(weights, RoundSpec(0, 100, weights, opponent=opponent), rng)
    assert len(met) > 200


def test_weights_with_more_counterexamples_than_the_champion_do_not_pass():
    def result(champions):
        weights = variant_of(THREE).network().weights
        practice = RoundSpec(0, 20, weights, champions)
        return variant_of(THREE).train_round(weights, practice, np.random.default_rng(0))

    first = result(None)
    assert first.passed and not first.strong
    assert result(first.counterexamples).passed and not result(first.counterexamples - 1).passed
    assert (
        variant_of(THREE).verifier().verify(variant_of(THREE).network(first.candidate)).found
        == first.counterexamples
    )


def test_a_round_offers_its_best_weights_and_not_its_last(rng):
    verified = []

    class EverWorse(Blind):
        def verify(self, network):
            verified.append(network.weights.copy())
            return Counterexamples(len(verified), [(0, 1)])

    with defined(replace(WIDE, verifier=EverWorse)) as variant:
        weights = variant.network().weights
        result = variant.train_round(weights, RoundSpec(0, 200, weights), rng)
    assert len(verified) > 2 and result.counterexamples == 1
    assert np.array_equal(result.candidate, verified[0])


def test_weights_that_have_trained_long_take_smaller_steps():
    def change(trained):
        weights = variant.network().weights
        variant.train_round(weights, RoundSpec(trained, 1, weights), np.random.default_rng(0))
        return np.abs(weights).sum()

    with defined(replace(WIDE, verifier=Blind)) as variant:
        assert 0 < change(10**6) < change(0) / 3


def test_a_win_that_goes_in_circles_is_a_counterexample():
    """These values never give a win away, but see no reason to hurry."""
    variant = variant_of(BOARDS["vanishing"])
    solver = Solver(variant.rules, budget=0)

    class Unhurried(SquareNetwork):
        def values(self, position, cells):
            return np.array([solver.move_value(position, cell) for cell in cells])

    assert EveryState().verify(Unhurried(**vars(variant.network()))).found > 0


def test_the_search_follows_the_learned_values():
    """Nothing is forced in the first three moves, so the values alone decide."""
    network = noise(variant_of(FIVE), spread=0.02)

    def searched(position, depth):
        cells = position.legal_moves()
        ranked = sorted(zip(network.values(position, cells), cells, strict=True))
        if not depth:
            return {cell: value for value, cell in ranked[-1:]}
        return {
            cell: (value - max(searched(position.play(cell), depth - 1).values())) / 2
            for value, cell in ranked[-WIDTH:]
        }

    assert negamax(network, Position(FIVE), 1) == pytest.approx(searched(Position(FIVE), 2))


def test_only_master_searches_and_only_with_a_budget():
    blank, position = Brain.blank(FIVE), Position(FIVE, [11, 0, 12, 4])
    assert blank.player(Level.MASTER).candidates(position) == [13]
    for agent in (blank.player(Level.MASTER, budget=0), blank.player(Level.HARD)):
        assert not agent.searches and len(set(agent.chances(position).values())) == 1


def test_a_verifier_of_openings_still_follows_a_lost_game_to_its_end(rng):
    blank = Brain.blank(FIVE)
    games = play_match(FIVE, blank.player(Level.MEDIUM), blocker, 40, rng)
    lost = [
        final.moves
        for side, final, outcome in games
        if outcome.winner is side.other and len(final.moves) > 14
    ]
    findings = EveryOpening(lost).verify(blank.value).lines
    assert any(line[:8] == game[:8] for line in findings for game in lost)


def test_hard_finds_the_one_sound_move_more_often_than_medium_and_less_than_master(rng):
    agents, corner = map(trained().player, ("medium", "hard", "master")), Position(THREE, [0])
    medium, hard, master = (np.mean([it(corner, rng) == 4 for _ in range(300)]) for it in agents)
    assert medium + 0.15 < hard < master - 0.1
