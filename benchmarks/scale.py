"""Answer times with 1,000,000 games and 100,000 players on one server, beside a tenth of that."""

import asyncio
import random
import statistics
import subprocess
import time
from collections import defaultdict
from contextlib import AsyncExitStack, nullcontext
from itertools import islice
from resource import RUSAGE_CHILDREN, getrusage

import numpy as np
import psutil
from filelock import FileLock

from benchmarks.common import installation, options, report
from bot.db.files import lease_file
from bot.features.charts import store as result_counts
from bot.games.game import Game, Place, Status
from bot.games.store import insert_games
from bot.players import store as players
from bot.players.person import EVERYWHERE, THE_BOT, Person, Record
from bot.players.store import Arrival
from bot.ratings import store as standings
from bot.ratings.glicko import Rating
from bot.ratings.history import add_changes
from bot.ratings.standings import Change, Ladder, Quarter, Standing, ladders_of
from bot.runtime.clock import DAY, wall_clock
from learner.agents.levels import Level
from learner.game.match import blocker, play_game
from learner.game.rules import BOARDS, Position, Side
from tests.support.faults import opened
from tests.support.people import User, answer_to
from tests.support.processes import TINKERTOE, Bot
from tests.support.standin import GUILD, StandIn

FIRST_ID, GAMES_EACH, CHUNK = 300_000_000_000_000_000, 10, 1000
LADDERS = ladders_of(GUILD, "3x3", 1) + ladders_of(
    EVERYWHERE, "3x3", Quarter.at(wall_clock()).season
)


async def fill(tinkertoe, people):
    """Writes the rows in bulk, with made-up ratings: a million real games would take too long."""
    rules, rng, chance = BOARDS["3x3"], np.random.default_rng(0), random.Random(0)
    finals = [play_game(Position(rules), dict.fromkeys(Side, blocker), rng)[0] for _ in range(500)]
    now = wall_clock()
    async with opened(tinkertoe) as database:
        for start in range(0, people, CHUNK):
            group = [
                Person(str(FIRST_ID + n), f"Player {n}", f"Player {n}")
                for n in range(start, start + CHUNK)
            ]
            games = [
                Game(
                    f"{person.id}{n}",
                    rules,
                    Level.MEDIUM,
                    person,
                    THE_BOT,
                    Status.FINISHED,
                    final.moves,
                    final.outcome,
                    place=Place(GUILD, GUILD >> 22),
                    finished_at=now - chance.randrange(365 * DAY),
                )
                for person in group
                for n, final in enumerate(chance.choices(finals, k=GAMES_EACH))
            ]
            ratings = {person.id: Rating(chance.gauss(1500, 150), 100) for person in group}
            async with database.transaction() as transaction:
                await insert_games(transaction, games)
                await players.enrol(
                    transaction, [Arrival(p, s) for p in group for s in (EVERYWHERE, GUILD)]
                )
                record = Record(won=3, drawn=4, lost=3, streak=1)
                await players.save_records(transaction, {(p.id, GUILD): record for p in group})
                rows = {
                    (key, ladder): Standing(
                        rating, 3, 4, 3, played_on=now // DAY, ages=not ladder.quarter
                    )
                    for key, rating in ratings.items()
                    for ladder in LADDERS
                }
                await standings.save_standings(transaction, {}, rows)
                histories = {
                    (key, ladder): [Change(now - 20 * DAY, Standing().displayed, row.displayed)]
                    for (key, ladder), row in rows.items()
                    if ladder == Ladder(GUILD)
                }
                await add_changes(transaction, histories)
                await result_counts.add_games(transaction, games, now)


async def time_one_visit(standin, people, chance, seconds):
    user = User(standin)
    user.id = FIRST_ID + chance.randrange(people)

    async def ask(name, sending):
        started = time.perf_counter()
        message = await answer_to(await sending)
        seconds[name].append(time.perf_counter() - started)
        assert not message.private, message.text
        return message

    board = await ask("/play", user.send_command("play"))
    while board.free:
        await ask("a click", user.send_click(board, board.button(board.free[0])))
    for name in ("leaderboard", "stats", "winrate"):
        await ask(f"/{name}", user.send_command(name))


def peak_megabytes(tinkertoe, *arguments, **streams):
    with subprocess.Popen(
        [TINKERTOE, *arguments], env=tinkertoe.environment(), cwd=tinkertoe.directory, **streams
    ) as process:
        watched, peak = psutil.Process(process.pid), 0
        while process.poll() is None:
            peak = max(peak, watched.memory_info().rss)
            time.sleep(0.05)
    assert process.returncode == 0
    return peak // 10**6


def import_cost(file, beside_a_bot):
    """Beside a bot, whose lease stands in for it, `import` commits every hundred games."""
    with installation() as fresh:
        lease = FileLock(lease_file(fresh.database, "shard-0")) if beside_a_bot else nullcontext()
        fresh("train", "--games", 1, "--level", "classic")  # which starts a database
        before = getrusage(RUSAGE_CHILDREN)
        with lease:
            peak = peak_megabytes(fresh, "import", file, stdout=subprocess.DEVNULL)
        after = getrusage(RUSAGE_CHILDREN)
    return {
        "cpu_s": sum(after[:2]) - sum(before[:2]),
        "written_mb": (after.ru_oublock - before.ru_oublock) * 512 // 10**6,
        "peak_mb": peak,
    }


async def main(people, visits, imported):
    sizes, chance = (people // 10, people), random.Random(1)
    async with AsyncExitStack() as stack:
        sites = []
        for size in sizes:
            tinkertoe = stack.enter_context(installation())
            await fill(tinkertoe, size)
            standin = await stack.enter_async_context(StandIn(check_shapes=False))
            await stack.enter_async_context(Bot(standin, tinkertoe))
            sites.append((tinkertoe, standin, size, defaultdict(list)))
        # In turns, so that whatever else the machine does falls on both alike.
        for _ in range(visits):
            for _, standin, size, seconds in sites:
                await time_one_visit(standin, size, chance, seconds)
        for name in sites[0][3]:
            small, large = (1000 * statistics.median(site[3][name]) for site in sites)
            report(request=name, small_ms=small, large_ms=large, ratio=large / small)
        for (tinkertoe, _, size, _), lines in zip(sites, (imported // 10, imported), strict=True):
            file, part = tinkertoe.directory / "all.jsonl", tinkertoe.directory / "part.jsonl"
            with file.open("w") as out:
                export_mb = await asyncio.to_thread(peak_megabytes, tinkertoe, "export", stdout=out)
            with file.open() as source, part.open("w") as out:
                out.writelines(islice(source, lines))
            report(exported=size * GAMES_EACH, export_mb=export_mb)
            for beside_a_bot in (True, False):
                cost = await asyncio.to_thread(import_cost, part, beside_a_bot)
                report(imported=lines, beside_a_bot=beside_a_bot, **cost)


if __name__ == "__main__":
    asked = options(__doc__, players=100_000, visits=100, imported=50_000)
    asyncio.run(main(asked.players, asked.visits, asked.imported))
