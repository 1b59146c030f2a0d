"""Tactics: wins, blocks and forks, and the short forced wins that a look ahead can prove.

A *threat* is a cell where the opponent would complete a line, and a *fork* is a move that makes
two. "In n moves" counts only the winner's. Nothing here rests on learned weights.
"""

from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from learner.game.rules import Position, Rules, Side, cells_of, mask_of
from learner.search.solver import Solver

# A quick win takes at most this many moves.
QUICK = 3
# The positions that the solver may visit for one question, and for all of a game's.
BUDGET_EACH, BUDGET = 2_500, 15_000
# A win in three on 25 cells visits fewer positions than this, whatever is played.
THOROUGH_BUDGET = 1_000_000


class Skill(StrEnum):
    """What a position asks for. The first three are blocks, by the direction of the line."""

    ROW = "row"
    COLUMN = "column"
    DIAGONAL = "diagonal"
    WIN = "win"
    # Not allowing a fork.
    FORK = "fork"
    # Not playing just under the cell where the opponent wins.
    GIFT = "gift"
    # Judged by the games lost after a first move, so no position is a chance of this kind.
    OPENING = "opening"


BLOCKS = (Skill.ROW, Skill.COLUMN, Skill.DIAGONAL)


class Chance(NamedTuple):
    """A test of a skill. The `wrong` cells miss it, and the `right` have no plain fault at all."""

    skill: Skill
    position: Position
    right: int
    wrong: int

    def missed_by(self, cell: int) -> bool:
        return bool(self.wrong >> cell & 1)


class Slip(NamedTuple):
    """Why a game was lost. `ply` is the loser's last free choice."""

    skill: Skill
    ply: int


class Tactics:
    """Finds forced wins. What it cannot settle within its search budget is None, or not claimed."""

    def __init__(self, rules: Rules, budget: int = BUDGET, each: int = BUDGET_EACH) -> None:
        self._solver = Solver(rules, budget)
        self._each = each

    @classmethod
    def thorough(cls, rules: Rules) -> "Tactics":
        """With budget enough to find every quick win in one position."""
        return cls(rules, THOROUGH_BUDGET, THOROUGH_BUDGET)

    def can_win(self, position: Position, within: int) -> bool | None:
        return self._solver.attempt(lambda: self._solver.can_win(position, within), self._each)

    def move_wins(self, position: Position, cell: int, within: int | None = None) -> bool | None:
        """Whether this move forces a line. It is itself the first of the `within` moves."""
        after = position.play(cell)
        if within == 1:
            return bool(after.winning_line())
        rest = None if within is None else within - 1
        return self._solver.attempt(lambda: self._solver.is_lost(after, rest), self._each)

    def winning_moves(self, position: Position, within: int) -> list[int]:
        return [cell for cell in position.options() if self.move_wins(position, cell, within)]

    def soonest_win(self, position: Position, within: int = QUICK) -> int:
        """The fewest moves in which the player to move can force a line, or else 0."""
        if position.winning_cells() and not position.outcome:
            return 1
        return next((n for n in range(2, within + 1) if self.can_win(position, n)), 0)

    def passed_up(self, position: Position, cell: int) -> int:
        """The length of the quick win that this move gives up, or else 0."""
        moves = self.soonest_win(position)
        if moves and self.move_wins(position, cell, moves) is False:
            return moves
        return 0

    def escapes(self, position: Position, loss_in: int) -> list[int]:
        """The moves that put off a loss by more than one move."""
        options = position.options()
        return [c for c in options if self.can_win(position.play(c), loss_in + 1) is False]

    def best_move(self, position: Position, cells: Sequence[int], within: int = QUICK) -> int:
        """The one that wins soonest, or else holds out longest."""
        moves = self.soonest_win(position, within)
        wins = self.winning_moves(position, moves) if moves else []
        if wins:
            return wins[0]
        return max(cells, key=lambda c: self.soonest_win(position.play(c), within) or within + 1)


def turns_of(final: Position, side: Side, set_up: int = 0) -> list[tuple[Position, int]]:
    """Each position in which `side` chose a move, and that move. The first `set_up` were given."""
    turns = list(zip(final.history(), final.moves, strict=False))[set_up:]
    return [(position, cell) for position, cell in turns if position.turn is side]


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


def urgent_skill(position: Position) -> Skill | None:
    """Taking a win, or else blocking. None unless the threat is of one cell, in one direction."""
    if position.winning_cells():
        return Skill.WIN
    threats, rules = position.threats(), position.rules
    if threats.bit_count() != 1:
        return None
    marks = position.theirs & ~position.leaving(1) | threats
    directions = {
        direction
        for line, direction in zip(rules.line_masks, rules.directions, strict=True)
        if line & threats and line & marks == line
    }
    return Skill(directions.pop()) if len(directions) == 1 else None


def chances_at(position: Position) -> list[Chance]:
    """What a position tests: nothing, if every move is as good, as against two threats."""
    if position.outcome:
        return []
    right = position.urgent_cells()
    if right:
        skill = urgent_skill(position)
        # A block that itself lets the opponent win is no better than any other move.
        if not skill or _wins_at_once(position.play(right.bit_length() - 1)):
            return []
        wrong = {skill: position.free & ~right}
    else:
        gifts, forks = _careless_moves(position)
        right = position.free & ~gifts & ~forks
        wrong = {Skill.GIFT: gifts, Skill.FORK: forks}
    if not right:
        return []
    return [Chance(skill, position, right, cells) for skill, cells in wrong.items() if cells]


def _careless_moves(position: Position) -> tuple[int, int]:
    """With no threat on the board: the moves that allow a win, and those that allow a fork."""
    if len(position.moves) < 2:
        return 0, _doomed_first_moves(position)
    waiting, forking = _dangers(position)
    if not waiting and not forking:
        return 0, 0
    gifts = forks = 0
    for cell in position.legal_moves():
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
    waiting = 0
    # For each cell, the threats that a mark there would make.
    partners: defaultdict[int, int] = defaultdict(int)
    for line in position.rules.line_masks:
        if not line & in_the_way:
            missing = line & ~staying
            if missing.bit_count() == 1:
                waiting |= missing
            elif missing.bit_count() == 2:
                for cell in cells_of(missing):
                    partners[cell] |= missing & ~(1 << cell)
    forking = [cell for cell, made in partners.items() if (made | waiting).bit_count() > 1]
    return waiting, mask_of(forking)


@lru_cache(maxsize=256)
def _doomed_first_moves(position: Position) -> int:
    """On a small board, most forks begin here: a threat, the block that it forces, and the fork."""
    if position.rules.line > 3 or position.rules.keep:
        return 0
    tactics = Tactics(position.rules)
    return mask_of(c for c in position.legal_moves() if tactics.can_win(position.play(c), 3))


def losing_slip(history: Sequence[Position]) -> Slip | None:
    """The one plain reason for a game's line, if it has one. It is quick enough for a click.

    A win at once is put down to the move before it only if another would have held out.
    """
    final = history[-1]
    if not final.outcome or not final.outcome.winner:
        return None
    ply = len(final.moves) - 2
    last_turn = history[ply]
    if not is_forked(last_turn):
        overlooked = last_turn.winning_cells() or last_turn.threats() >> final.moves[-1] & 1
        skill = urgent_skill(last_turn) if overlooked else Skill.GIFT
        avoidable = any(survives(last_turn, cell) for cell in last_turn.options())
        return Slip(skill, ply) if skill and avoidable else None
    choice = ply - 2
    if choice < 0 or history[choice].threats() & ~(1 << final.moves[choice]):
        # One of the two threats was old, so no single move made the fork.
        return None
    while choice > 1 and history[choice].threats() >> final.moves[choice] & 1:
        choice -= 2  # a forced block was no choice
    return Slip(Skill.FORK, choice)


def survives(position: Position, cell: int) -> bool:
    """Whether, after this move, the opponent cannot force a line in two. It needs no solver."""
    after = position.play(cell)
    if after.outcome:
        return True
    if after.winning_cells():
        return False
    return not any(_is_trapped(after.play(reply)) for reply in after.options())


def _is_trapped(position: Position) -> bool:
    """Whether every move lets the opponent win at once."""
    if position.outcome:
        return False
    return all(_wins_at_once(position.play(cell)) for cell in position.options())


def _wins_at_once(position: Position) -> bool:
    return not position.outcome and bool(position.winning_cells())
