"""The heavy work of training: weights in, weights out. It touches no database."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bot.training.checkpoints import ClassicMetadata, DraftMetadata, SafeMetadata
from bot.training.store import Stored
from learner.brain import Brain, Level
from learner.definition import Line, Practice, Progress
from learner.game.match import Player, Score
from learner.game.rules import Position, Rules
from learner.lms import Vector, Weights
from learner.measure import PRECISION, Estimate, Point, extend_curve, refine
from learner.textbook import classic
from learner.variants import variant_for, variant_of

FINDINGS_KEPT = 200
# The baseline of the learning curves.
BEGINNER = "blocker"
# A rise in the share of games lost that is more than chance.
HARM = 0.03
# At a fixed rate the weights never settle, so a round can end on bad ones.
MOST_MENDING_ROUNDS = 4
# How close a curve's first point is. More would hold up a board's first round for seconds.
ROUGH = 0.05


class Assignment(NamedTuple):
    """No `opponent` means self-play."""

    games: int
    opponent: Player | None
    seed: int


class RoundResult(NamedTuple):
    """`promoted` are the weights to put in play, if the round's best passed the gate."""

    draft: Stored[DraftMetadata]
    promoted: Stored[SafeMetadata] | None


def train_classic(
    stored: Stored[ClassicMetadata], assignment: Assignment
) -> Stored[ClassicMetadata]:
    rules, vector, metadata = stored.rules, stored.vector.copy(), stored.metadata
    games, opponent, seed = assignment
    classic.train(vector, rules, games, opponent, np.random.default_rng(seed))
    metadata = replace(metadata, trained=metadata.trained + games)
    if variant_of(rules):
        score, curve = _classic_score(rules, vector), metadata.curves.get(Level.CLASSIC)
        if not curve:
            curve = [(0, {BEGINNER: _classic_score(rules, classic.initial_weights(), ROUGH).won})]
        curve = extend_curve(curve, (metadata.trained, {BEGINNER: score.won}))
        metadata = replace(metadata, lost=score.lost, curves={Level.CLASSIC: curve})
    return stored._replace(vector=vector, metadata=metadata)


def mend_classic(
    stored: Stored[ClassicMetadata], assignment: Assignment
) -> Stored[ClassicMetadata]:
    """What people taught stands, unless `classic` now loses more than it did after training."""
    usual = stored.metadata.lost
    if usual is not None and _classic_score(stored.rules, stored.vector).lost <= usual + HARM:
        return stored
    for number in range(MOST_MENDING_ROUNDS):
        stored = train_classic(stored, assignment._replace(seed=assignment.seed + number))
        lost = stored.metadata.lost
        if usual is None or lost is None or lost <= usual + HARM:
            break
    return stored


def train_patterns(
    draft: Stored[DraftMetadata],
    safe: Stored[SafeMetadata],
    lost_games: list[Line],
    assignment: Assignment,
    progress: Progress = int,
) -> RoundResult:
    rules, variant = draft.rules, variant_for(draft.rules)
    practice = Practice(
        trained=draft.metadata.trained,
        games=assignment.games,
        in_play=safe.vector,
        holes_in_play=safe.metadata.holes,
        findings=[tuple(line) for line in draft.metadata.findings],
        lost_games=lost_games,
        opponent=assignment.opponent,
        progress=progress,
    )
    verdict = variant.train_round(draft.vector, practice, np.random.default_rng(assignment.seed))
    trained, promoted = practice.trained + practice.games, None
    curves: Mapping[str, list[Point]] = draft.metadata.curves
    if verdict.passed:
        won = _master_wins(rules, verdict.candidate)
        if not (curve := curves.get(Level.MASTER)):
            curve = [(safe.metadata.trained, _master_wins(rules, safe.vector, ROUGH))]
        curves = {Level.MASTER: extend_curve(curve, (trained, won))}
        metadata = SafeMetadata(trained, verdict.holes, verdict.score, verdict.strong, won)
        promoted = safe._replace(vector=verdict.candidate, metadata=metadata)
        # Leaves any compiled search in the cache, so that the first game finds it there.
        variant.admitted_moves(verdict.candidate, Position(rules))
    progressed = DraftMetadata(trained, verdict.findings[:FINDINGS_KEPT], curves)
    return RoundResult(draft._replace(metadata=progressed), promoted)


def rehearse(
    rules: Rules, safe: Weights, appeal: Weights, habits: Vector, games: int, seed: int
) -> Weights:
    variant_for(rules).rehearse(safe, appeal, habits, games, np.random.default_rng(seed))
    return appeal


def _classic_score(rules: Rules, weights: Vector, error: float = PRECISION) -> Score:
    brain = replace(Brain.blank(rules), classic=weights)
    return _against_beginner(rules, brain, Level.CLASSIC, error)


def _master_wins(rules: Rules, safe: Weights, error: float = PRECISION) -> dict[str, float]:
    """What self-play alone has taught: no search, and nothing known about people."""
    brain = replace(Brain.blank(rules), safe=safe)
    scores = {
        BEGINNER: _against_beginner(rules, brain, Level.MASTER, error),
        **variant_for(rules).own_scores(safe, np.random.default_rng(0)),
    }
    return {name: score.won for name, score in scores.items()}


def _against_beginner(rules: Rules, brain: Brain, level: Level, error: float) -> Score:
    estimate, beginner = Estimate(), variant_for(rules).yardsticks[BEGINNER]
    while estimate.error > error:
        estimate = refine(estimate, rules, brain, level, beginner, effort=0)
    return estimate.score
