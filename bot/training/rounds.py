"""The heavy work of training: weights in, weights out. It touches no database."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bot.training.checkpoints import CandidateMetadata, ChampionMetadata, ClassicMetadata
from bot.training.curves import BEGINNER, Point, measure, with_point
from bot.training.store import Stored
from learner.agents.epsilon_greedy import EpsilonGreedyAgent
from learner.agents.levels import Level
from learner.agents.linear import LinearPlayer
from learner.game.match import Player
from learner.game.rules import Line, Position, Rules
from learner.lms import Weights
from learner.ntuple.network import Network
from learner.ntuple.square import SquareNetwork
from learner.people.best_response import train_best_response
from learner.people.opponent_model import OpponentModel
from learner.textbook import classic
from learner.training.rounds import Progress, RoundSpec, ignore_progress
from learner.variants import variant_for, variant_of

WEAK_LINES_KEPT = 200
# Each adds a tenth of a second to every check of 5x5.
LOST_GAMES_KEPT = 100
# A rise in the share of games lost that is more than chance.
HARM = 0.03
# At a fixed rate the weights never settle, so a round can end on bad ones.
MOST_MENDING_ROUNDS = 4


class Assignment(NamedTuple):
    """How many games to play, and against whom. No `opponent` means self-play."""

    games: int
    opponent: Player | None
    seed: int
    # For the network: the finished games to learn from, and those of them that `master` lost.
    people_games: Sequence[Line] = ()
    lost_games: Sequence[Line] = ()


def train_classic(stored: Stored[ClassicMetadata], work: Assignment) -> Stored[ClassicMetadata]:
    rules, vector, curve = stored.rules, stored.vector.copy(), stored.metadata.curve
    classic.train(vector, rules, work.games, work.opponent, np.random.default_rng(work.seed))
    trained = stored.metadata.trained + work.games
    if variant_of(rules):
        if not (curve and curve[0].lost):  # it is new, or from format 3
            curve = with_point(curve, measure(rules, LinearPlayer(classic.initial_weights()), 0))
        curve = with_point(curve, measure(rules, LinearPlayer(vector), trained))
    metadata = replace(stored.metadata, trained=trained, curves={Level.CLASSIC: curve}, sound=[])
    return stored._replace(vector=vector, metadata=metadata)


def mend_classic(stored: Stored[ClassicMetadata], work: Assignment) -> Stored[ClassicMetadata]:
    """Undoes any harm that people's games have done to `classic`. Whatever else they taught stands.

    If it loses more than its sound weights do, it trains until it is as good, or else goes back to
    those. The first check has none to go by, so the best of all its rounds become the sound ones.
    """
    rules, sound = stored.rules, stored.metadata.sound
    usual_losses = (stored.metadata.lost or 0) if sound else 0
    losses = measure(rules, LinearPlayer(stored.vector), stored.metadata.trained).lost[BEGINNER]
    fewest_losses, best = losses, stored.vector
    for number in range(MOST_MENDING_ROUNDS):
        if losses <= usual_losses + HARM:
            break
        stored = train_classic(stored, work._replace(seed=work.seed + number))
        losses = stored.metadata.curve[-1].lost[BEGINNER]
        if losses < fewest_losses:
            fewest_losses, best = losses, stored.vector

    if not sound:
        sound, usual_losses = best.tolist(), fewest_losses
    elif fewest_losses > usual_losses + HARM:
        best = np.array(sound)
    metadata = replace(stored.metadata, sound=sound, lost=usual_losses)
    if best is not stored.vector:
        point = measure(rules, LinearPlayer(best), metadata.trained)
        metadata = replace(metadata, curves={Level.CLASSIC: with_point(metadata.curve, point)})
    return stored._replace(vector=best, metadata=metadata)


def train_network(
    candidate: Stored[CandidateMetadata],
    champion: Stored[ChampionMetadata],
    work: Assignment,
    progress: Progress = ignore_progress,
) -> tuple[Stored[CandidateMetadata], Stored[ChampionMetadata] | None]:
    """The weights to go on training, and the new champion if the round's best passed the gate."""
    rules, variant, before = candidate.rules, variant_for(candidate.rules), candidate.metadata
    lost_games = _latest_lines(rules, [*before.lost_games, *work.lost_games])
    spec = RoundSpec(
        trained=before.trained,
        games=work.games,
        champion=champion.vector,
        champion_counterexamples=champion.metadata.counterexamples,
        weak_lines=[tuple(line) for line in before.weak_lines],
        people_games=work.people_games,
        lost_games=lost_games,
        opponent=work.opponent,
        progress=progress,
    )
    result = variant.train_round(candidate.vector, spec, np.random.default_rng(work.seed))
    trained = before.trained + work.games
    people_games = before.people_games + len(work.people_games)

    curve, promoted = before.curve, None
    if result.passed:
        point = _measure_network(rules, result.candidate, trained)
        curve = curve or [_measure_network(rules, champion.vector, champion.metadata.trained)]
        curve = with_point(curve, point)
        verdict = ChampionMetadata(
            trained=trained,
            people_games=people_games,
            counterexamples=result.counterexamples,
            score=result.score,
            strong=result.strong,
            won=point.won,
        )
        promoted = champion._replace(vector=result.candidate, metadata=verdict)
        # Leaves any compiled search in the cache, so that the first game finds it there.
        variant.network(result.candidate).near_greedy(Position(rules))
    after = CandidateMetadata(
        trained=trained,
        people_games=people_games,
        curves={Level.MASTER: curve},
        weak_lines=result.weak_lines[:WEAK_LINES_KEPT],
        lost_games=lost_games,
    )
    return candidate._replace(metadata=after), promoted


def _latest_lines(rules: Rules, lines: Sequence[Line]) -> list[Line]:
    """The last of the lines, oldest first. Turns and mirror images of one count once."""
    newest_first = dict.fromkeys(rules.canonical(line) for line in reversed(lines))
    return list(newest_first)[:LOST_GAMES_KEPT][::-1]


def measure_ends(curve: list[Point], champion: Stored[ChampionMetadata]) -> list[Point]:
    """Gives the ends of a curve from format 3 their losses."""
    rules = champion.rules
    curve = with_point(curve, _measure_network(rules, variant_for(rules).network().weights, 0))
    return with_point(curve, _measure_network(rules, champion.vector, champion.metadata.trained))


def train_response(
    response: SquareNetwork, value: Network, people: OpponentModel, games: int, seed: int
) -> Weights:
    train_best_response(response, value, people, games, np.random.default_rng(seed))
    return response.weights


def _measure_network(rules: Rules, weights: Weights, games: int) -> Point:
    """What self-play alone has taught: no search, and nothing known about people."""
    variant = variant_for(rules)
    master = EpsilonGreedyAgent(variant.network(weights), response=None)
    return measure(rules, master, games, variant.own_baselines(weights))
