"""`tinkertoe leaderboard` and `stats`: what the slash commands show."""

from argparse import Namespace

from bot.app.wiring import build_context
from bot.cli.terminal import login_name
from bot.db.database import Database, Reader
from bot.db.schema import open_database
from bot.errors import UsageError
from bot.features.rankings.stats import Audience, Subject, record_of
from bot.features.rankings.text import Leaderboard, current_season, table_of
from bot.games.store import latest_games
from bot.locales.translator import Translator
from bot.players.person import Person, clean_name
from bot.players.store import find_players
from bot.ratings.ageing import age_standings
from bot.ratings.leaderboards import load_host_page
from bot.ratings.standings import ALL_BOARDS, Ladder, Quarter
from bot.runtime.clock import wall_clock
from bot.runtime.config import Settings
from bot.training.in_play import WeightsInPlay


async def _catch_up(database: Database) -> None:
    """A running bot does this by itself."""
    while await age_standings(database, wall_clock()):
        pass


async def _require_season(reader: Reader, ladder: Ladder) -> None:
    if quarter := ladder.quarter:
        if not (1 <= quarter.number <= 4 and quarter.year > 1000):
            example = Quarter.at(wall_clock()).season
            raise UsageError(f"without --server, a season is a year and a quarter, like {example}")
        return
    current = await current_season(reader, ladder.server, wall_clock())
    if ladder.season > current:
        raise UsageError(f"there is no season {ladder.season}; that server is in season {current}")


async def leaderboard(settings: Settings, arguments: Namespace) -> None:
    ladder = Ladder(arguments.server, arguments.board or ALL_BOARDS, arguments.season)
    async with open_database(settings) as database:
        await _require_season(database, ladder)
        await _catch_up(database)
        page = await load_host_page(database, ladder, arguments.page)
        print(await table_of(Translator(), database, Leaderboard(ladder, page), wall_clock()))


async def chosen_player(reader: Reader, typed: str | None) -> str:
    """The id for a name or an id. With none, the login's, or else whoever played last."""
    name = clean_name(typed or login_name())
    found = await find_players(reader, name)
    if not (found or typed):
        found = [p.id for game in await latest_games(reader, 1) for _, p in game.people()][:1]
    if len(found) > 1:
        raise UsageError(f"several players are called {name}; give one id: {' '.join(found)}")
    return found[0] if found else name


async def stats(settings: Settings, arguments: Namespace) -> None:
    async with open_database(settings) as database:
        person = Person(await chosen_player(database, arguments.player or arguments.name), "")
        await _catch_up(database)
        context = build_context(database, WeightsInPlay([]))
        subject = Subject(person, Ladder(arguments.server), Audience.HOST)
        print(await record_of(Translator(), context, database, subject))
