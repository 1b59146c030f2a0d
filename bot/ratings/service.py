"""What a game does to its players' records and ratings: load, ask the rules, and save."""

from collections.abc import Callable, Iterable

from bot.db.database import Reader, Transaction, Writer
from bot.db.key_values import load_value, save_value
from bot.games.game import Game
from bot.games.results import Step, abandoned, any_change, begun, finished
from bot.players import servers
from bot.players import store as players
from bot.players.person import EVERYWHERE, PlayerKey, Record
from bot.ratings import history, quotas, store
from bot.ratings.enrolment import enrol_players, scopes
from bot.ratings.quotas import Charge, Ledger
from bot.ratings.rules import Rankings, ladders_for
from bot.ratings.standings import Standing, main_ladder
from bot.runtime.clock import DAY

AGED_AT_ONCE = 200
AGED_TO = "ratings aged to"
# A history is thinned once in so many games.
THINNED_EVERY = 50

Records = dict[PlayerKey, Record]


async def settle_eligibility(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    """Whether a game is rated is decided now, before anyone knows how it will go."""
    rated = [game for game in games if game.rated]
    records = await _load_records(transaction, rated)
    ledger = await _load_ledger(transaction, (c for g in rated for c in quotas.entry_charges(g)))
    games = [game._replace(eligibility=quotas.settle(game, records, ledger)) for game in games]
    await store.save_spent(transaction, ledger.changed)
    return games


async def refund_quotas(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    due = [
        (charge, game.started_at)
        for game in filter(quotas.is_refunded, games)
        for charge in quotas.entry_charges(game)
    ]
    ledger = await _load_ledger(transaction, (charge for charge, _ in due))
    for charge, spent_at in due:
        ledger.refund(charge, spent_at)
    await store.save_spent(transaction, ledger.changed)
    return games


async def charge_abandoned(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    games = await _settled(transaction, games, now)
    due = [game for game in games if game.eligibility.counts]
    records = await _load_records(transaction, due)
    return _with(games, await _rank(transaction, due, records, Rankings.charge, now))


async def count_results(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    games = await _settled(transaction, games, now)
    records = await _load_records(transaction, games)
    charges = {(g.id, s): quotas.result_charges(g, s) for g in games for s, _ in g.people()}
    ledger = await _load_ledger(transaction, (c for some in charges.values() for c in some if c))
    judged = []
    changed: Records = {}
    for game in games:
        assert game.outcome
        eligibility = game.eligibility._replace(judged=True)
        for side, person in game.people():
            losses, result = records[person.id, EVERYWHERE].lost, game.outcome.value_for(side)
            part = quotas.judge(game, side, losses, charges[game.id, side], ledger, now)
            eligibility = eligibility.having(side, part)
            for server in scopes(game):
                key = person.id, server
                records[key] = changed[key] = records[key].after(result)
        judged.append(game._replace(eligibility=eligibility))
    await players.save_records(transaction, changed)
    await store.save_spent(transaction, ledger.changed)
    rated = [game for game in judged if game.rated]
    return _with(judged, await _rank(transaction, rated, records, Rankings.count, now))


async def age_standings(database: Writer, now: int) -> bool:
    """Makes idle players' ratings less certain, some at a time. Says whether there may be more."""
    today = now // DAY
    if int(await load_value(database, AGED_TO) or 0) > today:  # by a clock that was wrong
        async with database.transaction() as transaction:
            await store.age_afresh(transaction, now)
            await save_value(transaction, AGED_TO, str(today))
    if not (due := await store.due_to_age(database, today, AGED_AT_ONCE)):
        return False
    people, ladders = list({player for player, _ in due}), {ladder for _, ladder in due}
    async with database.transaction() as transaction:
        await players.lock_players(transaction, people)
        records = await players.load_records(transaction, ((p, to.server) for p, to in due))
        before = await store.load_standings(transaction, people, ladders)
        still_open = await store.open_standings(transaction, people, now)
        after = {
            (player, ladder): standing.on_day(today).listed(
                records.get((player, ladder.server), Record()).listed
            )
            if (player, ladder) in still_open
            else standing._replace(ages=False)
            for (player, ladder), standing in before.items()
            if (player, ladder) in due
        }
        await store.save_standings(transaction, before, after)
        await save_value(transaction, AGED_TO, str(today))
    return len(due) == AGED_AT_ONCE


async def _settled(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    """A game that was already running before eligibility was stored has none yet."""
    old = [game for game in games if game.eligibility.counting is None]
    return _with(games, await settle_eligibility(transaction, old, now))


async def _rank(
    transaction: Transaction,
    games: list[Game],
    records: Records,
    count: Callable[[Rankings, Game, int], Game],
    now: int,
) -> list[Game]:
    if not games:
        return []
    seasons = await _seasons(transaction, {game.place.server for game in games})
    before = await store.load_standings(
        transaction,
        {person.id for game in games for _, person in game.people()},
        {ladder for game in games for ladder in ladders_for(game, seasons[game.place.server])},
    )
    rankings = Rankings(before, records, now)
    games = [count(rankings, game, seasons[game.place.server]) for game in games]
    await store.save_standings(transaction, before, rankings.changed)
    await history.add_points(transaction, rankings.histories)
    for key, new in rankings.changed.items():
        rounds = {each.games // THINNED_EVERY for each in (before.get(key, Standing()), new)}
        if len(rounds) > 1:
            await history.thin_history(transaction, *key)
    return await _with_places(transaction, games, seasons)


async def _with_places(reader: Reader, games: list[Game], seasons: dict[int, int]) -> list[Game]:
    """An imported game is never shown, so it needs none."""
    seats = {
        (game.id, side): (person.id, main_ladder(game.place.server, seasons[game.place.server]))
        for game in games
        for side, person in game.people()
        if game.revision and game.eligibility.of(side).change
    }
    places = await store.load_places(reader, seats.values()) if seats else {}
    placed = {game.id: game for game in games}
    for (key, side), seat in seats.items():
        part = placed[key].eligibility.of(side)
        change = part.change and part.change._replace(place=places[seat])
        placed[key] = placed[key].having(side, part._replace(change=change))
    return list(placed.values())


async def _seasons(reader: Reader, ids: set[int]) -> dict[int, int]:
    settings = await servers.load_servers(reader, list(ids))
    return {server: found.season for server, found in zip(ids, settings, strict=True)}


async def _load_records(reader: Reader, games: list[Game]) -> Records:
    return await players.load_records(
        reader, ((p.id, server) for g in games for _, p in g.people() for server in scopes(g))
    )


async def _load_ledger(reader: Reader, charges: Iterable[Charge]) -> Ledger:
    return Ledger(await store.load_spent(reader, {charge.account for charge in charges}))


def _with(games: list[Game], changed: list[Game]) -> list[Game]:
    latest = {game.id: game for game in changed}
    return [latest.get(game.id, game) for game in games]


STEPS = (
    Step(any_change, enrol_players),
    Step(any_change, refund_quotas),
    Step(begun, settle_eligibility),
    Step(abandoned, charge_abandoned),
    Step(finished, count_results),
)
