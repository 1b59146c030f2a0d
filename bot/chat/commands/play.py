"""/play and /resume, and the buttons of a running game."""

from collections.abc import Awaitable

import discord
from discord import app_commands

from bot.chat.buttons import ButtonId, parse_button
from bot.chat.client import Interaction
from bot.chat.commands.options import board_choices, choices, level_choices, words
from bot.chat.exchange import Exchange, person_of
from bot.errors import RefusedError
from bot.game import ANYONE, THE_BOT, Game, Status
from bot.games import NewGame, OutOfDateError
from bot.storage.games import open_games_of
from learner.board import BOARDS, Side
from learner.brain import Level


async def require_allowed_channel(exchange: Exchange) -> None:
    """A thread is allowed where its channel is."""
    allowed = (await exchange.service.server_settings(exchange.server)).channels
    here = {exchange.interaction.channel_id, getattr(exchange.interaction.channel, "parent_id", 0)}
    if allowed and here.isdisjoint(allowed):
        raise RefusedError(
            "refused.channel", channels=" ".join(f"<#{channel}>" for channel in allowed)
        )


@app_commands.command(description=words("command.play"))
@app_commands.describe(
    board=words("option.board"),
    level=words("option.level"),
    first=words("option.first"),
    opponent=words("option.opponent"),
    anyone=words("option.open"),
)
@app_commands.rename(anyone="open")
@app_commands.choices(
    board=board_choices(), level=level_choices(), first=choices("first", "me", "opponent")
)
async def play(
    interaction: Interaction,
    board: str | None = None,
    level: str | None = None,
    first: str | None = None,
    opponent: discord.User | None = None,
    anyone: bool = False,
) -> None:
    async with interaction.client.answering(interaction) as exchange:
        await require_allowed_channel(exchange)
        against = ANYONE if anyone else THE_BOT
        if opponent and opponent != interaction.client.user:
            if opponent.bot:
                raise RefusedError("refused.other_bot")
            against = person_of(opponent)
        request = NewGame(
            id=str(interaction.id),
            person=exchange.person,
            place=exchange.place,
            opponent=against,
            rules=BOARDS[board] if board else None,
            level=Level(level) if level else None,
            side={"me": Side.X, "opponent": Side.O}.get(first or ""),
        )
        try:
            game = await exchange.service.start(request)
        except OutOfDateError as repeated:  # the event came again, after a restart
            game = repeated.game
        await exchange.client.display.post(exchange, game)


@app_commands.command(description=words("command.resume"))
async def resume(interaction: Interaction) -> None:
    async with interaction.client.answering(interaction) as exchange:
        await require_allowed_channel(exchange)
        here = exchange.place
        games = [
            game
            for game in await open_games_of(exchange.database, exchange.person.id)
            if game.status is Status.RUNNING
            and (game.place.server, game.place.route) == (here.server, here.route)
        ]
        if not games:
            raise RefusedError("refused.nothing_to_resume")
        game = max(games, key=lambda game: game.place.channel == here.channel)
        await exchange.client.display.post(exchange, game)


async def redraw_after(exchange: Exchange, action: Awaitable[Game]) -> None:
    """A click on an old board brings it up to date. On one that shows the end, it is refused."""
    try:
        game = await action
    except OutOfDateError as stale:
        game = stale.game
        if game.finished_at is not None and _revision_on_show(exchange) == game.revision:
            raise RefusedError("refused.game_over") from None
    await exchange.client.display.update(exchange, game)


def _revision_on_show(exchange: Exchange) -> int | None:
    for row in exchange.interaction.message.components if exchange.interaction.message else ():
        if isinstance(row, discord.ActionRow) and (
            key := parse_button(row.children[0].custom_id or "")
        ):
            return key.step
    return None


async def on_move(exchange: Exchange, key: ButtonId) -> None:
    await redraw_after(
        exchange, exchange.service.move(key.key, key.step, exchange.person, key.cell)
    )


async def on_resign(exchange: Exchange, key: ButtonId) -> None:
    await redraw_after(exchange, exchange.service.resign(key.key, exchange.person))
