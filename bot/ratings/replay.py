"""Rebuilds the history of those who were rated before any was kept, by replaying their games."""

import asyncio
from collections import defaultdict

from bot.db.database import Writer
from bot.games.eligibility import Counting
from bot.games.game import Game
from bot.games.store import stream_games
from bot.players.person import DELETED, Person, Record
from bot.players.store import lock_players
from bot.ratings.glicko import Rating
from bot.ratings.history import add_points, thinned
from bot.ratings.rules import GLOBAL_LADDERS, Rankings
from bot.ratings.standings import Histories, Standings
from bot.ratings.store import standings_of

PEOPLE_AT_ONCE = 50


def _alone(game: Game, player: str) -> Game:
    """With the opponent as the worth that was stored for them, or else as a newcomer."""
    side = game.side_of(player)
    assert side and game.outcome
    part, counting = game.eligibility.of(side), game.eligibility.counting or Counting.RATED
    # On the global ladders, and then on the server's.
    part = part._replace(faced=(part.faced or (Rating(),) * GLOBAL_LADDERS) * 2)
    if part.change and part.change.after < part.change.before:
        part = part._replace(no_gain=None)  # a draw that could not gain could once lose
    game = game._replace(eligibility=game.eligibility._replace(counting=counting))
    game = game.having(side, part)
    return game if game.level else game.seated(side.other, Person(DELETED, ""))


def replayed(player: str, games: list[Game], standings: Standings) -> Histories:
    """What the games do not tell is spread evenly over them, so each history ends where it is."""
    rankings = Rankings({}, defaultdict(Record), now=0)
    for game in games:
        rankings.count(_alone(game, player), season=1)
    histories = {}
    for key in rankings.histories.keys() & standings.keys():
        points = rankings.histories[key]
        error = standings[key]._replace(idle_months=0).displayed - points[-1].rating
        histories[key] = thinned([
            point._replace(rating=point.rating + round(error * index / (len(points) - 1)))
            for index, point in enumerate(points)
        ])  # fmt: skip
    return histories


async def rebuild_histories(database: Writer, only: str = "") -> None:
    """Some of those that are missing, or `only` one person's."""
    where, value = ("WHERE player = $1", only) if only else ("LIMIT $1", PEOPLE_AT_ONCE)
    for (player,) in await database.fetch(f"SELECT player FROM missing_histories {where}", value):
        async with database.transaction(read_only=True) as snapshot:
            games = [g async for g in stream_games(snapshot, player) if g.outcome and g.rated]
            standings = await standings_of(snapshot, player)
        histories = await asyncio.to_thread(replayed, player, games[::-1], standings)
        async with database.transaction() as transaction:
            await lock_players(transaction, [player])
            # If the row is gone, they have deleted their data meanwhile.
            done = "DELETE FROM missing_histories WHERE player = $1 RETURNING 1"
            if await transaction.fetch(done, player):
                await add_points(transaction, histories)
