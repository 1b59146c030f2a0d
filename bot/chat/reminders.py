"""Reminders in a duel: one a move, which is deleted again once the game has moved on."""

from functools import partial
from typing import Any

import discord

from bot.chat.client import Client
from bot.chat.display import mentioning
from bot.chat.faults import UNKNOWN_MESSAGE, deliver
from bot.chat.game_message import translator_for
from bot.chat.layouts import card
from bot.db.database import write
from bot.games.deadlines import Delivery
from bot.games.game import Game
from bot.games.store import ON_SHARDS
from bot.locales.translator import countdown
from bot.players.store import is_do_not_disturb

# The duels with under a quarter of a move's time left, and no reminder of this move yet.
DUE = f"""
    SELECT id, revision FROM games
    WHERE finished_at IS NULL AND {ON_SHARDS} AND level IS NULL AND status = 'running'
        AND reminded < revision AND shown = revision
        AND deadline > $3 AND deadline - move_time / 4 <= $3"""
# The reminders of games that have since moved on.
STALE = f"""
    SELECT channel, message FROM reminders
    WHERE {ON_SHARDS} AND NOT EXISTS (
        SELECT 1 FROM games WHERE id = game AND games.revision = reminders.revision
    )"""


class Reminders:
    """Sends and deletes reminders. Each job is noted once it is done, so a restart loses none."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._display = client.display
        self._games = client.context.games
        # Where the bot is no member, only the token that one was sent with can delete it.
        self._sent: dict[int, discord.Message] = {}

    async def tend(self) -> None:
        """Starts the jobs that are due. Each is a task, so a slow one holds up no other."""
        database, shards = self._games.database, self._client.outages.running
        retries = self._display.retries
        # This is asked first, or a job that ends while the rows are read would be started again.
        busy = retries.keys()
        due = await database.fetch(DUE, shards.total, list(shards.ids), self._games.clock())
        stale = await database.fetch(STALE, shards.total, list(shards.ids))
        jobs = {("remind", *row): partial(self._remind, *row) for row in due}
        jobs |= {("delete reminder", *row): partial(self._delete, *row) for row in stale}
        for key, job in jobs.items():
            if key not in busy:
                retries.start(key, job, at_once=True)

    async def _remind(self, game_id: str, revision: int) -> Delivery:
        database, game = self._games.database, await self._games.load(game_id)
        if game.revision != revision:
            return Delivery.GONE
        sent: list[discord.Message] = []
        quiet = await is_do_not_disturb(database, game.player(game.turn).id)
        if not quiet and await self._send(game, sent) is Delivery.FAILED:
            return Delivery.FAILED
        place = game.place
        async with database.transaction() as transaction:
            await transaction.execute(
                "UPDATE games SET reminded = $2 WHERE id = $1", game_id, revision
            )
            await transaction.execute_many(
                "INSERT INTO reminders VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING",
                [(m.id, m.channel.id, place.server, place.route, game_id, revision) for m in sent],
            )
        return Delivery.SHOWN

    async def _send(self, game: Game, sent: list[discord.Message]) -> Delivery:
        """Posts a reminder, and adds it to `sent`. A mention notifies only in a new message."""
        person, tr = game.player(game.turn).id, translator_for(game)
        view = card(tr("game.reminder", name=f"<@{person}>", when=countdown(game.deadline)))

        async def send(route: discord.Webhook | discord.PartialMessageable, **how: Any) -> None:
            message = await route.send(view=view, allowed_mentions=mentioning(person), **how)
            sent.append(message)
            self._sent[message.id] = message

        token = self._display.token(game)
        if token:
            sending = send(token.interaction.followup, wait=True)
            delivery, _ = await deliver(sending, f"remind a player of game {game.id}")
            if delivery is not Delivery.GONE:
                return delivery
        channel = self._client.get_partial_messageable(game.place.channel)
        posting = partial(send, channel, nonce=f"{game.id[-20:]}/{game.revision}")
        return await self._display.by_channel(channel.id, "post", posting)

    async def _delete(self, channel: int, message: int) -> Delivery:
        delivery, code = Delivery.GONE, 0
        if message in self._sent:
            delivery, code = await deliver(self._sent[message].delete(), "delete a reminder")
        if delivery is Delivery.GONE and code != UNKNOWN_MESSAGE:
            posted = self._client.get_partial_messageable(channel).get_partial_message(message)
            delivery = await self._display.by_channel(channel, "delete", posted.delete)
        if delivery.is_final:
            self._sent.pop(message, None)
            await write(self._games.database, "DELETE FROM reminders WHERE message = $1", message)
        return delivery
