"""Everything stored about one person: finding it, and erasing it."""

import json

from bot.db.database import Reader, Transaction, Writer, tables_with, write
from bot.players import deletions
from bot.players.person import DELETED, EVERYWHERE, NOT_PEOPLE
from bot.players.store import lock_players
from bot.ratings.quotas import LINE, SAME_PERSON
from bot.ratings.store import (
    delete_quotas,
    leave_final_places,
    rename_quotas,
    save_standings,
    standings_of,
)
from learner.game.rules import Side

# Rows changed in one transaction, which other people's clicks may have to wait for.
PORTION = 40


async def personal_tables(transaction: Transaction) -> dict[str, str]:
    """The tables that hold a person's own rows, each with the column of their id."""
    return {"players": "id"} | dict.fromkeys(await tables_with(transaction, "player"), "player")


async def stored_people(database: Writer) -> set[str]:
    async with database.transaction(read_only=True) as snapshot:
        queries = ["SELECT x FROM games", "SELECT o FROM games"]
        for table, key in (await personal_tables(snapshot)).items():
            queries.append(f"SELECT {key} FROM {table}")
        rows = snapshot.stream_as_stored(" UNION ".join(queries))
        people = {player async for (player,) in rows if isinstance(player, str)}
    return people - set(NOT_PEOPLE)


async def began_after(reader: Reader, player: str, moment: int, now: int) -> bool:
    """Whether their first game came after that moment. One that is dated ahead shows nothing."""
    ((first,),) = await reader.fetch(
        "SELECT MIN(started_at) FROM games WHERE x = $1 AND x <> 'bot' OR o = $1 AND o <> 'bot'",
        player,
    )
    return first is not None and moment < first <= now


def _unseat(side: Side) -> str:
    """Takes $1 out of a game. One that is open is cancelled at $2, and so is a click in flight."""
    return (
        f"UPDATE games SET {side} = '{DELETED}', {side}_name = '', {side}_account = '', "
        "revision = revision + 1, finished_at = COALESCE(finished_at, $2), "
        "status = CASE WHEN finished_at IS NULL THEN 'cancelled' ELSE status END"
    )


async def hold_latest_games(transaction: Transaction, player: str, since: int) -> list[str]:
    """Those that are open, or ended since then. Games are always locked before people."""
    rows = await transaction.fetch(
        "SELECT id FROM games WHERE (x = $1 AND x <> 'bot' OR o = $1 AND o <> 'bot') "
        "AND (finished_at IS NULL OR finished_at >= $2) ORDER BY id FOR UPDATE",
        player,
        since,
    )
    return [game for (game,) in rows]


async def leave_games(transaction: Transaction, player: str, games: list[str], now: int) -> None:
    """They keep their messages, to be redrawn."""
    for side in Side:
        query = f"{_unseat(side)} WHERE id = ANY($3) AND {side} = $1"
        await transaction.execute(query, player, now, games)


async def forget_messages(database: Writer, games: list[str]) -> None:
    await write(database, "UPDATE games SET channel = 0, message = 0 WHERE id = ANY($1)", games)


async def erase_portion(transaction: Transaction, player: str, now: int) -> bool:
    """Erases some of what grows with every game, and says whether there may be more.

    The games stay, without the person, so that their opponents keep their results.
    """
    full = False
    for side in Side:
        rows = await transaction.fetch(
            f"{_unseat(side)}, channel = 0, message = 0 WHERE id IN (SELECT id FROM games "
            f"WHERE {side} = $1 AND {side} <> 'bot' LIMIT {PORTION}) RETURNING 1",
            player,
            now,
        )
        full |= len(rows) == PORTION
    rows = await transaction.fetch(
        "DELETE FROM allowances WHERE player = $1 AND key IN (SELECT key FROM allowances "
        f"WHERE player = $1 AND key LIKE '{LINE}%' LIMIT {PORTION}) RETURNING 1",
        player,
    )
    return full or len(rows) == PORTION


async def erase_the_rest(transaction: Transaction, player: str, alias: str, now: int) -> None:
    """Only the guards against cheating stay, under the alias: quotas, cooldowns and removals."""
    await lock_players(transaction, [player])
    await rename_quotas(transaction, player, alias)
    await transaction.execute(
        "INSERT INTO removals SELECT $2, server FROM players "
        f"WHERE id = $1 AND server <> {EVERYWHERE} AND listed = 0 ON CONFLICT DO NOTHING",
        player,
        alias,
    )
    await transaction.execute(
        "INSERT INTO cooldowns SELECT $2, server, last_started, last_started + cooldown "
        "FROM players JOIN servers ON servers.id = server "
        "WHERE players.id = $1 AND last_started + cooldown > $3 ON CONFLICT (alias, server) "
        "DO UPDATE SET started_at = excluded.started_at, ends_at = excluded.ends_at",
        player,
        alias,
        now,
    )
    await leave_final_places(transaction, player, now)
    standings = await standings_of(transaction, player)
    await save_standings(transaction, standings, dict.fromkeys(standings))
    for table, key in (await personal_tables(transaction)).items():
        await transaction.execute(f"DELETE FROM {table} WHERE {key} = $1", player)
    # An original is JSON. A Discord id counts anywhere in it, and a terminal's name only whole.
    await transaction.execute(
        "DELETE FROM damaged_rows WHERE REPLACE(original, $1, '') <> original",
        player if player.isdigit() else json.dumps(player),
    )


async def drop_expired_tombstones(database: Writer, now: int) -> None:
    """A deleted person's quotas go once they have all run out, and the date of it later."""
    if await database.fetch("SELECT 1 FROM cooldowns WHERE ends_at < $1 LIMIT 1", now):
        await write(database, "DELETE FROM cooldowns WHERE ends_at < $1", now)
    rows = await database.fetch(
        "SELECT alias FROM deletions WHERE erasing IS NULL AND (deleted_at < $2 OR "
        "deleted_at < $1 AND EXISTS (SELECT 1 FROM allowances WHERE player = alias))",
        now - SAME_PERSON.period,
        now - deletions.KEPT,
    )
    if rows:
        async with database.transaction() as transaction:
            await delete_quotas(transaction, [alias for (alias,) in rows])
            await deletions.forget_old_deletions(transaction, now)
