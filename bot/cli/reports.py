"""`tinkertoe leaderboard`, `stats`, `winrate` and `brain`: what the slash commands show."""

from argparse import Namespace

from bot.cli.streams import save_picture
from bot.cli.terminal import login_name
from bot.config import Settings
from bot.errors import UsageError
from bot.game import Person, clean_name
from bot.reports import players
from bot.reports.brain import brain as brain_report
from bot.reports.winrate import win_rate
from bot.storage.games import latest_games
from bot.storage.players import find_players
from bot.storage.schema import open_database
from bot.storage.standings import ALL_BOARDS, Ladder, load_host_page
from bot.text import Voice
from learner.board import BOARDS
from learner.brain import Level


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


async def winrate(settings: Settings, arguments: Namespace) -> None:
    rules, level = BOARDS[arguments.board or "3x3"], arguments.level and Level(arguments.level)
    async with open_database(settings) as database:
        report = await win_rate(Voice(), database, rules, level)
    print(report.text)
    save_picture(arguments.out, report.draw())


async def brain(settings: Settings, arguments: Namespace) -> None:
    async with open_database(settings) as database:
        report = await brain_report(Voice(), database, BOARDS[arguments.board or "3x3"])
    print(report.text)
    if arguments.out:
        save_picture(arguments.out, report.draw())
