"""What the end of a game costs, for `benchmarks.load`."""

import asyncio
import re
import time

import numpy as np

from benchmarks.common import installation, report
from bot.games.game import Place
from bot.players.person import Person
from learner.game.match import blocker
from learner.game.rules import BOARDS, Position
from tests.support.faults import opened
from tests.support.gateway import until
from tests.support.people import User
from tests.support.processes import Bot
from tests.support.standin import StandIn
from tests.support.table import Table

CONNECT4 = BOARDS["connect4"]
SERVERS = 40
ROUNDS = 5


def whole_game(rng):
    position = Position(CONNECT4)
    while not position.outcome:
        position = position.play(blocker(position, rng))
    return position.moves


async def loop_ms(work):
    """The CPU of the event loop's thread, which is the most that it can have been held for."""
    began = time.thread_time()
    await work
    return 1000 * (time.thread_time() - began)


async def end_together():
    """Each server's duel gets its last move. The control is to learn those games on the loop."""
    rng, stored, learned = np.random.default_rng(0), [], []
    with installation() as tinkertoe:
        async with opened(tinkertoe) as database:
            table = Table(database)
            for round_number in range(ROUNDS):
                servers = [number << 22 for number in range(1, SERVERS + 1)]
                last_moves = []
                for server in servers:
                    *moves, last = whole_game(rng)
                    x, o = (Person(f"{round_number}{side}{server}", side) for side in "xo")
                    game = await table.duel(moves, x, o, place=Place(server), rules=CONNECT4)
                    last_moves.append(table.move(game, last))
                stored.append(await loop_ms(asyncio.gather(*last_moves)))
                learning = [table.context.catch_up(server) for server in servers]
                learned.append(sum([await loop_ms(each) for each in learning]))
    median, control = np.median(stored), np.median(np.add(stored, learned))
    report(median_ms=median, most_ms=max(stored), control_ms=control, ratio=median / control)


async def seconds_until_lesson(user, board_name):
    """From the last move's answer to the card's edit, in a game played at a move a second."""
    card = await user.command("play", board=board_name, level="pupil")
    while card.free:
        await asyncio.sleep(1)
        await user.click(card, card.free[0])
    began = time.monotonic()
    await until(lambda: re.search("would now|I studied|taught the pupil", card.text))
    return round(time.monotonic() - began, 2)


async def wait_for_lessons():
    """On a new bot, whose self-play begins meanwhile. The first game starts the worker."""
    with installation(SELF_PLAY_CPU="") as tinkertoe:
        async with StandIn() as standin, Bot(standin, tinkertoe):
            waits = [await seconds_until_lesson(User(standin), "connect4") for _ in range(ROUNDS)]
    report(seconds=waits)
