"""Rankings. A ladder is a server's, or everyone's, for a board and a season."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from bot.domain.game import EVERYWHERE, Person
from bot.domain.glicko import Rating
from bot.runtime.clock import to_datetime
from bot.storage.database import Reader, Row, Transaction, Writer, placeholders
from bot.storage.players import lock_player

ALL_BOARDS = "all"
ALL_TIME = 0
PAGE_SIZE = 10
ESTABLISHED_AFTER = 10
# Added to the score of an established player, who thus ranks above every provisional one.
ESTABLISHED = 100_000


class Ladder(NamedTuple):
    server: int
    board: str = ALL_BOARDS
    season: int = ALL_TIME

    @property
    def key(self) -> str:
        return f"{self.server}/{self.board}/{self.season}"


def global_season(moment: int) -> int:
    """Nobody manages the ranking of everyone, so its seasons are quarters: 20264 is 2026 Q4."""
    date = to_datetime(moment)
    return date.year * 10 + (date.month + 2) // 3


def previous_season(ladder: Ladder) -> Ladder | None:
    if ladder.season <= 1:
        return None
    new_year = ladder.server == EVERYWHERE and ladder.season % 10 == 1
    return ladder._replace(season=ladder.season - (7 if new_year else 1))


class Standing(NamedTuple):
    server: int
    listed: int
    rating: Rating = Rating()
    won: int = 0
    drawn: int = 0
    lost: int = 0

    @property
    def provisional(self) -> bool:
        return self.won + self.drawn + self.lost < ESTABLISHED_AFTER

    @property
    def score(self) -> int:
        return round(self.rating.cautious) + (0 if self.provisional else ESTABLISHED)


class Entry(NamedTuple):
    """Equal scores share a place."""

    place: int
    name: str
    standing: Standing


class Page(NamedTuple):
    number: int
    pages: int
    entries: list[Entry]
    own: Entry | None


Standings = dict[tuple[str, str], Standing]
COLUMNS = "s.server, s.listed, s.rating, s.deviation, s.volatility, s.won, s.drawn, s.lost"
NAMED = (
    f"SELECT p.name, {COLUMNS} FROM standings s "
    "JOIN players p ON p.id = s.player AND p.server = s.server"
)


def _standing(row: Row) -> Standing:
    server, listed, value, deviation, volatility, won, drawn, lost = row
    return Standing(server, listed, Rating(value, deviation, volatility), won, drawn, lost)


async def _select(reader: Reader, where: str, *values: object) -> Standings:
    rows = await reader.fetch(
        f"SELECT player, ladder, {COLUMNS} FROM standings s WHERE {where}", *values
    )
    return {(player, ladder): _standing(rest) for player, ladder, *rest in rows}


async def load_standings(
    reader: Reader, players: Iterable[str], ladders: Iterable[str]
) -> Standings:
    return await _select(
        reader, "player = ANY($1) AND ladder = ANY($2)", list(players), list(ladders)
    )


async def save_standings(
    transaction: Transaction, before: Standings, after: Mapping[tuple[str, str], Standing | None]
) -> None:
    """The one place where standings change, so that the counts of scores follow. None deletes."""
    counts: Counter[tuple[str, int]] = Counter()
    kept = []
    for (player, ladder), new in after.items():
        if (old := before.get((player, ladder))) and old.listed:
            counts[ladder, old.score] -= 1
        if new:
            score = new.score
            counts[ladder, score] += new.listed
            kept.append((player, ladder, new.server, new.listed, *new.rating, *new[3:], score))
    await transaction.execute_many(
        f"INSERT INTO standings VALUES ({placeholders(11)}) ON CONFLICT (player, ladder) "
        "DO UPDATE SET listed = $4, rating = $5, deviation = $6, volatility = $7, won = $8, "
        "drawn = $9, lost = $10, score = $11",
        kept,
    )
    await transaction.execute_many(
        "DELETE FROM standings WHERE player = $1 AND ladder = $2",
        (key for key, new in after.items() if new is None),
    )
    await transaction.execute_many(
        "INSERT INTO score_counts VALUES ($1, $2, $3) "
        "ON CONFLICT (ladder, score) DO UPDATE SET players = score_counts.players + $3",
        sorted((*key, change) for key, change in counts.items() if change),
    )


async def delete_standings(transaction: Transaction, player: str) -> None:
    before = await _select(transaction, "player = $1", player)
    await save_standings(transaction, before, dict.fromkeys(before))


async def set_listed(database: Writer, person: Person, server: int, listed: bool) -> None:
    """Shows or hides a person on every ladder of a server, or on those of everyone."""
    async with database.transaction() as transaction:
        await lock_player(transaction, person.id)
        await transaction.execute(
            "INSERT INTO players (id, server, name, listed) VALUES ($1, $2, $3, $4) "
            "ON CONFLICT (id, server) DO UPDATE SET listed = $4",
            person.id, server, person.name, int(listed),
        )  # fmt: skip
        before = await _select(transaction, "player = $1 AND server = $2", person.id, server)
        after = {key: old._replace(listed=int(listed)) for key, old in before.items()}
        await save_standings(transaction, before, after)


async def _count_above(reader: Reader, ladder: Ladder, score: int) -> int:
    ((count,),) = await reader.fetch(
        "SELECT SUM(players) FROM score_counts WHERE ladder = $1 AND score > $2", ladder.key, score
    )
    return int(count or 0)


def _ranked(rows: Iterable[Row], offset: int, first_place: int) -> list[Entry]:
    entries: list[Entry] = []
    for position, (name, *rest) in enumerate(rows, offset + 1):
        standing, place = _standing(rest), first_place
        if entries:
            place = entries[-1].place if entries[-1].standing.score == standing.score else position
        entries.append(Entry(place, name, standing))
    return entries


async def load_entries(reader: Reader, ladder: Ladder, offset: int, count: int) -> list[Entry]:
    rows = await reader.fetch(
        f"{NAMED} WHERE ladder = $1 AND s.listed = 1 "
        "ORDER BY score DESC, player DESC LIMIT $2 OFFSET $3",
        ladder.key, count, offset,
    )  # fmt: skip
    above = (
        await _count_above(reader, ladder, _standing(rows[0][1:]).score) if rows and offset else 0
    )
    return _ranked(rows, offset, above + 1)


async def load_entry(reader: Reader, ladder: Ladder, player: str) -> Entry | None:
    """A person who is not listed has place 0."""
    rows = await reader.fetch(f"{NAMED} WHERE player = $1 AND ladder = $2", player, ladder.key)
    if not rows:
        return None
    standing = _standing(rows[0][1:])
    place = await _count_above(reader, ladder, standing.score) + 1 if standing.listed else 0
    return Entry(place, rows[0][0], standing)


def _page_count(players: int) -> int:
    return max(1, -(-players // PAGE_SIZE))


async def load_page(reader: Reader, ladder: Ladder, number: int, player: str = "") -> Page:
    pages = _page_count(await _count_above(reader, ladder, -ESTABLISHED))
    number = min(max(number, 1), pages)
    entries = await load_entries(reader, ladder, (number - 1) * PAGE_SIZE, PAGE_SIZE)
    return Page(number, pages, entries, await load_entry(reader, ladder, player))


async def load_host_page(reader: Reader, ladder: Ladder, number: int) -> Page:
    """For the host, who also sees those who have not joined the ranking of everyone."""
    if ladder.server != EVERYWHERE:
        return await load_page(reader, ladder, number)
    rows = await reader.fetch(f"{NAMED} WHERE ladder = $1 ORDER BY score DESC, player", ladder.key)
    pages = _page_count(len(rows))
    number = min(number, pages)
    return Page(number, pages, _ranked(rows, 0, 1)[(number - 1) * PAGE_SIZE :][:PAGE_SIZE], None)
