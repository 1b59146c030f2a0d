"""The pupil: V(b) = w·x(b) for the board b that a move leaves, learned by LMS from zero.

People choose the boards that it studies, and never the targets, which come from the rules and
from its own best reply. So bad play teaches it as truly as good play does.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import accumulate, chain

import numpy as np

from learner.agents.agent import GreedyAgent
from learner.game.rules import Position, Rules
from learner.lms import Weights, correction
from learner.pupil.features import NOTHING, features_for, is_small
from learner.pupil.skills import exams_for, held_out

GAMMA = 0.93
# The rate is RATE / √(1 + games / SETTLING).
RATE, SETTLING = 0.3, 30
# It plays with the mean of its weights over about this share of its latest games.
AVERAGED = 0.2
# Earlier games that each new one brings back, and on a small board, where each has more to study.
REPLAYS, FEW_REPLAYS = 4, 2
# The moves that are kept for that.
MOST_MOVES = 14_000


@dataclass(frozen=True, eq=False)
class Pupil(GreedyAgent):
    """It never changes: `after` returns another. `weights` play, and `latest` take the steps."""

    rules: Rules = field()
    weights: Weights
    latest: Weights
    games: int = 0
    # The moves of its latest games, no two alike.
    replay: tuple[bytes, ...] = ()

    @classmethod
    def blank(cls, rules: Rules) -> Pupil:
        zeros = np.zeros(len(features_for(rules).names), np.float32)
        return cls(rules, zeros, zeros)

    def move_values(self, position: Position) -> dict[int, float]:
        cells = position.legal_moves()
        active = features_for(self.rules).active([position.play(cell) for cell in cells])
        return dict(zip(cells, self.weights[active].sum(axis=1, dtype=float).tolist(), strict=True))

    def skills(self) -> dict[str, float]:
        return {name: e.share_right(self.weights) for name, e in exams_for(self.rules).items()}

    def after(self, moves: tuple[int, ...]) -> Pupil:
        """The pupil that has learned one more game, from both sides."""
        latest, rate = self.latest.copy(), RATE / (1 + self.games / SETTLING) ** 0.5
        rng = np.random.default_rng(self.games)
        count = min(FEW_REPLAYS if is_small(self.rules) else REPLAYS, len(self.replay))
        earlier = [self.replay[i] for i in rng.choice(len(self.replay), count, replace=False)]
        for game in (moves, *earlier):
            if boards := _boards_to_study(Position(self.rules, game)):
                _study(latest, boards, rate)
        weights = self.weights + (latest - self.weights) / (1 + AVERAGED * self.games)
        replay = _remember(self.replay, bytes(moves))
        return replace(self, weights=weights, latest=latest, games=self.games + 1, replay=replay)


def _boards_to_study(game: Position) -> list[Position]:
    """The last first, so that the result travels back. A small board adds the moves not made."""
    boards: list[Position] = []
    tests = held_out(game.rules)
    for before, cell in reversed([*zip(game.history(), game.moves, strict=False)]):
        if (before.mine, before.theirs) not in tests:
            boards += map(before.play, before.legal_moves() if is_small(game.rules) else [cell])
    return [board for board in boards if (board.mine, board.theirs) not in tests]


def _study(weights: Weights, boards: list[Position], rate: float) -> None:
    """An LMS step for each, toward its result, or else the opposite of the best reply's value."""
    families = [[board, *map(board.play, board.legal_moves())] for board in boards]
    active = features_for(boards[0].rules).active([*chain(*families)])
    ends = list(accumulate(map(len, families)))
    for (board, *replies), rows in zip(families, np.split(active, ends), strict=False):
        estimate, *reply_values = weights.take(rows).sum(axis=1).tolist()
        if board.outcome:
            target = float(board.outcome.value_for(board.turn.other))
        elif any(reply.outcome and reply.outcome.winner for reply in replies):
            target = -1
        else:
            target = -GAMMA * _clip(max(reply_values))
        x = np.bincount(rows[0], minlength=len(weights))
        x[NOTHING] = 0
        weights += correction(target, _clip(estimate), rate, norm=float(x @ x) or 1) * x


def _clip(value: float) -> float:
    """No board is better than won, so beyond 1 or −1 there is nothing to correct."""
    return max(-1, min(value, 1))


def _remember(replay: tuple[bytes, ...], game: bytes) -> tuple[bytes, ...]:
    """A line that is played over and over takes one place."""
    kept = [*(earlier for earlier in replay if earlier != game), game]
    while sum(map(len, kept)) > MOST_MOVES:
        del kept[0]
    return tuple(kept)
