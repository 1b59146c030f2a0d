"""Training the n-tuple network of a square board.

`safe` learns by self-play (*practice*), and then from counterexamples: an audit finds *holes*, and
*repairs* are games that follow them. `appeal` learns by *rehearsal*, which is best-response
training against the opponent model. A *script* is the opening that a game must follow.

The kernels are imported where they are used, so that defining a game does not load numba.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from learner.audit import adversary_for
from learner.definition import Audit, Line, Progress, Variant
from learner.game.match import Player, pick, play_match
from learner.game.rules import Position, Rules
from learner.habits import cell_kinds, diagonal_lines
from learner.lms import Indices, Vector, Weights
from learner.patterns import patterns_for
from learner.registry import variant_for

FIRST_RATE, LAST_RATE, REPAIR_RATE, REHEARSAL_RATE = 0.8, 0.15, 0.1, 0.5
EXPLORE, REPAIR_EXPLORE, REHEARSAL_EXPLORE = 0.25, 0.1, 0.3
REPAIR_SHARE = 0.2
GAMES_PER_FINDING = 10
MOST_REPAIR_GAMES = 2000
MOST_REPAIRS = 40
# Where an audit takes seconds, repairs are few, and wait until most holes are gone.
MOST_SLOW_REPAIRS, FEW_HOLES = 8, 80
BATCH = 1000
# Games whose marks vanish may never end, so training cuts them off.
LONGEST_PRACTICE = 30


class Round(NamedTuple):
    """The best weights that the round audited, and that audit."""

    candidate: Vector
    audit: Audit


def train_round(
    rules: Rules,
    draft: Vector,
    trained: int,
    games: int,
    rng: Generator,
    *,
    findings: Sequence[Line] = (),
    lost_games: Sequence[Line] = (),
    opponent: Player | None = None,
    progress: Progress = int,
) -> Round:
    """Trains `draft` in place for exactly `games` games, after the `trained` that it has had.

    Most are practice. Then audits and repairs alternate until no hole, or no game, is left.
    """
    left, variant = games, variant_for(rules)

    def practise(count: int) -> None:
        nonlocal left
        for start in range(0, count, BATCH):
            scripts = _blank_scripts(rules, min(BATCH, count - start))
            if opponent:
                lines = games_against(variant, draft, opponent, len(scripts), rng)
                for script, line in zip(scripts, lines, strict=True):
                    script[: len(line)] = line[: len(script)]
            maturity = (trained + games - left) / variant.tuning.round_games
            _play(rules, draft, scripts, max(LAST_RATE, FIRST_RATE / (1 + maturity)), EXPLORE, rng)
            left -= len(scripts)
            progress(len(scripts))

    def repair(lines: Sequence[Line], each: int, most: int) -> None:
        nonlocal left
        if count := min(most, each * len(lines), MOST_REPAIR_GAMES):
            scripts = _scripts_into(rules, lines, count, rng)
            _play(rules, draft, scripts, REPAIR_RATE, REPAIR_EXPLORE, rng)
            left -= count
            progress(count)

    reserve = int(games * REPAIR_SHARE)
    repair(findings, GAMES_PER_FINDING, reserve)
    repair(lost_games, 10 * GAMES_PER_FINDING, reserve)
    practise(left - reserve)
    adversary = adversary_for(rules, lost_games)
    latest = adversary.audit(draft)
    best = Round(draft.copy(), latest)
    slow = adversary.slow
    for _ in range(MOST_SLOW_REPAIRS if slow else MOST_REPAIRS):
        if not latest.holes or left < len(latest.findings) or (slow and latest.holes > FEW_HOLES):
            break
        repair(latest.findings, GAMES_PER_FINDING, left)
        latest = adversary.audit(draft)
        if latest.holes <= best.audit.holes:
            best = Round(draft.copy(), latest)
    practise(left)
    return best


def rehearse(
    rules: Rules, safe: Vector, appeal: Vector, habits: Vector, games: int, rng: Generator
) -> None:
    """Trains `appeal` in place by games against a person with the learned `habits`."""
    from learner.kernels import rehearsal

    margin = variant_for(rules).tuning.margin
    tables = patterns_for(rules), safe, appeal, habits, cell_kinds(rules), diagonal_lines(rules)
    for start in range(0, games, BATCH):
        dice = rng.random((min(BATCH, games - start), _longest(rules), 2))
        rehearsal.rehearse(*tables, dice, REHEARSAL_RATE, REHEARSAL_EXPLORE, margin)


def _longest(rules: Rules) -> int:
    return LONGEST_PRACTICE if rules.keep else rules.cells + 1


def _blank_scripts(rules: Rules, games: int) -> Indices:
    return np.full((games, _longest(rules)), -1, np.int32)


def _scripts_into(rules: Rules, lines: Sequence[Line], games: int, rng: Generator) -> Indices:
    """Games that follow one of the lines to its end, or leave it a few moves before."""
    scripts = _blank_scripts(rules, games)
    chosen = rng.integers(len(lines), size=games)
    for script, index, early in zip(scripts, chosen, rng.integers(6, size=games), strict=True):
        line = lines[index][-LONGEST_PRACTICE // 2 :] if rules.keep else lines[index]
        start = line[: max(0, len(line) - (early // 3 if rules.keep else early))]
        script[: len(start)] = start
    return scripts


def games_against(
    variant: Variant, draft: Weights, opponent: Player, games: int, rng: Generator
) -> Iterator[Line]:
    """A kernel cannot call a `Player`, so such games are played first, and given as scripts."""

    def learner(position: Position, rng: Generator) -> int:
        return pick(variant.admitted_moves(draft, position, effort=0), rng)

    return (final.moves for _, final, _ in play_match(variant.rules, learner, opponent, games, rng))


def _play(
    rules: Rules, draft: Vector, scripts: Indices, rate: float, explore: float, rng: Generator
) -> None:
    from learner.kernels.selfplay import self_play

    dice, margin = rng.random((*scripts.shape, 2)), variant_for(rules).tuning.margin
    self_play(patterns_for(rules), draft, scripts, dice, rate, explore, margin)
