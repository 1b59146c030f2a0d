"""Playing games and matches between two players, and two players that never learn."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from numpy.random import Generator

from learner.game.rules import Outcome, Position, Rules, Side

Player = Callable[[Position, Generator], int]


class Score(NamedTuple):
    """Shares of games, which add up to 1."""

    won: float
    drawn: float
    lost: float


def pick(cells: Sequence[int], rng: Generator) -> int:
    return cells[int(rng.random() * len(cells))]


def best_of(values: Mapping[int, float]) -> list[int]:
    """The moves of the highest value, give or take rounding."""
    best = max(values.values())
    return [cell for cell, value in values.items() if value >= best - 1e-9]


def random_player(position: Position, rng: Generator) -> int:
    position.require_unfinished()
    return pick(position.legal_moves(), rng)


def blocker(position: Position, rng: Generator) -> int:
    """Wins if it can, blocks if it must, and otherwise moves at random."""
    position.require_unfinished()
    return pick(position.options(), rng)


# The opponents that progress is measured against.
BASELINES: dict[str, Player] = {"random": random_player, "blocker": blocker}


def play_game(
    position: Position, players: Mapping[Side, Player], rng: Generator
) -> tuple[Position, Outcome]:
    while position.outcome is None:
        position = position.play(players[position.turn](position, rng))
    return position, position.outcome


def play_match(
    rules: Rules, player: Player, opponent: Player, games: int, rng: Generator
) -> Iterator[tuple[Side, Position, Outcome]]:
    """Each game with the side that `player` had, which alternates."""
    for number in range(games):
        side = Side.O if number % 2 else Side.X
        yield side, *play_game(Position(rules), {side: player, side.other: opponent}, rng)


def evaluate(rules: Rules, player: Player, opponent: Player, games: int, rng: Generator) -> Score:
    """How `player` does. Nothing is learned from these games."""
    results = Counter(
        outcome.value_for(side)
        for side, _, outcome in play_match(rules, player, opponent, games, rng)
    )
    return Score(results[1] / games, results[0] / games, results[-1] / games)
