"""Each finished game adds to what the bot remembers of the people who played it."""

from bot.domain.game import Game
from bot.learning.in_play import WeightsInPlay
from bot.storage.database import Transaction
from bot.storage.memories import MemoryKey, load_memories, save_memories
from learner.variants import variant_of


async def remember_games(
    in_play: WeightsInPlay, transaction: Transaction, games: list[Game], now: int
) -> list[Game]:
    """An earlier step has locked the players' rows, so no other process writes their memories."""
    seats = [
        (MemoryKey(person.id, game.rules.name), game, side)
        for game in games
        for side, person in game.people()
        if variant_of(game.rules) and game.has_moved(side)
    ]
    if keys := list({key for key, _, _ in seats}):
        stored = await load_memories(transaction, keys)
        memories = {key: memory.unpack() for key, memory in zip(keys, stored, strict=True)}
        for key, game, side in seats:
            memories[key].learn(in_play.brain(game.rules), game.position, side.other)
        await save_memories(transaction, memories)
    return games
