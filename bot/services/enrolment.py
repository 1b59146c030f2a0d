"""Who gets a record, and under what name. Someone who has just been deleted gets none."""

from collections.abc import Iterator, Mapping

from bot.domain.game import DELETED, EVERYWHERE, Game, Person, Status
from bot.storage import players
from bot.storage.database import Transaction, Writer
from bot.storage.deletions import GRACE, Trace, hold_people
from bot.storage.listings import restore_guards
from bot.storage.players import Arrival
from learner.board import Side

PLAYED = (Status.RUNNING, Status.FINISHED, Status.ABANDONED)


def scopes(game: Game) -> set[int]:
    return {EVERYWHERE, game.place.server}


async def enrol_players(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    """A game that would store a deleted person again comes back without them."""
    entering = {p.id for game in games if _takes_people_in(game) for _, p in game.people()}
    if traces := await hold_people(transaction, entering):
        games = [_without_deleted(g, traces, now) if _takes_people_in(g) else g for g in games]
    arrivals = [arrival for game in games for arrival in _arrivals(game)]
    await players.enrol(transaction, arrivals)
    if traces := {player: trace for player, trace in traces.items() if not trace.erasing}:
        await restore_guards(transaction, traces, arrivals)
    return games


def _takes_people_in(game: Game) -> bool:
    return game.revision == 0 or game.status is Status.RUNNING


def _without_deleted(game: Game, traces: Mapping[str, Trace], now: int) -> Game:
    for side, person in game.people():
        # People may start afresh at once. An open challenge may be much older than its acceptance.
        began = now if game.revision else game.started_at
        grace = 0 if side is game.starter or game.finished_at else GRACE
        if person.id in traces and traces[person.id].overtook(began, grace):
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
        if acts or game.stakes.paid or game.status in PLAYED:
            started = game.started_at if acts and not game.revision else 0
            for server in scopes(game):
                yield Arrival(person, server, acts, side, started)


async def refresh_name(database: Writer, person: Person, server: int) -> None:
    """For someone who has used a command. It never makes a record."""
    if servers := await players.stale_names(database, person, server):
        async with database.transaction() as transaction:
            await players.rename(transaction, person, servers)
