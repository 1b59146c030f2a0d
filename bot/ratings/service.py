"""What a game does to its players' records and ratings: load, ask the rules, and save."""

from collections.abc import Iterable

from bot.db.database import Reader, Transaction
from bot.games.game import Game
from bot.games.results import Step, abandoned, any_change, begun, finished
from bot.players import servers
from bot.players import store as players
from bot.players.deletions import load_tombstones
from bot.players.person import EVERYWHERE, PlayerKey, Record
from bot.ratings import history, quotas, store
from bot.ratings.enrolment import enrol_players, scopes
from bot.ratings.quotas import Charge, Spending
from bot.ratings.rules import Rankings, ladders_for
from bot.ratings.standings import ALL_TIME, Standing, main_ladder

# A history is thinned once in so many games.
THINNED_EVERY = 50

Records = dict[PlayerKey, Record]


async def settle_eligibility(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    """Whether a game is rated is decided now, before anyone knows how it will go."""
    rated = [game for game in games if game.rated]
    records = await _load_records(transaction, rated)
    spending = await _load_spending(
        transaction, (c for g in rated for c in quotas.entry_charges(g))
    )
    games = [game._replace(eligibility=quotas.settle(game, records, spending)) for game in games]
    await store.save_spent(transaction, spending.changed)
    return games


async def refund_quotas(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    due = [
        (charge, game.started_at)
        for game in filter(quotas.is_refunded, games)
        for charge in quotas.entry_charges(game)
    ]
    spending = await _load_spending(transaction, (charge for charge, _ in due))
    for charge, spent_at in due:
        spending.refund(charge, spent_at)
    await store.save_spent(transaction, spending.changed)
    return games


async def charge_abandoned(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    games = await _settled(transaction, games, now)
    return await _rank(transaction, games, await _load_records(transaction, games), now)


async def count_results(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    """Every game goes into its players' records. Only a rated one goes onto the ladders."""
    played = [game for game in games if not game.set_up]
    played = await _settled(transaction, played, now)
    records = await _load_records(transaction, played)
    charges = {game.id: quotas.result_charges(game) for game in played}
    every_charge: list[Charge] = []
    for by_side in charges.values():
        for ones_charges in by_side.values():
            every_charge += filter(None, ones_charges)
    spending = await _load_spending(transaction, every_charge)
    judged = []
    changed: Records = {}
    for game in played:
        assert game.outcome
        eligibility = game.eligibility._replace(judged=True)
        for side, person in game.people():
            losses = records[person.id, EVERYWHERE].lost
            part = quotas.judge(game, side, losses, charges[game.id][side], spending, now)
            eligibility = eligibility.having(side, part)
            for server in scopes(game):
                key = person.id, server
                records[key] = changed[key] = records[key].after(game.outcome.value_for(side))
        judged.append(game._replace(eligibility=eligibility))
    await players.save_records(transaction, changed)
    await store.save_spent(transaction, spending.changed)
    return await _rank(transaction, judged, records, now)


async def _settled(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    """A game that was already running before eligibility was stored has none yet."""
    old = [game for game in games if game.eligibility.counting is None]
    return _with(games, await settle_eligibility(transaction, old, now))


async def _rank(
    transaction: Transaction, games: list[Game], records: Records, now: int
) -> list[Game]:
    """Returns all the games, the rated ones with their changes of rating."""
    rated = [game for game in games if game.eligibility.counts]
    if not rated:
        return games
    seasons = await _seasons(transaction, {game.place.server for game in rated})
    people = {person.id for game in rated for _, person in game.people()}
    ladders = {ladder for game in rated for ladder in ladders_for(game, seasons[game.place.server])}
    before = await store.load_standings(transaction, people, ladders)
    tombstones = await load_tombstones(transaction, people)
    afresh = {player for player, tombstone in tombstones.items() if tombstone.deleted_at}

    rankings = Rankings(before, records, now, afresh)
    rated = [rankings.count(game, seasons[game.place.server]) for game in rated]

    await store.save_standings(transaction, before, rankings.changed)
    await history.add_changes(transaction, rankings.histories)
    for (player, ladder), new in rankings.changed.items():
        old = before.get((player, ladder), Standing())
        if ladder.season == ALL_TIME and new.games // THINNED_EVERY > old.games // THINNED_EVERY:
            await history.thin_history(transaction, player, ladder)
    return _with(games, await _with_places(transaction, rated, seasons))


async def _with_places(reader: Reader, games: list[Game], seasons: dict[int, int]) -> list[Game]:
    """Adds each player's place to their change of rating. An imported game is never shown."""
    live = [game for game in games if game.revision]
    if not live:
        return games
    shown = {server: main_ladder(server, season) for server, season in seasons.items()}
    keys = [(person.id, shown[game.place.server]) for game in live for _, person in game.people()]
    places = await store.load_places(reader, keys)
    placed = []
    for game in live:
        for side, person in game.people():
            part = game.eligibility.of(side)
            if part.change:
                place = places[person.id, shown[game.place.server]]
                game = game.having(side, part._replace(change=part.change._replace(place=place)))
        placed.append(game)
    return _with(games, placed)


async def _seasons(reader: Reader, ids: set[int]) -> dict[int, int]:
    settings = await servers.load_servers(reader, list(ids))
    return {server: found.season for server, found in zip(ids, settings, strict=True)}


async def _load_records(reader: Reader, games: list[Game]) -> Records:
    keys = [
        (person.id, server)
        for game in games
        for _, person in game.people()
        for server in scopes(game)
    ]
    return await players.load_records(reader, keys)


async def _load_spending(reader: Reader, charges: Iterable[Charge]) -> Spending:
    return Spending(await store.load_spent(reader, {charge.account for charge in charges}))


def _with(games: list[Game], changed: list[Game]) -> list[Game]:
    """`games`, with those that have changed in their new form."""
    latest = {game.id: game for game in changed}
    return [latest.get(game.id, game) for game in games]


STEPS = (
    Step(any_change, enrol_players),
    Step(any_change, refund_quotas),
    Step(begun, settle_eligibility),
    Step(abandoned, charge_abandoned),
    Step(finished, count_results),
)
