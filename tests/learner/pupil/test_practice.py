"""Learning from games and from practice, each beside the same pupil without it."""

from functools import reduce

import numpy as np
import pytest

from learner.game.match import blocker, random_player
from learner.game.rules import BOARDS, Position, cells_of
from learner.lms import lms_step
from learner.pupil import learning, practice_kernel
from learner.pupil.features import NOTHING, features_for
from learner.pupil.learning import Pupil
from learner.pupil.matches import lines_that_beat, match
from learner.pupil.practice import BEST, GAMMA, LAMBDA, NEARLY_BEST, RANDOM, write_scripts
from tests.support.pupils import played, points, taught

THREE, CONNECT4 = BOARDS["3x3"], BOARDS["connect4"]


def x_of(board):
    features = features_for(board.rules)
    x = np.bincount(features.active([board])[0], minlength=len(features.names)).astype(float)
    x[NOTHING] = 0
    return x


def plain_game(rules, weights, script, start, rolls, rate):
    """The equations of `practice`, with `Position` and `lms_step`."""

    def value(board):
        return np.clip(weights @ x_of(board), -1, 1)

    position, turns = Position(rules, script[:start]), []
    while not position.outcome:
        ply, wins = len(position.moves), position.winning_cells()
        cells = cells_of(wins or position.free)
        best = max(cells, key=lambda cell: weights @ x_of(position.play(cell)))
        chosen = {BEST: best, RANDOM: cells[int(rolls[ply] * len(cells))]}
        board = position.play(chosen.get(script[ply], script[ply]))
        turns.append((board, value(board), value(position.play(best)), wins))
        position = board

    target = 1.0 if position.outcome.winner else 0.0
    for board, played_value, best_value, could_win in reversed(turns):
        x = x_of(board)
        # The error is that of the clipped value.
        lms_step(weights, x, target + weights @ x - value(board), rate)
        trace = LAMBDA if best_value - played_value <= NEARLY_BEST else 0
        target = -1 if could_win else -GAMMA * ((1 - trace) * best_value + trace * target)


@pytest.mark.parametrize("board", BOARDS)
def test_the_compiled_practice_is_the_plain_one(board, rng):
    rules = BOARDS[board]
    weights = rng.normal(0, 0.03, len(features_for(rules).names)).astype(np.float32)
    weights[NOTHING] = 0
    games = [bytes(game.moves) for game in played(rules, 2, random_player)]
    scripts, expected = write_scripts(rules, games, 5, rng), weights.astype(float)
    for script, start, rolls in zip(*scripts, strict=True):
        plain_game(rules, expected, script.tolist(), start, rolls, 0.3)
    before = weights.copy()
    practice_kernel.learn(rules, weights, scripts, 0.3)
    assert weights == pytest.approx(expected, abs=1e-5) and abs(weights - before).max() > 0.005


def test_practice_starts_from_the_boards_of_peoples_games(rng):
    games = [bytes(game.moves) for game in played(CONNECT4, 3)]
    scripts = write_scripts(CONNECT4, games, 300, rng)
    assert bytes(scripts.moves[0, : len(games[-1])].tolist()) == games[-1]
    rows = zip(scripts.moves[1:].tolist(), scripts.starts[1:], strict=True)
    boards = {bytes(script[: script.index(RANDOM)]) for script, start in rows if start > 3}
    assert all(any(game.startswith(board) for game in games) for board in boards)
    assert all(sum(map(game.startswith, boards)) > len(game) / 2 - 3 for game in games)


@pytest.mark.parametrize("board", BOARDS)
def test_it_knows_nothing_at_first_and_learns_from_games(board):
    blank, pupil = Pupil.blank(BOARDS[board]), taught(BOARDS[board], 30)
    # It has no rule for a win or a block: to a blank pupil, all moves are alike.
    for position in played(blank.rules, 1)[0].history()[:-1]:
        assert blank.candidates(position) == position.legal_moves()
    assert match(blank.compiled(), blocker).lost > 0.4
    assert match(pupil.compiled(), blocker).lost < 0.1


def test_practice_makes_it_stronger(monkeypatch):
    with_practice = taught(CONNECT4, 30)
    monkeypatch.setattr(learning, "MOST_PRACTICE", 0)
    without = taught.__wrapped__(CONNECT4, 30)
    assert (with_practice.practice_games, without.practice_games) == (1470, 0)
    assert points(match(with_practice.compiled(), without.compiled())) > 0.7


def test_random_games_teach_it_as_well_as_careful_ones():
    from_random, from_careful = taught(CONNECT4, 30, random_player), taught(CONNECT4, 30)
    assert points(match(from_random.compiled(), from_careful.compiled())) > 0.35


def test_one_line_over_and_over_leaves_nothing_that_beats_it_on_3x3():
    pupil = reduce(Pupil.after, [(0, 4, 8, 1, 7, 6, 2, 5, 3)] * 100, Pupil.blank(THREE))
    assert lines_that_beat(pupil.compiled()) == 0


def test_a_game_changes_no_earlier_pupil_and_always_has_the_same_effect():
    pupil, (game,) = taught(THREE, 3), played(THREE, 1, random_player, seed=3)
    before = pupil.weights.copy(), dict(pupil.board_weights)
    one, other = pupil.after(game.moves, game.turn), pupil.after(game.moves, game.turn)
    assert (pupil.weights == before[0]).all() and pupil.board_weights == before[1]
    assert (one.weights == other.weights).all() and (one.weights != pupil.weights).any()
    assert one.board_weights == other.board_weights != pupil.board_weights


def test_it_remembers_its_latest_games_and_a_repeated_line_once(monkeypatch):
    monkeypatch.setattr(learning, "MOST_MOVES", 30)
    line, *others = (game.moves for game in played(THREE, 9))
    assert reduce(Pupil.after, [line] * 3, Pupil.blank(THREE)).replay == (bytes(line),)
    replay = reduce(Pupil.after, [line, *others], Pupil.blank(THREE)).replay
    assert 20 < sum(map(len, replay)) <= 30 and replay[-1] == bytes(others[-1])


def test_a_game_with_no_moves_is_counted_and_changes_no_weight():
    pupil = Pupil.blank(THREE).after(()).after(())
    assert pupil.games == 2 and not pupil.weights.any()


def test_a_game_that_was_given_up_is_played_out():
    assert Pupil.blank(CONNECT4).after((38,)).weights.any()


def test_an_illegal_game_is_refused():
    with pytest.raises(ValueError, match="nothing under it"):
        Pupil.blank(CONNECT4).after((0,))
