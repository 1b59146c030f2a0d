"""The finished games that wait in the learning queue for a board's next round of self-play."""

from bot.db.database import Reader, Transaction
from bot.games.game import Game
from bot.games.store import load_games
from bot.players.person import BOT
from bot.runtime.clock import HOUR
from learner.agents.levels import Level
from learner.game.rules import Outcome, Rules, Termination

# A large import takes many rounds. The newest games go first, so that it holds up no live one.
MOST_PER_ROUND = 1000
# It leaves half of the day for other boards' rounds, and for a candidate that fails its gate.
LONGEST_WAIT = 12 * HOUR

NEXT_GAMES = """
    SELECT game FROM learning_queue WHERE learner = 'network' AND board = $1
    ORDER BY finished_at DESC, game DESC LIMIT $2
"""
# How many they are, when the oldest ended, and how many of them beat `master`.
SUMMARY = f"""
    SELECT COUNT(*), MIN(finished_at), COUNT(*) FILTER (
        WHERE level = 'master' AND ended = 'line' AND CASE result WHEN 'x' THEN o ELSE x END = 'bot'
    )
    FROM ({NEXT_GAMES}) AS waiting JOIN games ON id = game
"""


def beat_master(game: Game) -> bool:
    """Whether a person completed a line against `master`."""
    side = game.side_of(BOT)
    if side is None or game.level is not Level.MASTER:
        return False
    return game.outcome == Outcome(side.other, Termination.LINE)


async def is_round_due(reader: Reader, rules: Rules, now: int) -> bool:
    """Whether `master` has lost, or a round's worth of games wait, or one has waited long."""
    ((count, oldest, losses),) = await reader.fetch(SUMMARY, rules.name, MOST_PER_ROUND)
    if not count:
        return False
    return bool(losses or count == MOST_PER_ROUND or now - oldest >= LONGEST_WAIT)


async def load_next_games(reader: Reader, rules: Rules) -> tuple[list[str], list[Game]]:
    """The ids that the next round takes, and those of their games that are whole, oldest first."""
    rows = await reader.fetch(NEXT_GAMES, rules.name, MOST_PER_ROUND)
    ids = [game for (game,) in reversed(rows)]
    return ids, [game for game in await load_games(reader, ids) if game]


async def dequeue_games(transaction: Transaction, ids: list[str]) -> None:
    query = "DELETE FROM learning_queue WHERE learner = 'network' AND game = ANY($1)"
    await transaction.execute(query, ids)


async def dequeue_board(transaction: Transaction, rules: Rules) -> None:
    query = "DELETE FROM learning_queue WHERE learner = 'network' AND board = $1"
    await transaction.execute(query, rules.name)
