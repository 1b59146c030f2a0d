from collections import Counter
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner.game.notation import parse_game, parse_position
from learner.game.rules import (
    BOARDS,
    IllegalMoveError,
    Outcome,
    Position,
    Rules,
    Side,
    Termination,
    rules_named,
)
from tests.support.discord_rules import SHARED_DATA
from tests.support.positions import any_rules, every_position, positions, square_rules

THREE, VANISHING = BOARDS["3x3"], BOARDS["vanishing"]


def test_the_known_counts_of_3x3():
    everything = every_position(THREE)
    finals = Counter(p.outcome.winner for p in everything.values() if p.outcome)

    @cache
    def games(cells):
        position = everything[cells]
        return sum(games(str(position.play(cell))) for cell in position.legal_moves()) or 1

    assert (len(everything), finals.total(), games("." * 9)) == (5478, 958, 255_168)
    assert finals == {Side.X: 626, Side.O: 316, None: 16}


def test_final_boards_match_david_ahas_endgame_data():
    file = SHARED_DATA / "uci-tic-tac-toe.data"
    if not file.exists():
        pytest.skip("the UCI endgame data is not at hand")
    rows = [line.split(",") for line in file.read_text().split()]
    theirs = {"".join(row[:9]).replace("b", "."): row[9] == "positive" for row in rows}
    assert theirs == {
        c: p.outcome.winner is Side.X for c, p in every_position(THREE).items() if p.outcome
    }


def test_a_full_board_is_a_draw_unless_its_last_cell_wins():
    assert Position(THREE, [0, 1, 2, 4, 3, 5, 7, 6, 8]).outcome == (None, Termination.FULL)
    assert Position(THREE, [0, 1, 2, 3, 4, 5, 7, 6, 8]).outcome == (Side.X, Termination.LINE)


def test_the_4x4_example():
    moves = [3, 0, 4, 13, 5, 14, 6, 15, 12, 9, 7]
    assert Position(BOARDS["4x4"], moves).winning_line() == [4, 5, 6, 7]
    assert Position(BOARDS["4x4"], moves[:8]).options() == [7]


@given(square_rules)
def test_lines_are_counted_by_the_formula_and_closed_under_symmetry(rules):
    starts = rules.size - rules.line + 1
    lines = {frozenset(line) for line in rules.lines}
    assert len(lines) == 2 * rules.size * starts + 2 * starts**2
    assert len(set(rules.symmetries)) == 8 and rules_named(rules.name) == rules
    for image in rules.symmetries:
        assert {frozenset(image[cell] for cell in line) for line in lines} == lines


@given(positions(any_rules))
def test_winning_cells_and_threats_are_what_playing_them_shows(position):
    legal = position.legal_moves()
    wins = [cell for cell in legal if position.play(cell).winning_line()]
    assert wins == [cell for cell in legal if position.winning_cells() >> cell & 1]
    safe = [cell for cell in legal if not position.play(cell).winning_cells()]
    if legal and not wins and len(safe) == 1:
        assert set(safe) <= set(position.options())


@pytest.mark.parametrize("moves", [[0, 0], [9], [-1], [0, 3, 1, 4, 2, 5]])
def test_illegal_moves(moves):
    with pytest.raises(IllegalMoveError):
        Position(THREE, moves)


@pytest.mark.parametrize("shape", [(2, 2), (10, 5), (4, 5), (3, 1)])
def test_impossible_boards(shape):
    with pytest.raises(ValueError, match="must be from"):
        Rules(*shape)


def test_the_oldest_mark_vanishes_before_lines_are_checked():
    position = Position(VANISHING, [0, 3, 1, 4, 8, 7, 2])
    assert str(position) == ".xxoo..ox" and position.outcome is None


def test_the_third_repetition_is_a_draw():
    circle = [0, 1, 2, 3, 5, 6, 7, 8] * 3
    assert Position(VANISHING, circle[:21]).outcome is None
    assert Position(VANISHING, circle[:22]).outcome == Outcome(None, Termination.REPETITION)


def test_exactly_the_reachable_positions_parse():
    everything, parsed = every_position(THREE), {}
    for number in range(3**9):
        cells = "".join("xo."[number // 3**place % 3] for place in range(9))
        try:
            parsed[cells] = parse_position(THREE, cells).outcome
        except ValueError:
            continue
    assert parsed == {cells: position.outcome for cells, position in everything.items()}


@given(st.sampled_from(list(BOARDS.values())), st.text() | st.text("xo. 0123,", max_size=26))
def test_any_text_is_a_position_or_a_clear_error(rules, text):
    try:
        position = parse_position(rules, text)
    except ValueError as error:
        assert str(error).isascii() and "\n" not in str(error)
    else:
        assert Position(rules, position.moves) == position


@given(positions(), st.sampled_from([" ", ",", ", ", "\t"]))
def test_a_game_is_read_back_from_either_spelling(position, gap):
    rules = position.rules
    numbers = [rules.number_of(cell) for cell in position.moves]
    assert parse_game(rules, gap.join(map(str, numbers))) == position
    if rules.gravity and len(numbers) > 1:
        assert parse_game(rules, "".join(str(number + 1) for number in numbers)) == position


@pytest.mark.parametrize(
    ("board", "text", "message"),
    [
        ("connect4", "4444444", "move 7: column 4 is full"),
        ("connect4", "3 3 3 3 3 3 3", "move 7: column 3 is full"),
        ("connect4", "4480", "move 3: column 8 is off the board; without spaces they count from 1"),
        ("connect4", "40", "move 2: column 0 is off the board; without spaces they count from 1"),
        ("connect4", "3 7", "move 2: column 7 is off the board; columns count from 0"),
        ("connect4", "12121212", "move 8: the game is over"),
        ("3x3", "4 4", "move 2: cell 4 is taken"),
        ("3x3", "4 b2", "move 2: 'b2' is not a move"),
        ("3x3", "401", "move 1: '401' is not a move"),
    ],
)
def test_a_bad_game_is_told_by_its_move_and_its_cause(board, text, message):
    with pytest.raises(ValueError, match=message):
        parse_game(BOARDS[board], text)


@pytest.mark.parametrize("text", ["4453", "44"])
def test_a_position_in_the_spelling_of_solver_sites_is_told_how_columns_are_written(text):
    with pytest.raises(ValueError, match="columns count from 0 here, with spaces"):
        parse_position(BOARDS["connect4"], text)


def test_a_board_is_known_by_the_names_that_people_give_it():
    spellings = ["Connect Four", "Connect4", "connect-4", " CONNECT_4 ", "Tic-Tac-Toe", "4 × 4"]
    assert [rules_named(name).name for name in spellings] == [*["connect4"] * 4, "3x3", "4x4"]
