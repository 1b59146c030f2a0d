"""Simulated members, who type `/play` and press its buttons as people do."""

from itertools import cycle

import numpy as np
from simcord import MemberActor

from bot.chat.layouts import ButtonId
from bot.context import Context
from bot.demo.world import World
from bot.errors import UsageError
from learner.game.match import blocker
from learner.textbook.opponents import fixed_player

GAMES, BOARD = 50, "connect4"
# The pupil learns from every game, but only those against another level are rated.
LEVELS = "even", "pupil", "even"


class Members:
    def __init__(self, world: World, context: Context) -> None:
        self._world, self._context, self._rng = world, context, np.random.default_rng()
        # While they play: how many of the games have ended.
        self.played: int | None = None

    async def play(self) -> None:
        """Returns once the games are learned."""
        if self.played is not None:
            raise UsageError("The simulated members are already playing.")
        members = self._world.simulated
        seats = cycle(zip(members, np.linspace(0.9, 0.1, len(members)), strict=True))
        try:
            for self.played, seat, level in zip(range(GAMES), seats, cycle(LEVELS)):
                await self._play_one(*seat, level)
            self.played = GAMES
            await self._context.catch_up(self._world.env.guild.id)
        finally:
            self.played = None

    async def _play_one(self, member: MemberActor, skill: float, level: str) -> None:
        """`skill` is the share of moves that it thinks about. The rest only win or block."""
        world, rng = self._world, self._rng
        answer = await world.act(member.slash(world.channel, "play", board=BOARD, level=level))
        board = answer.response and world.messages[answer.response.id]
        while board and not (answer.ephemeral or answer.followups):
            game = await self._context.games.load(board.interaction_metadata["id"])
            if game.finished_at:
                return
            cell = (fixed_player if rng.random() < skill else blocker)(game.position, rng)
            move = ButtonId("move", game.id, game.revision, cell)
            answer = await world.press(member, board.id, str(move))
        raise UsageError("The bot refused a simulated game. Is there a cooldown in /settings?")
