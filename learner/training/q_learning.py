"""Self-play on the square boards: Q-learning of afterstates, in negamax form.

    Vtrain(b) = −γ · (the value of the best reply; 1 if it wins, 0 if the board is full)

Each step disturbs other boards that share its weights, so self-play alone leaves ways to beat the
network. A verifier finds such counterexamples, and *repairs* are games that follow them. A *script*
is the opening that a game must follow.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from learner.game.rules import Line, Rules
from learner.lms import Indices
from learner.ntuple.square import SquareNetwork, longest_training_game
from learner.training.rounds import RoundResult, RoundSpec, games_against
from learner.training.verification import Verifier

FIRST_RATE, LAST_RATE, REPAIR_RATE = 0.8, 0.15, 0.1
EPSILON, REPAIR_EPSILON = 0.25, 0.1
REPAIR_SHARE = 0.2
GAMES_PER_LINE = 10
MOST_REPAIR_GAMES = 2000
MOST_REPAIRS = 40
# Where verifying takes seconds, repairs are few, and wait until few counterexamples are left.
MOST_SLOW_REPAIRS, FEW = 8, 80
BATCH = 1000


def train_round(
    network: SquareNetwork, spec: RoundSpec, verifier: Verifier, youth: int, rng: Generator
) -> RoundResult:
    """Trains in place for exactly `spec.games` games. The rate halves after `youth` games.

    Most are self-play. Then verifying and repairs alternate until no counterexample, or no game,
    is left. To pass is to have no more counterexamples than the champion.
    """
    left, rules = spec.games, network.rules

    def play(scripts: Indices, rate: float, epsilon: float) -> None:
        from learner.training.q_learning_kernel import self_play

        nonlocal left
        uniforms = rng.random((*scripts.shape, 2))
        self_play(network.tuples, network.weights, scripts, uniforms, rate, epsilon, network.margin)
        left -= len(scripts)
        spec.progress(len(scripts))

    def practise(count: int) -> None:
        for start in range(0, count, BATCH):
            scripts = _blank_scripts(rules, min(BATCH, count - start))
            if spec.opponent:
                lines = games_against(network, spec.opponent, len(scripts), rng)
                for script, line in zip(scripts, lines, strict=True):
                    script[: len(line)] = line[: len(script)]
            age = (spec.trained + spec.games - left) / youth
            play(scripts, max(LAST_RATE, FIRST_RATE / (1 + age)), EPSILON)

    def repair(lines: Sequence[Line], each: int, most: int) -> None:
        if count := min(most, each * len(lines), MOST_REPAIR_GAMES):
            play(_scripts_into(rules, lines, count, rng), REPAIR_RATE, REPAIR_EPSILON)

    reserve = int(spec.games * REPAIR_SHARE)
    repair(spec.weak_lines, GAMES_PER_LINE, reserve)
    repair(spec.lost_games, 10 * GAMES_PER_LINE, reserve)
    practise(left - reserve)
    best = latest = verifier.verify(network)
    candidate = network.weights.copy()
    for _ in range(MOST_SLOW_REPAIRS if verifier.slow else MOST_REPAIRS):
        if not latest.found or left < len(latest.lines) or (verifier.slow and latest.found > FEW):
            break
        repair(latest.lines, GAMES_PER_LINE, left)
        latest = verifier.verify(network)
        if latest.found <= best.found:
            best, candidate = latest, network.weights.copy()
    practise(left)
    passed = spec.champion_counterexamples is None or best.found <= spec.champion_counterexamples
    return RoundResult(candidate, passed, not best.found, best.found, best.lines)


def _blank_scripts(rules: Rules, games: int) -> Indices:
    return np.full((games, longest_training_game(rules)), -1, np.int32)


def _scripts_into(rules: Rules, lines: Sequence[Line], games: int, rng: Generator) -> Indices:
    """Games that follow one of the lines to its end, or leave it a few moves before."""
    scripts = _blank_scripts(rules, games)
    chosen = rng.integers(len(lines), size=games)
    for script, index, early in zip(scripts, chosen, rng.integers(6, size=games), strict=True):
        line = lines[index][-len(script) // 2 :] if rules.keep else lines[index]
        start = line[: max(0, len(line) - (early // 3 if rules.keep else early))]
        script[: len(start)] = start
    return scripts
