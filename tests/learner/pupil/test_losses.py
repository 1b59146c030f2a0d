"""A line that has beaten the pupil does not beat it again, and its lesson is true."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from learner.game.match import blocker, play_game
from learner.game.rules import BOARDS, Position, Side
from learner.pupil import learning, losses
from learner.pupil.learning import Pupil
from learner.pupil.lessons import lesson_of
from tests.support.pupils import corner_trick, leaves_at, mirrored, played, taught, wins_again

THREE, CONNECT4 = BOARDS["3x3"], BOARDS["connect4"]


def against(pupil, rival, sides, seed=0):
    """Each game that it loses, with the pupil that has just learned it."""
    rng = np.random.default_rng(seed)
    for side in map(Side, sides):
        players = {side: pupil.compiled(), side.other: rival}
        game, outcome = play_game(Position(pupil.rules), players, rng)
        pupil = pupil.after(game.moves, side)
        if outcome.winner is side.other:
            yield game, pupil


@cache
def beaten(board):
    """By an older pupil, which slips now and then so that the games differ."""
    older = taught(BOARDS[board], 30).compiled()

    def rival(position, rng):
        return (blocker if rng.random() < 0.15 else older)(position, rng)

    # On 4x4 it may lose none of its games.
    lives = (list(against(Pupil.blank(older.rules), rival, "xo" * 10, seed)) for seed in range(9))
    return next(lost for lost in lives if lost)


@pytest.mark.parametrize("board", BOARDS)
def test_neither_a_line_nor_its_mirror_image_wins_again(board):
    for game, pupil in beaten(board):
        assert leaves_at(pupil.compiled(), game) < len(game.moves)
        # There the first player wins by force.
        if board != "vanishing" or game.turn is Side.X:
            assert not wins_again(pupil.compiled(), game)
            assert not wins_again(pupil.compiled(), mirrored(game))


def test_on_connect_four_it_leaves_the_line_early_which_its_shared_weights_alone_do_not():
    def leaves_early(pupil, game):
        return leaves_at(pupil.compiled(), game) < len(game.moves) - 4

    # An old pupil, whose mean weights one more game hardly moves.
    old = replace(taught(CONNECT4, 10), games=10_000)
    rival, rng = taught(CONNECT4, 30).compiled(), np.random.default_rng(0)
    with_boards, without = [], []
    for column in range(7):
        opening = Position.from_numbers(CONNECT4, [column])
        game, outcome = play_game(opening, {Side.X: rival, Side.O: old.compiled()}, rng)
        if outcome.winner is Side.X:
            with_boards.append(leaves_early(old.after(game.moves, Side.O), game))
            without.append(leaves_early(old.after(game.moves), game))
    assert all(with_boards) and not all(without)


def test_later_practice_does_not_reopen_a_line():
    pupil = beaten("connect4")[-1][1]
    for game in played(CONNECT4, 10):
        pupil = pupil.after(game.moves)
        assert not any(wins_again(pupil.compiled(), lost) for lost, _ in beaten("connect4"))


def test_whatever_the_shared_weights_become_it_does_not_lose_the_same_game_again(rng):
    for game, pupil in beaten("connect4"):
        board_weights = pupil.board_weights
        for _ in range(100):
            board_weights = losses.faded(board_weights)
        assert len(board_weights) < len(pupil.board_weights)
        # With no shared weights all moves tie, so it might play any that it has not proved lost.
        forgetful = replace(Pupil.blank(CONNECT4), board_weights=board_weights)
        assert leaves_at(forgetful.compiled(), game) < len(game.moves)


def test_a_line_that_new_weights_open_is_closed_with_the_next_game(monkeypatch):
    monkeypatch.setattr(learning, "RATE", 0.0)
    game = Position.from_numbers(CONNECT4, [0, 1, 0, 1, 0, 1, 0])
    reopened = replace(Pupil.blank(CONNECT4), lost_games=(bytes(game.moves),))
    assert wins_again(reopened.compiled(), game)
    assert not wins_again(reopened.after((38,)).compiled(), game)


def test_the_corner_trick_soon_stops_working():
    lost = [pupil.games for _, pupil in against(Pupil.blank(THREE), corner_trick, "ox" * 20)]
    assert lost and max(lost) <= 20


def test_only_its_own_losses_give_boards_a_weight():
    won, drawn = (0, 3, 1, 4, 2), (0, 4, 8, 1, 7, 6, 2, 5, 3)
    blank = Pupil.blank(THREE)
    for moves, side in (won, None), (won, Side.X), (drawn, Side.O), (won[:3], Side.O):
        pupil = blank.after(moves, side)
        assert not pupil.board_weights
        assert not side or lesson_of(pupil, Position(THREE, moves), side) is None
    assert max(blank.after(won, Side.O).board_weights.values()) < 0


def test_it_keeps_its_newest_boards(monkeypatch):
    monkeypatch.setattr(losses, "MOST_BOARDS", 50)
    pupil = replace(taught(THREE, 3), board_weights=dict.fromkeys(range(50), losses.LOST))
    kept = pupil.after((0, 3, 1, 4, 2), Side.O).board_weights
    assert len(kept) == 50 and 0 not in kept and 49 in kept


def test_against_a_forced_win_it_goes_on_trying_other_defences():
    expert = taught(BOARDS["vanishing"], 100).compiled()
    lost = list(against(Pupil.blank(expert.rules), expert, "o" * 40))
    assert len(lost) > 30
    assert all(lesson_of(pupil.compiled(), game, Side.O) for game, pupil in lost)


@pytest.mark.parametrize("board", BOARDS)
def test_every_loss_has_a_lesson_that_is_true_of_its_weights(board):
    for game, pupil in beaten(board):
        lesson = lesson_of(pupil, game, game.turn)
        position = Position(game.rules, game.moves[: lesson.ply])
        assert position.turn is game.turn and lesson.old == game.moves[lesson.ply]
        assert list(lesson.new) == pupil.candidates(position) and lesson.old not in lesson.new
        for after in map(position.play, lesson.new):
            assert after.outcome or not after.winning_cells()
        if board != "vanishing":
            assert not wins_again(pupil.compiled(), game, lesson.ply)


@pytest.mark.parametrize(
    ("board", "numbers", "kind", "ply", "new"),
    [
        ("connect4", [0, 6, 0, 6, 0, 5, 0], "block", 5, {0}),
        ("connect4", [3, 3, 2, 2, 4, 1, 5], "fork", 3, {1, 4}),
        ("3x3", [0, 3, 1, 4, 8, 6, 2], "win", 5, {5}),
        ("3x3", [0, 4, 8, 2, 6, 3, 7], "fork", 3, {1, 3, 5, 7}),
    ],
)
def test_a_lesson_says_what_the_new_move_does(board, numbers, kind, ply, new):
    game = Position.from_numbers(BOARDS[board], numbers)
    lesson = lesson_of(taught(game.rules, 10).after(game.moves, Side.O), game, Side.O)
    assert (lesson.kind, lesson.ply) == (kind, ply)
    assert set(map(game.rules.number_of, lesson.new)) <= new


def test_a_lesson_is_not_another_move_that_loses_at_once():
    game = Position.from_numbers(CONNECT4, [int(column) - 1 for column in "1313345445354575"])
    pupil = Pupil.blank(CONNECT4).after(game.moves, Side.X)
    lesson = lesson_of(pupil, game, Side.X)
    assert not any(game.history()[lesson.ply].play(cell).winning_cells() for cell in lesson.new)


def test_a_pupil_that_has_learned_nothing_has_no_lesson():
    assert lesson_of(Pupil.blank(THREE), Position(THREE, (0, 3, 1, 4, 2)), Side.O) is None
