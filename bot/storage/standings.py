"""The rows of the ladders, and how many people on each table have each figure."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from bot.domain.glicko import Rating
from bot.domain.ladders import Ladder
from bot.domain.standings import Standing, Standings
from bot.storage.database import Reader, Row, Transaction, placeholders

COLUMNS = (
    "s.rating, s.deviation, s.volatility, s.won, s.drawn, s.lost, s.listed, s.played_on, "
    "s.idle_months, s.ages_on"
)
# The place of the standing `s`. Equal figures share one.
PLACE = (
    "s.listed * (SELECT COALESCE(SUM(c.players), 0) + 1 FROM score_counts c "
    "WHERE c.ladder = s.ladder AND c.score > s.score)"
)
THEIRS = "player = ANY($1) AND ladder = ANY($2)"


def standing_from(row: Row) -> Standing:
    value, deviation, volatility, won, drawn, lost, listed, played_on, idle, ages_on = row
    rating = Rating(value, deviation, volatility)
    standing = Standing(rating, won, drawn, lost, bool(listed), played_on, idle)
    return standing if ages_on or standing.dormant else standing._replace(ages=False)


async def _select(reader: Reader, where: str, *values: object) -> Standings:
    rows = await reader.fetch(
        f"SELECT player, ladder, {COLUMNS} FROM standings s WHERE {where}", *values
    )
    return {(player, Ladder.from_key(key)): standing_from(rest) for player, key, *rest in rows}


async def load_standings(
    reader: Reader, players: Iterable[str], ladders: Iterable[Ladder]
) -> Standings:
    return await _select(reader, THEIRS, list(players), [ladder.key for ladder in ladders])


async def standings_of(reader: Reader, player: str) -> Standings:
    return await _select(reader, "player = $1", player)


async def due_to_age(reader: Reader, day: int, count: int) -> Standings:
    return await _select(reader, "ages_on <= $1 LIMIT $2", day, count)


async def load_places(
    reader: Reader, keys: Collection[tuple[str, Ladder]]
) -> dict[tuple[str, Ladder], int]:
    """Someone who is not on the table has place 0."""
    rows = await reader.fetch(
        f"SELECT player, ladder, {PLACE} FROM standings s WHERE {THEIRS}",
        list({player for player, _ in keys}),
        list({ladder.key for _, ladder in keys}),
    )
    return {(player, Ladder.from_key(key)): int(place) for player, key, place in rows}


async def save_standings(
    transaction: Transaction, before: Standings, after: Mapping[tuple[str, Ladder], Standing | None]
) -> None:
    """The one place where standings change, so that the counts of figures follow. None deletes."""
    counts: Counter[tuple[str, int]] = Counter()
    kept, deleted = [], []
    for (player, ladder), new in after.items():
        key = ladder.key
        if (old := before.get((player, ladder))) and old.on_table:
            counts[key, old.figure] -= 1
        if new is None:
            deleted.append((player, key))
            continue
        figure = new.figure
        counts[key, figure] += new.on_table
        kept.append((
            player, key, ladder.server, int(new.on_table), *new.last_rating, new.won, new.drawn,
            new.lost, figure, new.played_on, new.idle_months, new.ages_on,
        ))  # fmt: skip
    await transaction.execute_many(
        f"INSERT INTO standings VALUES ({placeholders(14)}) ON CONFLICT (player, ladder) "
        "DO UPDATE SET listed = $4, rating = $5, deviation = $6, volatility = $7, won = $8, "
        "drawn = $9, lost = $10, score = $11, played_on = $12, idle_months = $13, ages_on = $14",
        kept,
    )
    await transaction.execute_many(
        "DELETE FROM standings WHERE player = $1 AND ladder = $2", deleted
    )
    await transaction.execute_many(
        "INSERT INTO score_counts VALUES ($1, $2, $3) "
        "ON CONFLICT (ladder, score) DO UPDATE SET players = score_counts.players + $3",
        sorted((*key, change) for key, change in counts.items() if change),
    )
