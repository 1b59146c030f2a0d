"""The heavy work of training: weights in, weights out. It touches no database."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from bot.storage.weights import Stored
from learner import classic
from learner.board import Rules
from learner.brain import Brain, Level
from learner.measure import extend_curve, win_rates
from learner.model import Vector
from learner.opponents import SPARRING

PATTERN_LEVELS = (Level.EASY, Level.MEDIUM, Level.MASTER)
FINDINGS_KEPT = 200

Progress = Callable[[int], object]


def _measure(stored: Stored, brain: Brain, levels: Sequence[Level], rng: Generator) -> None:
    curves = stored.notes.setdefault("curves", {})
    for level in levels:
        point = stored.notes.get("trained", 0), win_rates(stored.rules, brain, level, rng)
        curves[level] = extend_curve(curves.get(level, []), point)


def train_classic(stored: Stored, games: int, against: str, seed: int) -> Stored:
    rng = np.random.default_rng(seed)
    brain = Brain(stored.vector, np.empty(0), np.empty(0))
    if "curves" not in stored.notes:
        _measure(stored, brain, [Level.CLASSIC], rng)
    classic.train(stored.vector, stored.rules, games, SPARRING.get(against), rng)
    stored.notes["trained"] = stored.notes.get("trained", 0) + games
    _measure(stored, brain, [Level.CLASSIC], rng)
    return stored


def train_patterns(
    draft: Stored,
    safe: Stored,
    appeal: Vector,
    lost_games: list[tuple[int, ...]],
    games: int,
    against: str,
    seed: int,
    progress: Progress = int,
) -> tuple[Stored, Stored | None]:
    """The draft after one round, and the weights to put in play if they passed the audit.

    To pass is to have no more holes than the weights in play; so once those have none, none.
    """
    from learner.training import train_round  # loads numba, which only training needs

    rng, trained = np.random.default_rng(seed), draft.notes.get("trained", 0)
    if "curves" not in draft.notes:
        _measure(draft, Brain(np.empty(0), safe.vector, appeal), PATTERN_LEVELS, rng)
    candidate, audit = train_round(
        draft.rules,
        draft.vector,
        trained,
        games,
        rng,
        findings=[tuple(line) for line in draft.notes.get("findings", [])],
        lost_games=lost_games,
        opponent=SPARRING.get(against),
        progress=progress,
    )
    draft.notes.update(trained=trained + games, findings=audit.findings[:FINDINGS_KEPT])
    promoted = None
    if audit.holes <= safe.notes.get("holes", audit.holes):
        notes = {"holes": audit.holes, "trained": trained + games}
        promoted = safe._replace(vector=candidate, notes=notes)
    _measure(draft, Brain(np.empty(0), (promoted or safe).vector, appeal), PATTERN_LEVELS, rng)
    return draft, promoted


def rehearse(
    rules: Rules, safe: Vector, appeal: Vector, habits: Vector, games: int, seed: int
) -> Vector:
    from learner import training

    training.rehearse(rules, safe, appeal, habits, games, np.random.default_rng(seed))
    return appeal
