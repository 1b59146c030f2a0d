"""/leaderboard and /stats."""

import discord
from discord import app_commands

from bot.chat.buttons import ButtonId
from bot.chat.client import Feature, Interaction
from bot.chat.commands.options import board_choices, choices, words
from bot.chat.exchange import Exchange, person_of
from bot.chat.layouts import Layout, button, layout
from bot.domain.game import EVERYWHERE
from bot.errors import RefusedError
from bot.reports import players
from bot.storage.players import load_record
from bot.storage.standings import ALL_BOARDS, ALL_TIME, Ladder, global_season, load_page
from learner.board import BOARDS


async def _page(exchange: Exchange, ladder: Ladder, number: int) -> tuple[str, Layout]:
    page = await load_page(exchange.database, ladder, number, exchange.person.id)
    # The id names no server, so a button can only ever show the one that it is pressed in.
    key = f"{int(ladder.server != EVERYWHERE)}/{ladder.board}/{ladder.season}"
    turns = [
        button(exchange.voice(label), ButtonId("page", key, to), disabled=not 1 <= to <= page.pages)
        for label, to in (("button.previous", page.number - 1), ("button.next", page.number + 1))
    ]
    text = await players.leaderboard(exchange.voice, exchange.database, ladder, page, caller=True)
    return text, layout([turns] if page.pages > 1 else [])


@app_commands.command(description=words("command.leaderboard"))
@app_commands.describe(
    board=words("option.board"),
    period=words("option.period"),
    scope=words("option.scope"),
    page=words("option.page"),
    season=words("option.season"),
)
@app_commands.choices(
    board=board_choices(),
    period=choices("period", "season", "all"),
    scope=choices("scope", "server", "everyone"),
)
async def leaderboard(
    interaction: Interaction,
    board: str = ALL_BOARDS,
    period: str | None = None,
    scope: str = "server",
    page: app_commands.Range[int, 1, 100_000] = 1,
    season: app_commands.Range[int, 1, 100_000] | None = None,
) -> None:
    async with interaction.client.reporting(interaction) as exchange:
        server = exchange.server if scope == "server" else EVERYWHERE
        if server != EVERYWHERE and period != "all":
            season = season or (await exchange.services.games.server_settings(server)).season
        else:
            season = global_season(exchange.services.clock()) if period == "season" else ALL_TIME
        text, view = await _page(exchange, Ladder(server, board, season), page)
        await exchange.send(text, view=view)


async def on_page(exchange: Exchange, key: ButtonId) -> None:
    match key.subject.split("/"):
        case [here, board, season] if board in (ALL_BOARDS, *BOARDS) and season.isdigit():
            ladder = Ladder(exchange.server if here == "1" else EVERYWHERE, board, int(season))
            text, view = await _page(exchange, ladder, key.step)
            await exchange.update(view, text)
        case _:
            raise RefusedError("refused.unknown_button")


@app_commands.command(description=words("command.stats"))
@app_commands.describe(player=words("option.player"))
async def stats(interaction: Interaction, player: discord.User | None = None) -> None:
    async with interaction.client.reporting(interaction) as exchange:
        person, server = person_of(player) if player else exchange.person, exchange.server
        if server == EVERYWHERE and person.id != exchange.person.id:
            record = await load_record(exchange.database, person.id, server)
            if not (record and record.listed):
                raise RefusedError("refused.private_record")
        # Outside a server, recent games would name opponents from every server.
        recent = server != EVERYWHERE or person.id == exchange.person.id
        await exchange.send(
            await players.stats(exchange.voice, exchange.database, person, server, recent)
        )


FEATURE = Feature([leaderboard, stats], {"page": on_page})
