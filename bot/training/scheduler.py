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
ROUNDS_BEFORE_REST = 8
FIRST_REST, LONGEST_REST = 120.0, 6 * 3600.0


@dataclass(eq=False)
class BoardSchedule:
    """A board's claim on self-play."""

    variant: Variant
    champion: ChampionMetadata = field(default_factory=ChampionMetadata)
    candidate: CandidateMetadata = field(default_factory=CandidateMetadata)
    # Whether anyone has played it, and whether their games call for a round now.
    played: bool = False
    games_due: bool = False
    fruitless_rounds: int = 0
    next_rest: float = FIRST_REST
    rests_until: float = 0.0

    def update(self, champion: ChampionMetadata, games_due: bool) -> None:
        """Games that fall due end a rest. So do weights from elsewhere: a reset, a rollback."""
        if champion != self.champion or (games_due and not self.games_due):
            self._wake()
        self.champion, self.games_due = champion, games_due

    def note_round(self, after: ChampionMetadata, now: float) -> None:
        """Takes the champion that a round has left in play."""
        before, self.champion = self.champion, after
        same_faults = after.counterexamples and after.counterexamples == before.counterexamples
        if after != before and not same_faults:
            self._wake()
            return
        self.fruitless_rounds += 1
        if self.fruitless_rounds >= ROUNDS_BEFORE_REST:
            self.rests_until = now + self.next_rest
            self.next_rest = min(2 * self.next_rest, LONGEST_REST)

    def _wake(self) -> None:
        self.fruitless_rounds, self.next_rest, self.rests_until = 0, FIRST_REST, 0

    @property
    def can_gain(self) -> bool:
        if self.games_due or not self.champion.is_strong:
            return True
        # The candidate has learned from people's games, but has yet to pass the gate.
        if self.candidate.people_games > self.champion.people_games:
            return True
        # A verifier says when a board is finished. Without one, its learning curve does.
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
