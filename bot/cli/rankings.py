"""`tinkertoe leaderboard` and `stats`: what the slash commands show."""

from argparse import Namespace

from bot.cli.terminal import login_name
from bot.domain.game import Person, clean_name
from bot.errors import UsageError
from bot.reports import players
from bot.reports.voice import Voice
from bot.runtime.config import Settings
from bot.storage.games import latest_games
from bot.storage.players import find_players
from bot.storage.schema import open_database
from bot.storage.standings import ALL_BOARDS, Ladder, load_host_page


async def leaderboard(settings: Settings, arguments: Namespace) -> None:
    ladder = Ladder(arguments.server, arguments.board or ALL_BOARDS, arguments.season)
    async with open_database(settings) as database:
        page = await load_host_page(database, ladder, arguments.page)
        print(await players.leaderboard(Voice(), database, ladder, page, caller=False))


async def stats(settings: Settings, arguments: Namespace) -> None:
    name = clean_name(arguments.player or arguments.name or login_name())
    async with open_database(settings) as database:
        found = await find_players(database, name)
        if not (found or arguments.player or arguments.name):
            found = [p.id for game in await latest_games(database, 1) for _, p in game.people()][:1]
        player, *others = found or [name]
        if others:
            raise UsageError(
                f"several players are called {name}; give one id: {player} {' '.join(others)}"
            )
        print(await players.stats(Voice(), database, Person(player, ""), arguments.server))
