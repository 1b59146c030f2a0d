"""The games that `master` lost: stored, kept in memory for its moves, and drilled in self-play."""

from collections.abc import Iterable, Sequence

from bot.db.database import Reader, Transaction, join_numbers, split_numbers
from bot.games.game import Game
from bot.players.person import BOT
from learner.agents.levels import Level
from learner.agents.lost_lines import LostLines
from learner.game.rules import Line, Outcome, Rules, Termination

# On each board.
MOST_LINES = 1000
# In one round of self-play.
MOST_DRILLS = 200


def beat_master(game: Game) -> bool:
    side = game.side_of(BOT)
    beaten = side is not None and game.outcome == Outcome(side.other, Termination.LINE)
    return beaten and game.level is Level.MASTER


class LostLinesInPlay:
    def __init__(self, boards: Iterable[Rules]) -> None:
        self.by_board = {rules: LostLines(rules) for rules in boards}
        self._fingerprints: dict[str, object] = {}

    async def refresh(self, reader: Reader) -> None:
        rows = await reader.fetch("SELECT board, SUM(stored_at) FROM lost_lines GROUP BY board")
        fingerprints = {row[0]: row[1] for row in rows}
        for rules in self.by_board:
            if fingerprints.get(rules.name) != self._fingerprints.get(rules.name):
                self.by_board[rules] = await _load(reader, rules)
        self._fingerprints = fingerprints

    async def add(self, transaction: Transaction, games: Sequence[Game], now: int) -> None:
        """Stores the lost ones. This process knows of them at once, and others at a refresh."""
        if not (lost := [game for game in games if beat_master(game)]):
            return
        await transaction.wait_for_turn("lost lines")
        await transaction.execute_many(
            "INSERT INTO lost_lines VALUES ($1, $2, $3, 0) "
            "ON CONFLICT (board, moves) DO UPDATE SET stored_at = $3, drilled = 0",
            ((g.rules.name, join_numbers(g.rules.canonical(g.moves)), now) for g in lost),
        )
        for rules in {game.rules for game in lost}:
            await transaction.execute(
                "DELETE FROM lost_lines WHERE board = $1 AND moves NOT IN (SELECT moves FROM "
                "lost_lines WHERE board = $1 ORDER BY stored_at DESC, moves LIMIT $2)",
                rules.name, MOST_LINES,
            )  # fmt: skip
            if rules in self.by_board:
                self.by_board[rules] = await _load(transaction, rules)


async def _load(reader: Reader, rules: Rules) -> LostLines:
    rows = await reader.fetch("SELECT moves FROM lost_lines WHERE board = $1", rules.name)
    return LostLines(rules, (split_numbers(moves) for (moves,) in rows))


async def count_drills(reader: Reader) -> dict[str, int]:
    rows = await reader.fetch("SELECT board, COUNT(*) FROM lost_lines WHERE drilled = 0 GROUP BY 1")
    return {board: int(count) for board, count in rows}


async def load_drills(reader: Reader, rules: Rules) -> list[Line]:
    query = "SELECT moves FROM lost_lines WHERE board = $1 AND drilled = 0 ORDER BY moves LIMIT $2"
    return [split_numbers(row[0]) for row in await reader.fetch(query, rules.name, MOST_DRILLS)]


async def note_drilled(transaction: Transaction, rules: Rules, lines: Sequence[Line]) -> None:
    query = "UPDATE lost_lines SET drilled = 1 WHERE board = $1 AND moves = ANY($2)"
    await transaction.execute(query, rules.name, [join_numbers(line) for line in lines])


async def forget_lost_lines(transaction: Transaction, rules: Rules) -> None:
    await transaction.execute("DELETE FROM lost_lines WHERE board = $1", rules.name)
