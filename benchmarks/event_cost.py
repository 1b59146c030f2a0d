"""Does a game cost more in a large event? The CPU of whole duels, in events of two sizes.

The duels are between newcomers, who have the most people above them, and the sizes take turns.
"""

import asyncio
import random
import statistics
import time
from contextlib import AsyncExitStack

from benchmarks.common import installation, options, report
from bot.features.events.rules import Event
from bot.features.events.service import scores_of, start_event
from bot.games.game import Game, Status
from bot.players.person import Person
from bot.runtime.clock import DAY
from tests.support.faults import opened
from tests.support.results import DRAWS, WINS
from tests.support.table import HERE, SERVER, X_WINS, Table


async def fill(table, entrants, rounds):
    event, chance = Event("1", SERVER, 1, "Cup", table.now, table.now + DAY), random.Random(1)
    await start_event(table.database, event)
    people, save = (
        [Person(str(n), f"Player {n}") for n in range(entrants)],
        table.context.results.save,
    )
    for number in range(rounds):
        chance.shuffle(people)
        games = await save([
            Game(f"{number}/{x.id}", WINS[0].rules, None, x, o, Status.RUNNING, place=HERE)
            for x, o in zip(people[::2], people[1::2], strict=True)
        ])  # fmt: skip
        ends = chance.choices(WINS + DRAWS, k=len(games))
        await save([
            g._replace(moves=end.moves, revision=1).closed(Status.FINISHED, table.now, end.outcome)
            for g, end in zip(games, ends, strict=True)
        ])  # fmt: skip
    return event


async def cpu_ms(work):
    started = time.process_time()
    await work
    return 1000 * (time.process_time() - started)


async def main(sizes, rounds, duels):
    async with AsyncExitStack() as stack:
        sites = []
        for size in sizes:
            tinkertoe = stack.enter_context(installation())
            table = Table(await stack.enter_async_context(opened(tinkertoe)))
            sites.append((table, await fill(table, size, rounds), {"a duel": [], "the table": []}))
        for number in range(duels):
            x, o = (Person(f"{side}{number}", side) for side in "xo")
            for table, event, costs in sites:
                costs["a duel"].append(await cpu_ms(table.duel(X_WINS, x, o)))
                costs["the table"].append(await cpu_ms(scores_of(table.database, event, x.id)))
    for name in ("a duel", "the table"):
        small, large = (statistics.median(costs[name]) for _, _, costs in sites)
        report(cost_of=name, small_ms=small, large_ms=large, ratio=large / small)


if __name__ == "__main__":
    asked = options(__doc__, small=20, large=2000, rounds=5, duels=20)
    asyncio.run(main((asked.small, asked.large), asked.rounds, asked.duels))
