"""What does the week's table cost, beside the all-time one? 100 people ask, among 2,000.

Everyone has a month of games, so all are in the week. The figure is the CPU of the bot's own
process, with its threads, and without the worker that paints both podiums alike.
"""

import asyncio
import random

import psutil

from benchmarks.common import installation, options, report
from bot.games.game import Game, Place, Status
from bot.games.results import Results
from bot.players.person import THE_BOT, Person
from bot.ratings.ageing import age_standings
from bot.ratings.service import STEPS
from bot.runtime.clock import DAY, wall_clock
from learner.agents.levels import Level
from tests.support.faults import opened
from tests.support.people import User, answer_to
from tests.support.processes import Bot
from tests.support.results import LOSSES, WINS
from tests.support.standin import GUILD, StandIn

FIRST_ID = 300_000_000_000_000_000
DAYS_AGO = 28, 24, 20, 16, 12, 10, 8, 6, 4, 3, 2, 1


async def fill(tinkertoe, people):
    chance, now = random.Random(1), wall_clock()
    async with opened(tinkertoe) as database:
        for days in DAYS_AGO:
            games = []
            for number in range(people):
                person = Person(str(FIRST_ID + number), f"Player {number}")
                final = chance.choice(WINS + LOSSES)
                game = Game(
                    f"{days}/{number}", final.rules, Level.MEDIUM, person, THE_BOT, Status.RUNNING
                )
                game = game._replace(moves=final.moves, place=Place(GUILD, GUILD >> 22), shown=0)
                games.append(game.closed(Status.FINISHED, now - days * DAY, final.outcome))
            await Results(database, STEPS, lambda: now).save(games)
        while await age_standings(database, now):
            pass


async def cpu_ms(bot, users, period, at_once):
    """For each of these people's requests."""

    async def ask(user):
        answer = await answer_to(await user.send_command("leaderboard", period=period), 120)
        assert "page 1 of" in answer.text, answer.text

    process = psutil.Process(bot.process.pid)
    before = sum(process.cpu_times()[:2])
    if at_once:
        await asyncio.gather(*map(ask, users))
    else:
        for user in users:
            await ask(user)
    return 1000 * (sum(process.cpu_times()[:2]) - before) / len(users)


async def main(people, asking):
    with installation() as tinkertoe:
        await fill(tinkertoe, people)
        async with StandIn(check_shapes=False) as standin, Bot(standin, tinkertoe) as bot:
            users = [User(standin, f"Player {number}") for number in range(asking)]
            for number, user in enumerate(users):
                user.id = FIRST_ID + number
            await cpu_ms(bot, users[:5], "all", at_once=False)  # which starts the painter
            for at_once in True, False:
                all_time = await cpu_ms(bot, users, "all", at_once)
                week = await cpu_ms(bot, users, "week", at_once)
                report(at_once=at_once, all_time_ms=all_time, week_ms=week, ratio=week / all_time)


if __name__ == "__main__":
    asked = options(__doc__, people=2000, asking=100)
    asyncio.run(main(asked.people, asked.asking))
