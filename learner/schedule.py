"""How training is cut into rounds, and how much rehearsal a game with a person earns."""

from collections.abc import Iterator

from learner.board import Rules

ROUND_GAMES = {"3x3": 10_000, "4x4": 100_000, "5x5": 100_000, "vanishing": 100_000}
# Audits cost more than games, so a long run has longer rounds rather than more of them.
MOST_ROUNDS, MATURE = 20, 3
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
    full = ROUND_GAMES[rules.name]
    largest = MATURE * full if trained >= MATURE * full else full
    return _sizes(trained, games, full // 50, max(largest, games // MOST_ROUNDS))


def next_round(rules: Rules, trained: int) -> int:
    return next(rounds(rules, trained, 2 * MATURE * ROUND_GAMES[rules.name]))


def classic_rounds(trained: int, games: int) -> Iterator[int]:
    return _sizes(trained, games, 20, 5000)
