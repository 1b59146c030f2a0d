"""Saving games with all that follows from them, in one transaction: so each is counted once."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from bot.db.database import Transaction, Writer
from bot.games.game import Game, Status
from bot.games.store import Claim, claim_games, write_games
from bot.players.servers import note_use
from bot.runtime.clock import Clock

# What a step does. It is given games and the time, and returns those that it has added to.
Action = Callable[[Transaction, list[Game], int], Awaitable[list[Game]]]
# When a step is due, by the status that was stored, if any, and the new one.
Occasion = Callable[[Status | None, Status], bool]


def any_change(old: Status | None, new: Status) -> bool:
    return True


def begun(old: Status | None, new: Status) -> bool:
    """Offered, accepted, started against the bot, or imported."""
    return old is None or new is Status.RUNNING


def finished(old: Status | None, new: Status) -> bool:
    return new is Status.FINISHED


def abandoned(old: Status | None, new: Status) -> bool:
    return new is Status.ABANDONED


class Step(NamedTuple):
    """Something that follows from a change of a game's status, such as rating it."""

    when: Occasion
    do: Action


class Results:
    """Takes each game whose status changes through the steps, in order. A plain move skips them."""

    def __init__(self, database: Writer, steps: Sequence[Step], clock: Clock) -> None:
        self._database = database
        self._steps = steps
        self._clock = clock

    async def save(self, games: Sequence[Game], within: Writer | None = None) -> list[Game | None]:
        """Returns each game as it was stored, or None if someone else had changed it meanwhile."""
        async with (within or self._database).transaction() as transaction:
            claims = await claim_games(transaction, games)
            granted = [claim for claim in claims if claim]
            final = await self._take_steps(transaction, granted)
            await write_games(
                transaction, [Claim(final[game.id], old_status) for game, old_status in granted]
            )
        return [final[claim.game.id] if claim else None for claim in claims]

    async def _take_steps(self, transaction: Transaction, claims: list[Claim]) -> dict[str, Game]:
        """Returns the games by id, with all that the steps have added to them."""
        now = self._clock()
        games = {game.id: game for game, _ in claims}
        old_statuses = {game.id: old for game, old in claims if old is not game.status}
        for step in self._steps:
            due = [
                games[key] for key, old in old_statuses.items() if step.when(old, games[key].status)
            ]
            if due:
                for game in await step.do(transaction, due, now):
                    games[game.id] = game
        return games


async def note_play(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    await note_use(transaction, {game.place.server for game in games}, now)
    return games
