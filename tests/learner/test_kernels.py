"""Each compiled kernel, held to a plain numpy version of the same idea."""

import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner import habits
from learner.audit import adversary_for
from learner.brain import admitted_moves
from learner.game.match import blocker, play_game, random_player
from learner.game.rules import BOARDS, Position, Rules, Side, cells_of
from learner.kernels.prover import Prover
from learner.kernels.rehearsal import ROUNDING, rehearse
from learner.kernels.selfplay import DISCOUNT, self_play
from learner.patterns import active_slots, blank_weights, move_values, patterns_for
from learner.search.solver import Solver
from learner.training import train_round
from tests.support.positions import PATTERN_BOARDS, can_be_beaten, positions

RATE, EXPLORE, MARGIN, GAMES = 0.3, 0.25, 0.2, 30


def noise(rules, rng):
    return rng.normal(0, 0.02, patterns_for(rules).size)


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


def plain_self_play(rules, weights, script, dice):
    position, previous = Position(rules), None
    for scripted, (explores, roll) in zip(script, dice, strict=True):
        cells, best = [], float(bool(position.winning_cells()))
        if position.free and not best:
            cells, best = near_best(weights, position, position.options(), MARGIN)
        if previous:
            lms(weights, *previous, -DISCOUNT * best)
        if not cells:
            return
        cells = position.options() if explores < EXPLORE else cells
        previous = position, int(scripted) if scripted >= 0 else cells[int(roll * len(cells))]
        position = step(*previous)


def plain_rehearsal(rules, safe, appeal, people, side, dice):
    def best_answer(position):
        if position.winning_line():
            return -1
        if position.winning_cells() or not position.free:
            return float(bool(position.winning_cells()))
        return move_values(
            appeal, position, near_best(safe, position, position.options(), MARGIN)[0]
        ).max()

    position, previous = Position(rules), None
    for explores, roll in dice:
        if position.turn is side:
            if position.winning_cells() or position.outcome:
                return
            cells, _ = near_best(safe, position, position.options(), MARGIN)
            cells = cells if explores < EXPLORE else near_best(appeal, position, cells, ROUNDING)[0]
            previous = position, cells[int(roll * len(cells))]
            position = step(*previous)
            continue
        chances = dict(sorted(habits.move_chances(people, position).items()))
        if previous:
            lms(
                appeal,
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
    compiled = noise(rules, rng)
    plain, start = compiled.copy(), compiled.copy()
    scripts, dice = np.full((GAMES, 26), -1, np.int32), rng.random((GAMES, 26, 2))
    scripts[::2, :3] = [final.moves[:3] for final in random_games(rules, rng)[::2]]
    self_play(patterns_for(rules), compiled, scripts, dice, RATE, EXPLORE, MARGIN)
    for script, rolls in zip(scripts, dice, strict=True):
        plain_self_play(rules, plain, script, rolls)
    assert np.allclose(compiled, plain, rtol=0, atol=1e-12) and not np.allclose(plain, start)


@pytest.mark.parametrize("rules", PATTERN_BOARDS.values(), ids=PATTERN_BOARDS)
def test_rehearsal(rules, rng):
    people = habits.blank_habits()
    for final in random_games(rules, rng):
        for position, cell in zip(final.history(), final.moves, strict=False):
            habits.observe(people, position, cell)
    people[: habits.CELL_KIND] = 0.9, 0.8, 0.7, 0.6
    safe, compiled = noise(rules, rng), noise(rules, rng)
    plain, start, dice = compiled.copy(), compiled.copy(), rng.random((GAMES, 26, 2))
    tables = habits.cell_kinds(rules), habits.diagonal_lines(rules)
    rehearse(patterns_for(rules), safe, compiled, people, *tables, dice, RATE, EXPLORE, MARGIN)
    for number, rolls in enumerate(dice):
        plain_rehearsal(rules, safe, plain, people, list(Side)[number % 2], rolls)
    assert np.allclose(compiled, plain, rtol=0, atol=1e-12) and not np.allclose(plain, start)


def test_the_audit_finds_a_hole_exactly_when_a_plain_search_does(rng):
    rules, verdicts = BOARDS["3x3"], set()
    draft = blank_weights(rules)
    for trained in range(0, 12_000, 1000):
        candidate = train_round(rules, draft, trained, 1000, rng).candidate
        holes, findings = adversary_for(rules).audit(candidate)
        beaten = any(
            can_be_beaten(rules, lambda p, w=candidate: admitted_moves(w, p, False), s)
            for s in Side
        )
        assert beaten == (holes > 0)
        assert all(Position.after(rules, line).winning_cells() for line in findings)
        verdicts.add(beaten)
    assert verdicts == {True, False}


def test_the_prover_agrees_with_the_solver(rng):
    rules = BOARDS["5x5"]
    prover, solver, verdicts = Prover(), Solver(rules, 10**7), set()
    for _ in range(12):
        for position in play_game(Position(rules), dict.fromkeys(Side, blocker), rng)[0].history()[
            5:
        ]:
            assert prover.can_win(position) == solver.can_win(position, rules.cells)
            verdicts.add(prover.can_win(position))
    assert verdicts == {True, False}


def test_the_prover_refuses_a_board_that_would_overflow_its_keys():
    with pytest.raises(ValueError, match="cannot serve 6x6-4"):
        Prover().can_win(Position(Rules(6, 4)))


@given(positions(st.sampled_from(list(PATTERN_BOARDS.values())), over=False), st.integers(0, 7))
def test_turns_and_mirror_images_use_the_same_weights(position, symmetry):
    image, cells = position.rules.symmetries[symmetry], cells_of(position.free)
    turned = Position.after(position.rules, [image[cell] for cell in position.moves])
    assert np.array_equal(
        np.sort(active_slots(position, cells)),
        np.sort(active_slots(turned, [image[c] for c in cells])),
    )


def test_what_each_stored_weight_means_has_not_changed():
    """If this fails, stored weights would be misread: make a new scheme, and migrate."""
    found = {}
    for name, rules in PATTERN_BOARDS.items():
        tables = patterns_for(rules)
        found[name] = (
            tables.size,
            zlib.crc32(b"".join(t.astype("<i4").tobytes() for t in tables[:4])),
        )
    assert found == {
        "3x3": (1476, 1740511865),
        "4x4": (89541, 2275465209),
        "5x5": (51453, 1534876550),
        "vanishing": (140042, 2898332952),
    }
