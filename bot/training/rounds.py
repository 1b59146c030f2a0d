"""The heavy work of training: weights in, weights out. It touches no database."""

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
from learner.training.rounds import Progress, RoundSpec
from learner.variants import variant_for, variant_of

WEAK_LINES_KEPT = 200
# A rise in the share of games lost that is more than chance.
HARM = 0.03
# At a fixed rate the weights never settle, so a round can end on bad ones.
MOST_MENDING_ROUNDS = 4


class Assignment(NamedTuple):
    """No `opponent` means self-play."""

    games: int
    opponent: Player | None
    seed: int


def train_classic(stored: Stored[ClassicMetadata], work: Assignment) -> Stored[ClassicMetadata]:
    rules, vector, curve = stored.rules, stored.vector.copy(), stored.metadata.curve
    classic.train(vector, rules, work.games, work.opponent, np.random.default_rng(work.seed))
    trained = stored.metadata.trained + work.games
    if variant_of(rules):
        if not (curve and curve[0].lost):
            curve = with_point(curve, measure(rules, LinearPlayer(classic.initial_weights()), 0))
        curve = with_point(curve, measure(rules, LinearPlayer(vector), trained))
    metadata = replace(stored.metadata, trained=trained, curves={Level.CLASSIC: curve}, sound=[])
    return stored._replace(vector=vector, metadata=metadata)


def mend_classic(stored: Stored[ClassicMetadata], work: Assignment) -> Stored[ClassicMetadata]:
    """What people taught stands, unless `classic` now loses more than its sound weights do.

    Then it trains until it is as good, or else goes back to those. The first check has none to go
    by, so it takes the best of all its rounds.
    """
    rules, sound, usual = stored.rules, stored.metadata.sound, stored.metadata.lost or 0
    now = measure(rules, LinearPlayer(stored.vector), stored.metadata.trained)
    tried = [(now.lost[BEGINNER], stored.vector)]
    for number in range(MOST_MENDING_ROUNDS):
        if tried[-1][0] <= (usual if sound else 0) + HARM:
            break
        stored = train_classic(stored, work._replace(seed=work.seed + number))
        tried.append((stored.metadata.curve[-1].lost[BEGINNER], stored.vector))
    lost, vector = min(tried, key=lambda attempt: attempt[0])
    if not sound:
        sound, usual = vector.tolist(), lost
    elif lost > usual + HARM:
        vector = np.array(sound)
    metadata = replace(stored.metadata, sound=sound, lost=usual)
    if vector is not stored.vector:
        kept = measure(rules, LinearPlayer(vector), metadata.trained)
        metadata = replace(metadata, curves={Level.CLASSIC: with_point(metadata.curve, kept)})
    return stored._replace(vector=vector, metadata=metadata)


def train_network(
    candidate: Stored[CandidateMetadata],
    champion: Stored[ChampionMetadata],
    lost_games: list[Line],
    work: Assignment,
    progress: Progress = int,
) -> tuple[Stored[CandidateMetadata], Stored[ChampionMetadata] | None]:
    """The weights to go on training, and the new champion if the round's best passed the gate."""
    rules, variant = candidate.rules, variant_for(candidate.rules)
    spec = RoundSpec(
        trained=candidate.metadata.trained,
        games=work.games,
        champion=champion.vector,
        champion_counterexamples=champion.metadata.counterexamples,
        weak_lines=[tuple(line) for line in candidate.metadata.weak_lines],
        lost_games=lost_games,
        opponent=work.opponent,
        progress=progress,
    )
    result = variant.train_round(candidate.vector, spec, np.random.default_rng(work.seed))
    trained, curve, promoted = spec.trained + spec.games, candidate.metadata.curve, None
    if result.passed:
        point = _measure_network(rules, result.candidate, trained)
        curve = curve or [_measure_network(rules, champion.vector, champion.metadata.trained)]
        curve = with_point(curve, point)
        verdict = result.counterexamples, result.score, result.strong
        metadata = ChampionMetadata(trained, *verdict, point.won)
        promoted = champion._replace(vector=result.candidate, metadata=metadata)
        # Leaves any compiled search in the cache, so that the first game finds it there.
        variant.network(result.candidate).near_greedy(Position(rules))
    weak_lines = result.weak_lines[:WEAK_LINES_KEPT]
    progressed = CandidateMetadata(trained, {Level.MASTER: curve}, weak_lines)
    return candidate._replace(metadata=progressed), promoted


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
