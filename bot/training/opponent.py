"""The bot as a player: its reply in a game, suited to the person that it faces."""

from functools import partial

from numpy.random import Generator

from bot.db.database import Reader
from bot.errors import StorageUnavailableError
from bot.games.game import Game
from bot.games.service import Reply
from bot.runtime.queues import Batcher
from bot.training.in_play import WeightsInPlay
from bot.training.memories import MemoryKey, StoredMemory, load_memories
from bot.training.searcher import Searcher
from learner.board import Rules
from learner.brain import Level, searches
from learner.match import pick
from learner.personal import MOST_PLIES, Memory

GAMES_IN_MIND = 1000


class Opponent:
    def __init__(
        self, reader: Reader, in_play: WeightsInPlay, searcher: Searcher, rng: Generator
    ) -> None:
        self._in_play = in_play
        self._searcher = searcher
        self._rng = rng
        self._load_memory = Batcher[MemoryKey, StoredMemory](partial(load_memories, reader))
        self._memories_by_game: dict[str, StoredMemory] = {}

    def still_learning(self, rules: Rules, level: Level) -> bool:
        return self._in_play.still_learning(rules, level)

    def prepare(self, rules: Rules, level: Level) -> None:
        """Gets any search ready, ahead of the first move."""
        if searches(rules, level):
            self._searcher.prepare(self._in_play.brain(rules), rules)

    async def reply(self, game: Game) -> Reply:
        assert game.level
        brain, level, position = self._in_play.brain(game.rules), game.level, game.position
        if searches(game.rules, level):
            (cells, careful), full_strength = await self._searcher.shortlist(brain, level, position)
        else:
            (cells, careful), full_strength = brain.shortlist(level, position, self._rng), True
        if not careful or len(cells) == 1:
            return Reply(pick(cells, self._rng), full_strength)
        memory = await self._recall(game) if len(game.moves) < MOST_PLIES else Memory()
        return Reply(brain.prefer(position, cells, self._rng, memory.adjust), full_strength)

    async def _recall(self, game: Game) -> Memory:
        """Reads the database once a game, so a new game sees what any process wrote or erased."""
        known = self._memories_by_game
        if (stored := known.get(game.id)) is None:
            key = MemoryKey(game.player(game.turn.other).id, game.rules.name)
            try:
                stored = known[game.id] = await self._load_memory(key)
            except StorageUnavailableError:
                # Saving the move will meet the same fault, and stop the clocks for it.
                return Memory()
            if len(known) > GAMES_IN_MIND:
                del known[next(iter(known))]
        return stored.unpack()
