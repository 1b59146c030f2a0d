"""Who gets a record, under what name, and whether the ladders show it."""

from collections.abc import Iterator, Mapping

from bot.db.database import Reader, Transaction, Writer
from bot.games.game import Game, Status
from bot.players import store as players
from bot.players.deletions import (
    GRACE,
    Tombstone,
    alias_of,
    hold_people,
    is_deleted,
    load_tombstones,
)
from bot.players.person import DELETED, EVERYWHERE, Listing, Person
from bot.players.store import Arrival, load_record, lock_players
from bot.ratings.store import open_standings, rename_quotas, save_standings
from learner.game.rules import Side

PLAYED = (Status.RUNNING, Status.FINISHED, Status.ABANDONED)


def scopes(game: Game) -> set[int]:
    return {EVERYWHERE, game.place.server}


async def enrol_players(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    """Gives the games' players records. One who has just deleted their data is taken out."""
    entering = {
        person.id for game in filter(_takes_people_in, games) for _, person in game.people()
    }
    tombstones = await hold_people(transaction, entering)
    games = [_without_deleted(g, tombstones, now) if _takes_people_in(g) else g for g in games]
    arrivals = [arrival for game in games for arrival in _arrivals(game)]
    await players.enrol(transaction, arrivals)
    await _restore_guards(transaction, tombstones, arrivals)
    return games


def _takes_people_in(game: Game) -> bool:
    return game.revision == 0 or game.status is Status.RUNNING


def _without_deleted(game: Game, tombstones: Mapping[str, Tombstone], now: int) -> Game:
    for side, person in game.people():
        # People may start afresh at once. An open challenge may be much older than its acceptance.
        began = now if game.revision else game.started_at
        grace = 0 if side is game.starter or game.finished_at else GRACE
        if person.id in tombstones and tombstones[person.id].overtook(began, grace):
            game = game.seated(side, Person(DELETED, ""))
            game = game._replace(place=game.place._replace(channel=0, message=0))
            if game.finished_at is None:
                game = game.closed(Status.CANCELLED, now)
    return game


def _actor(game: Game) -> Side | None:
    """Whose request changed the game's status, where that shows: their name is up to date."""
    if game.finished_at is None:
        return game.starter.other if game.revision else game.starter
    if game.revision and game.outcome and game.outcome.played_out:
        return game.people()[0][0] if game.level else game.turn.other
    return None


def _arrivals(game: Game) -> Iterator[Arrival]:
    for side, person in game.people():
        acts = side is _actor(game)
        # Someone who was challenged, and has not accepted, has agreed to nothing.
        if acts or game.eligibility.paid or game.status in PLAYED:
            started = game.started_at if acts and not game.revision else 0
            for server in scopes(game):
                yield Arrival(person, server, acts, side, started)


async def refresh_name(database: Writer, person: Person, server: int) -> None:
    """Stores the present name of someone who has used a command. It never makes a record."""
    servers = await players.stale_names(database, person, server)
    if servers:
        async with database.transaction() as transaction:
            await players.rename(transaction, person, servers)


async def _set_listed(
    transaction: Transaction, player: str, server: int, wanted: bool, now: int = 0
) -> None:
    """Puts someone on a server's open tables, or takes them off. Only quarters go by `now`."""
    await lock_players(transaction, [player])
    await transaction.execute(
        "UPDATE players SET listed = $3 WHERE id = $1 AND server = $2", player, server, int(wanted)
    )
    before = await open_standings(transaction, [player], now)
    after = {
        (player, ladder): standing.listed(wanted)
        for (_, ladder), standing in before.items()
        if ladder.server == server
    }
    await save_standings(transaction, before, after)


async def join_global(database: Writer, person: Person, wanted: bool, began: int) -> None:
    async with database.transaction() as transaction:
        if not await is_deleted(transaction, person.id, began):
            if wanted:
                await players.enrol(transaction, [Arrival(person, EVERYWHERE)])
            await _set_listed(transaction, person.id, EVERYWHERE, wanted, began)


async def set_removed(database: Writer, player: str, server: int, removed: bool) -> None:
    """Takes someone off a server's tables, or puts them back.

    A removal is also kept under the person's alias, so it outlasts their data.
    """
    async with database.transaction() as transaction:
        tombstone = (await hold_people(transaction, [player])).get(player)
        if removed and not (tombstone and tombstone.deleted_at):
            # Someone who has never played here gets a record with no name, to be listed by.
            await players.enrol(transaction, [Arrival(Person(player, ""), server, current=False)])
        await _set_listed(transaction, player, server, not removed)
        alias = await alias_of(transaction, player)
        if removed:
            await transaction.execute(
                "INSERT INTO removals VALUES ($1, $2) ON CONFLICT DO NOTHING", alias, server
            )
        else:
            await transaction.execute(
                "DELETE FROM removals WHERE alias = $1 AND server = $2", alias, server
            )
            await players.drop_if_never_played(transaction, player, server)


async def is_removed(reader: Reader, player: str, server: int) -> bool:
    record = await load_record(reader, player, server)
    if record and record.listing is Listing.REMOVED:
        return True
    tombstone = (await load_tombstones(reader, [player])).get(player)
    return tombstone is not None and server in tombstone.removed_from


async def _restore_guards(
    transaction: Transaction, tombstones: Mapping[str, Tombstone], arrivals: list[Arrival]
) -> None:
    """Gives people who have just been enrolled what was kept under their alias."""
    for person, server, *_ in arrivals:
        tombstone = tombstones.get(person.id)
        if tombstone is None or tombstone.erasing:
            continue
        if server == EVERYWHERE:
            await rename_quotas(transaction, tombstone.alias, person.id)
        elif server in tombstone.removed_from:
            await _set_listed(transaction, person.id, server, False)
