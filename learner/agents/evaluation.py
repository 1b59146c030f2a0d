"""How an agent scores against opponents that never learn: exactly, or to a given precision."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from learner.agents.agent import Agent, Chances, evenly
from learner.game.match import Player, Score, blocker, evaluate, random_player
from learner.game.rules import Position, Rules, Side
from learner.game.zobrist import keys_after
from learner.lms import Vector

# Games are sampled, so many at a time, until each share is this close.
GAMES, PRECISION = 20, 0.02
# A board with no more cells than this has few enough positions to visit them all.
EXACT_CELLS = 9
NO_SCORE = Score(0, 0, 0)

Policy = Callable[[Position], Chances]

# The opponents that pick evenly among some moves, with those moves.
_EVEN_CHOICES: dict[Player, Callable[[Position], list[int]]] = {
    random_player: Position.legal_moves,
    blocker: Position.options,
}


def is_exact(rules: Rules) -> bool:
    return rules.cells <= EXACT_CELLS and not rules.keep


class Estimate(NamedTuple):
    """A score, as the mean of playing X and O. It is within `error` 19 times in 20."""

    score: Score = NO_SCORE
    games: int = 0
    error: float = 1.0


def refine(
    estimate: Estimate, rules: Rules, agent: Agent, opponent: Player, seed: int = 0
) -> Estimate:
    """The exact score where there is one to be had, or else the estimate after a few more games."""
    if is_exact(rules) and agent.symmetric and opponent in _EVEN_CHOICES:
        moves = _EVEN_CHOICES[opponent]
        score = exact_score(rules, agent.chances, lambda position: evenly(moves(position)))
        return Estimate(score, error=0)
    more = evaluate(rules, agent, opponent, GAMES, np.random.default_rng([seed, estimate.games]))
    counts = np.rint(estimate.games * np.array(estimate.score) + GAMES * np.array(more))
    games = estimate.games + GAMES
    # Agresti and Coull's interval, which holds near 0 and 1 too.
    shares = (counts + 2) / (games + 4)
    error = 2 * np.sqrt(shares * (1 - shares) / (games + 4)).max()
    return Estimate(Score(*(counts / games).tolist()), games, float(error))


def score_against(
    rules: Rules, agent: Agent, opponent: Player, error: float = PRECISION, seed: int = 0
) -> Score:
    """The score, to within `error`. A lopsided match takes 140 games, and an even one 2,500."""
    estimate = Estimate()
    while estimate.error > error:
        estimate = refine(estimate, rules, agent, opponent, seed)
    return estimate.score


def exact_score(rules: Rules, player: Policy, opponent: Policy) -> Score:
    """Adds up every way that a game can go. Both players must treat mirror images alike."""
    known: dict[tuple[Side, int], Vector] = {}
    endings = dict(zip((1, 0, -1), np.eye(3), strict=True))

    def shares(position: Position, side: Side) -> Vector:
        if position.outcome:
            return endings[position.outcome.value_for(side)]
        chances = (player if position.turn is side else opponent)(position)
        keys = keys_after(position, list(chances))
        for cell, key in zip(chances, keys, strict=True):
            if (side, key) not in known:
                known[side, key] = shares(position.play(cell), side)
        mean: Vector = np.dot(list(chances.values()), [known[side, key] for key in keys])
        return mean

    return Score(*np.mean([shares(Position(rules), side) for side in Side], axis=0).tolist())
