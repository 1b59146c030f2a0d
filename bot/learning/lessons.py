"""Learning from finished games with people, each exactly once."""

import asyncio
from contextlib import suppress

from bot.domain.game import BOT, Game
from bot.learning.in_play import kinds_of
from bot.storage import tallies, weights
from bot.storage.database import Transaction, Writer
from bot.storage.weights import Kind, OvertakenError, Stored
from learner import classic, habits
from learner.board import Outcome, Rules, Side, Termination
from learner.brain import Level

BATCH = 500
# Games learned between two chances for the event loop to answer a click.
STRIDE = 10


async def queue_games(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    """Finished games go into the chart at once, and wait to be learned."""
    await tallies.add_games(transaction, games)
    await weights.add_lessons(transaction, games, now)
    return games


async def learn_waiting_games(database: Writer) -> int:
    """Learns from one batch of the queue, and returns its size: 0 when nothing waits."""
    lessons = await weights.load_lessons(database, BATCH)
    loaded: dict[Rules, list[Stored]] = {}
    for number, (game, teachers) in enumerate(lessons):
        if (rules := game.rules) not in loaded:
            kinds = kinds_of(rules, (Kind.CLASSIC, Kind.HABITS))
            loaded[rules] = [await weights.load_weights(database, rules, kind) for kind in kinds]
            textbook = loaded[rules][0]
            textbook.notes.update(before=textbook.vector.tolist(), latest=0)
        _learn(game, teachers, *loaded[rules])
        if number % STRIDE == 0:
            await asyncio.sleep(0)
    if lessons:
        games = [game for game, _ in lessons]
        # If another process was first, its result stands and the next batch starts from it.
        with suppress(OvertakenError):
            async with database.transaction() as transaction:
                await weights.save_weights(
                    transaction, *(s for row in loaded.values() for s in row)
                )
                await weights.remove_lessons(transaction, [game.id for game in games])
                await weights.add_drills(transaction, list(filter(_beat_master, games)))
    return len(lessons)


async def learn_everything(database: Writer) -> None:
    while await learn_waiting_games(database):
        pass


def _learn(game: Game, teachers: str, textbook: Stored, people: Stored | None = None) -> None:
    assert game.outcome
    final, bot_side = game.position, game.side_of(BOT)
    for side in [bot_side] if bot_side else Side:
        classic.generalizer(textbook.vector, final, game.outcome, side)
    textbook.notes["lessons"] = textbook.notes.get("lessons", 0) + 1
    textbook.notes["latest"] += 1
    if people is None:
        return
    people.notes["lessons"] = people.notes.get("lessons", 0) + 1
    if teachers:
        for position, cell in zip(final.history(), game.moves, strict=False):
            if position.turn in teachers:
                habits.observe(people.vector, position, cell)
    if Side.O in teachers and game.has_moved(Side.O):
        opening = str(habits.cell_kinds(game.rules)[game.moves[0]])
        replies, lost = people.notes.setdefault("openings", {}).get(opening, (0, 0))
        people.notes["openings"][opening] = replies + 1, lost + (game.outcome.winner is Side.X)


def _beat_master(game: Game) -> bool:
    side = game.side_of(BOT)
    beaten = side is not None and game.outcome == Outcome(side.other, Termination.LINE)
    return beaten and game.level is Level.MASTER
