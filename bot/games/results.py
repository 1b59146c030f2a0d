"""Saving games with all that follows from them, in one transaction: so each is counted once."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from bot.db.database import Transaction, Writer
from bot.games.game import Game, Status
from bot.games.store import claim_games, write_games
from bot.players.servers import note_use
from bot.runtime.clock import Clock

# It is given games and the time, and returns those games, with whatever it adds to them.
Action = Callable[[Transaction, list[Game], int], Awaitable[list[Game]]]
# Judges by the status that was stored, if any, and the new one.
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
    when: Occasion
    do: Action


class Results:
    """Takes each game whose status changes through the steps, in order. A plain move skips them."""

    def __init__(self, database: Writer, steps: Sequence[Step], clock: Clock) -> None:
        self._database = database
        self._steps = steps
        self._clock = clock

    async def save(self, games: Sequence[Game], within: Writer | None = None) -> list[Game | None]:
        """Each game as it was stored, or None if someone else had changed it meanwhile."""
        now = self._clock()
        async with (within or self._database).transaction() as transaction:
            claims = await claim_games(transaction, games)
            stored = {claim.game.id: claim.game for claim in claims if claim}
            changes = [c for c in claims if c and c.old_status is not c.game.status]
            for when, do in self._steps:
                due = [stored[g.id] for g, old in changes if when(old, stored[g.id].status)]
                if due:
                    stored |= {game.id: game for game in await do(transaction, due, now)}
            await write_games(
                transaction, [c._replace(game=stored[c.game.id]) for c in claims if c]
            )
        return [claim and stored[claim.game.id] for claim in claims]


async def note_play(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    await note_use(transaction, {game.place.server for game in games}, now)
    return games
