"""/leaderboard and /stats."""

from contextlib import suppress

import discord
from discord import app_commands, ui

from bot.chat.client import Extension, Interaction
from bot.chat.exchange import Exchange, person_of
from bot.chat.layouts import Accent, ButtonId, Layout, Part, button, card
from bot.chat.options import choices, slash
from bot.errors import RefusedError
from bot.features.rankings.picture import graph_of, load_graph
from bot.features.rankings.stats import Audience, Subject, record_of
from bot.features.rankings.text import Leaderboard, current_season, podium_of, table_of
from bot.pictures.canvas import Illustrated
from bot.players.person import EVERYWHERE, THE_BOT
from bot.players.store import load_record
from bot.ratings.enrolment import refresh_name
from bot.ratings.leaderboards import load_page, load_week_page
from bot.ratings.replay import rebuild_histories
from bot.ratings.standings import ALL_BOARDS, ALL_TIME, Ladder
from bot.runtime.workers import WorkerError
from learner.game.rules import BOARDS


async def _card(
    exchange: Exchange, text: str, shown: Illustrated | None, *below: Part
) -> tuple[Layout, discord.File | None]:
    """The text's paragraphs, with the picture after the first and a rule between the others."""
    parts: list[Part] = []
    for paragraph in text.split("\n\n"):
        parts += [paragraph, ui.Separator()]
    parts.pop()
    file = None
    if shown:
        # The text says enough, so a painter that is busy or broken costs only the picture.
        with suppress(RefusedError, WorkerError):
            picture, file = await exchange.paint(shown, "ratings")
            parts[1:2] = [ui.Separator(visible=False), picture]
    return card(*parts, *below, accent=Accent.GOLD), file


async def _page(
    exchange: Exchange, ladder: Ladder, number: int, week: bool = False
) -> tuple[Layout, discord.File | None]:
    database, tr, caller = exchange.database, exchange.tr, exchange.person.id
    await refresh_name(database, exchange.person, exchange.server)
    load = load_week_page if week else load_page
    page = await load(database, ladder, number, caller)
    text = await table_of(tr, database, Leaderboard(ladder, page, caller, week), exchange.began)
    # The id names no server, so a button can only ever show the one that it is pressed in.
    period = "week" if week else ladder.season
    key = f"{int(ladder.server != EVERYWHERE)}/{ladder.board}/{period}/{caller}"
    turns = [
        button(tr(label), ButtonId("page", key, to), disabled=not 1 <= to <= page.pages)
        for label, to in (("button.previous", page.number - 1), ("button.next", page.number + 1))
    ]
    return await _card(exchange, text, podium_of(tr, page), turns if page.pages > 1 else [])


async def _season(exchange: Exchange, server: int, period: str | None, asked: int | None) -> int:
    """A server's table is of its season unless asked otherwise, and the global one of all time."""
    if asked and server == EVERYWHERE:
        raise RefusedError("refused.season_global")
    if asked and period in ("all", "week"):
        raise RefusedError("refused.season_all")
    if period in ("all", "week") or (period is None and server == EVERYWHERE):
        return ALL_TIME
    current = await current_season(exchange.database, server, exchange.began)
    if asked and asked > current:
        raise RefusedError("refused.no_such_season", season=asked, current=current)
    return asked or current


@slash("command.leaderboard")
@app_commands.choices(
    period=choices("period", "week", "season", "all"), scope=choices("scope", "server", "everyone")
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
        view, file = await _page(exchange, ladder, page, period == "week")
        await exchange.send(view, file=file)


async def on_page(exchange: Exchange, key: ButtonId) -> None:
    """A table is in its caller's language and shows their place, so others get their own."""
    match key.subject.split("/"):
        case [here, board, period, caller] if board in (ALL_BOARDS, *BOARDS):
            season = int(period) if period.isdigit() else ALL_TIME
            ladder = Ladder(exchange.server if here == "1" else EVERYWHERE, board, season)
            view, file = await _page(exchange, ladder, key.step, period == "week")
            if exchange.person.id == caller:
                await exchange.update(view, file)
            else:
                await exchange.send(view, file=file, private=True)
        case _:
            raise RefusedError("refused.unknown_button")


@slash("command.stats", board="option.stats_board")
async def stats(
    interaction: Interaction, player: discord.User | None = None, board: str = ALL_BOARDS
) -> None:
    async with interaction.client.reporting(interaction) as exchange:
        database, tr, server = exchange.database, exchange.tr, exchange.server
        person = person_of(player) if player else exchange.person
        audience = Audience.PLAYERS
        if player and player == interaction.client.user:
            person = THE_BOT
        elif server == EVERYWHERE and person.id != exchange.person.id:
            audience = Audience.STRANGERS
            record = await load_record(database, person.id, server)
            if not (record and record.listed):
                raise RefusedError("refused.private_record")
        await refresh_name(database, person, server)
        await rebuild_histories(database, person.id)
        ladder = Ladder(server, board)
        subject = Subject(person, ladder, audience, exchange.person)
        text = await record_of(tr, exchange.context, database, subject)
        points = await load_graph(database, person.id, ladder, exchange.began)
        view, file = await _card(exchange, text, graph_of(tr, points))
        await exchange.send(view, file=file)


EXTENSION = Extension([leaderboard, stats], {"page": on_page})
