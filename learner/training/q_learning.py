"""Self-play on the square boards: Q-learning of afterstates, in negamax form.

    Vtrain(b) = −γ · (the value of the best reply; 1 if it wins, 0 if the board is full)

Each step disturbs other boards that share its weights, so self-play alone leaves ways to beat the
network. A verifier finds such counterexamples, and *repairs* are games that follow them. A *script*
is the opening that a game must follow.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from learner.game.rules import Line
from learner.lms import Indices, Weights
from learner.ntuple.square import SquareNetwork, longest_training_game
from learner.training.rounds import RoundResult, RoundSpec, Tuning, games_against
from learner.training.study import study
from learner.training.verification import Counterexamples, Verifier

# The discount. It makes a quick win better than a slow one, and a slow loss better than a quick.
GAMMA = 0.97
FIRST_RATE, LAST_RATE, REPAIR_RATE = 0.8, 0.15, 0.1
EPSILON, REPAIR_EPSILON = 0.25, 0.1
# The share of a round that is kept for the last repairs. No other use of scripts gets more.
REPAIR_SHARE = 0.2
GAMES_PER_LINE, GAMES_PER_LOSS = 10, 100
MOST_REPAIR_GAMES = 2000
# A repair leaves its line fewer than so many moves before the end; fewer where marks vanish.
EARLIEST_EXIT = 6
MOST_REPAIRS = 40
# Where verifying takes seconds, repairs are few, and wait until few counterexamples are left.
MOST_SLOW_REPAIRS, FEW = 8, 80
BATCH = 1000


def train_round(
    network: SquareNetwork, spec: RoundSpec, verifier: Verifier, youth: int, rng: Generator
) -> RoundResult:
    """Trains in place for exactly `spec.games` games. The rate halves after `youth` games.

    To pass is to have no more counterexamples than the champion.
    """
    trainer = _Trainer(network, spec, youth, rng)
    reserve = int(spec.games * REPAIR_SHARE)
    from_people = min(GAMES_PER_LINE * len(spec.people_games), reserve)
    from_losses = min(GAMES_PER_LOSS * len(spec.lost_games), reserve, MOST_REPAIR_GAMES)

    trainer.repair(spec.weak_lines, min(GAMES_PER_LINE * len(spec.weak_lines), reserve))
    trainer.practise(trainer.games_left - from_people - from_losses - reserve)
    # These come after the bulk of the games, which would wear away what they teach.
    for game in spec.people_games:
        study(network, game, REPAIR_RATE, GAMMA)
    trainer.play_on_from(spec.people_games, from_people)
    trainer.repair(spec.lost_games, from_losses)

    candidate, best = _verify_and_repair(trainer, verifier)
    trainer.practise(trainer.games_left)
    passed = spec.champion_counterexamples is None or best.found <= spec.champion_counterexamples
    return RoundResult(
        candidate, passed, strong=best.found == 0, counterexamples=best.found, weak_lines=best.lines
    )


class _Trainer:
    """Plays a round's games, and keeps count of them."""

    def __init__(self, network: SquareNetwork, spec: RoundSpec, youth: int, rng: Generator) -> None:
        self.network = network
        self.games_left = spec.games
        self._spec, self._youth, self._rng = spec, youth, rng
        self._longest = longest_training_game(network.rules)

    def practise(self, games: int) -> None:
        """Games from the empty board."""
        spec = self._spec
        for start in range(0, games, BATCH):
            count = min(BATCH, games - start)
            openings: list[Line] = [()] * count
            if spec.opponent:
                openings = list(games_against(self.network, spec.opponent, count, self._rng))
            age = (spec.trained + spec.games - self.games_left) / self._youth
            self._play(openings, max(LAST_RATE, FIRST_RATE / (1 + age)), EPSILON)

    def play_on_from(self, lines: Sequence[Line], games: int) -> None:
        """Games that follow each line in turn, for a random part of its length."""
        openings = []
        for number in range(games):
            line = lines[number % len(lines)]
            openings.append(self._shortened(line[: self._rng.integers(len(line) + 1)]))
        self._play(openings, REPAIR_RATE, REPAIR_EPSILON)

    def repair(self, lines: Sequence[Line], games: int) -> None:
        """Games that follow one of the lines to its end, or leave it a few moves before."""
        games = min(games, MOST_REPAIR_GAMES)
        if not games:
            return
        chosen = self._rng.integers(len(lines), size=games)
        exits = self._rng.integers(EARLIEST_EXIT, size=games)
        if self.network.rules.keep:
            exits //= 3
        openings = []
        for index, moves_early in zip(chosen, exits, strict=True):
            line = self._shortened(lines[index])
            openings.append(line[: max(0, len(line) - moves_early)])
        self._play(openings, REPAIR_RATE, REPAIR_EPSILON)

    def _shortened(self, line: Line) -> Line:
        """Where marks vanish, the last moves lead to the same board, and leave room to play on."""
        return line[-(self._longest // 2) :] if self.network.rules.keep else line

    def _play(self, openings: Sequence[Line], rate: float, epsilon: float) -> None:
        from learner.training.q_learning_kernel import self_play

        scripts: Indices = np.full((len(openings), self._longest), -1, np.int32)
        for script, opening in zip(scripts, openings, strict=True):
            if opening:
                script[: len(opening)] = opening[: self._longest]
        uniforms = self._rng.random((*scripts.shape, 2))
        tuning = Tuning(rate, epsilon, GAMMA, self.network.margin)
        self_play(self.network.tuples, self.network.weights, scripts, uniforms, tuning)
        self.games_left -= len(scripts)
        self._spec.progress(len(scripts))


def _verify_and_repair(trainer: _Trainer, verifier: Verifier) -> tuple[Weights, Counterexamples]:
    """Does each in turn until no counterexample, or no game, is left. Returns the best weights."""
    network = trainer.network
    best = latest = verifier.verify(network)
    candidate = network.weights.copy()
    for _ in range(MOST_SLOW_REPAIRS if verifier.slow else MOST_REPAIRS):
        too_many = verifier.slow and len(latest.lines) > FEW
        if not latest.lines or too_many or trainer.games_left < len(latest.lines):
            break
        trainer.repair(latest.lines, min(GAMES_PER_LINE * len(latest.lines), trainer.games_left))
        if verifier.slow and verifier.suspects:
            # A refutation meets one defence. A slip in the middle of a game leaves many to try.
            games = min(GAMES_PER_LOSS * len(latest.lines), MOST_REPAIR_GAMES, trainer.games_left)
            trainer.play_on_from(latest.lines, games)
        latest = verifier.verify(network)
        if (latest.found, len(latest.lines)) <= (best.found, len(best.lines)):
            best, candidate = latest, network.weights.copy()
    return candidate, best
