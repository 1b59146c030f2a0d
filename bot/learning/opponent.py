"""The bot as a player: its reply in a game."""

from typing import NamedTuple

from numpy.random import Generator

from bot.domain.game import Game
from bot.learning.in_play import WeightsInPlay
from bot.learning.remote_search import Searcher
from bot.storage.database import Reader
from learner.board import Rules
from learner.brain import Level, searches


class Reply(NamedTuple):
    cell: int
    full_strength: bool = True


class Opponent:
    def __init__(
        self, reader: Reader, in_play: WeightsInPlay, searcher: Searcher, rng: Generator
    ) -> None:
        self._reader = reader
        self._in_play = in_play
        self._searcher = searcher
        self._rng = rng

    def still_learning(self, rules: Rules, level: Level) -> bool:
        return self._in_play.still_learning(rules, level)

    async def reply(self, game: Game) -> Reply:
        assert game.level
        brain, position = self._in_play.brain(game.rules), game.position
        if searches(game.rules, game.level):
            return Reply(await self._searcher.choose((brain, position)))
        return Reply(brain.choose(game.level, position, self._rng))
