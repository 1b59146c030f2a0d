"""Chances: the moments of a game when some moves were plainly right, and others plainly wrong."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from learner.game.rules import Position, Rules, Side, cells_of, mask_of
from learner.search.solver import Solver


class Skill(StrEnum):
    """What a chance asks for. The first three are blocks, by the direction of the line."""

    ROW = "row"
    COLUMN = "column"
    DIAGONAL = "diagonal"
    WIN = "win"
    # Not allowing a move that makes two threats at once.
    FORK = "fork"
    # Not playing just under the cell where the opponent wins.
    GIFT = "gift"
    # Judged by the games lost after a first move, so no position is a chance of this kind.
    OPENING = "opening"


BLOCKS = (Skill.ROW, Skill.COLUMN, Skill.DIAGONAL)


class Played(NamedTuple):
    """One person's part in a finished game."""

    rules: Rules
    moves: tuple[int, ...]
    side: Side
    lost: bool


class Chance(NamedTuple):
    """`wrong` are the cells that miss it, and `right` those with no plain fault at all."""

    skill: Skill
    position: Position
    right: int
    wrong: int

    def missed_by(self, cell: int) -> bool:
        return bool(self.wrong >> cell & 1)


def chances_in(game: Played) -> Iterator[tuple[Chance, bool]]:
    """Each chance that the person had, and whether they missed it."""
    position = Position(game.rules)
    for cell in game.moves:
        if position.turn is game.side:
            for chance in chances_at(position):
                yield chance, chance.missed_by(cell)
        position = position.play(cell)


def chances_at(position: Position) -> list[Chance]:
    """There is none when every move is as good as any other, as against two threats."""
    if position.outcome:
        return []
    free = position.free
    if wins := position.winning_cells():
        found = [Chance(Skill.WIN, position, wins, free & ~wins)]
    elif threats := position.threats():
        skill = threat_direction(position)
        # A block that itself lets the opponent win is no better than any other move.
        saves = skill and not _wins_at_once(position.play(threats.bit_length() - 1))
        found = [Chance(skill, position, threats, free & ~threats)] if skill and saves else []
    else:
        gifts, forks = _careless_moves(position)
        right = free & ~gifts & ~forks
        found = [
            Chance(Skill.GIFT, position, right, gifts),
            Chance(Skill.FORK, position, right, forks),
        ]
    return [chance for chance in found if chance.right and chance.wrong]


def is_forked(position: Position) -> bool:
    """Whether the player to move faces two threats, and has no win of their own."""
    if position.outcome:
        return False
    return position.threats().bit_count() > 1 and not position.winning_cells()


def is_open_three(forked: Position) -> bool:
    """Whether one row of three marks makes two of the threats, at its two ends."""
    rules, threats = forked.rules, forked.threats()
    threes = [
        line & forked.theirs
        for line in rules.line_masks
        if line & threats and (line & forked.theirs).bit_count() == 3
    ]
    return rules.line == 4 and len(set(threes)) < len(threes)


def survives(position: Position, cell: int) -> bool:
    """Whether the opponent cannot force a line within two moves of this one."""
    after = position.play(cell)
    if after.outcome or after.winning_cells():
        return bool(after.outcome)
    rules, replies = position.rules, after.free
    if not rules.keep:
        waiting, forking = _dangers(position._replace(mine=after.theirs))
        # A quiet move wins only by uncovering a threat, or by leaving just one column to play.
        if not waiting and replies.bit_count() > 2:
            replies &= forking
    return not any(_is_trapped(after.play(reply)) for reply in cells_of(replies))


def _is_trapped(position: Position) -> bool:
    """Whether every move lets the opponent win at once."""
    options = [] if position.outcome else position.options()
    return bool(options) and all(_wins_at_once(position.play(cell)) for cell in options)


def _wins_at_once(position: Position) -> bool:
    return not position.outcome and bool(position.winning_cells())


def threat_direction(position: Position) -> Skill | None:
    """Which way the opponent's threat runs. None unless there is one cell, and one way."""
    threats, rules = position.threats(), position.rules
    if threats.bit_count() != 1:
        return None
    marks = position.theirs & ~position.leaving(1) | threats
    lines = rules.lines_through[threats.bit_length() - 1]
    directions = {_direction(rules, line) for line in lines if line & marks == line}
    return directions.pop() if len(directions) == 1 else None


def _direction(rules: Rules, line: int) -> Skill:
    first, second, *_ = (divmod(cell, rules.columns) for cell in cells_of(line))
    if first[0] == second[0]:
        return Skill.ROW
    return Skill.COLUMN if first[1] == second[1] else Skill.DIAGONAL


def _careless_moves(position: Position) -> tuple[int, int]:
    """With no threat on the board: the moves that allow a win, and those that allow a fork."""
    if len(position.moves) < 2:
        return 0, _doomed_first_moves(position)
    waiting, forking = _dangers(position)
    gifts = forks = 0
    for cell in position.legal_moves() if waiting or forking else ():
        after = position.play(cell)
        if after.outcome:
            continue
        if after.free & waiting and position.rules.gravity:
            gifts |= 1 << cell
        elif any(is_forked(after.play(reply)) for reply in cells_of(after.free & forking)):
            forks |= 1 << cell
    return gifts, forks


def _dangers(position: Position) -> tuple[int, int]:
    """The cells that complete a line of the opponent's, and those that might make two such.

    Only these replies need trying, which spares nearly all of the work on a large board.
    """
    staying = position.theirs & ~position.leaving(1) & ~position.leaving(3)
    in_the_way = position.mine & ~position.leaving()
    waiting, partners = 0, defaultdict[int, int](int)
    for line in position.rules.line_masks:
        if not line & in_the_way:
            missing = line & ~staying
            if missing.bit_count() == 1:
                waiting |= missing
            elif missing.bit_count() == 2:
                for cell in cells_of(missing):
                    partners[cell] |= missing & ~(1 << cell)
    return waiting, mask_of(c for c, made in partners.items() if (made | waiting).bit_count() > 1)


@lru_cache(maxsize=256)
def _doomed_first_moves(position: Position) -> int:
    """On a small board, most forks begin here: a threat, the block that it forces, and the fork."""
    if position.rules.line > 3 or position.rules.keep:
        return 0
    solver = Solver(position.rules, budget=sys.maxsize)
    return mask_of(c for c in position.legal_moves() if solver.can_win(position.play(c), 3))
