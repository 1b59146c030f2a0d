"""The exercise's opponents, which never learn."""

import numpy as np
from numpy.random import Generator

from learner.game.match import Player, pick, random_player
from learner.game.rules import BOARDS, Position, Rules
from learner.textbook import classic

# Complete a line; never leave the opponent one short; then build lines and spoil theirs.
HAND_MADE_WEIGHTS = np.array([0.0, 3.0, -20.0, 1.0, -1.0, 1000.0, -1000.0])


def fixed_player(position: Position, rng: Generator) -> int:
    """The textbook learner with hand-made weights. It opens at random, so that games differ."""
    if len(position.moves) < 2 or position.outcome:
        return random_player(position, rng)
    return pick(classic.best_moves(HAND_MADE_WEIGHTS, position), rng)


OPPONENTS: dict[str, Player] = {"random": random_player, "fixed": fixed_player}


def teacher_for(rules: Rules) -> Player | None:
    """Whom `classic` trains against, unless it is told otherwise. None is itself.

    On a large board it never beats the fixed player, and beats the blocker without blocking.
    """
    return fixed_player if rules in BOARDS.values() else None
