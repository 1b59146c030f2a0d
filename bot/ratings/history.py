"""A person's displayed rating over time, and who has gained most between two moments."""

from bot.db.database import Reader, Transaction
from bot.players.deletions import load_tombstones
from bot.players.person import Person
from bot.ratings.leaderboards import NAMED, PERSON, Entry, with_places
from bot.ratings.standings import Histories, Ladder, RatingPoint, Standing
from bot.runtime.clock import DAY

# A history keeps its latest changes, and before those the last of each day on which there was one.
LATEST_CHANGES, EARLIER_DAYS = 100, 300
# Or it would pay to lose on purpose in one week, and to win it all back in the next.
MOST_WON_BACK = 50


def thinned(points: list[RatingPoint]) -> list[RatingPoint]:
    daily = {point.moment // DAY: point for point in points[:-LATEST_CHANGES]}
    return list(daily.values())[-EARLIER_DAYS:] + points[-LATEST_CHANGES:]


async def load_history(reader: Reader, player: str, ladder: Ladder) -> list[RatingPoint]:
    rows = await reader.fetch(
        "SELECT moment, rating, settled FROM rating_history WHERE player = $1 AND ladder = $2 "
        "ORDER BY moment",
        player, ladder.key,
    )  # fmt: skip
    return [RatingPoint(moment, rating, bool(settled)) for moment, rating, settled in rows]


async def add_points(transaction: Transaction, histories: Histories) -> None:
    await transaction.execute_many(
        "INSERT INTO rating_history VALUES ($1, $2, $3, $4, $5, $6) "
        "ON CONFLICT (player, ladder, moment) DO UPDATE SET rating = $5, settled = $6",
        (
            (player, ladder.key, moment, ladder.server, rating, int(settled))
            for (player, ladder), points in histories.items()
            for moment, rating, settled in points
        ),
    )


async def thin_history(transaction: Transaction, player: str, ladder: Ladder) -> None:
    points = await load_history(transaction, player, ladder)
    await transaction.execute_many(
        "DELETE FROM rating_history WHERE player = $1 AND ladder = $2 AND moment = $3",
        ((player, ladder.key, point.moment) for point in set(points) - set(thinned(points))),
    )


async def load_gains(reader: Reader, ladder: Ladder, since: int, until: int) -> list[Entry]:
    """Those who gained on an all-time ladder, the best first.

    Any new rating climbs fast, so newcomers follow the rest, as do those who deleted their data.
    """
    theirs = "FROM rating_history h WHERE h.player = s.player AND h.ladder = $1 AND moment <"
    last = "ORDER BY moment DESC LIMIT 1"
    rows = await reader.fetch(
        f"SELECT {PERSON}, (SELECT h.rating {theirs} $3 {last}), "
        f"(SELECT h.rating {theirs} $2 {last}), (SELECT MAX(h.rating) {theirs} $2 AND settled = 1) "
        f"FROM {NAMED} WHERE s.ladder = $1 AND s.listed = 1 AND s.player IN ("
        "SELECT player FROM rating_history WHERE ladder = $1 AND moment >= $2 AND moment < $3"
        ") AND s.player NOT IN (SELECT player FROM missing_histories)",
        ladder.key, since, until,
    )  # fmt: skip
    tombstones = await load_tombstones(reader, [player for player, *_ in rows])
    afresh = {player for player, tombstone in tombstones.items() if tombstone.deleted_at}
    gains, start = [], Standing().displayed
    for player, name, account, rating, before, best in rows:
        gain = rating - max(start if before is None else before, (best or 0) - MOST_WON_BACK)
        if gain > 0:
            is_new = best is None or player in afresh
            gains.append(Entry(0, Person(player, name, account), gain, is_new))
    return with_places(gains)
