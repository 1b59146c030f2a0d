"""Reading a ladder as a table: names and places, a page at a time."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from bot.db.database import Reader, Row
from bot.players.person import EVERYWHERE, Person
from bot.ratings.standings import DORMANT_MONTHS, Ladder, Standing
from bot.ratings.store import COLUMNS, PLACE, standing_from

PAGE_SIZE = 10
PODIUM = 3
# Outside a server: never a nickname, and no name of someone who has left the ranking.
PERSON = (
    f"s.player, COALESCE(CASE WHEN s.server <> {EVERYWHERE} THEN p.name "
    "WHEN p.listed = 1 THEN p.account END, ''), "
    f"COALESCE((SELECT account FROM players WHERE id = s.player AND server = {EVERYWHERE}), '')"
)
NAMED = "standings s LEFT JOIN players p ON p.id = s.player AND p.server = s.server"
IN_ORDER = "ORDER BY score DESC, player DESC"


class Entry(NamedTuple):
    """A row of a table. Someone who is not on it has place 0. A name that is not known is empty.

    `figure` is the displayed rating, or on a table without `standing`, what it has gained.
    """

    place: int
    person: Person
    figure: int
    provisional: bool
    standing: Standing | None = None

    @classmethod
    def of(cls, place: int, person: Person, standing: Standing) -> Entry:
        return cls(place, person, standing.displayed, standing.provisional, standing)

    @property
    def merit(self) -> tuple[bool, int]:
        return not self.provisional, self.figure


class Page(NamedTuple):
    number: int
    pages: int
    entries: list[Entry]
    own: Entry | None


def with_places(entries: Iterable[Entry]) -> list[Entry]:
    """In order. Equal figures share a place."""
    places: dict[tuple[bool, int], int] = {}
    ordered = sorted(entries, key=lambda entry: (entry.merit, entry.person.id), reverse=True)
    return [e._replace(place=places.setdefault(e.merit, n)) for n, e in enumerate(ordered, 1)]


def _entries(rows: Iterable[Row]) -> list[Entry]:
    return [Entry.of(int(row[0]), Person(*row[1:4]), standing_from(row[4:])) for row in rows]


async def load_entries(reader: Reader, ladder: Ladder, offset: int, count: int) -> list[Entry]:
    page = f"SELECT player FROM standings WHERE ladder = $1 AND listed = 1 {IN_ORDER} LIMIT $2"
    rows = await reader.fetch(
        f"SELECT {PLACE}, {PERSON}, {COLUMNS} FROM {NAMED} "
        f"WHERE ladder = $1 AND player IN ({page} OFFSET $3) {IN_ORDER}",
        ladder.key, count, offset,
    )  # fmt: skip
    return _entries(rows)


async def load_entry(reader: Reader, ladder: Ladder, player: str) -> Entry | None:
    rows = await reader.fetch(
        f"SELECT {PLACE}, {PERSON}, {COLUMNS} FROM {NAMED} WHERE player = $1 AND ladder = $2",
        player,
        ladder.key,
    )
    return _entries(rows)[0] if rows else None


async def load_podium(reader: Reader, ladder: Ladder) -> dict[int, list[Entry]]:
    """Everyone who shares each of the first places, counted without those who only lost."""
    scored = "ladder = $1 AND s.listed = 1 AND s.won + s.drawn > 0"
    first = f"SELECT score FROM standings s WHERE {scored} ORDER BY score DESC LIMIT {PODIUM}"
    rows = await reader.fetch(
        f"SELECT RANK() OVER (ORDER BY score DESC), {PERSON}, {COLUMNS} FROM {NAMED} "
        f"WHERE {scored} AND score IN ({first}) {IN_ORDER}",
        ladder.key,
    )
    shared = groupby(_entries(rows), lambda entry: entry.place)
    return {place: list(entries) for place, entries in shared}


def _page_count(players: int) -> int:
    return max(1, -(-players // PAGE_SIZE))


def page_of(entries: list[Entry], number: int, player: str = "") -> Page:
    """From a whole table."""
    pages = _page_count(len(entries))
    number = min(max(number, 1), pages)
    own = next((entry for entry in entries if entry.person.id == player), None)
    return Page(number, pages, entries[(number - 1) * PAGE_SIZE :][:PAGE_SIZE], own)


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
        f"SELECT RANK() OVER (ORDER BY score DESC), s.player, COALESCE(p.name, ''), '', {COLUMNS} "
        f"FROM {NAMED} WHERE ladder = $1 AND idle_months < $2 ORDER BY score DESC, player",
        ladder.key,
        DORMANT_MONTHS,
    )
    return page_of(_entries(rows), number)
