"""Who gets a record, under what name, and whether the ladders show it."""

from collections.abc import Iterator, Mapping

from bot.db.database import Transaction, Writer
from bot.games.game import Game, Status
from bot.players import store as players
from bot.players.deletions import GRACE, Tombstone, alias_of, hold_people, is_deleted
from bot.players.person import DELETED, EVERYWHERE, Person
from bot.players.store import Arrival, enrol, load_record, lock_players
from bot.ratings.store import open_standings, rename_quotas, save_standings
from learner.game.rules import Side

PLAYED = (Status.RUNNING, Status.FINISHED, Status.ABANDONED)


def scopes(game: Game) -> set[int]:
    return {EVERYWHERE, game.place.server}


async def enrol_players(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    """A game that would store a deleted person again comes back without them."""
    entering = {p.id for game in games if _takes_people_in(game) for _, p in game.people()}
    if tombstones := await hold_people(transaction, entering):
        games = [_without_deleted(g, tombstones, now) if _takes_people_in(g) else g for g in games]
    arrivals = [arrival for game in games for arrival in _arrivals(game)]
    await players.enrol(transaction, arrivals)
    if tombstones := {
        player: tombstone for player, tombstone in tombstones.items() if not tombstone.erasing
    }:
        await restore_guards(transaction, tombstones, arrivals)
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
    """For someone who has used a command. It never makes a record."""
    if servers := await players.stale_names(database, person, server):
        async with database.transaction() as transaction:
            await players.rename(transaction, person, servers)


async def _show(
    transaction: Transaction, player: str, server: int, wanted: bool, now: int = 0
) -> None:
    """Only the seasons of everyone go by `now`."""
    await lock_players(transaction, [player])
    await transaction.execute(
        "UPDATE players SET listed = $3 WHERE id = $1 AND server = $2", player, server, int(wanted)
    )
    before = await open_standings(transaction, [player], now)
    after = {key: old.listed(wanted) for key, old in before.items() if key[1].server == server}
    await save_standings(transaction, before, after)


async def join_global(database: Writer, person: Person, wanted: bool, began: int) -> None:
    async with database.transaction() as transaction:
        if not await is_deleted(transaction, person.id, began):
            if wanted:
                await enrol(transaction, [Arrival(person, EVERYWHERE)])
            await _show(transaction, person.id, EVERYWHERE, wanted, began)


async def set_removed(database: Writer, player: str, server: int, removed: bool) -> None:
    """A removal is also kept under the person's alias, so it outlasts their data."""
    async with database.transaction() as transaction:
        await hold_people(transaction, [player])
        if await load_record(transaction, player, server):
            await _show(transaction, player, server, not removed)
        await transaction.execute(
            "INSERT INTO removals VALUES ($1, $2) ON CONFLICT DO NOTHING"
            if removed
            else "DELETE FROM removals WHERE alias = $1 AND server = $2",
            await alias_of(transaction, player),
            server,
        )


async def restore_guards(
    transaction: Transaction, tombstones: Mapping[str, Tombstone], arrivals: list[Arrival]
) -> None:
    """Gives people who have just been enrolled what was kept under their alias."""
    for person, server, *_ in arrivals:
        if (tombstone := tombstones.get(person.id)) is None:
            continue
        if server == EVERYWHERE:
            await rename_quotas(transaction, tombstone.alias, person.id)
        elif server in tombstone.removed_from:
            await _show(transaction, person.id, server, False)
