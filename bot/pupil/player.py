"""The pupil's side of a game."""

import asyncio
import time
from typing import NamedTuple

from numpy.random import Generator

from bot.db.database import Reader
from bot.games.game import Game
from bot.games.service import Reply
from bot.pupil.store import is_lesson_waiting, load_pupil, pupil_of
from bot.runtime.clock import SECOND

# Seconds that a new game waits for the lesson of the last, and how often it looks.
LONGEST_WAIT, POLL = 1.5, 0.05
# A game that has waited longer than this is not about to be learned.
JUST_ENDED = 3 * SECOND


class PupilPlayer(NamedTuple):
    reader: Reader
    rng: Generator

    async def sit_down(self, game: Game) -> Game:
        """Gives it a moment to learn this person's last game, so that they meet the new weights."""
        key, since = pupil_of(game), game.started_at - JUST_ENDED
        person = game.player(game.starter).id
        end = time.monotonic() + LONGEST_WAIT
        while time.monotonic() < end and await is_lesson_waiting(self.reader, key, person, since):
            await asyncio.sleep(POLL)
        return game

    async def reply(self, game: Game) -> Reply:
        packed = await load_pupil(self.reader, pupil_of(game))
        # The first time, this builds the board's tables of features, which takes a while.
        pupil = await asyncio.to_thread(packed.unpack)
        return Reply(pupil(game.position, self.rng))
