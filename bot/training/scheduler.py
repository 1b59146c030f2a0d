"""Which board gets the next round of self-play, and how long a board rests."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bot.training.checkpoints import SafeMetadata
from learner.definition import Variant

# Seconds that a board rests after a round that improved nothing. It doubles each time.
FIRST_REST = 120.0
# A board that an audit has passed is finished. One whose gate is a match never is.
LONGEST_REST_AUDITED, LONGEST_REST_MATCHED = 6 * 3600.0, 900.0
# Rounds that a board which is not yet strong may go without progress before it, too, rests.
PATIENCE = 8
# The share of a match's points that is clearly more than half.
CLEAR_WIN = 0.505
# A second counts for this many less on a board that people play.
PLAYED_DISCOUNT = 100


class Priority(NamedTuple):
    """A place in the queue. The lowest goes first, and False is lower than True."""

    unbeaten: bool
    strong: bool
    time_used: float


@dataclass
class BoardSchedule:
    """A board's claim on self-play, from how its rounds have gone in this process."""

    variant: Variant
    safe: SafeMetadata = field(default_factory=SafeMetadata)
    played: bool = False
    drills: int = 0
    seconds_spent: float = 0.0
    fruitless_rounds: int = 0
    rests_until: float = 0.0

    def update(self, safe: SafeMetadata, played: bool, drills: int) -> None:
        """A new lost game ends a rest. So do weights from elsewhere: a reset, a rollback."""
        if safe != self.safe:
            self.seconds_spent = 0
        if safe != self.safe or drills > self.drills:
            self.fruitless_rounds, self.rests_until = 0, 0
        self.safe, self.played, self.drills = safe, played, drills

    def note_round(self, after: SafeMetadata, drills: int, seconds: float, now: float) -> None:
        before, self.safe, self.drills = self.safe, after, drills
        self.seconds_spent += seconds
        if after.is_strong and not before.is_strong:
            self.fruitless_rounds = 0
        self.fruitless_rounds = 0 if _has_more_to_gain(before, after) else self.fruitless_rounds + 1
        audited = self.variant.adversary is not None
        needs_repair = not after.is_strong or (audited and drills > 0)
        if (rests := self.fruitless_rounds - (PATIENCE if needs_repair else 0)) > 0:
            longest = LONGEST_REST_AUDITED if audited else LONGEST_REST_MATCHED
            self.rests_until = now + min(FIRST_REST * 2 ** min(rests - 1, 20), longest)

    @property
    def priority(self) -> Priority:
        """First a strong board that lost a game where an audit said it could not; then weak ones.

        Time counts for much more on a large board, so that the small ones finish first.
        """
        strong = self.safe.is_strong
        beaten = strong and self.drills > 0 and self.variant.adversary is not None
        time_used = (self.seconds_spent + 5) * self.variant.rules.cells**6
        return Priority(not beaten, strong, time_used / (PLAYED_DISCOUNT if self.played else 1))


def _has_more_to_gain(before: SafeMetadata, after: SafeMetadata) -> bool:
    if after == before:
        return False
    if after.holes is None:
        return after.score is not None and after.score >= CLEAR_WIN
    return after.holes > 0 and (before.holes is None or after.holes < before.holes)


def next_board(boards: Sequence[BoardSchedule], now: float) -> BoardSchedule | None:
    """A board that can learn without end waits for a player, or for the others to be sound."""
    all_sound = all(board.safe.is_strong for board in boards if board.variant.adversary)
    due = [
        board
        for board in boards
        if board.rests_until <= now and (board.variant.adversary or board.played or all_sound)
    ]
    return min(due, key=lambda board: board.priority, default=None)
