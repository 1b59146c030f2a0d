"""What a game does to its players' records and ratings."""

from bot.domain.fairness import Ledger, Verdict, charges_for
from bot.domain.game import EVERYWHERE, Game
from bot.domain.glicko import rate
from bot.domain.stakes import Stakes
from bot.domain.strengths import bot_rating
from bot.storage import players, servers, standings
from bot.storage.database import Transaction
from bot.storage.players import PlayerKey, Record
from bot.storage.standings import ALL_BOARDS, ALL_TIME, Ladder, Standing, Standings
from learner.board import Side

Verdicts = dict[tuple[str, Side], Verdict]


async def enrol_players(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    await players.enrol(transaction, games)
    return games


async def settle_stakes(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    return games


async def charge_abandoned(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    return games


async def count_results(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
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
    return [
        game._replace(
            stakes=Stakes("".join(s for s, _ in game.people() if verdicts[game.id, s].teaches))
        )
        for game in games
    ]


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
