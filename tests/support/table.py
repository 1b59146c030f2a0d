"""The game service with a clock that the test moves, and no Discord."""

import itertools

import numpy as np

from bot.clock import MINUTE, SECOND
from bot.deadlines import Delivery, Timekeeper
from bot.duels import accept
from bot.game import Person, Place
from bot.games import GameService, NewGame
from bot.learning.brains import Brains
from learner.board import Side
from learner.opponents import blocker

ANN, BEN, CAT = Person("101010101", "Ann"), Person("202020202", "Ben"), Person("303030303", "Cat")
SERVER = 7 << 22
HERE = Place(SERVER, route=7, channel=1, message=2)
MOVE_TIME = 5 * MINUTE
X_WINS = (0, 3, 1, 4, 2)
DRAW = (0, 1, 2, 4, 3, 5, 7, 6, 8)


class Table:
    def __init__(self, database):
        self.database = database
        self.now, self.uptime = 1_800_000_000_000, 0.0
        self.connected, self.delivery, self.shown = True, Delivery.SHOWN, []
        self._ids, self._rng = itertools.count(), np.random.default_rng(1)
        self.restart()

    def restart(self):
        self.brains = Brains()
        self.service = GameService(
            self.database, self.brains, MOVE_TIME, np.random.default_rng(0), lambda: self.now
        )
        self.timekeeper = Timekeeper(
            self.service, self._show, lambda: self.connected, lambda: self.uptime
        )

    async def _show(self, game):
        self.shown.append(game)
        return self.delivery

    async def wait(self, milliseconds):
        """Lets time pass with the bot up, and then looks for games that have run out."""
        await self.timekeeper.sweep()
        for _ in range(milliseconds // (4 * SECOND) + 1):
            self.now, self.uptime = self.now + 4 * SECOND, self.uptime + 4
            await self.timekeeper.watch()
        await self.timekeeper.sweep()

    async def start(self, person=ANN, place=HERE, **options):
        self.now += 1
        game = await self.service.start(NewGame(f"game{next(self._ids)}", person, place, **options))
        self.timekeeper.seen(game)
        return game

    async def move(self, game, cell, seen=True):
        game = await self.service.move(game.id, game.revision, game.player(game.turn), cell)
        if seen:
            self.timekeeper.seen(game)
        return game

    async def duel(self, moves, x=ANN, o=BEN, **options):
        offer = await self.start(x, opponent=o, side=Side.X, **options)
        game = await accept(self.service, offer.id, o)
        self.timekeeper.seen(game)
        for cell in moves:
            game = await self.move(game, cell)
        return game

    async def play_out(self, person=ANN, **options):
        game = await self.start(person, **options)
        while not game.outcome:
            game = await self.move(game, blocker(game.position, self._rng))
        return game
