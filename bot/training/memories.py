"""What the bot remembers of each person: one small row for each board that they have played."""

import logging
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bot.db.database import Reader, Transaction
from bot.games.game import Game
from bot.training.in_play import WeightsInPlay
from learner.personal import SCHEME, Memory
from learner.variants import variant_of

log = logging.getLogger(__name__)


class MemoryKey(NamedTuple):
    player: str
    board: str


class StoredMemory(NamedTuple):
    """Still packed, which takes a tenth of the room. A stranger's has no text."""

    text: str = ""

    def unpack(self) -> Memory:
        try:
            return Memory.from_bytes(b64decode(self.text)) if self.text else Memory()
        except ValueError as error:
            # A few games will rebuild it, which is better than refusing every move.
            log.warning("a damaged memory of a player is started afresh: %s", error)
            return Memory()


async def load_memories(reader: Reader, keys: Sequence[MemoryKey]) -> list[StoredMemory]:
    rows = await reader.fetch(
        "SELECT player, board, memory FROM memories "
        "WHERE player = ANY($1) AND board = ANY($2) AND scheme = $3",
        list({key.player for key in keys}),
        list({key.board for key in keys}),
        SCHEME,
    )
    found = {(player, board): text for player, board, text in rows}
    return [StoredMemory(found.get(key, "")) for key in keys]


async def save_memories(transaction: Transaction, memories: Mapping[MemoryKey, Memory]) -> None:
    await transaction.execute_many(
        "INSERT INTO memories VALUES ($1, $2, $3, $4) "
        "ON CONFLICT (player, board) DO UPDATE SET scheme = $3, memory = $4",
        ((*key, SCHEME, b64encode(memory.to_bytes()).decode()) for key, memory in memories.items()),
    )


async def remember_games(
    in_play: WeightsInPlay, transaction: Transaction, games: list[Game], now: int
) -> list[Game]:
    """It must follow `enrol_players`, whose row locks keep other processes from these memories."""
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
