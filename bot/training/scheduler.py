"""Which board gets the next round of self-play.

Whether a board has anything to gain follows from what is stored, so a restart does not wake it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import cycle

from bot.training.checkpoints import DraftMetadata, SafeMetadata
from learner.definition import Variant
from learner.levels import Level

# Early stopping: a share of wins must rise this much within so many full rounds.
LEAST_RISE, RISE_ROUNDS = 0.01, 3
# Seconds between rounds once no board has anything to gain.
TRICKLE_EVERY = 3600.0
# After so many rounds without progress a board rests, for seconds that double each time.
PATIENCE = 8
FIRST_REST, LONGEST_REST = 120.0, 6 * 3600.0


@dataclass(eq=False)
class BoardSchedule:
    """A board's claim on self-play."""

    variant: Variant
    safe: SafeMetadata = field(default_factory=SafeMetadata)
    draft: DraftMetadata = field(default_factory=DraftMetadata)
    played: bool = False
    drills: int = 0
    fruitless_rounds: int = 0
    rests_until: float = 0.0

    def update(self, safe: SafeMetadata, drills: int) -> None:
        """A new lost game ends a rest. So do weights from elsewhere: a reset, a rollback."""
        if safe != self.safe or drills > self.drills:
            self.fruitless_rounds, self.rests_until = 0, 0
        self.safe, self.drills = safe, drills

    def note_round(self, after: SafeMetadata, now: float) -> None:
        before, self.safe = self.safe, after
        stuck = after == before or bool(after.holes and after.holes == before.holes)
        self.fruitless_rounds = self.fruitless_rounds + 1 if stuck else 0
        if (rests := self.fruitless_rounds - PATIENCE) >= 0:
            self.rests_until = now + min(FIRST_REST * 2 ** min(rests, 20), LONGEST_REST)

    @property
    def can_gain(self) -> bool:
        """An audit says when a board is finished. Without one, its learning curve does."""
        if self.drills or not self.safe.is_strong:
            return True
        return not self.variant.adversary and self._is_rising()

    def _is_rising(self) -> bool:
        since = self.draft.trained - RISE_ROUNDS * self.variant.tuning.round_games
        earlier = [won for games, won in self.draft.curves.get(Level.MASTER, ()) if games <= since]
        return not earlier or any(
            share >= max(won.get(baseline, 0) for won in earlier) + LEAST_RISE
            for baseline, share in self.safe.won.items()
        )

    @property
    def slow(self) -> bool:
        return self.variant.adversary is not None and self.variant.adversary.slow

    @property
    def priority(self) -> tuple[int, ...]:
        """The lowest goes first: boards that people play, then weak ones, then quick ones."""
        return (
            not self.played,
            self.safe.is_strong,
            # A board with no audit is strong after a fixed time, so its players need never wait.
            self.played and self.variant.adversary is not None,
            self.slow,
            self.variant.rules.cells,
        )


class Scheduler:
    def __init__(self, variants: Iterable[Variant], now: float) -> None:
        self.boards = [BoardSchedule(variant) for variant in variants]
        # A round with slow audits costs more than all the others together.
        self._rotation = cycle(board for board in self.boards if not board.slow)
        self._last_turn = now

    def first_in_line(self, now: float) -> BoardSchedule | None:
        due = [board for board in self.boards if board.can_gain and board.rests_until <= now]
        return min(due, key=lambda board: board.priority, default=None)

    def awaited(self, now: float) -> BoardSchedule | None:
        """The first in line, if people are playing it while it is still learning."""
        board = self.first_in_line(now)
        return board if board and board.played and not board.safe.is_strong else None

    def take_turn(self, now: float) -> BoardSchedule | None:
        """The first in line. With none, the quick boards share one round an hour."""
        board = self.first_in_line(now)
        if not board and now >= self._last_turn + TRICKLE_EVERY:
            board = next(self._rotation, None)
        self._last_turn = now if board else self._last_turn
        return board
