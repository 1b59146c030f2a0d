"""Training goes in rounds. Each offers a *candidate*, which may replace the *champion* in play."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from numpy.random import Generator

from learner.game.match import Player, pick, play_match
from learner.game.rules import Line, Position
from learner.lms import Weights
from learner.ntuple.network import Network

# Told how many more games have been played.
Progress = Callable[[int], object]


def ignore_progress(games: int) -> None:
    """The `Progress` of a round that nobody watches."""


class Tuning(NamedTuple):
    """How a batch of Q-learning goes: η, ε, γ, and the margin within which a move is greedy."""

    rate: float
    epsilon: float
    gamma: float
    margin: float


class RoundSpec(NamedTuple):
    """What a round has to do, and to beat."""

    # The games that the network has had, and the games to play now.
    trained: int
    games: int
    # The weights to beat, and their counterexamples if they were ever verified.
    champion: Weights
    champion_counterexamples: int | None = None
    # Lines into the last round's counterexamples.
    weak_lines: Sequence[Line] = ()
    # Finished games that the network has yet to learn from.
    people_games: Sequence[Line] = ()
    # The latest games that `master` lost, new or not.
    lost_games: Sequence[Line] = ()
    # None is self-play.
    opponent: Player | None = None
    progress: Progress = ignore_progress


class RoundResult(NamedTuple):
    """A round's best weights, and whether they passed its gate: a verifier, or a match."""

    candidate: Weights
    passed: bool
    # Whether it is good enough for the levels to have their trained ratings.
    strong: bool
    # From a verifier.
    counterexamples: int | None = None
    weak_lines: Sequence[Line] = ()
    # From a match: the candidate's share of the points.
    score: float | None = None


def round_sizes(trained: int, games: int, first: int, full: int) -> Iterator[int]:
    """Sizes that add up to `games`. They start small, so that the bot improves early."""
    while games:
        size = min(full, max(first, 4 * trained))
        # A short last round would have no room for repairs.
        if games < 1.5 * size:
            size = games
        yield size
        trained, games = trained + size, games - size


def games_against(network: Network, opponent: Player, games: int, rng: Generator) -> Iterator[Line]:
    """Games against a `Player`, for a kernel to follow, since it cannot call one."""

    def learner(position: Position, rng: Generator) -> int:
        return pick(network.near_greedy(position, budget=0), rng)

    return (final.moves for _, final, _ in play_match(network.rules, learner, opponent, games, rng))
