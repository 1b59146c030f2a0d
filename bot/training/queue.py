"""The training queue: each finished game with people is learned exactly once."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

from bot.db.database import Reader, Transaction, Writer
from bot.games.game import Game
from bot.players.person import BOT
from bot.training import queue_store
from bot.training.checkpoints import ClassicMetadata, OpponentMetadata
from bot.training.queue_store import QueuedGame
from bot.training.store import Kind, OvertakenError, Stored, load_weights, save_weights
from learner.game.rules import Rules, Side
from learner.textbook import classic
from learner.variants import variant_for, variant_of

BATCH = 500
# Seconds of learning between two chances for the event loop to answer a click.
STRIDE = 0.003


async def queue_games(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    due = [QueuedGame(game, game.eligibility.teachers) for game in games]
    await queue_store.enqueue(transaction, due, now)
    return games


async def learn_waiting_games(database: Writer) -> int:
    """Learns from one batch of the queue, and returns its size: 0 when nothing waits."""
    if not (waiting := await queue_store.load_queue(database, BATCH)):
        return 0
    boards: dict[Rules, OnlineWeights] = {}
    now = asyncio.get_running_loop().time
    pause_at = now() + STRIDE
    for queued in waiting:
        if (rules := queued.game.rules) not in boards:
            boards[rules] = await OnlineWeights.load(database, rules)
        boards[rules].learn(queued)
        if now() > pause_at:
            await asyncio.sleep(0)
            pause_at = now() + STRIDE
    # If another process was first, its result stands and the next batch starts from it.
    with suppress(OvertakenError):
        async with database.transaction() as transaction:
            await save_weights(
                transaction,
                *(weights.classic for weights in boards.values()),
                *(weights.people for weights in boards.values() if weights.people),
            )
            if not await queue_store.dequeue(transaction, [game for game, _ in waiting]):
                raise OvertakenError
    return len(waiting)


async def learn_everything(database: Writer) -> None:
    while await learn_waiting_games(database):
        pass


@dataclass
class OnlineWeights:
    """The weights of one board that learn straight from games. Some have no opponent model."""

    classic: Stored[ClassicMetadata]
    people: Stored[OpponentMetadata] | None

    @classmethod
    async def load(cls, reader: Reader, rules: Rules) -> Self:
        return cls(
            await load_weights(reader, rules, Kind.CLASSIC),
            await load_weights(reader, rules, Kind.OPPONENT_MODEL) if variant_of(rules) else None,
        )

    def learn(self, queued: QueuedGame) -> None:
        game, teachers = queued
        assert game.outcome
        # A game that someone gave up without a move says nothing about any board.
        if game.has_moved(Side.O):
            for side in [bot_side] if (bot_side := game.side_of(BOT)) else Side:
                classic.generalizer(self.classic.vector, game.position, game.outcome, side)
        self.classic = _with_lesson(self.classic)
        if self.people:
            model = variant_for(game.rules).opponent_model(self.people.vector)
            for position, cell in zip(game.position.history(), game.moves, strict=False):
                if position.turn in teachers:
                    model.observe(position, cell)
            self.people = _with_lesson(self.people)


def _with_lesson(stored: Stored[Any]) -> Stored[Any]:
    return stored._replace(metadata=replace(stored.metadata, lessons=stored.metadata.lessons + 1))
