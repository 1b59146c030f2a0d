"""Rebuilds the history of those who were rated before any was kept, by replaying their games."""

import asyncio
from collections import defaultdict

from bot.db.database import Transaction, Writer
from bot.games.game import Game
from bot.games.store import stream_games
from bot.players.person import DELETED, Person, Record
from bot.players.store import lock_players
from bot.ratings.glicko import Rating
from bot.ratings.history import add_changes, thinned
from bot.ratings.rules import GLOBAL_LADDERS, Rankings
from bot.ratings.standings import Change, Histories, Standings
from bot.ratings.store import standings_of

PEOPLE_AT_ONCE = 50


def _alone(game: Game, player: str) -> Game:
    """The game without its other player, who counts as was stored, or else as a newcomer."""
    side = game.side_of(player)
    assert side and game.outcome
    part = game.eligibility.of(side)
    # On the global ladders, and then on the server's.
    part = part._replace(faced=(part.faced or (Rating(),) * GLOBAL_LADDERS) * 2)
    if part.change and part.change.after < part.change.before:
        part = part._replace(no_gain=None)  # a draw that could not gain could once lose
    game = game.having(side, part)
    return game if game.level else game.seated(side.other, Person(DELETED, ""))


def _was_rated(game: Game) -> bool:
    """The first release stored no eligibility."""
    if game.eligibility.counting is None:
        return game.rated
    return game.eligibility.counts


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


def replayed(player: str, games: list[Game], standings: Standings) -> Histories:
    """A person's histories, from their games. Each ends where its standing is."""
    rankings = Rankings({}, defaultdict(Record), now=0)
    for game in games:
        if game.outcome and _was_rated(game):
            rankings.count(_alone(game, player), season=1)
    histories = {}
    for key in rankings.histories.keys() & standings.keys():
        last_shown = standings[key]._replace(idle_months=0).displayed
        histories[key] = thinned(_ending_at(rankings.histories[key], last_shown))
    return histories


async def rebuild_histories(database: Writer, only: str = "") -> None:
    """Some of those that are missing, or `only` one person's."""
    if only:
        missing = await database.fetch("SELECT * FROM missing_histories WHERE player = $1", only)
    else:
        missing = await database.fetch("SELECT * FROM missing_histories LIMIT $1", PEOPLE_AT_ONCE)
    for (player,) in missing:
        async with database.transaction(read_only=True) as snapshot:
            newest_first = [game async for game in stream_games(snapshot, player)]
            standings = await standings_of(snapshot, player)
        histories = await asyncio.to_thread(replayed, player, newest_first[::-1], standings)
        async with database.transaction() as transaction:
            await lock_players(transaction, [player])
            # If the row is gone, they have deleted their data meanwhile.
            done = "DELETE FROM missing_histories WHERE player = $1 RETURNING 1"
            if await transaction.fetch(done, player):
                await _replace_histories(transaction, histories)


async def _replace_histories(transaction: Transaction, histories: Histories) -> None:
    """Games since the upgrade are in the new histories too. The weeks are added up again."""
    await transaction.execute_many(
        "DELETE FROM rating_history WHERE player = $1 AND ladder = $2 AND moment <= $3",
        [(player, ladder.key, new[-1].moment) for (player, ladder), new in histories.items()],
    )
    await add_changes(transaction, histories)
    await transaction.execute_many(
        "UPDATE standings SET week_began = 0, best = $3 WHERE player = $1 AND ladder = $2",
        [(player, ladder.key, new[-1].best) for (player, ladder), new in histories.items()],
    )
