"""Which board gets the next round of self-play: the first in one ordering, of those that can gain.

Whether a board has anything to gain follows from what is stored, so a restart does not wake it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from bot.training.checkpoints import CandidateMetadata, ChampionMetadata
from learner.variants import Variant

# Early stopping: a share of wins must rise this much within so many full rounds.
LEAST_RISE, RISE_ROUNDS = 0.01, 3
# After so many rounds without progress a board rests, for seconds that double each time.
PATIENCE = 8
FIRST_REST, LONGEST_REST = 120.0, 6 * 3600.0


@dataclass(eq=False)
class BoardSchedule:
    """A board's claim on self-play."""

    variant: Variant
    champion: ChampionMetadata = field(default_factory=ChampionMetadata)
    candidate: CandidateMetadata = field(default_factory=CandidateMetadata)
    played: bool = False
    drills: int = 0
    fruitless_rounds: int = 0
    rests_until: float = 0.0

    def update(self, champion: ChampionMetadata, drills: int) -> None:
        """A new lost game ends a rest. So do weights from elsewhere: a reset, a rollback."""
        if champion != self.champion or drills > self.drills:
            self.fruitless_rounds, self.rests_until = 0, 0
        self.champion, self.drills = champion, drills

    def note_round(self, after: ChampionMetadata, now: float) -> None:
        before, self.champion = self.champion, after
        same_count = after.counterexamples and after.counterexamples == before.counterexamples
        self.fruitless_rounds = self.fruitless_rounds + 1 if after == before or same_count else 0
        if (rests := self.fruitless_rounds - PATIENCE) >= 0:
            self.rests_until = now + min(FIRST_REST * 2 ** min(rests, 20), LONGEST_REST)

    @property
    def can_gain(self) -> bool:
        """A verifier says when a board is finished. Without one, its learning curve does."""
        if self.drills or not self.champion.is_strong:
            return True
        return not self.variant.verifier and self._is_rising()

    def _is_rising(self) -> bool:
        since = self.candidate.trained - RISE_ROUNDS * self.variant.round_games
        earlier = [point.won for point in self.candidate.curve if point.games <= since]
        return not earlier or any(
            share >= max(won.get(baseline, 0) for won in earlier) + LEAST_RISE
            for baseline, share in self.champion.won.items()
        )

    @property
    def awaited(self) -> bool:
        """Whether people are playing it while it is still learning."""
        return self.played and not self.champion.is_strong

    @property
    def priority(self) -> tuple[int, ...]:
        """The lowest goes first: boards that people play, then weak ones, then quick ones."""
        verifier = self.variant.verifier
        return (
            not self.played,
            self.champion.is_strong,
            # A board with no verifier is strong after a fixed time, so its players need not wait.
            self.played and verifier is not None,
            verifier is not None and verifier.slow,
            self.variant.rules.cells,
        )


def first_in_line(boards: Iterable[BoardSchedule], now: float) -> BoardSchedule | None:
    due = [board for board in boards if board.can_gain and board.rests_until <= now]
    return min(due, key=lambda board: board.priority, default=None)
