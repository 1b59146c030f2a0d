"""The rows of the ladders, how many people have each rating, and the quotas spent."""

import secrets
from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from bot.db.database import Reader, Row, Transaction, placeholders
from bot.players.person import DELETED, EVERYWHERE
from bot.ratings.glicko import Rating
from bot.ratings.quotas import VERSUS, Account, Spent
from bot.ratings.standings import Ladder, Quarter, Standing, Standings
from bot.runtime.clock import DAY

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
# How the id begins under which a deleted person keeps their place in a season that has ended.
GONE = f"{DELETED}/"


def is_final(now: int) -> str:
    """SQL: whether a row of `standings` is of a season that has ended. Nothing may move it."""
    return (
        f"(ladder NOT LIKE '%/0' AND CASE WHEN server = {EVERYWHERE} "
        f"THEN SUBSTR(ladder, LENGTH(ladder) - 4) < '{Quarter.at(now).season}' "
        "ELSE ladder NOT LIKE '%/' || COALESCE((SELECT season FROM servers WHERE id = server), 1) "
        "END)"
    )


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


async def open_standings(reader: Reader, players: list[str], now: int) -> Standings:
    return await _select(reader, f"player = ANY($1) AND NOT {is_final(now)}", players)


async def leave_final_places(transaction: Transaction, player: str, now: int) -> None:
    """Before a deletion: past seasons keep the rows, under an id that leads to nobody."""
    await transaction.execute(
        "UPDATE standings SET player = $2, ages_on = NULL "
        f"WHERE player = $1 AND listed = 1 AND {is_final(now)}",
        player, GONE + secrets.token_hex(8),
    )  # fmt: skip


async def age_afresh(transaction: Transaction, now: int) -> None:
    await transaction.execute(
        f"UPDATE standings SET ages_on = $1 WHERE idle_months > 0 AND NOT {is_final(now)}",
        now // DAY,
    )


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
            counts[key, old.score] -= 1
        if new is None:
            deleted.append((player, key))
            continue
        score = new.score
        counts[key, score] += new.on_table
        kept.append((
            player, key, ladder.server, int(new.on_table), *new.last_rating, new.won, new.drawn,
            new.lost, score, new.played_on, new.idle_months, new.ages_on,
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


# Spelled as in the index that it lets a query use.
IS_VERSUS = f"key LIKE '{VERSUS}%'"
# A query tries each of its players with each of its keys, so its cost is the square of this.
AT_ONCE = 60


async def load_spent(reader: Reader, accounts: Collection[Account]) -> dict[Account, Spent]:
    ordered, spent = sorted(accounts), {}
    for start in range(0, len(ordered), AT_ONCE):
        players, keys = (list(set(part)) for part in zip(*ordered[start:][:AT_ONCE], strict=True))
        for player, key, used, since in await reader.fetch(
            "SELECT * FROM allowances WHERE player = ANY($1) AND key = ANY($2)", players, keys
        ):
            spent[Account(player, key)] = Spent(used, since)
    return spent


async def save_spent(transaction: Transaction, changed: Mapping[Account, Spent]) -> None:
    await transaction.execute_many(
        "INSERT INTO allowances VALUES ($1, $2, $3, $4) "
        "ON CONFLICT (player, key) DO UPDATE SET used = $3, since = $4",
        ((*account, *spent) for account, spent in changed.items()),
    )


async def rename_quotas(transaction: Transaction, old: str, new: str) -> None:
    """From an id to its alias, or back: a person's own, and their opponents' against them."""
    await transaction.execute("UPDATE allowances SET player = $2 WHERE player = $1", old, new)
    await transaction.execute(
        f"UPDATE allowances SET key = $2 WHERE key = $1 AND {IS_VERSUS}", VERSUS + old, VERSUS + new
    )


async def delete_quotas(transaction: Transaction, aliases: list[str]) -> None:
    await transaction.execute("DELETE FROM allowances WHERE player = ANY($1)", aliases)
    await transaction.execute(
        f"DELETE FROM allowances WHERE key = ANY($1) AND {IS_VERSUS}",
        [VERSUS + alias for alias in aliases],
    )
