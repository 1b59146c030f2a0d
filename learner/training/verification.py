"""Verifiers: each looks for ways to beat `master`, over every move that it might choose.

Each way that it finds is a counterexample to "it never loses".
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from typing import ClassVar, NamedTuple

import numpy as np

from learner.game.rules import Line, Position, Rules
from learner.ntuple.square import SquareNetwork
from learner.search.solver import Solver

# Mirror images add up their weights in another order, and storage rounds the weights.
SLACK = 1e-4
MOST_LINES = 1000
OPENING_PLIES = 6
MOST_OPENING_LINES = 100


class Counterexamples(NamedTuple):
    """How many were found, and lines of play to repair."""

    found: int
    lines: list[Line]


class Verifier(ABC):
    most_cells: ClassVar[int]
    marks_vanish: ClassVar[bool] = False
    follows_search: ClassVar[bool] = True
    # Whether it takes seconds, so that a round can afford it only a few times.
    slow: ClassVar[bool] = False

    def __init__(self, suspects: Sequence[Line] = ()) -> None:
        """`suspects` are games that `master` lost, which a partial verifier must not pass over."""
        self.suspects = suspects

    @classmethod
    def check_limits(cls, rules: Rules, searches: bool) -> None:
        if rules.cells > cls.most_cells:
            raise ValueError(f"{cls.__name__} allows {cls.most_cells} cells, not {rules.cells}")
        if bool(rules.keep) != cls.marks_vanish:
            needed = "vanish" if cls.marks_vanish else "stay"
            raise ValueError(f"{cls.__name__} needs marks that {needed}")
        if searches and not cls.follows_search:
            raise ValueError(f"{cls.__name__} cannot follow a search")

    @abstractmethod
    def verify(self, network: SquareNetwork) -> Counterexamples: ...


class EveryLine(Verifier):
    """Plays every line against every near-greedy move, to the end."""

    # It keeps a bit for each state of the board, and powers of 3 in 32 bits.
    most_cells = 20
    follows_search = False

    def verify(self, network: SquareNetwork) -> Counterexamples:
        from learner.training.verification_kernel import find_losses

        rules = network.rules
        places = (3 ** np.array(rules.symmetries)).astype(np.int32)
        lines = np.full((2, MOST_LINES, rules.cells), -1, np.int32)
        margin = network.margin + SLACK
        found = sum(
            find_losses(network.tuples, network.weights, places, margin, side, lines[side])
            for side in (0, 1)
        )
        is_filled_in = lines[:, :, 0] >= 0
        ways = lines[is_filled_in].tolist()
        return Counterexamples(found, [tuple(cell for cell in line if cell >= 0) for line in ways])


class EveryOpening(Verifier):
    """Where the whole game is too large: looks for a near-greedy move that loses.

    It tries the first few moves, each board in one orientation, and the suspects' boards in all.
    """

    # The prover keeps both players' marks and a verdict in 64 bits.
    most_cells = 31
    slow = True

    def __init__(self, suspects: Sequence[Line] = ()) -> None:
        from learner.search.square_prover import SquareProver

        super().__init__(suspects)
        self._prover = SquareProver()

    def verify(self, network: SquareNetwork) -> Counterexamples:
        in_lost_games = self._check_suspects(network)
        in_openings = self._check_openings(network)
        return Counterexamples(
            in_lost_games.found + len(in_openings), in_lost_games.lines + in_openings
        )

    def _check_openings(self, network: SquareNetwork) -> list[Line]:
        start = Position(network.rules)
        waiting = [start, *self._opening_replies(start)]  # all with `master` to move
        seen = set()
        lines: list[Line] = []
        while waiting and len(lines) < MOST_OPENING_LINES:
            position = waiting.pop()
            key = position.canonical()
            if position.outcome or key in seen:
                continue
            seen.add(key)
            for after in map(position.play, network.near_greedy(position, slack=SLACK)):
                if not self._prover.can_win(after):
                    waiting += self._opening_replies(after)
                elif not self._is_lost(position):
                    lines.append(self._refutation(network, after))
        return lines

    def _check_suspects(self, network: SquareNetwork) -> Counterexamples:
        """Every slip on their boards is worth repairing. It counts if the game still gets there."""
        # By board: the boards that `master` might move to, and a line that punishes any slip.
        choices: dict[str, set[str]] = {}
        slips: dict[str, Line] = {}
        reached = set()
        for line in self.suspects:
            history = Position(network.rules, line).history()
            still_follows = True
            for ply in range(len(line) % 2, len(line), 2):
                position, key = history[ply], history[ply].canonical()
                if key not in choices:
                    afters = [
                        position.play(cell) for cell in _choices_any_way_up(network, position)
                    ]
                    choices[key] = {after.canonical() for after in afters}
                    losing = [after for after in afters if self._prover.can_win(after)]
                    if losing and not self._is_lost(position):
                        slips[key] = self._refutation(network, losing[0])
                if still_follows:
                    reached.add(key)
                    still_follows = history[ply + 1].canonical() in choices[key]
        return Counterexamples(len(reached & slips.keys()), list(slips.values()))

    @staticmethod
    def _opening_replies(position: Position) -> list[Position]:
        if position.outcome or len(position.moves) + 1 >= OPENING_PLIES:
            return []
        return [position.play(cell) for cell in position.options()]

    def _is_lost(self, position: Position) -> bool:
        return all(self._prover.can_win(position.play(cell)) for cell in position.options())

    def _refutation(self, network: SquareNetwork, position: Position) -> Line:
        """Plays a won position out against the weights."""
        while not position.winning_cells():
            position = next(filter(self._is_lost, map(position.play, position.options())))
            position = position.play(network.near_greedy(position, budget=0)[0])
        return position.moves


def _choices_any_way_up(network: SquareNetwork, position: Position) -> list[int]:
    """The near-greedy moves, with the board turned or mirrored in any way.

    A search that runs out of nodes can end differently on a mirror image.
    """
    cells: list[int] = []
    for image in position.rules.symmetries:
        turned = Position(position.rules, [image[cell] for cell in position.moves])
        cells += map(image.index, network.near_greedy(turned, slack=SLACK))
    return list(dict.fromkeys(cells))


class EveryState(Verifier):
    """Where marks vanish: finds moves that give away a win or a draw, and wins that go round."""

    # The solver writes each mark as one decimal digit.
    most_cells = 9
    marks_vanish = True

    def verify(self, network: SquareNetwork) -> Counterexamples:
        rules = network.rules
        solver = Solver(rules, budget=0)
        waiting = {(), *(rules.canonical([cell]) for cell in range(rules.cells))}
        seen: set[Line] = set()
        winning_paths: dict[Line, set[Line]] = {}
        lines: list[Line] = []
        while waiting:
            marks = waiting.pop()
            seen.add(marks)
            position = Position(rules, marks)
            values = {cell: solver.move_value(position, cell) for cell in position.options()}
            for cell in network.near_greedy(position, slack=SLACK):
                after = position.play(cell)
                if values[cell] < max(values.values()):
                    lines.append(after.moves)
                    continue
                replies = [after.play(reply) for reply in after.legal_moves()]
                following = {
                    rules.canonical(reply.moves[-rules.memory :])
                    for reply in replies
                    if reply.outcome is None
                }
                waiting |= following - seen
                if values[cell] == 1:
                    winning_paths.setdefault(marks, set()).update(following)
        try:
            TopologicalSorter(winning_paths).prepare()
        except CycleError as circle:
            lines += circle.args[1]
        return Counterexamples(len(lines), lines[:MOST_LINES])
