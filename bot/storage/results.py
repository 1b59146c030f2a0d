"""Saving games with all that follows from them, in one transaction: so each is counted once."""

from collections.abc import Sequence

from bot.fairness import Ledger, Verdict, charges_for
from bot.game import EVERYWHERE, Game, Status
from bot.glicko import rate
from bot.storage import players, servers, standings, tallies
from bot.storage.database import Transaction, Writer
from bot.storage.games import write_games
from bot.storage.players import PlayerKey, Record
from bot.storage.standings import ALL_BOARDS, ALL_TIME, Ladder, Standing, Standings
from bot.strengths import bot_rating
from learner.board import Side

Verdicts = dict[tuple[str, Side], Verdict]


async def save_games(database: Writer, games: Sequence[Game], now: int) -> list[bool]:
    """Says which games were stored. The others had been changed by someone else meanwhile."""
    async with database.transaction() as transaction:
        accepted = await write_games(transaction, games)
        stored = [game for game, ok in zip(games, accepted, strict=True) if ok]
        finished = [game for game in stored if game.status is Status.FINISHED]
        beginning = [game for game in stored if game.revision == 0 or not game.moves]
        await servers.register_servers(transaction, {game.place.server for game in beginning})
        await players.enrol(transaction, beginning + finished)
        if finished:
            await _count(transaction, finished, now)
    return accepted


async def _count(transaction: Transaction, games: list[Game], now: int) -> None:
    seats = [
        ((person.id, server), game.outcome.value_for(side))
        for game in games
        for side, person in game.people()
        for server in players.scopes(game)
        if game.outcome
    ]
    verdicts: Verdicts = {}
    if seats:
        records = await players.load_records(transaction, (key for key, _ in seats))
        for key, result in seats:
            records[key] = records[key].after(result)
        await players.save_records(transaction, {key: records[key] for key, _ in seats})
        verdicts = await _judge(transaction, games, now)
        await _rank(transaction, [game for game in games if game.rated], verdicts, records)
    await tallies.add_games(transaction, games)
    await transaction.execute_many(
        "INSERT INTO lessons VALUES ($1, $2, $3)",
        (
            (game.id, "".join(s for s, _ in game.people() if verdicts[game.id, s].teaches), now)
            for game in games
        ),
    )


async def _judge(transaction: Transaction, games: list[Game], now: int) -> Verdicts:
    seats = [
        (game, side, person.id, charges_for(game, side))
        for game in games
        for side, person in game.people()
    ]
    rows = await transaction.fetch(
        "SELECT player, key, used, since FROM allowances WHERE player = ANY($1) AND key = ANY($2)",
        list({player for _, _, player, _ in seats}),
        list({charge.key for *_, charges in seats for charge in charges}),
    )
    ledger = Ledger({(player, key): (used, since) for player, key, used, since in rows})
    verdicts = {
        (game.id, side): ledger.judge(game, player, charges, now)
        for game, side, player, charges in seats
    }
    await transaction.execute_many(
        "INSERT INTO allowances VALUES ($1, $2, $3, $4) "
        "ON CONFLICT (player, key) DO UPDATE SET used = $3, since = $4",
        ((*account, *spent) for account, spent in ledger.changed.items()),
    )
    return verdicts


async def _rank(
    transaction: Transaction,
    games: list[Game],
    verdicts: Verdicts,
    records: dict[PlayerKey, Record],
) -> None:
    if not games:
        return
    settings = await servers.load_servers(transaction, [game.place.server for game in games])
    entries = [
        (game, ladder.server, ladder.key)
        for game, server in zip(games, settings, strict=True)
        for ladder in _ladders(game, server.season)
    ]
    before = await standings.load_standings(
        transaction,
        {person.id for game in games for _, person in game.people()},
        {ladder for *_, ladder in entries},
    )
    after: Standings = {}
    for game, server, ladder in entries:
        now_standing = {
            side: after.get(key := (person.id, ladder))
            or before.get(key)
            or Standing(server, records[person.id, server].listed)
            for side, person in game.people()
        }
        # Nobody gains or loses on a server by playing someone whom its managers removed.
        if server == EVERYWHERE or all(standing.listed for standing in now_standing.values()):
            for side in now_standing:
                key = game.player(side).id, ladder
                after[key] = _after_game(game, side, now_standing, verdicts[game.id, side])
    await standings.save_standings(transaction, before, after)


def _ladders(game: Game, server_season: int) -> list[Ladder]:
    seasons = {game.place.server: server_season}
    seasons[EVERYWHERE] = standings.global_season(game.finished_at or 0)
    return [
        Ladder(server, board, season)
        for server, current in seasons.items()
        for board in (ALL_BOARDS, game.rules.name)
        for season in (ALL_TIME, current)
    ]


def _after_game(game: Game, side: Side, before: dict[Side, Standing], verdict: Verdict) -> Standing:
    assert game.outcome
    server, listed, rating, won, drawn, lost = before[side]
    result = game.outcome.value_for(side)
    if verdict.rated and (game.level or side.other in before):
        opponent = bot_rating(game, game.level) if game.level else before[side.other].rating
        new = rate(rating, [(opponent, (result + 1) / 2)])
        if verdict.may_gain or result < 0 or new.cautious < rating.cautious:
            rating = new
    return Standing(
        server, listed, rating, won + (result > 0), drawn + (result == 0), lost + (result < 0)
    )
