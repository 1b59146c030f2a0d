"""Finished 3x3 games to store without playing them, and ways to read what they led to."""

import json

from bot.games.game import Game, Status
from bot.players.person import THE_BOT, Person
from bot.ratings.leaderboards import load_entry
from bot.ratings.standings import Ladder
from bot.runtime.clock import MINUTE
from bot.training.learners import catch_up_classic
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Side
from tests.support.positions import every_position
from tests.support.table import HERE, SERVER

GAME = {
    "id": "g1",
    "board": "3x3",
    "level": "master",
    "x": "1234",
    "o": "bot",
    "moves": [4, 0, 8, 2, 1, 7, 3, 5, 6],
    "result": "draw",
    "ended": "full",
    "finished_at": "2026-12-25T10:00:00Z",
}
FINALS = {}
for final in every_position(BOARDS["3x3"]).values():
    if final.outcome:
        FINALS.setdefault(final.outcome.winner, {})[final.rules.canonical(final.moves)] = final
# For X, and no two alike even when mirrored.
WINS, LOSSES, DRAWS = (list(FINALS[winner].values()) for winner in (Side.X, Side.O, None))


async def record(table, person, finals, opponent=THE_BOT, level=Level.MEDIUM, **fields):
    """Stores finished games with `person` as X, and returns their standing."""
    games, level = [], level if opponent is THE_BOT else None
    for final in finals:
        table.now += MINUTE
        game = Game(f"{table.now}", final.rules, level, person, opponent, Status.FINISHED)
        game = game._replace(moves=final.moves, started_at=table.now, **{"place": HERE} | fields)
        games.append(game.closed(Status.FINISHED, table.now, final.outcome))
    await table.context.results.save(games)
    return await standing(table, person)


async def standing(table, person, server=SERVER, **ladder):
    entry = await load_entry(table.database, Ladder(server, **ladder), person.id)
    return entry and entry.standing


async def everything_stored(database):
    async with database.transaction(read_only=True) as snapshot:
        tables = [await snapshot.fetch(f"SELECT * FROM {t}") for t in await snapshot.table_names()]
    return str([[tuple(row) for row in rows] for rows in tables])


async def teach(table, games, **options):
    for number in range(games):
        game = await table.play_out(Person(f"{table.now}-{number}", "Someone"), **options)
    await catch_up_classic(table.database)
    return game


def lines(*games):
    return "".join(json.dumps(game) + "\n" for game in games)
