"""The learners that take each game as soon as it is queued: `classic` and the opponent model.

A batch of games is loaded with the weights, learned in a worker, and the result is stored.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from bot.db.database import Reader, Writer
from bot.games.game import Game
from bot.players.person import BOT
from bot.runtime.workers import Runner, run_here
from bot.training.checkpoints import ClassicMetadata, OpponentMetadata
from bot.training.queue import BATCH, Learner, QueuedGame, dequeue, load_queue
from bot.training.store import Kind, OvertakenError, Stored, load_weights, save_weights
from learner.game.rules import Rules, Side
from learner.textbook import classic
from learner.variants import variant_for, variant_of


class OnlineWeights(NamedTuple):
    """The weights of one board that learn straight from games. Some have no opponent model."""

    classic: Stored[ClassicMetadata]
    people: Stored[OpponentMetadata] | None


async def teach_classic(database: Writer, run: Runner = run_here) -> int:
    """Learns from one batch of the queue, and returns its size: 0 when nothing waits."""
    waiting = await load_queue(database, Learner.CLASSIC, BATCH)
    if not waiting:
        return 0
    boards = {queued.game.rules for queued in waiting}
    loaded = {rules: await _load_online_weights(database, rules) for rules in boards}
    learned = await run(_learn_games, loaded, waiting)
    # If another process was first, its result stands and the next batch starts from it.
    with suppress(OvertakenError):
        async with database.transaction() as transaction:
            await save_weights(transaction, *learned)
            if not await dequeue(transaction, Learner.CLASSIC, [each.game for each in waiting]):
                raise OvertakenError
    return len(waiting)


async def catch_up_classic(database: Writer) -> None:
    while await teach_classic(database):
        pass


async def _load_online_weights(reader: Reader, rules: Rules) -> OnlineWeights:
    people = await load_weights(reader, rules, Kind.OPPONENT_MODEL) if variant_of(rules) else None
    return OnlineWeights(await load_weights(reader, rules, Kind.CLASSIC), people)


def _learn_games(
    boards: dict[Rules, OnlineWeights], waiting: Sequence[QueuedGame]
) -> list[Stored[Any]]:
    """The weights that have changed."""
    learned = []
    for rules, weights in boards.items():
        games = [queued for queued in waiting if queued.game.rules == rules]
        for queued in games:
            _update_classic(weights.classic, queued.game)
        learned.append(_counting(weights.classic, len(games)))
        if weights.people:
            for queued in games:
                _update_opponent_model(weights.people, queued)
            learned.append(_counting(weights.people, len(games)))
    return learned


def _update_classic(stored: Stored[ClassicMetadata], game: Game) -> None:
    assert game.outcome
    # A game that someone gave up without a move says nothing about any board.
    if not game.has_moved(Side.O):
        return
    bot_side = game.side_of(BOT)
    for side in [bot_side] if bot_side else Side:
        classic.generalizer(stored.vector, game.position, game.outcome, side)


def _update_opponent_model(stored: Stored[OpponentMetadata], queued: QueuedGame) -> None:
    game = queued.game
    model = variant_for(game.rules).opponent_model(stored.vector)
    for position, cell in zip(game.position.history(), game.moves, strict=False):
        if position.turn in queued.teachers:
            model.observe(position, cell)


def _counting(stored: Stored[Any], games: int) -> Stored[Any]:
    total = stored.metadata.people_games + games
    return stored._replace(metadata=replace(stored.metadata, people_games=total))
