"""The player model: how well one person blocks, and their usual reply to each board.

    guess(b) = R(b) + blindness · (1 − R(b))     if the bot's move made a threat
    V(b)     = guess(b) + trust · (the value of their usual reply to b − guess(b))

R is the best response to people in general. `blindness` is how much more often than others they
miss a block, and `trust` how likely they are to make a reply again. Both are fitted by LMS. V only
ranks moves that are already near-greedy, so nobody can teach the bot to lose.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum
from itertools import starmap
from struct import Struct
from typing import NamedTuple

from learner.game.rules import Position, Side
from learner.game.zobrist import keys_after
from learner.lms import correction
from learner.ntuple.network import Network
from learner.people.best_response import response_values

SCHEME = "personal-1"

MOST_BOARDS = 256
# Later boards hardly ever come round again.
MOST_PLIES = 16
# Added to the value of a board that they have not met.
EXPLORATION_BONUS = 0.01
# People change, so no number of old games outweighs a few new ones.
LONGEST_STREAK, MOST_EVIDENCE = 3, 10.0

_WEIGHT = Struct("<ff")
_REPLY = Struct("<IIeB?")


class ReplyKind(IntEnum):
    """What is known of a reply. Each kind has a trust of its own."""

    SEEN_ONCE = 0
    LOST_ONCE = 1
    REPEATED = 2


# A reply that was seen once may be luck. To trust it costs wins against someone with no habits.
FIRST_TRUST = {ReplyKind.SEEN_ONCE: 0.1, ReplyKind.LOST_ONCE: 0.1, ReplyKind.REPEATED: 0.65}


class UsualReply(NamedTuple):
    """The keys of a board after the bot's move, and after the person's usual reply."""

    board: int
    reply: int
    # For the bot, from −1 to 1.
    value: float
    # Up by one each time that they make this reply, and down when they make another.
    streak: int
    # Whether they lost the last game in which they made it.
    lost: bool


class _Move(NamedTuple):
    """A move of the bot's: the key of its board, whether it makes a threat, R, and the guess."""

    board: int
    threatens: bool
    general: float
    guess: float


@dataclass
class Weight:
    """One LMS weight. `evidence` is the sum of its feature's squares, which divides its step."""

    value: float
    evidence: float = 0.5

    def fit(self, feature: float, target: float, lowest: float = 0.0) -> None:
        self.evidence = min(self.evidence + feature**2, MOST_EVIDENCE)
        step = correction(target, self.value * feature, 1.0, self.evidence) * feature
        self.value = min(max(self.value + step, lowest), 1.0)


@dataclass
class PlayerModel:
    """One person, on one kind of board. An empty one is a stranger's, and changes no move."""

    blindness: Weight = field(default_factory=lambda: Weight(0.0, evidence=1.5))
    trusts: list[Weight] = field(
        default_factory=lambda: [Weight(FIRST_TRUST[r]) for r in ReplyKind]
    )
    # `UsualReply`s by board, least recently met first. Plain tuples are far quicker to unpack.
    replies: dict[int, tuple[int, int, float, int, bool]] = field(default_factory=dict)

    def adjust(self, position: Position, cells: list[int], general: list[float]) -> list[float]:
        """V after each of these moves, given R. This is an agent's `Adjust`."""
        if not self.replies or len(position.moves) >= MOST_PLIES:
            return general
        return [
            self._value(move) if move.board in self.replies else move.guess + EXPLORATION_BONUS
            for move in self._appraise(position, cells, general)
        ]

    def learn(
        self, network: Network, response: Network | None, final: Position, side: Side
    ) -> None:
        """Learns from a game that the person played against `side`, from its end backward."""
        history, moves = final.history(), final.moves
        result = final.outcome.value_for(side) if final.outcome else None
        # What the person's reply led to, for the bot. A game that was given up proves nothing.
        value: float | None = result
        first_ply = 0 if side is Side.X else 1
        for ply in reversed(range(first_ply, min(len(moves), MOST_PLIES), 2)):
            position = history[ply]
            if position.winning_cells():
                value = 1.0
                continue
            cells = [moves[ply], *network.near_greedy(position, budget=0)]
            general = response_values(response, position, cells)
            played, *others = self._appraise(position, cells, general)
            if value is not None and ply + 1 < len(moves):
                (reply,) = keys_after(history[ply + 1], [moves[ply + 1]])
                self._note(played, UsualReply(played.board, reply, value, 1, lost=result == 1))
            # Their reply before this turn is worth the best that the bot could do now.
            value = max(self._value(move) for move in (played, *others))
        for board in list(self.replies)[:-MOST_BOARDS]:
            del self.replies[board]

    def _note(self, move: _Move, seen: UsualReply) -> None:
        """Fits the weights to their reply to a move, and keeps whichever reply is likelier now."""
        if move.board in self.replies:
            usual = UsualReply(*self.replies.pop(move.board))
            repeated = seen.reply == usual.reply
            found = usual.value if repeated else seen.value
            self._trust(usual.streak, usual.lost).fit(usual.value - move.guess, found - move.guess)
            if repeated:
                seen = seen._replace(streak=min(usual.streak + 1, LONGEST_STREAK))
            elif usual.streak > 1:
                seen = usual._replace(streak=usual.streak - 1)
        elif move.threatens:
            self.blindness.fit(1 - move.general, seen.value - move.general, lowest=-1.0)
        self.replies[move.board] = seen

    def _appraise(self, position: Position, cells: list[int], general: list[float]) -> list[_Move]:
        threatening, moves = _threatening(position), []
        for cell, board, value in zip(cells, keys_after(position, cells), general, strict=True):
            threatens = bool(threatening >> cell & 1)
            guess = value + self.blindness.value * (1 - value) if threatens else value
            moves.append(_Move(board, threatens, value, max(guess, -1.0)))
        return moves

    def _value(self, move: _Move) -> float:
        if move.board not in self.replies:
            return move.guess
        usual = UsualReply(*self.replies[move.board])
        return move.guess + self._trust(usual.streak, usual.lost).value * (usual.value - move.guess)

    def _trust(self, streak: int, lost: bool) -> Weight:
        once = ReplyKind.LOST_ONCE if lost else ReplyKind.SEEN_ONCE
        return self.trusts[ReplyKind.REPEATED if streak > 1 else once]

    def to_bytes(self) -> bytes:
        weights = [_WEIGHT.pack(w.value, w.evidence) for w in (self.blindness, *self.trusts)]
        return b"".join([*weights, *starmap(_REPLY.pack, self.replies.values())])

    @classmethod
    def from_bytes(cls, packed: bytes) -> PlayerModel:
        start = (1 + len(ReplyKind)) * _WEIGHT.size
        if len(packed) < start or (len(packed) - start) % _REPLY.size:
            raise ValueError(f"a player model cannot be {len(packed)} bytes long")
        blindness, *trusts = starmap(Weight, _WEIGHT.iter_unpack(packed[:start]))
        replies = {reply[0]: reply for reply in _REPLY.iter_unpack(packed[start:])}
        return cls(blindness, trusts, replies)


def _threatening(position: Position) -> int:
    """The cells that would leave a line one mark short."""
    found, unmarked, theirs = 0, ~position.mine | position.leaving(), position.theirs
    for line in position.rules.line_masks:
        if not line & theirs and (line & unmarked).bit_count() == 2:
            found |= line
    return found
