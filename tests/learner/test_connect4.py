"""Connect Four's kernels against plain numpy and the rules, and its learning beside controls."""

from functools import cache

import numpy as np
import pytest

from learner import habits
from learner.brain import Brain, Level
from learner.connect4 import core, rehearsal, selfplay
from learner.connect4.patterns import (
    CELLS,
    COLUMNS,
    ROWS,
    active_slots,
    appeal_patterns,
    column_values,
    columns_of,
    safety_patterns,
)
from learner.connect4.search import search
from learner.definition import Practice
from learner.game.match import blocker, evaluate, pick, play_match, random_player
from learner.game.rules import Position, cells_of
from learner.variants.connect4 import VARIANT, careful_cells

RULES = VARIANT.rules


def seeded(seed=1):
    return np.random.default_rng(seed)


@cache
def trained():
    practice = Practice(trained=0, games=30_000, in_play=VARIANT.blank_weights())
    return VARIANT.train_round(VARIANT.blank_weights(), practice, seeded()).candidate


def noise(patterns):
    return seeded().normal(0, 0.05, patterns.size).astype(np.float32)


def careful_player(position, rng):
    return pick(cells_of(careful_cells(position) or position.free), rng)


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
    position = Position(RULES, (0,) * turn, mine, theirs)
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
            (*core.drop(mine, both, column), bool(core.completions(mine, both) & cell))
            for mine, both, won in boards
            for column in range(0 if won else COLUMNS)
            if (cell := core.in_column(core.playable(both), column))
        }
        counts.append(len(boards))
    assert counts == [7, 49, 238, 1120, 4263, 16422, 54859, 184275]


def test_careful_moves_are_those_that_allow_no_win_at_once():
    for position in positions(40):
        if not position.winning_cells():
            legal = position.legal_moves()
            careful = [cell for cell in legal if not position.play(cell).winning_cells()]
            assert cells_of(careful_cells(position)) == careful
            assert core.careful_moves(*bitboards(position)) == bits(careful_cells(position))


@pytest.mark.parametrize("patterns", [safety_patterns(), appeal_patterns()])
def test_tracked_values_are_numpys_and_mirror_images_agree(patterns):
    weights, tracker = noise(patterns), core.new_tracker(patterns)
    for before in positions(10):
        played, columns = columns_of(before.moves), columns_of(before.legal_moves())
        for ply, position in enumerate(before.history()[:-1]):
            core.track(tracker, *bitboards(position), ply, played[ply])
        core.evaluate(tracker, weights, *bitboards(before), len(played), bits(before.free))
        expected = column_values(patterns, weights, played, columns)
        assert tracker.values[columns] == pytest.approx(expected, abs=1e-5)
        mirrored = ([6 - column for column in line] for line in (played, columns))
        assert column_values(patterns, weights, *mirrored) == pytest.approx(expected)


def plain_self_play(weights, script, dice, rate):
    position, steps = Position(RULES), []
    while (cells := careful_cells(position)) and len(position.moves) < core.DRAWN_PLY:
        ply, played = len(position.moves), columns_of(position.moves)
        columns = sorted(columns_of(cells_of(cells)))
        values = column_values(safety_patterns(), weights, played, columns)
        column = script[ply] if script[ply] in columns else columns[values.argmax()]
        if script[ply] == selfplay.RANDOM:
            column = columns[int(dice[ply] * len(columns))]
        values = values.clip(-1, 1)
        greedy = values.max() - values[columns.index(column)] <= selfplay.CUT
        (slots,) = active_slots(safety_patterns(), played, [column])
        steps.append((slots, values.max(), selfplay.TRACE * greedy))
        position = position.play(position.cell_for(column))
    ahead = 0 if cells else -1
    for slots, best, trace in reversed(steps):
        target = -selfplay.DISCOUNT * ahead
        np.add.at(weights, slots, rate * (target - weights[slots].sum().clip(-1, 1)) / len(slots))
        ahead = (1 - trace) * best + trace * target


def test_self_play_takes_the_steps_that_plain_numpy_takes():
    rng, compiled, plain = seeded(), noise(safety_patterns()), noise(safety_patterns())
    scripts = rng.choice([selfplay.RANDOM, *[selfplay.BEST] * 4, 0, 4], (30, CELLS))
    scripts[:, :2] = 1, 5  # on a symmetric board, rounding would choose between mirror images
    dice = rng.random(scripts.shape, np.float32)
    selfplay.self_play(compiled, scripts, dice, 0.5)
    for script, rolls in zip(scripts, dice, strict=True):
        plain_self_play(plain, script, rolls, 0.5)
    assert np.abs(plain - noise(safety_patterns())).max() > 0.01
    assert np.abs(plain - compiled).max() < 1e-5


def test_the_search_proves_only_what_is_true_and_plays_endings_perfectly():
    proofs = 0
    for position in positions(150):
        if len(position.moves) >= 32 and careful_cells(position).bit_count() > 1:
            if position.winning_cells():
                continue
            found = search(trained(), columns_of(position.moves), 2000)
            truth = {column: exact_after(position, position.cell_for(column)) for column in found}
            for column, finding in found.items():
                proofs += finding.proved
                assert not finding.proved or np.sign(finding.value) == truth[column]
            for cell in VARIANT.admitted_moves(trained(), position, effort=0.2):
                assert truth[cell % COLUMNS] == max(truth.values())
    assert proofs > 50


@pytest.mark.parametrize("visits", [1, 10, 1000])
def test_the_search_keeps_to_its_visits(visits):
    found = search(trained(), [3, 3], visits)
    assert sum(finding.visits - 1 for finding in found.values()) == visits - 1


@pytest.mark.parametrize("effort", [0, 0.0001, 0.01])
def test_master_always_has_a_move_and_is_never_careless(effort):
    for position in [*positions(30), *positions(10, random_player)]:
        sound = position.winning_cells() or careful_cells(position) or position.free
        admitted = VARIANT.admitted_moves(trained(), position, effort=effort)
        assert admitted and set(admitted) <= set(cells_of(sound))


def master(safe, effort, appeal=None):
    brain = Brain(np.empty(0), safe, VARIANT.blank_appeal() if appeal is None else appeal)
    return lambda position, rng: brain.choose(Level.MASTER, position, rng, effort=effort)


def test_both_the_weights_and_the_search_add_strength():
    searching = master(trained(), 0.03)
    assert evaluate(RULES, searching, master(VARIANT.blank_weights(), 0.03), 20, seeded()).won > 0.8

    def varied(position, rng):
        return (careful_player if len(position.moves) < 4 else master(trained(), 0))(position, rng)

    with_search = evaluate(RULES, searching, varied, 60, seeded())
    assert with_search.lost < evaluate(RULES, master(trained(), 0), varied, 60, seeded()).lost


def test_a_candidate_goes_into_play_only_if_it_holds_its_own():
    def verdict(in_play):
        played = []
        practice = Practice(trained=0, games=2500, in_play=in_play, progress=played.append)
        result = VARIANT.train_round(VARIANT.blank_weights(), practice, seeded())
        assert sum(played) == 2500 and not result.strong
        return result

    assert verdict(VARIANT.blank_weights()).passed
    assert not verdict(trained()).passed


def test_the_yardstick_tells_more_training_from_less():
    blank, taught = (
        VARIANT.own_scores(weights, seeded())["apprentice"].won
        for weights in (VARIANT.blank_weights(), trained())
    )
    assert blank < 0.1 and 0.45 < taught < 0.7


def test_lost_games_are_drilled():
    """Weights that self-play seldom reaches are trained once a lost game passes through them."""
    line = Position.from_numbers(RULES, [0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 0, 6, 6]).moves
    (slots,) = active_slots(safety_patterns(), columns_of(line[:-1]), [6])

    def untouched(lost_games):
        draft = VARIANT.blank_weights()
        VARIANT.train_round(draft, Practice(0, 2000, draft, lost_games=lost_games), seeded())
        return np.count_nonzero(draft[slots] == 0)

    assert untouched([line] * 10) == 0 < untouched([])


def test_it_can_train_against_an_opponent():
    met, draft = [], VARIANT.blank_weights()

    def opponent(position, rng):
        met.append(position)
        return blocker(position, rng)

    VARIANT.train_round(draft, Practice(0, 5, draft, opponent=opponent), seeded())
    assert met and draft.any()


def test_the_rehearsed_person_has_the_learned_habits():
    learned = seeded().uniform(0, 0.9, 2 * habits.SIZE)
    person = rehearsal.person_with(learned, RULES)
    for position in positions(20, random_player):
        if len(position.moves) >= habits.OPENING_PLIES:
            rehearsal.weigh_moves(person, *bitboards(position))
            chances = habits.move_chances(learned, position)
            assert person.chances[columns_of(chances)] == pytest.approx(list(chances.values()))


def test_rehearsal_aims_at_the_lines_that_people_overlook():
    def diagonal_wins(blocks):
        learned, appeal = habits.blank_habits(), VARIANT.blank_appeal()
        learned[habits.TAKES_WIN : habits.BLOCKS + 2] = 1, 1, *blocks
        # With blank weights every careful move is admitted, so appeal alone chooses.
        VARIANT.rehearse(VARIANT.blank_weights(), appeal, learned, 20_000, seeded())
        player = master(VARIANT.blank_weights(), 0, appeal)
        games = play_match(RULES, player, random_player, 100, seeded())
        lines = [final.winning_line() for side, final, end in games if end.winner is side]
        return sum(line[1] - line[0] not in (1, COLUMNS) for line in lines)

    assert diagonal_wins(blocks=(1, 0)) > 2 * diagonal_wins(blocks=(0, 1)) + 10
