"""Replaying one person's games, for a history that was never kept or a standing that was lost."""

import asyncio
from collections import defaultdict

from bot.db.database import Transaction, Writer
from bot.games.game import FORFEIT, Game
from bot.games.store import stream_games
from bot.players.person import DELETED, Person, Record
from bot.players.store import load_record, lock_players
from bot.ratings.glicko import Rating
from bot.ratings.history import add_changes, thinned
from bot.ratings.rules import GLOBAL_LADDERS, SEASON, Rankings
from bot.ratings.standings import ALL_TIME, Change, Histories, Ladder, Standings, Week
from bot.ratings.store import load_standings, save_standings, standings_of

PEOPLE_AT_ONCE = 50


def _was_rated(game: Game, player: str) -> bool:
    if not game.outcome and game.annotation(FORFEIT) != game.side_of(player):
        return False
    if game.eligibility.counting is None:  # the first release stored none
        return game.rated
    return game.eligibility.counts


def _alone(game: Game, player: str) -> Game:
    """The game without its other player, who counts as was stored, or else as a newcomer."""
    side = game.side_of(player)
    assert side
    part = game.eligibility.of(side)
    # What the opponent was worth on the global ladders stands for the server's too.
    faced = part.faced or (Rating(),) * GLOBAL_LADDERS
    part = part._replace(faced=faced + faced)
    if part.change and part.change.after < part.change.before:
        part = part._replace(no_gain=None)  # a draw that could not gain could once lose
    game = game.having(side, part)
    return game if game.level else game.seated(side.other, Person(DELETED, ""))


def _replayed(player: str, newest_first: list[Game]) -> Rankings:
    rankings = Rankings({}, defaultdict(Record), now=0)
    for game in reversed(newest_first):
        if _was_rated(game, player):
            rankings.count(_alone(game, player), season=game.annotation(SEASON) or 1)
    return rankings


def _ending_at(changes: list[Change], figure: int) -> list[Change]:
    """What the games do not tell is spread evenly over them."""
    error = (figure - changes[-1].after) / len(changes)
    return [
        change._replace(
            before=change.before + round(error * index),
            after=change.after + round(error * (index + 1)),
        )
        for index, change in enumerate(changes)
    ]


def _histories(player: str, newest_first: list[Game], standings: Standings) -> Histories:
    """Each ends where its standing is."""
    replayed = _replayed(player, newest_first).histories
    histories = {}
    for key in replayed.keys() & standings.keys():
        last_shown = standings[key]._replace(idle_months=0).displayed
        histories[key] = thinned(_ending_at(replayed[key], last_shown))
    return histories


async def rebuild_histories(database: Writer, only: str = "") -> None:
    """Rebuilds some of those that are missing, or `only` one person's."""
    if only:
        missing = await database.fetch("SELECT * FROM missing_histories WHERE player = $1", only)
    else:
        missing = await database.fetch("SELECT * FROM missing_histories LIMIT $1", PEOPLE_AT_ONCE)
    for (player,) in missing:
        async with database.transaction(read_only=True) as snapshot:
            games = [game async for game in stream_games(snapshot, player)]
            standings = await standings_of(snapshot, player)
        histories = await asyncio.to_thread(_histories, player, games, standings)
        async with database.transaction() as transaction:
            await lock_players(transaction, [player])
            # If the row is gone, they have deleted their data meanwhile.
            done = "DELETE FROM missing_histories WHERE player = $1 RETURNING 1"
            if await transaction.fetch(done, player):
                await _replace_histories(transaction, histories)


async def _replace_histories(transaction: Transaction, histories: Histories) -> None:
    """The new ones hold every game up to their last. The weeks are then added up again."""
    await transaction.execute_many(
        "DELETE FROM rating_history WHERE player = $1 AND ladder = $2 AND moment <= $3",
        [(player, ladder.key, new[-1].moment) for (player, ladder), new in histories.items()],
    )
    await add_changes(transaction, histories)
    await transaction.execute_many(
        "UPDATE standings SET week_began = 0, best = $3 WHERE player = $1 AND ladder = $2",
        [(player, ladder.key, new[-1].best) for (player, ladder), new in histories.items()],
    )


async def rebuild_standing(transaction: Transaction, player: str, ladder: Ladder) -> None:
    """Puts back a standing that was lost, unless the stored one holds as many games.

    On a server's ladders it is only close, since a duel keeps its opponent's global rating.
    """
    await lock_players(transaction, [player])
    record = await load_record(transaction, player, ladder.server)
    games = [game async for game in stream_games(transaction, player)]
    replayed = _replayed(player, games).changed.get((player, ladder))
    before = await load_standings(transaction, [player], [ladder])
    stored = before.get((player, ladder))
    if record and replayed and (stored is None or stored.games < replayed.games):
        week = Week(began=0) if ladder.season == ALL_TIME else Week()
        standing = replayed._replace(week=week).listed(record.listed)
        await save_standings(transaction, before, {(player, ladder): standing})
