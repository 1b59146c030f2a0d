"""Checks that the records agree with the games that they were counted from, and mends them."""

from dataclasses import replace

from bot.db.database import Database, Row, Transaction
from bot.players.person import EVERYWHERE
from bot.ratings.store import COLUMNS, GONE, is_final, standing_from
from bot.runtime.clock import wall_clock
from bot.training.checkpoints import ClassicMetadata
from bot.training.store import Kind, Stored, load_weights, save_weights
from learner.game.rules import rules_named

# These two give what is missing from each count, so adding it is right beside a running bot too.
RECORDS = """
    WITH seats AS (
        SELECT x AS player, 'x' AS side, server, result FROM games
        WHERE status = 'finished' AND set_up = 0
        UNION ALL SELECT o, 'o', server, result FROM games
        WHERE status = 'finished' AND set_up = 0
    ), results AS (
        SELECT player, server, CAST(result = side AS INTEGER) AS won,
            CAST(result = 'draw' AS INTEGER) AS drawn,
            CAST(result NOT IN (side, 'draw') AS INTEGER) AS lost
        FROM seats
    )
    SELECT player, scope, SUM(won), SUM(drawn), SUM(lost) FROM (
        SELECT player, 0 AS scope, won, drawn, lost FROM results
        UNION ALL SELECT player, server, won, drawn, lost FROM results WHERE server <> 0
        UNION ALL SELECT id, server, -won, -drawn, -lost FROM players
    ) AS everything
    WHERE player NOT IN ('bot', 'deleted')
        AND player NOT IN (SELECT erasing FROM deletions WHERE erasing IS NOT NULL)
    GROUP BY player, scope HAVING SUM(won) <> 0 OR SUM(drawn) <> 0 OR SUM(lost) <> 0
"""
SCORE_COUNTS = """
    SELECT ladder, score, SUM(players) FROM (
        SELECT ladder, score, 1 AS players FROM standings WHERE listed = 1
        UNION ALL SELECT ladder, score, -players FROM score_counts
    ) AS everything GROUP BY ladder, score HAVING SUM(players) <> 0
"""
OWNER = "SELECT 1 FROM players p WHERE p.id = standings.player AND p.server = standings.server"
OWNERLESS = f"NOT EXISTS ({OWNER}) AND player NOT LIKE '{GONE}%'"
LEARNED = """
    SELECT games.board, COUNT(*) - COUNT(game) FROM games
    LEFT JOIN learning_queue ON learner = 'classic' AND game = id
    WHERE status = 'finished' GROUP BY games.board
"""


def _hidden() -> str:
    """SQL: whether a standing must leave its table. A season that has ended keeps its own."""
    unlisted = f"EXISTS ({OWNER} AND p.listed < standings.listed)"
    return f"{OWNERLESS} OR {unlisted} AND NOT {is_final(wall_clock())}"


async def _wrong_scores(transaction: Transaction) -> list[Row]:
    """Each with its stored score and its right one. A past season's may be of an older kind."""
    rows = transaction.stream(
        f"SELECT player, ladder, score, {COLUMNS} FROM standings s "
        f"WHERE NOT {is_final(wall_clock())}"
    )
    wrong: list[Row] = []
    async for player, ladder, score, *standing in rows:
        right = standing_from(standing).score
        if score != right:
            wrong.append((player, ladder, score, right))
    return wrong


async def _miscounted(transaction: Transaction) -> list[tuple[Stored[ClassicMetadata], int]]:
    """Each with the number of games that it should have learned from."""
    boards = [
        (await load_weights(transaction, rules_named(board), Kind.CLASSIC), due)
        for board, due in await transaction.fetch(LEARNED)
    ]
    return [(classic, due) for classic, due in boards if classic.metadata.people_games != due]


async def find_discrepancies(database: Database) -> list[str]:
    async with database.transaction(read_only=True) as snapshot:
        hidden = await snapshot.fetch(f"SELECT 1 FROM standings WHERE {_hidden()}")
        wrong = {
            "records differ from a recount of the games": await snapshot.fetch(RECORDS),
            "scores differ from their ratings": await _wrong_scores(snapshot),
            "counts of scores differ from the rankings": await snapshot.fetch(SCORE_COUNTS),
            "rankings hold someone who is deleted, or should be hidden": hidden,
        }
        found = [f"{len(rows)} {what}" for what, rows in wrong.items() if rows]
        for classic, due in await _miscounted(snapshot):
            board, learned = classic.rules.name, classic.metadata.people_games
            found.append(f"{board} has learned from {learned} games, but should have from {due}")
        return found


async def mend_discrepancies(database: Database) -> None:
    """The games, the ratings and the weights stay as they are."""
    async with database.transaction() as transaction:
        await transaction.wait_for_turn("mending", "weights")
        await transaction.execute_many(
            "INSERT INTO players (id, server, name, listed, won, drawn, lost) "
            "VALUES ($1, $2, $1, $6, $3, $4, $5) ON CONFLICT (id, server) DO UPDATE SET "
            "won = players.won + $3, drawn = players.drawn + $4, lost = players.lost + $5",
            ((*row, int(row[1] != EVERYWHERE)) for row in await transaction.fetch(RECORDS)),
        )
        await transaction.execute(f"DELETE FROM standings WHERE {OWNERLESS}")
        await transaction.execute(f"UPDATE standings SET listed = 0 WHERE {_hidden()}")
        await transaction.execute_many(
            "UPDATE standings SET score = $4 WHERE player = $1 AND ladder = $2 AND score = $3",
            await _wrong_scores(transaction),
        )
        await transaction.execute_many(
            "INSERT INTO score_counts VALUES ($1, $2, $3) "
            "ON CONFLICT (ladder, score) DO UPDATE SET players = score_counts.players + $3",
            await transaction.fetch(SCORE_COUNTS),
        )
        for classic, due in await _miscounted(transaction):
            metadata = replace(classic.metadata, people_games=due)
            await save_weights(transaction, classic._replace(metadata=metadata))
