"""The game service with a clock that the test moves, and no Discord."""

import itertools

import numpy as np
import pytest

from bot.app.wiring import build_context
from bot.features.privacy.service import begin_deletion, finish_deletion
from bot.games.deadlines import Delivery, Timekeeper
from bot.games.duels import accept
from bot.games.game import Place
from bot.games.outages import Outages
from bot.games.receipts import Receipts
from bot.games.service import NewGame
from bot.players.person import Person
from bot.runtime.clock import MINUTE, SECOND
from bot.training.in_play import WeightsInPlay
from learner.game.match import blocker
from learner.game.rules import Side

ANN = Person("101010101", "Ann", "Ann")
BEN = Person("202020202", "Ben", "Ben")
CAT = Person("303030303", "Cat", "Cat")
SERVER = 7 << 22
HERE = Place(SERVER, route=7, channel=1, message=2)
MOVE_TIME = 5 * MINUTE
X_WINS = (0, 3, 1, 4, 2)
DRAW = (0, 1, 2, 4, 3, 5, 7, 6, 8)

sqlite_only = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


class Table:
    def __init__(self, database, first_id=0):
        self.database = database
        self.now, self.uptime = 1_800_000_000_000, 0.0
        self.delivery, self.shown = Delivery.SHOWN, []
        self._ids, self._rng = itertools.count(first_id), np.random.default_rng(1)
        self.restart()

    def restart(self):
        self.in_play = WeightsInPlay()
        self.context = build_context(
            self.database,
            self.in_play,
            MOVE_TIME,
            clock=lambda: self.now,
            rng=np.random.default_rng(0),
        )
        self.service, self.receipts = self.context.games, Receipts(self.database)
        self.outages = Outages(self.service, lambda: self.uptime)
        self.outages.shard_up(0)
        self.timekeeper = Timekeeper(self.service, self, self.receipts, self.outages)

    async def show(self, game):
        self.shown.append(game)
        return self.delivery

    async def wait(self, milliseconds):
        """Lets time pass with the bot up, and then looks for games that have run out."""
        await self.timekeeper.sweep()
        for _ in range(milliseconds // (4 * SECOND) + 1):
            self.now, self.uptime = self.now + 4 * SECOND, self.uptime + 4
            self.outages.watch()
        await self.timekeeper.sweep()

    async def start(self, person=ANN, place=HERE, **options):
        self.now += 1
        game = await self.service.start(NewGame(f"game{next(self._ids)}", person, place, **options))
        self.receipts.note(game)
        return game

    async def move(self, game, cell, seen=True):
        game = await self.service.move(game.id, game.revision, game.player(game.turn), cell)
        if seen:
            self.receipts.note(game)
        return game

    async def duel(self, moves, x=ANN, o=BEN, **options):
        offer = await self.start(x, opponent=o, side=Side.X, **options)
        game = await accept(self.service, offer.id, o)
        self.receipts.note(game)
        for cell in moves:
            game = await self.move(game, cell)
        return game

    async def play_out(self, person=ANN, **options):
        game = await self.start(person, **options)
        while not game.outcome:
            game = await self.move(game, blocker(game.position, self._rng))
        return game


async def forget(service, person):
    """A whole deletion, where there are no messages."""
    await begin_deletion(service, person.id)
    await finish_deletion(service, person.id)
