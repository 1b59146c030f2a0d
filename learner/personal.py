"""What works on one person: how well they block, and their usual reply to each board.

    guess(b) = appeal(b) + blindness · (1 − appeal(b))     if the bot's move made a threat
    V(b)     = guess(b) + trust · (the value of their usual reply to b − guess(b))

`blindness` is how much more often than other people they miss a block, and `trust` how likely
they are to make a reply again. Both are fitted by LMS. V only ranks moves that are already
admitted, so nobody can teach the bot to lose.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum
from itertools import starmap
from struct import Struct
from typing import NamedTuple

from learner.brain import Brain, admitted_moves
from learner.game.rules import Position, Side
from learner.game.zobrist import keys_after

SCHEME = "personal-1"

MOST_BOARDS = 256
# Later boards hardly ever come round again.
MOST_PLIES = 16
# Added to the value of a board that they have not met.
CURIOSITY = 0.01
# People change, so no number of old games outweighs a few new ones.
LONGEST_STREAK, MOST_EVIDENCE = 3, 10.0

_WEIGHT = Struct("<ff")
_TRACE = Struct("<IIeB?")


class Record(IntEnum):
    """What is known of a reply. Each kind has a trust of its own."""

    SEEN_ONCE = 0
    LOST_ONCE = 1
    REPEATED = 2


# Most people have pet moves, so trust does not start at zero.
FIRST_TRUST = {Record.SEEN_ONCE: 0.55, Record.LOST_ONCE: 0.55, Record.REPEATED: 0.8}


class Trace(NamedTuple):
    """The keys of a board after the bot's move, and after the person's usual reply."""

    board: int
    reply: int
    # For the bot, from −1 to 1.
    value: float
    # Up by one each time that they make this reply, and down when they make another.
    streak: int
    # Whether they lost the last game in which they made it.
    lost: bool


@dataclass
class Weight:
    """`evidence` is the sum of its feature's squares, which divides its LMS step."""

    value: float
    evidence: float = 0.5

    def fit(self, feature: float, target: float, lowest: float = 0.0) -> None:
        self.evidence = min(self.evidence + feature**2, MOST_EVIDENCE)
        step = (target - self.value * feature) * feature / self.evidence
        self.value = min(max(self.value + step, lowest), 1.0)


@dataclass
class Memory:
    """One person, on one kind of board. An empty memory is a stranger's, and changes no move."""

    blindness: Weight = field(default_factory=lambda: Weight(0.0, evidence=1.5))
    trusts: list[Weight] = field(default_factory=lambda: [Weight(FIRST_TRUST[r]) for r in Record])
    # `Trace`s by board, least recently met first. Plain tuples are far quicker to unpack.
    traces: dict[int, tuple[int, int, float, int, bool]] = field(default_factory=dict)

    def adjust(self, position: Position, cells: list[int], appeal: list[float]) -> list[float]:
        """V after each of these moves. This is an `Adjust`, for `Brain.choose`."""
        if not self.traces:
            return appeal
        guesses = self._guesses(_threatening(position), cells, appeal)
        return [
            self._value(board, guess) if board in self.traces else guess + CURIOSITY
            for board, guess in zip(keys_after(position, cells), guesses, strict=True)
        ]

    def learn(self, brain: Brain, final: Position, side: Side) -> None:
        """Learns from a game that the person played against `side`, from its end backward."""
        history, moves = final.history(), final.moves
        result = final.outcome.value_for(side) if final.outcome else None
        # Giving up proves nothing, so then the last board is valued by the weights.
        value: float | None = result
        for ply in reversed(range(side is Side.O, min(len(moves), MOST_PLIES), 2)):
            position, cells = history[ply], [moves[ply]]
            if position.winning_cells():
                value = 1.0
                continue
            if ply >= 2:  # the board before is worth the best of the moves here
                cells += admitted_moves(brain.safe, position, search=False)
            boards, appeal = keys_after(position, cells), brain.appeal_of(position, cells)
            guesses = self._guesses(threatening := _threatening(position), cells, appeal)
            if value is not None and ply + 1 < len(moves):
                if threatening >> cells[0] & 1 and boards[0] not in self.traces:
                    self.blindness.fit(1 - appeal[0], value - appeal[0], lowest=-1.0)
                (reply,) = keys_after(history[ply + 1], [moves[ply + 1]])
                self._note(Trace(boards[0], reply, value, 1, result == 1), guesses[0])
            value = max(map(self._value, boards, guesses))
        for board in list(self.traces)[:-MOST_BOARDS]:
            del self.traces[board]

    def _note(self, seen: Trace, guess: float) -> None:
        if seen.board in self.traces:
            usual = Trace(*self.traces.pop(seen.board))
            repeated = seen.reply == usual.reply
            found = usual.value if repeated else seen.value
            self._trust(usual.streak, usual.lost).fit(usual.value - guess, found - guess)
            if repeated:
                seen = seen._replace(streak=min(usual.streak + 1, LONGEST_STREAK))
            elif usual.streak > 1:
                seen = usual._replace(streak=usual.streak - 1)
        self.traces[seen.board] = seen

    def _guesses(self, threatening: int, cells: list[int], appeal: list[float]) -> list[float]:
        return [
            max(value + self.blindness.value * (1 - value) * (threatening >> cell & 1), -1.0)
            for cell, value in zip(cells, appeal, strict=True)
        ]

    def _value(self, board: int, guess: float) -> float:
        if board not in self.traces:
            return guess
        _, _, value, streak, lost = self.traces[board]
        return guess + self._trust(streak, lost).value * (value - guess)

    def _trust(self, streak: int, lost: bool) -> Weight:
        once = Record.LOST_ONCE if lost else Record.SEEN_ONCE
        return self.trusts[Record.REPEATED if streak > 1 else once]

    def to_bytes(self) -> bytes:
        weights = [_WEIGHT.pack(w.value, w.evidence) for w in (self.blindness, *self.trusts)]
        return b"".join([*weights, *starmap(_TRACE.pack, self.traces.values())])

    @classmethod
    def from_bytes(cls, packed: bytes) -> Memory:
        start = (1 + len(Record)) * _WEIGHT.size
        if len(packed) < start or (len(packed) - start) % _TRACE.size:
            raise ValueError(f"a memory cannot be {len(packed)} bytes long")
        blindness, *trusts = starmap(Weight, _WEIGHT.iter_unpack(packed[:start]))
        traces = {trace[0]: trace for trace in _TRACE.iter_unpack(packed[start:])}
        return cls(blindness, trusts, traces)


def _threatening(position: Position) -> int:
    """The cells that would leave a line one mark short."""
    found, unmarked, theirs = 0, ~position.mine | position.leaving(), position.theirs
    for line in position.rules.line_masks:
        if not line & theirs and (line & unmarked).bit_count() == 2:
            found |= line
    return found
