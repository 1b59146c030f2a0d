"""Can the ranking be farmed? 200 simulated players of known skill, through the real game service.

A player of skill s makes a perfect move with chance s, and a random one otherwise. Four of middling
skill cheat: a repeater, a pair who trade wins, and a quitter who leaves every lost position.
"""

import asyncio

import numpy as np

from benchmarks.common import installation, options, report, train
from benchmarks.people import of_skill, solver_for
from bot.domain.game import THE_BOT, Game, Person, Status
from bot.runtime.clock import DAY
from bot.storage.standings import Ladder, load_entries
from learner.board import BOARDS, Position, Side
from learner.brain import Level
from learner.match import pick, play_game
from learner.opponents import blocker, random_player
from tests.support.faults import opened
from tests.support.table import HERE, MOVE_TIME, SERVER, Table

PLAYERS, CHEATS_A_DAY = 200, 10
CHEATERS = ("repeater", "trader 1", "trader 2", "quitter")
THREE = BOARDS["3x3"]


async def play_out(table, game, skills, rng):
    while not game.outcome:
        name, position = game.player(game.turn).id, game.position
        if name == "quitter" and solver_for(game.rules).is_lost(position):
            return
        game = await table.move(game, of_skill(skills[name], random_player)(position, rng))


def cheated_games(table, rng):
    """Their best case: the repeater's line always works, and the traders never repeat one."""
    for number in range(CHEATS_A_DAY):
        line = Position.after(THREE, [0, 4, 8, 2, 6, 3, 7])
        traded = line
        while traded is line or traded.outcome.winner is not Side.X:
            traded, _ = play_game(Position(THREE), {Side.X: blocker, Side.O: random_player}, rng)
        repeater, *traders, _ = (Person(name, name) for name in CHEATERS)
        for final, level, players in (
            (line, Level.MASTER, (repeater, THE_BOT)),
            (traded, None, traders[:: 1 - number % 2 * 2]),
        ):
            game = Game(
                f"{table.now}-{number}-{level}",
                THREE,
                level,
                *players,
                Status.FINISHED,
                final.moves,
                place=HERE,
            )
            yield game.closed(Status.FINISHED, table.now, final.outcome)


async def simulate(tinkertoe, days, rng):
    skills = {f"player {n}": skill for n, skill in enumerate(rng.random(PLAYERS - len(CHEATERS)))}
    skills |= dict.fromkeys(CHEATERS, 0.5)
    people = [Person(name, name) for name in skills]
    async with opened(tinkertoe) as database:
        table = Table(database)
        await table.in_play.refresh(database)
        for _ in range(days):
            # Each day, everyone plays the bot once and another person once.
            order = [people[index] for index in rng.permutation(PLAYERS)]
            levels = (Level.CLASSIC, Level.MEDIUM, Level.MASTER)
            games = await asyncio.gather(
                *(table.start(person, level=pick(levels, rng)) for person in people),
                *(table.duel([], x, o) for x, o in zip(order[::2], order[1::2], strict=True)),
            )
            await asyncio.gather(*(play_out(table, game, skills, rng) for game in games))
            await table.services.results.save(list(cheated_games(table, rng)))
            await table.wait(MOVE_TIME)
            table.now += DAY
        entries = await load_entries(database, Ladder(SERVER), 0, PLAYERS)
    skill_ranks = np.argsort(np.argsort([-skills[entry.name] for entry in entries]))
    correlation = np.corrcoef(skill_ranks, [entry.place for entry in entries])[0, 1]
    return {"rank_correlation": float(correlation)} | {
        e.name: e.place for e in entries if e.name in CHEATERS
    }


def main():
    asked = options(__doc__, seeds=[1, 2, 3], days=60)
    for seed in asked.seeds:
        with installation() as tinkertoe:
            train(tinkertoe, "3x3", seed)
            report(
                seed=seed,
                **asyncio.run(simulate(tinkertoe, asked.days, np.random.default_rng(seed))),
            )


if __name__ == "__main__":
    main()
