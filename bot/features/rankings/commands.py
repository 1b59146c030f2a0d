"""/leaderboard and /stats."""

from contextlib import suppress

import discord
from discord import app_commands, ui

from bot.chat.client import Extension, Interaction
from bot.chat.exchange import Exchange, person_of
from bot.chat.layouts import Accent, ButtonId, Layout, Part, button, card
from bot.chat.options import choices, slash
from bot.errors import RefusedError
from bot.features.rankings.stats import Audience, record_of
from bot.features.rankings.text import podium_of, table_of
from bot.players.person import EVERYWHERE
from bot.players.store import load_record
from bot.ratings.enrolment import refresh_name
from bot.ratings.leaderboards import load_page
from bot.ratings.standings import ALL_BOARDS, ALL_TIME, Ladder, Quarter
from bot.runtime.workers import WorkerError
from learner.game.rules import BOARDS


def _ruled(text: str) -> list[Part]:
    """Its paragraphs, with a rule between them."""
    parts: list[Part] = []
    for paragraph in text.split("\n\n"):
        parts += [ui.Separator(), paragraph]
    return parts[1:]


async def _page(
    exchange: Exchange, ladder: Ladder, number: int
) -> tuple[Layout, discord.File | None]:
    await refresh_name(exchange.database, exchange.person, exchange.server)
    page = await load_page(exchange.database, ladder, number, exchange.person.id)
    # The id names no server, so a button can only ever show the one that it is pressed in.
    key = f"{int(ladder.server != EVERYWHERE)}/{ladder.board}/{ladder.season}/{exchange.person.id}"
    turns = [
        button(exchange.tr(label), ButtonId("page", key, to), disabled=not 1 <= to <= page.pages)
        for label, to in (("button.previous", page.number - 1), ("button.next", page.number + 1))
    ]
    text = await table_of(exchange.tr, exchange.database, ladder, page, caller=True)
    parts, file = _ruled(text), None
    if podium := podium_of(exchange.tr, page):
        # The text says it all, so a painter that is busy or broken costs only the picture.
        with suppress(RefusedError, WorkerError):
            shown, file = await exchange.paint(podium, "podium")
            parts[1:2] = [ui.Separator(visible=False), shown]  # for the rule under the title
    return card(*parts, turns if page.pages > 1 else [], accent=Accent.GOLD), file


async def _season(exchange: Exchange, server: int, period: str | None, asked: int | None) -> int:
    if asked and (server == EVERYWHERE or period == "all"):
        raise RefusedError("refused.season_all" if server else "refused.season_global")
    if server == EVERYWHERE:
        return Quarter.at(exchange.context.clock()).season if period == "season" else ALL_TIME
    if period == "all":
        return ALL_TIME
    current = (await exchange.context.games.server_settings(server)).season
    if asked and asked > current:
        raise RefusedError("refused.no_such_season", season=asked, current=current)
    return asked or current


@slash("command.leaderboard")
@app_commands.choices(
    period=choices("period", "season", "all"), scope=choices("scope", "server", "everyone")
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
        ladder = Ladder(server, board, await _season(exchange, server, period, season))
        view, file = await _page(exchange, ladder, page)
        await exchange.send(view, file=file)


def _commanded_by(exchange: Exchange) -> str:
    """For an older button, whose id does not say."""
    command = exchange.interaction.message and exchange.interaction.message.interaction_metadata
    return str(command.user.id) if command else ""


async def on_page(exchange: Exchange, key: ButtonId) -> None:
    """A table is in its caller's language and shows their place, so others get their own."""
    match key.subject.split("/"):
        case [here, board, season, *caller] if board in (ALL_BOARDS, *BOARDS) and season.isdigit():
            ladder = Ladder(exchange.server if here == "1" else EVERYWHERE, board, int(season))
            view, file = await _page(exchange, ladder, key.step)
            if exchange.person.id in (caller or [_commanded_by(exchange)]):
                await exchange.update(view, file)
            else:
                await exchange.send(view, file=file, private=True)
        case _:
            raise RefusedError("refused.unknown_button")


@slash("command.stats")
async def stats(interaction: Interaction, player: discord.User | None = None) -> None:
    async with interaction.client.reporting(interaction) as exchange:
        person, server = person_of(player) if player else exchange.person, exchange.server
        database, audience = exchange.database, Audience.PLAYERS
        if server == EVERYWHERE and person.id != exchange.person.id:
            record, audience = (
                await load_record(database, person.id, server),
                Audience.STRANGERS,
            )
            if not (record and record.listed):
                raise RefusedError("refused.private_record")
        await refresh_name(database, person, server)
        text = await record_of(exchange.tr, exchange.context, database, person, server, audience)
        await exchange.send(card(*_ruled(text), accent=Accent.GOLD))


EXTENSION = Extension([leaderboard, stats], {"page": on_page})
