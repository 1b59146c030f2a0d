"""The pupil's skills and matches, checked against the moves that it makes."""

import numpy as np
import pytest

from learner.game.match import blocker, random_player
from learner.game.rules import BOARDS, Side
from learner.pupil.learning import Pupil
from learner.pupil.matches import MATCH_GAMES, lines_that_beat, match
from learner.pupil.skills import questions_for, skills_of
from tests.support.positions import can_be_beaten
from tests.support.pupils import played, taught

THREE, CONNECT4 = BOARDS["3x3"], BOARDS["connect4"]


@pytest.mark.parametrize("board", BOARDS)
def test_a_blank_pupil_only_guesses_and_a_taught_one_has_learned(board):
    for result in skills_of(Pupil.blank(BOARDS[board]).compiled()).values():
        assert result.right == pytest.approx(result.guessing) and not result.learned
    assert skills_of(taught(BOARDS[board], 30).compiled())["win"].learned


def test_a_skills_share_is_that_of_the_moves_that_it_plays():
    pupil, questions = taught(CONNECT4, 1).compiled(), questions_for(CONNECT4)
    assert " ".join(questions) == "win block_row block_column block_diagonal fork under"
    is_right = {
        "win": lambda after: bool(after.outcome),
        "block_row": lambda after: not after.winning_cells(),
        "under": lambda after: not after.winning_cells(),
    }
    results = skills_of(pupil)
    assert min(results[name].right for name in is_right) < 1
    for name, right in is_right.items():
        positions = [question.position for question in questions[name]]
        shares = [np.mean([right(p.play(cell)) for cell in pupil.candidates(p)]) for p in positions]
        assert results[name].right == pytest.approx(np.mean(shares))


def test_a_learned_skill_holds_on_boards_that_are_not_its_questions():
    pupil = taught(CONNECT4, 30).compiled()
    assert all(skills_of(pupil)[f"block_{way}"].learned for way in ("row", "column", "diagonal"))
    boards = [board for game in played(CONNECT4, 100, seed=9) for board in game.history()[:-1]]
    threatened = [b for b in boards if b.threats().bit_count() == 1 and not b.winning_cells()]
    assert np.mean([pupil.candidates(b) == b.options() for b in threatened]) > 0.85


def test_a_match_of_connect_four_has_every_pair_of_first_moves_from_both_sides():
    openings = set()

    def rival(position, rng):
        openings.add((position.moves[:2], position.turn))
        return blocker(position, rng)

    score = match(taught(CONNECT4, 30).compiled(), rival)
    assert len(openings) == MATCH_GAMES and sum(score) == pytest.approx(1)


def test_a_pupil_that_nothing_can_beat_loses_no_game_of_a_match():
    pupil = taught(THREE, 30).compiled()
    assert lines_that_beat(pupil) == 0
    assert match(pupil, blocker).lost == match(pupil, random_player).lost == 0


def test_the_lines_that_beat_it_are_counted_with_every_tie():
    # Of the 255,168 games of tic-tac-toe, 46,080 are drawn.
    assert lines_that_beat(Pupil.blank(THREE).compiled()) == 255_168 - 46_080
    for games in 1, 3, 10, 30:
        pupil = taught(THREE, games).compiled()
        beatable = any(can_be_beaten(THREE, pupil.candidates, side) for side in Side)
        assert (lines_that_beat(pupil) > 0) == beatable
    assert lines_that_beat(Pupil.blank(CONNECT4)) is None
