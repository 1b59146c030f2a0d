"""Reading a ladder as a table: names and places, a page at a time."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from bot.db.database import Reader, Row
from bot.players.person import EVERYWHERE, Person
from bot.players.store import load_people
from bot.ratings.standings import DORMANT_MONTHS, GROUP_STEP, Group, Ladder, Standing
from bot.ratings.store import COLUMNS, PLACE, standing_from

PAGE_SIZE = 10
PODIUM = 3


class Entry(NamedTuple):
    """A row of a table. Someone who is not on it has place 0. A name that is not known is empty.

    `figure` is the displayed rating. On the week's table it is the gain, with no `standing`.
    """

    place: int
    person: Person
    group: Group
    figure: int
    standing: Standing | None = None

    @property
    def merit(self) -> tuple[Group, int]:
        """What a table is ordered by."""
        return self.group, self.figure

    def has_medal(self, top_group: Group) -> bool:
        """Figures in two groups cannot be compared, so only a table's top group has medals."""
        return 1 <= self.place <= PODIUM and self.group is top_group is not Group.ONLY_LOST


class Page(NamedTuple):
    """`own` is the row of the one who asked, and `top_group` that of the whole table's leader."""

    number: int
    pages: int
    top_group: Group
    entries: list[Entry]
    own: Entry | None = None


def nearest_page(asked: int, rows: int) -> tuple[int, int]:
    """Its number, and how many pages a table with so many rows has."""
    pages = max(1, math.ceil(rows / PAGE_SIZE))
    return min(max(asked, 1), pages), pages


def _entry(row: Row, person: Person) -> Entry:
    _, place, score, *columns = row
    standing = standing_from(columns)
    # A season that has ended keeps the order that it had, so the stored score tells the group.
    return Entry(int(place), person, Group(score // GROUP_STEP), standing.displayed, standing)


async def _named(reader: Reader, ladder: Ladder, rows: Sequence[Row]) -> list[Entry]:
    people = await load_people(reader, [row[0] for row in rows], ladder.server)
    return [_entry(row, people[row[0]]) for row in rows]


async def load_entries(reader: Reader, ladder: Ladder, offset: int, count: int) -> list[Entry]:
    rows = await reader.fetch(
        f"""
        SELECT player, {PLACE}, score, {COLUMNS} FROM standings s
        WHERE ladder = $1 AND player IN (
            SELECT player FROM standings WHERE ladder = $1 AND listed = 1
            ORDER BY score DESC, player DESC LIMIT $2 OFFSET $3
        )
        ORDER BY score DESC, player DESC
        """,
        ladder.key,
        count,
        offset,
    )
    return await _named(reader, ladder, rows)


async def load_entry(reader: Reader, ladder: Ladder, player: str) -> Entry | None:
    rows = await reader.fetch(
        f"""
        SELECT player, {PLACE}, score, {COLUMNS} FROM standings s
        WHERE player = $1 AND ladder = $2
        """,
        player,
        ladder.key,
    )
    return (await _named(reader, ladder, rows))[0] if rows else None


async def load_medallists(reader: Reader, ladder: Ladder) -> list[Entry]:
    """In order. There are more than three if a place is shared."""
    rows = await reader.fetch(
        f"""
        SELECT player, RANK() OVER (ORDER BY score DESC), score, {COLUMNS} FROM standings
        WHERE ladder = $1 AND listed = 1 AND score IN (
            SELECT score FROM standings WHERE ladder = $1 AND listed = 1
            ORDER BY score DESC LIMIT {PODIUM}
        )
        ORDER BY score DESC, player DESC
        """,
        ladder.key,
    )
    entries = await _named(reader, ladder, rows)
    return [entry for entry in entries if entry.has_medal(entries[0].group)]


async def load_page(reader: Reader, ladder: Ladder, number: int, player: str = "") -> Page:
    ((players, top_score),) = await reader.fetch(
        "SELECT COALESCE(SUM(players), 0), COALESCE(MAX(score), 0) FROM score_counts "
        "WHERE ladder = $1 AND players > 0",
        ladder.key,
    )
    number, pages = nearest_page(number, int(players))
    entries = await load_entries(reader, ladder, (number - 1) * PAGE_SIZE, PAGE_SIZE)
    own = await load_entry(reader, ladder, player)
    return Page(number, pages, Group(top_score // GROUP_STEP), entries, own)


async def load_week_page(reader: Reader, ladder: Ladder, number: int, player: str = "") -> Page:
    """Those who have gained on an all-time ladder in the last seven days."""
    ((players, top_group),) = await reader.fetch(
        "SELECT COUNT(*), COALESCE(MAX(week_group), 0) FROM standings "
        "WHERE ladder = $1 AND listed = 1 AND week_gain > 0",
        ladder.key,
    )
    number, pages = nearest_page(number, players)
    rows = await reader.fetch(
        """
        WITH shown AS (
            SELECT player, week_group, week_gain FROM standings
            WHERE ladder = $1 AND listed = 1 AND week_gain > 0
            ORDER BY week_group DESC, week_gain DESC, player DESC LIMIT $2 OFFSET $3
        ), wanted AS (
            SELECT player, week_group, week_gain, 1 AS on_page FROM shown
            UNION ALL
            SELECT player, week_group, week_gain, 0 FROM standings
            WHERE player = $4 AND ladder = $1 AND listed = 1 AND week_gain > 0
        )
        SELECT player, week_group, week_gain, on_page, 1 + (
            SELECT COUNT(*) FROM standings s
            WHERE s.ladder = $1 AND s.listed = 1 AND s.week_gain > 0
                AND s.week_group > wanted.week_group
        ) + (
            SELECT COUNT(*) FROM standings s
            WHERE s.ladder = $1 AND s.listed = 1 AND s.week_gain > 0
                AND s.week_group = wanted.week_group AND s.week_gain > wanted.week_gain
        )
        FROM wanted ORDER BY week_group DESC, week_gain DESC, player DESC
        """,
        ladder.key,
        PAGE_SIZE,
        (number - 1) * PAGE_SIZE,
        player,
    )
    people = await load_people(reader, [row[0] for row in rows], ladder.server)
    entries, own = [], None
    for key, group, gain, on_page, place in rows:
        entry = Entry(place, people[key], Group(group), gain)
        if on_page:
            entries.append(entry)
        else:
            own = entry
    return Page(number, pages, Group(top_group), entries, own)


async def load_host_page(reader: Reader, ladder: Ladder, number: int) -> Page:
    """For the host, who also sees those who have not joined the ranking of everyone."""
    if ladder.server != EVERYWHERE:
        return await load_page(reader, ladder, number)
    rows = await reader.fetch(
        f"""
        SELECT player, RANK() OVER (ORDER BY score DESC), score, {COLUMNS},
            COALESCE((SELECT name FROM players WHERE id = s.player AND server = 0), '')
        FROM standings s WHERE ladder = $1 AND idle_months < $2
        ORDER BY score DESC, player
        """,
        ladder.key,
        DORMANT_MONTHS,
    )
    number, pages = nearest_page(number, len(rows))
    shown = rows[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
    entries = [_entry(row, Person(row[0], name)) for *row, name in shown]
    top_group = Group(rows[0][2] // GROUP_STEP) if rows else Group.ONLY_LOST
    return Page(number, pages, top_group, entries)
