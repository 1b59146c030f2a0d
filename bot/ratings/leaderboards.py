"""Reading a ladder as a table: names and places, a page at a time."""

from collections.abc import Iterable
from typing import NamedTuple

from bot.db.database import Reader, Row
from bot.players.person import EVERYWHERE
from bot.ratings.standings import DORMANT_MONTHS, Ladder, Standing
from bot.ratings.store import COLUMNS, PLACE, standing_from

PAGE_SIZE = 10
# Outside a server, never a nickname.
NAME = f"CASE WHEN s.server = {EVERYWHERE} THEN p.account ELSE p.name END"
NAMED = "standings s JOIN players p ON p.id = s.player AND p.server = s.server"
IN_ORDER = "ORDER BY score DESC, player DESC"


class Entry(NamedTuple):
    """Someone who is not on the table has place 0. A name that is not known is empty."""

    place: int
    name: str
    standing: Standing


class Page(NamedTuple):
    number: int
    pages: int
    entries: list[Entry]
    own: Entry | None


def _entries(rows: Iterable[Row]) -> list[Entry]:
    return [Entry(int(place), name, standing_from(rest)) for place, name, *rest in rows]


async def load_entries(reader: Reader, ladder: Ladder, offset: int, count: int) -> list[Entry]:
    page = f"SELECT player FROM standings WHERE ladder = $1 AND listed = 1 {IN_ORDER} LIMIT $2"
    rows = await reader.fetch(
        f"SELECT {PLACE}, {NAME}, {COLUMNS} FROM {NAMED} "
        f"WHERE ladder = $1 AND player IN ({page} OFFSET $3) {IN_ORDER}",
        ladder.key, count, offset,
    )  # fmt: skip
    return _entries(rows)


async def load_entry(reader: Reader, ladder: Ladder, player: str) -> Entry | None:
    rows = await reader.fetch(
        f"SELECT {PLACE}, {NAME}, {COLUMNS} FROM {NAMED} WHERE player = $1 AND ladder = $2",
        player,
        ladder.key,
    )
    return _entries(rows)[0] if rows else None


def _page_count(players: int) -> int:
    return max(1, -(-players // PAGE_SIZE))


async def load_page(reader: Reader, ladder: Ladder, number: int, player: str = "") -> Page:
    ((players,),) = await reader.fetch(
        "SELECT SUM(players) FROM score_counts WHERE ladder = $1", ladder.key
    )
    pages = _page_count(int(players or 0))
    number = min(max(number, 1), pages)
    entries = await load_entries(reader, ladder, (number - 1) * PAGE_SIZE, PAGE_SIZE)
    return Page(number, pages, entries, await load_entry(reader, ladder, player))


async def load_host_page(reader: Reader, ladder: Ladder, number: int) -> Page:
    """For the host, who also sees those who have not joined the ranking of everyone."""
    if ladder.server != EVERYWHERE:
        return await load_page(reader, ladder, number)
    rows = await reader.fetch(
        f"SELECT RANK() OVER (ORDER BY score DESC), p.name, {COLUMNS} FROM {NAMED} "
        "WHERE ladder = $1 AND idle_months < $2 ORDER BY score DESC, player",
        ladder.key,
        DORMANT_MONTHS,
    )
    pages = _page_count(len(rows))
    number = min(number, pages)
    return Page(number, pages, _entries(rows[(number - 1) * PAGE_SIZE :][:PAGE_SIZE]), None)
