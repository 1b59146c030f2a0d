"""Chances, blind spots and practice. The people here are simulated."""

from functools import cache
from math import comb

import numpy as np
import pytest

from learner.analysis.coach import Count, Played, assess, p_value
from learner.analysis.practice import mistakes, spelling, turned
from learner.analysis.tactics import BLOCKS, Skill, chances_at, turns_of
from learner.game.notation import parse_game
from learner.game.rules import BOARDS, Position, Side, cells_of, mask_of
from tests.support.careless import (
    EVEN,
    LIKE_PEOPLE,
    Careless,
    blind_spots,
    games_of,
    move_values,
    planted,
)

SMALL = BOARDS["3x3"]
FALLING = BOARDS["connect4"]
every_board = pytest.mark.parametrize("rules", BOARDS.values(), ids=lambda r: r.name)


@cache
def crowd(rules, diagonals=False):
    player = Careless(LIKE_PEOPLE if diagonals else EVEN)
    return games_of(player, rules, 300, np.random.default_rng(0))


def people(player, rules, count, seed=1):
    rng = np.random.default_rng(seed)
    return [games_of(player, rules, 60, rng) for _ in range(count)]


@pytest.mark.parametrize(
    ("rules", "numbers", "skill", "right"),
    [
        (SMALL, [0, 4, 1], Skill.ROW, [2]),
        (SMALL, [0, 4, 3], Skill.COLUMN, [6]),
        (SMALL, [2, 0, 4], Skill.DIAGONAL, [6]),
        (SMALL, [0, 3, 1, 4], Skill.WIN, [2]),
        (SMALL, [0, 4, 8], Skill.FORK, [1, 3, 5, 7]),
        (SMALL, [0, 1, 4, 8, 6], None, None),
        (FALLING, [0, 1, 0, 1, 0], Skill.COLUMN, [0]),
        (FALLING, [2, 2, 3], Skill.FORK, [1, 4]),
        (FALLING, [0, 1, 2, 0, 6, 1, 6, 2], Skill.GIFT, [0, 1, 2, 4, 5, 6]),
    ],
)
def test_a_chance_has_its_kind_and_its_right_moves(rules, numbers, skill, right):
    found = chances_at(Position.from_numbers(rules, numbers))[:1]
    assert [(c.skill, sorted(map(rules.number_of, cells_of(c.right)))) for c in found] == (
        [(skill, right)] if skill else []
    )


@every_board
def test_the_shortcut_finds_the_forks_that_trying_every_reply_finds(rules):
    def forks(position):
        return any(
            not after.outcome and after.threats().bit_count() > 1 and not after.winning_cells()
            for after in map(position.play, position.legal_moves())
        )

    for game in games_of(Careless(EVEN), rules, 6, np.random.default_rng(2)):
        for position in Position(rules, game.moves).history()[2:-1]:
            if position.winning_cells() or position.threats():
                continue
            after = {cell: position.play(cell) for cell in position.legal_moves()}
            gifts = mask_of(c for c, p in after.items() if rules.gravity and p.winning_cells())
            wrong = mask_of(c for c, p in after.items() if forks(p)) & ~gifts
            expected = {Skill.GIFT: gifts, Skill.FORK: wrong}
            assert {chance.skill: chance.wrong for chance in chances_at(position)} == {
                skill: cells
                for skill, cells in expected.items()
                if cells and position.free & ~gifts & ~wrong
            }


def test_the_wrong_first_replies_are_exactly_those_that_lose():
    assert chances_at(Position(SMALL)) == []
    for start in map(Position(SMALL).play, range(9)):
        losing = [cell for cell in start.legal_moves() if move_values(start)[cell] < 0]
        assert [(c.skill, cells_of(c.wrong)) for c in chances_at(start)] == [(Skill.FORK, losing)]


def test_the_p_value_with_an_endless_sample_is_the_binomial_tail():
    tail = sum(comb(14, k) * 0.3**k * 0.7 ** (14 - k) for k in range(9, 15))
    assert p_value(Count(9, 14), 0.3, 1e7) == pytest.approx(tail, rel=1e-3)
    assert p_value(Count(9, 14), 0.3, 10) > 3 * tail
    assert p_value(Count(0, 5000), 0.3, 10) == pytest.approx(1)


@pytest.mark.parametrize("skill", [*BLOCKS, Skill.WIN, Skill.OPENING])
def test_a_planted_weakness_is_found_nine_times_in_ten_with_a_crowd_or_alone(skill):
    weak = people(planted(skill), SMALL, 20)
    for others in (crowd(SMALL), []):
        assert sum(skill in blind_spots(games, others) for games in weak) >= 18


@pytest.mark.parametrize(("skill", "rules"), [(Skill.FORK, SMALL), (Skill.GIFT, FALLING)])
def test_careless_quiet_moves_are_found_with_a_crowd_or_alone(skill, rules):
    weak = people(planted(skill), rules, 5)
    for others in (crowd(rules), []):
        assert sum(skill in blind_spots(games, others) for games in weak) == 5


def test_a_weakness_is_invented_for_at_most_one_in_twenty():
    ordinary = people(Careless(EVEN), SMALL, 60)
    for others in (crowd(SMALL), crowd(SMALL)[:5], []):
        assert sum(bool(blind_spots(games, others)) for games in ordinary) <= 3
    assert sum(any(f.earlier for f in assess(games, [])) for games in ordinary) <= 3


def test_missing_diagonals_as_everyone_does_is_no_blind_spot():
    typical = people(Careless(LIKE_PEOPLE), SMALL, 40)
    assert sum(bool(blind_spots(games, crowd(SMALL, diagonals=True))) for games in typical) <= 2
    # The control: the same people do stand out in a crowd that sees diagonals.
    assert sum(Skill.DIAGONAL in blind_spots(games, crowd(SMALL)) for games in typical) >= 15


def test_someone_who_misses_everything_is_told_so_even_alone():
    (games,) = people(Careless(EVEN | dict.fromkeys(BLOCKS, 0.8)), SMALL, 1)
    assert blind_spots(games, []) >= set(BLOCKS)


def test_a_mended_weakness_is_an_improvement_and_no_longer_a_blind_spot():
    weak, sound = people(planted(Skill.ROW), SMALL, 10), people(Careless(EVEN), SMALL, 10)
    mended = relapsed = 0
    for bad, good in zip(weak, sound, strict=True):
        mended += any(
            f.skill is Skill.ROW and f.earlier and not f.blind_spot for f in assess(good + bad, [])
        )
        relapsed += any(f.earlier for f in assess(bad + good, []))
    assert (mended >= 8, relapsed) == (True, 0)


def test_no_games_and_games_without_a_move_claim_nothing():
    assert assess([], []) == assess([Played(SMALL, (), Side.O, False)], []) == []


@every_board
def test_every_mistake_can_be_practised_from_any_side(rules):
    rng = np.random.default_rng(3)
    games = games_of(Careless(dict.fromkeys(EVEN, 0.5)), rules, 12, rng)
    found = mistakes(games)
    slips = {spelling(c.position) for game in games for c, missed in game.chances() if missed}
    assert slips and slips <= set(found)
    for moves in found:
        shown = turned(rules, moves, rng)
        assert spelling(shown) == moves and chances_at(shown)
    assert len({turned(rules, max(found, key=len), rng) for _ in range(20)}) > 1


@pytest.mark.parametrize(
    ("game", "side", "skill"),
    [
        ("121217374756563", Side.X, Skill.WIN),
        ("121217374756563", Side.O, Skill.COLUMN),
        ("44343737", Side.O, Skill.FORK),
    ],
)
def test_what_is_left_for_turn_after_turn_is_one_miss(game, side, skill):
    final = parse_game(FALLING, game)
    turns = [chances_at(position) for position, _ in turns_of(final, side)]
    assert sum(chance.skill is skill for chances in turns for chance in chances) > 1
    played = Played(FALLING, final.moves, side, lost=False)
    (finding,) = [each for each in assess([played], []) if each.skill is skill]
    assert (finding.own.missed, finding.own.of) == (1, 1)
    practised = [chances_at(Position(FALLING, moves))[-1] for moves in mistakes([played])]
    assert [chance.skill for chance in practised].count(skill) == 1


def test_moves_that_were_set_up_are_not_counted_again():
    game = Played(SMALL, (4, 1, 0, 2, 8), Side.O, lost=True)
    assert [len(moves) for moves in mistakes([game])] == [1, 3]
    assert [len(moves) for moves in mistakes([game._replace(set_up=2)])] == [3]


def test_a_block_that_lets_the_opponent_win_above_it_is_no_chance():
    stacked = parse_game(FALLING, "17172626313")
    assert stacked.threats().bit_count() == 1 and chances_at(stacked) == []


def test_fifteen_forks_in_37_are_a_blind_spot_for_someone_alone():
    allowed, avoided = (Played(SMALL, (4, reply), Side.O, False) for reply in (1, 0))
    games = [allowed, avoided] * 15 + [avoided] * 7
    assert blind_spots(games, []) == {Skill.FORK}


@pytest.mark.parametrize(
    ("board", "first", "reply", "blamed"),
    [("3x3", 4, 1, True), ("4x4", 0, 5, False), ("connect4", 3, 3, False)],
)
def test_an_opening_is_blamed_only_if_another_is_better(board, first, reply, blamed, monkeypatch):
    monkeypatch.setattr("learner.analysis.evaluator.BUDGET", 2000)
    rules = BOARDS[board]
    moves = Position.from_numbers(rules, [first, reply]).moves
    games = [Played(rules, moves, Side.O, True), Played(rules, moves, Side.X, False)] * 13
    assert (Skill.OPENING in blind_spots(games, [])) is blamed


def test_the_worst_comes_first_though_not_for_a_single_miss():
    forked = Played(SMALL, (4, 1), Side.O, False)
    passed_up, unblocked = (
        Played(SMALL, m, Side.X, False) for m in [(0, 3, 1, 4, 8), (0, 3, 8, 4, 7)]
    )
    findings = assess([passed_up] * 6 + [forked] * 5 + [unblocked], [])
    assert findings[0].skill is Skill.WIN
    assert (findings[-1].skill, findings[-1].own.rate) == (Skill.ROW, 1)
