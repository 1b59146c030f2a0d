"""Simulated members, who type `/play` and press its buttons as people do."""

import asyncio

import numpy as np
from simcord import InteractionResult, MemberActor

from bot.chat.layouts import ButtonId
from bot.context import Context
from bot.demo.world import World
from bot.errors import UsageError
from bot.games.game import Game
from bot.pupil.notes import lesson_ply
from learner.game.match import blocker
from learner.textbook.opponents import fixed_player

GAMES, BOARD = 50, "connect4"
# The pupil learns from every game, but only those against another level are rated.
LEVELS = "pupil", "even", "even"
# Their games stay out of the channel, except for a lesson at most once in so many.
GAMES_BETWEEN_LESSONS = 25
# Seconds: for a visitor to read a lesson, and the longest wait for it to reach its card.
READING_TIME, LONGEST_WAIT = 3, 10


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
            player = fixed_player if self._rng.random() < skill else blocker
            move = ButtonId("move", game.id, game.revision, player(game.position, self._rng))
            _public_answer(await world.press(member, card, str(move)))
            game = await self._context.games.load(game.id)
        return game

    async def _show_lesson(self, member: MemberActor, game: Game) -> bool:
        """If this game was a lesson, shows its card, and then the pupil's new move on its board."""
        world, card = self._world, game.place.message
        await self._context.catch_up(world.env.guild.id)
        if lesson_ply(await self._context.games.load(game.id)) is None:
            return False
        for _ in range(10 * LONGEST_WAIT):
            if try_again := world.button_for(card, "again"):
                world.show_to_visitors(card)
                await asyncio.sleep(READING_TIME)
                world.show_to_visitors(_public_answer(await world.press(member, card, try_again)))
                return True
            await asyncio.sleep(0.1)
        return False


def _public_answer(answer: InteractionResult) -> int:
    """The id of the card that answers a member. Only a refusal is private."""
    messages = [message for message in (answer.response, *answer.followups) if message]
    if not messages or any(message.ephemeral for message in messages):
        raise UsageError("The bot refused a simulated game. Is there a cooldown in /settings?")
    return messages[-1].id
