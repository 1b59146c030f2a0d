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
from bot.training.in_play import WeightsInPlay
from bot.training.memories import MemoryKey, StoredMemory, load_memories
from bot.training.searcher import Searcher
from learner.brain import Level, searches
from learner.even import MASTERLY, level_of_move
from learner.personal import MOST_PLIES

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

    async def sit_down(self, game: Game) -> Game:
        """Settles how well it will play, and gets any search ready ahead of the first move."""
        assert game.level
        strength = (await self._recall(game)).skill.strength if game.level is Level.EVEN else None
        if searches(game.rules, Level.MASTER if (strength or 0) > MASTERLY else game.level):
            self._searcher.prepare(self._in_play.brain(game.rules), game.rules)
        still_learning = self._in_play.still_learning(game.rules, game.level)
        return game._replace(strength=strength, still_learning=still_learning)

    async def reply(self, game: Game) -> Reply:
        assert game.level
        brain, position = self._in_play.brain(game.rules), game.position
        strength = game.strength or 0
        level, full_strength = level_of_move(game.level, strength, self._rng), True
        if searches(game.rules, level):
            shortlist, full_strength = await self._searcher.shortlist(brain, level, position)
        else:
            shortlist = brain.shortlist(level, position, self._rng, strength=strength)
        adjust = None
        if shortlist.careful and len(shortlist.cells) > 1 and len(game.moves) < MOST_PLIES:
            # Saving the move will meet the same fault, and stop the clocks for it.
            with suppress(StorageUnavailableError):
                adjust = (await self._recall(game)).unpack().adjust
        cell, left_lost_line = brain.decide(level, position, shortlist, self._rng, adjust)
        return Reply(cell, full_strength, left_lost_line)

    async def _recall(self, game: Game) -> StoredMemory:
        """Reads the database once a game, so a new game sees what any process wrote or erased."""
        known = self._memories_by_game
        if (stored := known.get(game.id)) is None:
            key = MemoryKey(game.o.id if game.x.id == BOT else game.x.id, game.rules.name)
            stored = known[game.id] = await self._load_memory(key)
            if len(known) > GAMES_IN_MIND:
                del known[next(iter(known))]
        return stored
