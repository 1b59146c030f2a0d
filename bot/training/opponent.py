"""The bot as a player: its reply in a game, suited to the person that it faces."""

from contextlib import suppress
from functools import partial

from numpy.random import Generator

from bot.db.database import Reader
from bot.errors import StorageUnavailableError
from bot.games.game import Game
from bot.games.service import Reply
from bot.players.person import BOT
from bot.runtime.queues import Batcher
from bot.runtime.workers import Runner
from bot.training.in_play import WeightsInPlay
from bot.training.memories import MemoryKey, StoredMemory, load_memories
from bot.training.network_runner import NetworkRunner
from bot.training.searcher import Searcher
from learner.agents.levels import Level
from learner.game.rules import Position

MEMORIES_CACHED = 1000


class Opponent:
    def __init__(
        self, reader: Reader, in_play: WeightsInPlay, searcher: Runner, rng: Generator
    ) -> None:
        self._in_play = in_play
        self._searcher = Searcher(NetworkRunner(searcher, in_play))
        self._rng = rng
        self._load_memory = Batcher[MemoryKey, StoredMemory](partial(load_memories, reader))
        self._memories_by_game: dict[str, StoredMemory] = {}

    async def sit_down(self, game: Game) -> Game:
        """Settles how well it will play, and gets any search ready ahead of the first move."""
        assert game.level
        strength = (await self._recall(game)).skill.strength if game.level is Level.EVEN else None
        if self._in_play.player(game.rules, game.level, strength or 0).searches:
            self._searcher.prepare(game.rules)
        still_learning = self._in_play.still_learning(game.rules, game.level)
        return game._replace(strength=strength, still_learning=still_learning)

    async def reply(self, game: Game) -> Reply:
        assert game.level
        memory = StoredMemory()
        # Saving the move will meet the same fault, and stop the clocks for it.
        with suppress(StorageUnavailableError):
            memory = await self._recall(game)

        def adjust(position: Position, cells: list[int], values: list[float]) -> list[float]:
            return memory.unpack().adjust(position, cells, values)

        agent = self._in_play.player(game.rules, game.level, game.strength or 0, adjust)
        mover, searched, full_strength = agent.mover(self._rng), None, True
        if mover.searches:
            searched, full_strength = await self._searcher.search(mover.searches, game.position)
        return Reply(mover.move(game.position, self._rng, searched), full_strength)

    async def _recall(self, game: Game) -> StoredMemory:
        """The person's memory. It is read once a game, so a new game sees any process's changes."""
        known = self._memories_by_game
        stored = known.get(game.id)
        if stored is None:
            key = MemoryKey(game.o.id if game.x.id == BOT else game.x.id, game.rules.name)
            stored = known[game.id] = await self._load_memory(key)
            if len(known) > MEMORIES_CACHED:
                del known[next(iter(known))]
        return stored
