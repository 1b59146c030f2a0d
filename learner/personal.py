"""What works on one person: their usual reply to each board that they have met, and its worth.

    V(b) = appeal(b) + trust · (the value of their usual reply to b − appeal(b))

`trust` is how likely they are to make that reply again, and is fitted by LMS. V only ranks moves
that are already admitted, so nobody can teach the bot to lose.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum
from itertools import starmap
from struct import Struct
from typing import NamedTuple

from learner.board import Position, Side
from learner.brain import Brain, admitted_moves
from learner.keys import keys_after

SCHEME = "personal-1"

MOST_BOARDS = 256
# Later boards hardly ever come round again.
MOST_PLIES = 16
# Added to the appeal of a board that they have not met.
CURIOSITY = 0.01
# People change, so no number of old games outweighs a few new ones.
LONGEST_STREAK, MOST_EVIDENCE = 3, 10.0

_TRUST = Struct("<ff")
_TRACE = Struct("<IIeB?")


class Record(IntEnum):
    """What is known of a reply. Each kind has a trust of its own."""

    SEEN_ONCE = 0
    LOST_ONCE = 1
    REPEATED = 2


# Most people have pet moves, so trust does not start at zero.
FIRST_TRUST = {Record.SEEN_ONCE: 0.55, Record.LOST_ONCE: 0.55, Record.REPEATED: 0.8}
FIRST_EVIDENCE = 0.5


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
class Trust:
    """One LMS weight. `evidence` is the sum of its feature's squares, which divides its step."""

    weight: float
    evidence: float = FIRST_EVIDENCE

    def fit(self, feature: float, target: float) -> None:
        self.evidence = min(self.evidence + feature**2, MOST_EVIDENCE)
        step = (target - self.weight * feature) * feature / self.evidence
        self.weight = min(max(self.weight + step, 0.0), 1.0)


@dataclass
class Memory:
    """One person, in one game. An empty memory is a stranger's, and changes no move."""

    trusts: list[Trust] = field(default_factory=lambda: [Trust(FIRST_TRUST[r]) for r in Record])
    # `Trace`s by board, least recently met first. Plain tuples are far quicker to unpack.
    traces: dict[int, tuple[int, int, float, int, bool]] = field(default_factory=dict)

    def adjust(self, position: Position, cells: list[int], appeal: list[float]) -> list[float]:
        """V after each of these moves. This is an `Adjust`, for `Brain.choose`."""
        if not self.traces:
            return appeal
        return [
            self._value(board, value) if board in self.traces else value + CURIOSITY
            for board, value in zip(keys_after(position, cells), appeal, strict=True)
        ]

    def learn(self, brain: Brain, final: Position, side: Side) -> None:
        """Learns from a game that the person played against `side`, from its end backward."""
        history, moves = final.history(), final.moves
        result = final.outcome.value_for(side) if final.outcome else None
        # Giving up proves nothing, so then the last board is valued by the weights.
        value: float | None = result
        for ply in reversed(range(side is Side.O, min(len(moves), MOST_PLIES), 2)):
            position = history[ply]
            if position.winning_cells():
                value = 1.0
                continue
            cells = [moves[ply]]
            if ply >= 2:  # an earlier board is worth the best of the moves here
                cells += admitted_moves(brain.safe, position, search=False)
            boards, appeal = keys_after(position, cells), brain.appeal_of(position, cells)
            if value is not None and ply + 1 < len(moves):
                (reply,) = keys_after(history[ply + 1], [moves[ply + 1]])
                self._note(Trace(boards[0], reply, value, 1, result == 1), appeal[0])
            value = max(map(self._value, boards, appeal))
        for board in list(self.traces)[:-MOST_BOARDS]:
            del self.traces[board]

    def _note(self, seen: Trace, appeal: float) -> None:
        if seen.board in self.traces:
            usual = Trace(*self.traces.pop(seen.board))
            repeated = seen.reply == usual.reply
            found = usual.value if repeated else seen.value
            self._trust(usual.streak, usual.lost).fit(usual.value - appeal, found - appeal)
            if repeated:
                seen = seen._replace(streak=min(usual.streak + 1, LONGEST_STREAK))
            elif usual.streak > 1:
                seen = usual._replace(streak=usual.streak - 1)
        self.traces[seen.board] = seen

    def _value(self, board: int, appeal: float) -> float:
        if board not in self.traces:
            return appeal
        _, _, value, streak, lost = self.traces[board]
        return appeal + self._trust(streak, lost).weight * (value - appeal)

    def _trust(self, streak: int, lost: bool) -> Trust:
        once = Record.LOST_ONCE if lost else Record.SEEN_ONCE
        return self.trusts[Record.REPEATED if streak > 1 else once]

    def to_bytes(self) -> bytes:
        trusts = [_TRUST.pack(trust.weight, trust.evidence) for trust in self.trusts]
        return b"".join([*trusts, *starmap(_TRACE.pack, self.traces.values())])

    @classmethod
    def from_bytes(cls, packed: bytes) -> Memory:
        start = len(Record) * _TRUST.size
        if len(packed) < start or (len(packed) - start) % _TRACE.size:
            raise ValueError(f"a memory cannot be {len(packed)} bytes long")
        trusts = list(starmap(Trust, _TRUST.iter_unpack(packed[:start])))
        return cls(trusts, {trace[0]: trace for trace in _TRACE.iter_unpack(packed[start:])})
