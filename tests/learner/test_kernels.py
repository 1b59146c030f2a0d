"""Each compiled kernel, held to a plain numpy version of the same idea."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner import variant_of
from learner.game.match import blocker, play_game, random_player
from learner.game.rules import BOARDS, Position, Rules, Side, cells_of
from learner.ntuple.square import longest_training_game
from learner.people import best_response
from learner.people.best_response_kernel import ROUNDING
from learner.search.solver import Solver
from learner.search.square_prover import SquareProver
from learner.training.q_learning import GAMMA
from learner.training.q_learning_kernel import self_play
from learner.training.rounds import RoundSpec, Tuning
from tests.support.positions import PATTERN_BOARDS, can_be_beaten, positions
from tests.support.trained import noise

RATE, EPSILON, MARGIN, GAMES = 0.3, 0.25, 0.2, 30


def active_slots(position, cells):
    return variant_of(position.rules).network().tuples.active(position, cells)


def move_values(weights, position, cells):
    return variant_of(position.rules).network(weights).values(position, cells)


def lms(weights, position, cell, target):
    (active,) = active_slots(position, [cell])
    error = target - move_values(weights, position, [cell])[0]
    np.add.at(weights, active, RATE * error / len(active))


def near_best(weights, position, cells, margin):
    values = move_values(weights, position, cells)
    return [
        c for c, v in zip(cells, values, strict=True) if v >= values.max() - margin
    ], values.max()


def step(position, cell):
    """Training ignores repetition, which depends on more than the board."""
    after = position.play(cell)
    return after if after.winning_line() or not after.free else after._replace(outcome=None)


def plain_self_play(rules, weights, script, uniforms):
    position, previous = Position(rules), None
    for scripted, (explores, roll) in zip(script, uniforms, strict=True):
        cells, best = [], float(bool(position.winning_cells()))
        if position.free and not best:
            cells, best = near_best(weights, position, position.options(), MARGIN)
        if previous:
            lms(weights, *previous, -GAMMA * best)
        if not cells:
            return
        cells = position.options() if explores < EPSILON else cells
        previous = position, int(scripted) if scripted >= 0 else cells[int(roll * len(cells))]
        position = step(*previous)


def plain_best_response(rules, value, response, people, side, uniforms):
    def best_answer(position):
        if position.winning_line():
            return -1
        if position.winning_cells() or not position.free:
            return float(bool(position.winning_cells()))
        return move_values(
            response, position, near_best(value, position, position.options(), MARGIN)[0]
        ).max()

    position, previous = Position(rules), None
    for explores, roll in uniforms:
        if position.turn is side:
            if position.winning_cells() or position.outcome:
                return
            cells, _ = near_best(value, position, position.options(), MARGIN)
            cells = (
                cells if explores < EPSILON else near_best(response, position, cells, ROUNDING)[0]
            )
            previous = position, cells[int(roll * len(cells))]
            position = step(*previous)
            continue
        chances = dict(sorted(people.chances(position).items()))
        if previous:
            lms(
                response,
                *previous,
                sum(p * best_answer(step(position, c)) for c, p in chances.items()),
            )
        if not chances:
            return
        position = step(
            position, list(chances)[np.searchsorted(np.cumsum(list(chances.values())), roll)]
        )


def random_games(rules, rng):
    return [
        play_game(Position(rules), {Side.X: random_player, Side.O: blocker}, rng)[0]
        for _ in range(GAMES)
    ]


@pytest.mark.parametrize("rules", PATTERN_BOARDS.values(), ids=PATTERN_BOARDS)
def test_self_play(rules, rng):
    network = noise(variant_of(rules), spread=0.02)
    compiled = network.weights
    plain, start = compiled.copy(), compiled.copy()
    scripts, uniforms = np.full((GAMES, 26), -1, np.int32), rng.random((GAMES, 26, 2))
    scripts[::2, :3] = [final.moves[:3] for final in random_games(rules, rng)[::2]]
    self_play(network.tuples, compiled, scripts, uniforms, Tuning(RATE, EPSILON, GAMMA, MARGIN))
    for script, rolls in zip(scripts, uniforms, strict=True):
        plain_self_play(rules, plain, script, rolls)
    assert np.allclose(compiled, plain, rtol=0, atol=1e-12) and not np.allclose(plain, start)


@pytest.mark.parametrize("rules", PATTERN_BOARDS.values(), ids=PATTERN_BOARDS)
def test_best_response(rules, rng, monkeypatch):
    variant = variant_of(rules)
    people = variant.opponent_model()
    for final in random_games(rules, rng):
        for position, cell in zip(final.history(), final.moves, strict=False):
            people.observe(position, cell)
    value, compiled = replace(noise(variant, 1, 0.02), margin=MARGIN), noise(variant, 2, 0.02)
    plain, start = compiled.weights.copy(), compiled.weights.copy()
    monkeypatch.setattr(best_response, "RATE", RATE)
    monkeypatch.setattr(best_response, "EPSILON", EPSILON)
    best_response.train_best_response(compiled, value, people, GAMES, np.random.default_rng(3))
    uniforms = np.random.default_rng(3).random((GAMES, longest_training_game(rules), 2))
    for number, rolls in enumerate(uniforms):
        plain_best_response(rules, value.weights, plain, people, list(Side)[number % 2], rolls)
    assert np.allclose(compiled.weights, plain, rtol=0, atol=1e-12) and not np.allclose(
        plain, start
    )


def test_the_verifier_finds_a_counterexample_exactly_when_a_plain_search_does(rng):
    variant, verdicts = variant_of("3x3"), set()
    rules, weights = variant.rules, variant.network().weights
    for trained in range(0, 12_000, 1000):
        result = variant.train_round(weights, RoundSpec(trained, 1000, weights), rng)
        network = variant.network(result.candidate)
        found, lines = variant.verifier().verify(network)
        beaten = any(can_be_beaten(rules, network.near_greedy, side) for side in Side)
        assert beaten == (found > 0)
        assert all(Position(rules, line).winning_cells() for line in lines)
        verdicts.add(beaten)
    assert verdicts == {True, False}


def test_the_prover_agrees_with_the_solver(rng):
    rules = BOARDS["5x5"]
    prover, solver, verdicts = SquareProver(), Solver(rules, 10**7), set()
    for _ in range(12):
        for position in play_game(Position(rules), dict.fromkeys(Side, blocker), rng)[0].history()[
            5:
        ]:
            assert prover.can_win(position) == solver.can_win(position, rules.cells)
            verdicts.add(prover.can_win(position))
    assert verdicts == {True, False}


def test_the_prover_refuses_a_board_that_would_overflow_its_keys():
    with pytest.raises(ValueError, match="cannot serve 6x6-4"):
        SquareProver().can_win(Position(Rules(6, 4)))


@given(positions(st.sampled_from(list(PATTERN_BOARDS.values())), over=False), st.integers(0, 7))
def test_turns_and_mirror_images_use_the_same_weights(position, symmetry):
    image, cells = position.rules.symmetries[symmetry], cells_of(position.free)
    turned = Position(position.rules, [image[cell] for cell in position.moves])
    assert np.array_equal(
        np.sort(active_slots(position, cells)),
        np.sort(active_slots(turned, [image[c] for c in cells])),
    )
