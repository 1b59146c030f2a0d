"""Simulated members, who type `/play` and press its buttons as people do."""

import asyncio
import time

import numpy as np
from simcord import InteractionResult, MemberActor

from bot.chat.layouts import ButtonId
from bot.context import Context
from bot.demo.world import World
from bot.errors import UsageError
from bot.games.game import Game
from bot.pupil.notes import PRACTICE, lesson_ply
from learner.analysis.tactics import Tactics
from learner.game.match import blocker
from learner.game.rules import Position
from learner.textbook.opponents import fixed_player

GAMES, BOARD = 50, "connect4"
# The pupil learns from every game, but only those against another level are rated.
LEVELS = "pupil", "even", "even"
# Their games stay out of the channel, except for a lesson at most once in so many.
GAMES_BETWEEN_LESSONS = 15
# Seconds: for a visitor to read a lesson, and the longest wait for one, which may need compiling.
READING_TIME, LONGEST_WAIT = 3, 60


class Members:
    def __init__(self, world: World, context: Context) -> None:
        self._world = world
        self._context = context
        self._rng = np.random.default_rng()
        # While they play: how many of the games have ended.
        self.played: int | None = None

    async def play(self) -> None:
        """Plays all the games, and returns once they are learned."""
        if self.played is not None:
            raise UsageError("The simulated members are already playing.")
        members = self._world.simulated
        skills = np.linspace(0.9, 0.1, len(members))
        self.played = next_lesson = 0
        try:
            for number in range(GAMES):
                seat, level = number % len(members), LEVELS[number % len(LEVELS)]
                game = await self._play_one(members[seat], skills[seat], level)
                self.played = number + 1
                may_show = level == "pupil" and number >= next_lesson
                if may_show and await self._show_lesson(members[seat], game):
                    next_lesson = number + GAMES_BETWEEN_LESSONS
            await self._context.catch_up(self._world.env.guild.id)
        finally:
            self.played = None

    async def _play_one(self, member: MemberActor, skill: float, level: str) -> Game:
        """`skill` is the share of moves that it thinks about. The rest only win or block."""
        world = self._world
        answer = await world.act(member.slash(world.channel, "play", board=BOARD, level=level))
        card = _public_answer(answer)
        game = await self._context.games.load(world.messages[card].interaction_metadata["id"])
        while game.finished_at is None:
            player = _thinker if self._rng.random() < skill else blocker
            move = ButtonId("move", game.id, game.revision, player(game.position, self._rng))
            _public_answer(await world.press(member, card, str(move)))
            game = await self._context.games.load(game.id)
        return game

    async def _show_lesson(self, member: MemberActor, game: Game) -> bool:
        """If this game was a lesson, shows its card, and then the pupil's new move on its board."""
        world, card = self._world, game.place.message
        if not game.outcome or game.outcome.winner is not game.side_of(str(member.id)):
            return False
        try_again = await self._wait_for_lesson(game)
        if try_again is None:
            return False
        second_try = _public_answer(await world.press(member, card, try_again))
        world.show_to_visitors(card)
        asyncio.get_running_loop().call_later(READING_TIME, world.show_to_visitors, second_try)
        return True

    async def _wait_for_lesson(self, game: Game) -> str | None:
        """The id of the button `Try it again`, which comes with the lesson, if there is one."""
        give_up_at = time.monotonic() + LONGEST_WAIT
        while time.monotonic() < give_up_at:
            game = await self._context.games.load(game.id)
            if game.annotation(PRACTICE) is not None and lesson_ply(game) is None:
                break  # it is learned, and no other move would have helped
            if try_again := self._world.button_for(game.place.message, "again"):
                return try_again
            await asyncio.sleep(0.1)
        return None


def _thinker(position: Position, rng: np.random.Generator) -> int:
    """Plays by rules of thumb, but makes forks and sees them coming."""
    cells = [fixed_player(position, rng), *position.options()]
    return Tactics(position.rules).best_move(position, cells, within=2)


def _public_answer(answer: InteractionResult) -> int:
    """The id of the card that answers a member. Only a refusal is private."""
    messages = [message for message in (answer.response, *answer.followups) if message]
    if not messages or any(message.ephemeral for message in messages):
        raise UsageError("The bot refused a simulated game. Is there a cooldown in /settings?")
    return messages[-1].id
