"""What plainly happened in a finished game. It looks one move ahead, so it takes microseconds."""

from collections.abc import Sequence
from typing import NamedTuple

from learner.board import Position, Side
from learner.chances import Skill, is_forked, threat_direction


class Slip(NamedTuple):
    """Why a game was lost. `ply` is the loser's last free choice."""

    skill: Skill
    ply: int


class Alertness(NamedTuple):
    """The plies at which one side met a threat, and those at which it passed up a win."""

    blocked: list[int]
    unblocked: list[int]
    passed_up: list[int]


def losing_slip(history: Sequence[Position]) -> Slip | None:
    """None unless the game ended with a line, for one plain reason."""
    final = history[-1]
    if not final.outcome or not final.outcome.winner:
        return None
    ply = len(final.moves) - 2
    last_turn, winning_cell = history[ply], 1 << final.moves[-1]
    if last_turn.winning_cells():
        return Slip(Skill.WIN, ply)
    if not last_turn.threats() & winning_cell:
        return Slip(Skill.GIFT, ply)
    if not is_forked(last_turn):
        direction = threat_direction(last_turn)
        return Slip(direction, ply) if direction else None
    choice = ply - 2
    if choice < 0 or history[choice].threats() & ~(1 << final.moves[choice]):
        # One of the two threats was old, so no single move made the fork.
        return None
    while choice > 1 and history[choice].threats() >> final.moves[choice] & 1:
        choice -= 2
    return Slip(Skill.FORK, choice)


def alertness(history: Sequence[Position], side: Side) -> Alertness:
    found, moves = Alertness([], [], []), history[-1].moves
    for ply in range(side is Side.O, len(moves), 2):
        position, played = history[ply], 1 << moves[ply]
        if wins := position.winning_cells():
            if not wins & played:
                found.passed_up.append(ply)
        elif threats := position.threats():
            (found.blocked if threats == played else found.unblocked).append(ply)
    return found
