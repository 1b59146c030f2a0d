"""How well the pupil plays whole games: against a rival, and against every line of play."""

from collections import Counter
from itertools import product

import numpy as np

from learner.agents.evaluation import is_exact, score_against
from learner.game.match import Player, Score, blocker, evaluate, play_game
from learner.game.rules import Position, Side
from learner.game.zobrist import keys_after
from learner.pupil.agent import PupilAgent

# As many as Connect Four has pairs of first moves, from each side.
MATCH_GAMES = 98


def match(pupil: PupilAgent, rival: Player, seed: int = 0) -> Score:
    """Half of the games on each side. Against the blocker on 3x3, the score is exact.

    Where marks fall, they open with each pair of first moves, or two greedy players would repeat
    a few games. Elsewhere a first move can already lose, so the players choose their own.
    """
    rules, rng = pupil.rules, np.random.default_rng(seed)
    if is_exact(rules) and rival is blocker:
        return score_against(rules, pupil, blocker)
    if not rules.gravity:
        return evaluate(rules, pupil, rival, MATCH_GAMES, rng)
    results = Counter[int]()
    for side, first_moves in product(Side, product(range(rules.columns), repeat=2)):
        opening = Position.from_numbers(rules, first_moves)
        _, outcome = play_game(opening, {side: pupil, side.other: rival}, rng)
        results[outcome.value_for(side)] += 1
    games = results.total()
    return Score(won=results[1] / games, drawn=results[0] / games, lost=results[-1] / games)


def lines_that_beat(pupil: PupilAgent) -> int | None:
    """How many different games it could lose. None if the board is too large to try them all."""
    if not is_exact(pupil.rules):
        return None
    return sum(_lost_lines(pupil, side, Position(pupil.rules), {}) for side in Side)


def _lost_lines(pupil: PupilAgent, side: Side, position: Position, known: dict[int, int]) -> int:
    if position.outcome:
        return int(position.outcome.winner is side.other)
    cells = pupil.candidates(position) if position.turn is side else position.legal_moves()
    keys = keys_after(position, cells)
    for cell, key in zip(cells, keys, strict=True):
        if key not in known:
            known[key] = _lost_lines(pupil, side, position.play(cell), known)
    return sum(known[key] for key in keys)
