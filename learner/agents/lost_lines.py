"""Never the same loss twice: `master` leaves the lines that it has lost (book learning).

It leaves a line as soon as another move looks as sound. If none does, it leaves where the best
other move has the highest V, and before the last ten moves if it can.

A line binds only while the weights would still play it to its end. Weights that cannot be beaten
play no lost line to its end, so no stored game can talk them out of a sound move.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from learner.game.rules import Line, Position, Rules
from learner.game.zobrist import keys_after, keys_along
from learner.lms import Weights
from learner.ntuple.network import Network
from learner.variants import variant_for

# V is trusted this much less with each move of a lost game, and a whole point less in its last.
HINDSIGHT, LAST_MOVES = 0.05, 10
# A search may choose a move that the weights alone put this far below their best. Where no
# verifier vouches for them, it may choose any move after the opening.
SEARCH_SLACK, OPENING_PLIES = 0.4, 12
# Of the games that share a move and its reply. Judging each takes a millisecond or two.
MOST_JUDGED = 3


class Choice(NamedTuple):
    """One of the loser's turns in a lost line, as the weights see it now."""

    ply: int
    # V after each move that it could make, by the key of that board.
    values: dict[int, float]
    # Whether it might make the line's move again.
    repeats: bool


def _losers_plies(line: Line) -> range:
    return range(len(line) % 2, len(line), 2)


def _lateness(line: Line, ply: int) -> float:
    """What to take off V for leaving here: the later it is, the likelier the game is lost."""
    return HINDSIGHT * ply + (len(line) - ply <= LAST_MOVES)


class LostLines:
    """One board's lost games. Each ends with the winner's move."""

    def __init__(self, rules: Rules, lines: Iterable[Line] = ()) -> None:
        self.rules = rules
        self.lines = tuple(lines)
        # By the board after the loser's move, then after the reply: the games, each with its ply.
        # The shortest come first, since they must be left soonest.
        self._through: dict[int, dict[int, list[tuple[Line, int]]]] = defaultdict(dict)
        for line in sorted(self.lines, key=lambda line: (len(line), line)):
            keys = keys_along(rules, line)
            for ply in _losers_plies(line):
                self._through[keys[ply]].setdefault(keys[ply + 1], []).append((line, ply))
        self._judged_by: Weights | None = None
        self._choices: dict[Line, list[Choice]] = {}

    def steer(self, network: Network, position: Position, sound: list[int]) -> list[int]:
        """The sound moves that follow no lost line, or else the best way out of those lines."""
        if not self.lines or position.winning_cells():
            return sound
        keys = keys_after(position, sound)
        ahead = [self._binding(network, key) for key in keys]
        if fresh := [cell for cell, lines in zip(sound, ahead, strict=True) if not lines]:
            return fresh
        late = min(_lateness(*place) for lines in ahead for place in lines)
        worth, cells = {}, position.options()
        values = network.values(position, cells)
        for cell, key, value in zip(cells, keys_after(position, cells), values, strict=True):
            later = [self._best_exit(network, *place) for place in self._binding(network, key)]
            # A move is worth no more than its own V, unless it is among the sound ones.
            own = math.inf if cell in sound else value - late
            worth[cell] = min([own, *later])
        return [cell for cell in cells if worth[cell] == max(worth.values())]

    def _binding(self, network: Network, key: int) -> list[tuple[Line, int]]:
        """The lost lines through this board that the weights would follow from it to their end."""
        return [
            (line, ply)
            for games in self._through.get(key, {}).values()
            for line, ply in games[:MOST_JUDGED]
            if all(choice.repeats for choice in self._choices_after(network, line, ply))
        ]

    def _best_exit(self, network: Network, line: Line, ply: int) -> float:
        """The worth of leaving the line after this ply, for a board that it has not lost from."""
        return max(
            (
                value - _lateness(line, choice.ply)
                for choice in self._choices_after(network, line, ply)
                for key, value in choice.values.items()
                if key not in self._through
            ),
            default=-math.inf,
        )

    def _choices_after(self, network: Network, line: Line, ply: int) -> list[Choice]:
        if network.weights is not self._judged_by:
            self._judged_by, self._choices = network.weights, {}
        if line not in self._choices:
            history = Position(self.rules, line).history()
            self._choices[line] = [
                _choice(network, history[p], line[p]) for p in _losers_plies(line)
            ]
        return [choice for choice in self._choices[line] if choice.ply > ply]


def _choice(network: Network, position: Position, played: int) -> Choice:
    cells, ply = position.options(), len(position.moves)
    values = network.values(position, cells).tolist()
    unverified = network.search and not variant_for(network.rules).verifier and ply >= OPENING_PLIES
    slack = SEARCH_SLACK if network.search else 0
    repeats = bool(unverified) or played in network.near_greedy(position, budget=0, slack=slack)
    return Choice(ply, dict(zip(keys_after(position, cells), values, strict=True)), repeats)
