"""Connect Four's kernels against plain numpy and the rules, and its learning beside controls."""

from functools import cache

import numpy as np
import pytest

from learner.agents.epsilon_greedy import EpsilonGreedyAgent
from learner.game.match import blocker, evaluate, pick, play_match, random_player
from learner.game.rules import Position, cells_of
from learner.ntuple import connect4_kernels as core
from learner.ntuple.bitboards import completions
from learner.ntuple.connect4 import CELLS, COLUMNS, ROWS, active_slots, columns_of, non_losing_cells
from learner.search.mcts import search
from learner.training import q_lambda_kernel
from learner.training.rounds import RoundSpec
from learner.variants.connect4 import VARIANT

RULES = VARIANT.rules


def seeded(seed=1):
    return np.random.default_rng(seed)


@cache
def trained():
    spec = RoundSpec(trained=0, games=30_000, champion=VARIANT.network().weights)
    return VARIANT.train_round(VARIANT.network().weights, spec, seeded()).candidate


def noise():
    return seeded().normal(0, 0.05, VARIANT.network().size).astype(np.float32)


def column_values(weights, played, columns):
    return weights[active_slots(played, columns)].sum(axis=1, dtype=np.float64)


def careful_player(position, rng):
    return pick(cells_of(non_losing_cells(position) or position.free), rng)


def positions(games, player=careful_player):
    for _, final, _ in play_match(RULES, player, player, games, seeded()):
        yield from final.history()[:-1]


def bits(cells):
    places = (divmod(cell, COLUMNS) for cell in cells_of(cells))
    return sum(1 << column * core.STRIDE + ROWS - 1 - row for row, column in places)


def bitboards(position):
    return bits(position.mine), bits(position.mine | position.theirs)


@cache
def exact_value(mine, theirs, turn):
    """Plain minimax, for the player to move."""
    position = Position._make((RULES, (0,) * turn, mine, theirs, None))
    if position.winning_cells():
        return 1
    return max((exact_after(position, cell) for cell in position.options()), default=0)


def exact_after(position, cell):
    return -exact_value(position.theirs, position.mine | 1 << cell, len(position.moves) + 1)


def test_bitboards_reach_the_known_numbers_of_positions():
    """OEIS A212693. Nobody can have won before the seventh move."""
    boards, counts = {(0, 0, False)}, []
    for _ in range(8):
        boards = {
            (*core.drop(mine, both, column), bool(completions(core.GRID, mine, both) & cell))
            for mine, both, won in boards
            for column in range(0 if won else COLUMNS)
            if (cell := core.in_column(core.playable(both), column))
        }
        counts.append(len(boards))
    assert counts == [7, 49, 238, 1120, 4263, 16422, 54859, 184275]


def test_non_losing_moves_are_those_that_allow_no_win_at_once():
    for position in positions(40):
        if not position.winning_cells():
            legal = position.legal_moves()
            careful = [cell for cell in legal if not position.play(cell).winning_cells()]
            assert cells_of(non_losing_cells(position)) == careful
            assert core.non_losing_moves(*bitboards(position)) == bits(non_losing_cells(position))


@pytest.mark.filterwarnings("ignore:overflow")  # the steps wrap round on purpose
def test_accumulated_values_are_numpys_and_mirror_images_agree():
    weights, accumulator = noise(), core.new_accumulator()
    for before in positions(10):
        played, columns = columns_of(before.moves), columns_of(before.legal_moves())
        for ply, position in enumerate(before.history()[:-1]):
            core.accumulate(accumulator, *bitboards(position), ply, played[ply])
        core.evaluate(accumulator, weights, *bitboards(before), len(played), bits(before.free))
        expected = column_values(weights, played, columns)
        assert accumulator.values[columns] == pytest.approx(expected, abs=1e-5)
        mirrored = ([6 - column for column in line] for line in (played, columns))
        assert column_values(weights, *mirrored) == pytest.approx(expected)


def plain_self_play(weights, script, uniforms, rate):
    position, steps = Position(RULES), []
    while (cells := non_losing_cells(position)) and len(position.moves) < core.DRAWN_PLY:
        ply, played = len(position.moves), columns_of(position.moves)
        columns = sorted(columns_of(cells_of(cells)))
        values = column_values(weights, played, columns)
        column = script[ply] if script[ply] in columns else columns[values.argmax()]
        if script[ply] == q_lambda_kernel.RANDOM:
            column = columns[int(uniforms[ply] * len(columns))]
        values = values.clip(-1, 1)
        greedy = values.max() - values[columns.index(column)] <= q_lambda_kernel.CUT
        (slots,) = active_slots(played, [column])
        steps.append((slots, values.max(), q_lambda_kernel.LAMBDA * greedy))
        position = position.play(position.cell_for(column))
    ahead = 0 if cells else -1
    for slots, best, trace in reversed(steps):
        target = -q_lambda_kernel.GAMMA * ahead
        np.add.at(weights, slots, rate * (target - weights[slots].sum().clip(-1, 1)) / len(slots))
        ahead = (1 - trace) * best + trace * target


def test_self_play_takes_the_steps_that_plain_numpy_takes():
    rng, compiled, plain = seeded(), noise(), noise()
    scripts = rng.choice([q_lambda_kernel.RANDOM, *[q_lambda_kernel.BEST] * 4, 0, 4], (30, CELLS))
    scripts[:, :2] = 1, 5  # on a symmetric board, rounding would choose between mirror images
    uniforms = rng.random(scripts.shape, np.float32)
    q_lambda_kernel.self_play(compiled, scripts, uniforms, 0.5)
    for script, rolls in zip(scripts, uniforms, strict=True):
        plain_self_play(plain, script, rolls, 0.5)
    assert np.abs(plain - noise()).max() > 0.01
    assert np.abs(plain - compiled).max() < 1e-5


def test_the_search_proves_only_what_is_true_and_seldom_misplays_an_ending():
    network, proofs, misplayed = VARIANT.network(trained()), 0, {0: 0, 0.2: 0}
    for position in positions(150):
        if len(position.moves) >= 32 and non_losing_cells(position).bit_count() > 1:
            if position.winning_cells():
                continue
            found = search(trained(), columns_of(position.moves), 2000)
            truth = {column: exact_after(position, position.cell_for(column)) for column in found}
            for column, finding in found.items():
                proofs += finding.proved
                assert not finding.proved or np.sign(finding.value) == truth[column]
            for budget in misplayed:
                worst = min(truth[cell % COLUMNS] for cell in network.near_greedy(position, budget))
                misplayed[budget] += worst < max(truth.values())
    assert proofs > 50 and misplayed[0.2] <= 1 < misplayed[0] / 3


@pytest.mark.parametrize("visits", [1, 10, 1000])
def test_the_search_keeps_to_its_visits(visits):
    found = search(trained(), [3, 3], visits)
    assert sum(finding.visits - 1 for finding in found.values()) == visits - 1


@pytest.mark.parametrize("budget", [0, 0.0001, 0.01])
def test_master_always_has_a_move_and_is_never_careless(budget):
    for position in [*positions(30), *positions(10, random_player)]:
        sound = position.winning_cells() or non_losing_cells(position) or position.free
        near_greedy = VARIANT.network(trained()).near_greedy(position, budget)
        assert near_greedy and set(near_greedy) <= set(cells_of(sound))


def master(weights, budget):
    return EpsilonGreedyAgent(VARIANT.network(weights), None, budget=budget)


def test_both_the_weights_and_the_search_add_strength():
    searching = master(trained(), 0.03)
    assert (
        evaluate(RULES, searching, master(VARIANT.network().weights, 0.03), 20, seeded()).won > 0.8
    )

    def varied(position, rng):
        return (careful_player if len(position.moves) < 4 else master(trained(), 0))(position, rng)

    with_search = evaluate(RULES, searching, varied, 60, seeded())
    assert with_search.lost < evaluate(RULES, master(trained(), 0), varied, 60, seeded()).lost


def test_a_candidate_goes_into_play_only_if_it_holds_its_own():
    def verdict(champion):
        played = []
        spec = RoundSpec(trained=0, games=2500, champion=champion, progress=played.append)
        result = VARIANT.train_round(VARIANT.network().weights, spec, seeded())
        assert sum(played) == 2500 and not result.strong
        return result

    assert verdict(VARIANT.network().weights).passed
    assert not verdict(trained()).passed


def test_the_baseline_tells_more_training_from_less():
    blank, taught = (
        VARIANT.own_baselines(weights)["apprentice"].won
        for weights in (VARIANT.network().weights, trained())
    )
    assert blank < 0.1 and 0.45 < taught < 0.7


@pytest.mark.parametrize("kind", ["people_games", "lost_games"])
def test_self_play_goes_on_from_peoples_games(kind):
    """Weights that it seldom reaches are trained once a game ends one move before them."""
    line = Position.from_numbers(RULES, [0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 0, 6, 6]).moves
    following = active_slots(columns_of(line), range(2, COLUMNS))

    def untouched(**games):
        weights = VARIANT.network().weights
        VARIANT.train_round(weights, RoundSpec(0, 2000, weights, **games), seeded())
        return np.count_nonzero(weights[following] == 0, axis=1).min()

    assert untouched(**{kind: [line] * 10}) == 0 < untouched()


def test_it_can_train_against_an_opponent():
    met, weights = [], VARIANT.network().weights

    def opponent(position, rng):
        met.append(position)
        return blocker(position, rng)

    VARIANT.train_round(weights, RoundSpec(0, 5, weights, opponent=opponent), seeded())
    assert met and weights.any()
