"""People's names and records: one row for each server that they play on, and one for all."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bot.domain.game import EVERYWHERE, Game, Status
from bot.storage.database import Reader, Transaction

PlayerKey = tuple[str, int]


class Record(NamedTuple):
    """`streak` games in a row ended in `last_result`: 1, 0 or −1."""

    name: str = ""
    listed: int = 0
    won: int = 0
    drawn: int = 0
    lost: int = 0
    last_result: int = 0
    streak: int = 0
    last_side: str = "o"
    last_started: int = 0

    def after(self, result: int) -> "Record":
        return self._replace(
            won=self.won + (result > 0),
            drawn=self.drawn + (result == 0),
            lost=self.lost + (result < 0),
            last_result=result,
            streak=self.streak + 1 if result == self.last_result else 1,
        )


COLUMNS = ", ".join(Record._fields)


def scopes(game: Game) -> set[int]:
    return {EVERYWHERE, game.place.server}


async def load_records(reader: Reader, keys: Iterable[PlayerKey]) -> dict[PlayerKey, Record]:
    players, servers = (list(set(column)) for column in zip(*keys, strict=True))
    rows = await reader.fetch(
        f"SELECT id, server, {COLUMNS} FROM players WHERE id = ANY($1) AND server = ANY($2)",
        players,
        servers,
    )
    return {(player, server): Record(*rest) for player, server, *rest in rows}


async def load_record(reader: Reader, player: str, server: int) -> Record | None:
    return (await load_records(reader, [(player, server)])).get((player, server))


async def enrol(transaction: Transaction, games: Sequence[Game]) -> None:
    """Creates or renames the games' players, and notes who started what.

    This locks their rows, in one order, so that two processes never count on the same record.
    """
    rows = []
    for game in games:
        for side, person in game.people():
            starts = game.revision == 0 and side is game.starter and game.finished_at is None
            # Someone who was challenged, and has not accepted, has agreed to nothing.
            if starts or game.status in (Status.RUNNING, Status.FINISHED):
                started_at = game.started_at if starts else 0
                for server in scopes(game):
                    listed = int(server != EVERYWHERE)
                    rows.append((person.id, server, person.name, listed, side, started_at))
    await transaction.execute_many(
        "INSERT INTO players (id, server, name, listed, last_side, last_started) "
        "VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (id, server) DO UPDATE SET "
        "name = CASE WHEN $3 = $1 THEN players.name ELSE $3 END, "
        "last_side = CASE WHEN $6 > 0 THEN $5 ELSE players.last_side END, "
        "last_started = CASE WHEN $6 > 0 THEN $6 ELSE players.last_started END",
        sorted(rows, key=lambda row: row[:2]),
    )


async def save_records(transaction: Transaction, records: dict[PlayerKey, Record]) -> None:
    await transaction.execute_many(
        "UPDATE players SET won = $3, drawn = $4, lost = $5, last_result = $6, streak = $7 "
        "WHERE id = $1 AND server = $2",
        ((*key, r.won, r.drawn, r.lost, r.last_result, r.streak) for key, r in records.items()),
    )


async def lock_player(transaction: Transaction, player: str) -> None:
    await transaction.fetch(
        "SELECT 1 FROM players WHERE id = $1 ORDER BY server FOR UPDATE", player
    )


async def find_players(reader: Reader, name_or_id: str) -> list[str]:
    if await load_record(reader, name_or_id, EVERYWHERE):
        return [name_or_id]
    rows = await reader.fetch("SELECT DISTINCT id FROM players WHERE name = $1", name_or_id)
    return sorted(player for (player,) in rows)
