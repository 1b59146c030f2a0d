"""Checks that the records agree with the games that they were counted from."""

from bot.db.database import Database
from bot.training.store import Kind, load_weights
from learner.board import rules_named

RECOUNT = """
    SELECT COUNT(*) FROM (
        SELECT player FROM (
            {seats}
            UNION ALL SELECT id, server, -won, -drawn, -lost FROM players
        ) AS everything
        WHERE player NOT IN ('bot', 'deleted')
            AND player NOT IN (SELECT erasing FROM deletions WHERE erasing IS NOT NULL)
        GROUP BY player, scope HAVING SUM(won) <> 0 OR SUM(drawn) <> 0 OR SUM(lost) <> 0
    ) AS wrong
"""
SEAT = """
    SELECT {side} AS player, {scope} AS scope, CAST(result = '{side}' AS INTEGER) AS won,
        CAST(result = 'draw' AS INTEGER) AS drawn, CAST(result = '{other}' AS INTEGER) AS lost
    FROM games WHERE status = 'finished' {condition}
"""
SCORE_COUNTS = """
    SELECT COUNT(*) FROM (
        SELECT ladder FROM (
            SELECT ladder, score, 1 AS players FROM standings WHERE listed = 1
            UNION ALL SELECT ladder, score, -players FROM score_counts
        ) AS everything GROUP BY ladder, score HAVING SUM(players) <> 0
    ) AS wrong
"""
HIDDEN = """
    SELECT COUNT(*) FROM standings s LEFT JOIN players p ON p.id = s.player AND p.server = s.server
    WHERE p.id IS NULL OR s.listed > p.listed
"""
LEARNED = """
    SELECT board, COUNT(*) - COUNT(game) FROM games LEFT JOIN lessons ON game = id
    WHERE status = 'finished' GROUP BY board
"""


async def find_discrepancies(database: Database) -> list[str]:
    seats = " UNION ALL ".join(
        SEAT.format(side=side, other=other, scope=scope, condition=condition)
        for side, other in ("xo", "ox")
        for scope, condition in (("0", ""), ("server", "AND server <> 0"))
    )
    problems = []
    async with database.transaction(read_only=True) as snapshot:
        if wrong := (await snapshot.fetch(RECOUNT.format(seats=seats)))[0][0]:
            problems.append(f"{wrong} records differ from a recount of the games")
        if wrong := (await snapshot.fetch(SCORE_COUNTS))[0][0]:
            problems.append(f"{wrong} counts of scores differ from the rankings")
        if wrong := (await snapshot.fetch(HIDDEN))[0][0]:
            problems.append(f"{wrong} rankings hold someone who is deleted, or should be hidden")
        for board, due in await snapshot.fetch(LEARNED):
            classic = await load_weights(snapshot, rules_named(board), Kind.CLASSIC)
            if (learned := classic.metadata.lessons) != due:
                problems.append(
                    f"{board} has learned from {learned} games, but should have from {due}"
                )
    return problems
