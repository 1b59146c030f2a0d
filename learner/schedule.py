"""How training is cut into rounds, and how much rehearsal a game with a person earns."""

from collections.abc import Iterator

from learner.definition import MATURE as MATURE
from learner.definition import MOST_ROUNDS as MOST_ROUNDS
from learner.game.rules import Rules
from learner.registry import variant_for

REHEARSALS_PER_GAME = 50
MOST_REHEARSALS = 100_000


def _sizes(trained: int, games: int, first: int, full: int) -> Iterator[int]:
    """Rounds start small, so that the bot improves early and its curve has a shape."""
    while games:
        size = min(full, max(first, 4 * trained))
        # A short last round would have no room for repairs.
        size = games if games < 1.5 * size else size
        yield size
        trained, games = trained + size, games - size


def rounds(rules: Rules, trained: int, games: int) -> Iterator[int]:
    """Sizes that add up to `games`, for patterns that have had `trained` games."""
    return _sizes(trained, games, *variant_for(rules).round_limits(trained, games))


def next_round(rules: Rules, trained: int) -> int:
    return next(rounds(rules, trained, 2 * MATURE * variant_for(rules).tuning.round_games))


def classic_rounds(trained: int, games: int) -> Iterator[int]:
    return _sizes(trained, games, 20, 5000)
