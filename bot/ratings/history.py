"""Each change of a person's displayed rating, on the all-time ladders."""

from collections import defaultdict

from bot.db.database import Reader, Transaction
from bot.ratings.standings import Change, Histories, Ladder, Week

# A history keeps its latest changes, and before those one for each day on which there were any.
LATEST_CHANGES, EARLIER_DAYS = 100, 300


def thinned(changes: list[Change]) -> list[Change]:
    """The older changes of a day become one, from how that day began to how it ended."""
    daily: dict[int, Change] = {}
    for change in changes[:-LATEST_CHANGES]:
        first = daily.get(change.day, change)
        daily[change.day] = first._replace(after=change.after)
    return list(daily.values())[-EARLIER_DAYS:] + changes[-LATEST_CHANGES:]


async def load_history(reader: Reader, player: str, ladder: Ladder) -> list[Change]:
    rows = await reader.fetch(
        "SELECT moment, previous, rating, best FROM rating_history "
        "WHERE player = $1 AND ladder = $2 ORDER BY moment",
        player,
        ladder.key,
    )
    return [Change(*row) for row in rows]


async def add_changes(transaction: Transaction, histories: Histories) -> None:
    """Two changes at one moment become one."""
    await transaction.execute_many(
        """
        INSERT INTO rating_history (player, ladder, server, moment, previous, rating, best)
        VALUES ($1, $2, $3, $4, $5, $6, $7)
        ON CONFLICT (player, ladder, moment)
        DO UPDATE SET rating = rating_history.rating + excluded.rating - excluded.previous
        """,
        [
            (player, ladder.key, ladder.server, *change)
            for (player, ladder), changes in histories.items()
            for change in changes
        ],
    )


async def thin_history(transaction: Transaction, player: str, ladder: Ladder) -> None:
    stored = await load_history(transaction, player, ladder)
    kept = thinned(stored)
    await transaction.execute_many(
        "DELETE FROM rating_history WHERE player = $1 AND ladder = $2 AND moment = $3",
        [(player, ladder.key, change.moment) for change in set(stored) - set(kept)],
    )
    await add_changes(transaction, {(player, ladder): list(set(kept) - set(stored))})


async def load_weeks(
    reader: Reader, players: list[str], since: int
) -> dict[tuple[str, Ladder], Week]:
    """These people's changes since then, added up for each ladder."""
    rows = await reader.fetch(
        "SELECT player, ladder, moment, previous, rating, best FROM rating_history "
        "WHERE player = ANY($1) AND moment >= $2 ORDER BY moment",
        players,
        since,
    )
    weeks: dict[tuple[str, Ladder], Week] = defaultdict(Week)
    for player, ladder, *change in rows:
        key = player, Ladder.from_key(ladder)
        weeks[key] = weeks[key].plus(Change(*change))
    return weeks


async def load_past_week(reader: Reader, ladder: Ladder, since: int, until: int) -> dict[str, Week]:
    """The changes between two moments, added up for each person who is on the ladder's table."""
    rows = await reader.fetch(
        """
        SELECT h.player, h.moment, h.previous, h.rating, h.best
        FROM rating_history h JOIN standings s ON s.player = h.player AND s.ladder = h.ladder
        WHERE h.ladder = $1 AND h.moment >= $2 AND h.moment < $3 AND s.listed = 1
        ORDER BY h.moment
        """,
        ladder.key,
        since,
        until,
    )
    weeks: dict[str, Week] = defaultdict(Week)
    for player, *change in rows:
        weeks[player] = weeks[player].plus(Change(*change))
    return weeks
