"""How well the pupil plays whole games: against a rival, and against every line of play."""

from collections import Counter
from itertools import product

import numpy as np
from numpy.random import Generator

from learner.agents.evaluation import is_exact
from learner.game.match import Player, Score, play_game, random_player
from learner.game.rules import Position, Side
from learner.game.zobrist import keys_after
from learner.pupil.agent import PupilAgent

# As many as Connect Four has pairs of first moves, from each side.
MATCH_GAMES = 98


def match(pupil: PupilAgent, rival: Player, seed: int = 0) -> Score:
    """From the empty board, two greedy players would repeat a few games, so the openings vary."""
    rng, results = np.random.default_rng(seed), Counter[int]()
    for side in Side:
        for opening in _openings(pupil, side, rng):
            _, outcome = play_game(opening, {side: pupil, side.other: rival}, rng)
            results[outcome.value_for(side)] += 1
    games = results.total()
    return Score(won=results[1] / games, drawn=results[0] / games, lost=results[-1] / games)


def _openings(pupil: PupilAgent, side: Side, rng: Generator) -> list[Position]:
    """Where marks fall, every pair of first moves.

    Elsewhere one bad first move can lose, so the pupil chooses its own, and the rival's is random.
    """
    rules = pupil.rules
    if rules.gravity:
        pairs = product(range(rules.columns), repeat=2)
        return [Position.from_numbers(rules, pair) for pair in pairs]
    openings = []
    for _ in range(MATCH_GAMES // 2):
        position = Position(rules)
        if side is Side.X:
            position = position.play(pupil(position, rng))
        openings.append(position.play(random_player(position, rng)))
    return openings


def points(score: Score) -> float:
    """The share of a match's points, where a draw is half a win."""
    return score.won + score.drawn / 2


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
