"""`tinkertoe brain`."""

from argparse import Namespace

from bot.cli.streams import save_picture
from bot.db.schema import open_database
from bot.features.brain.text import RECENT
from bot.features.brain.text import brain as brain_report
from bot.games.store import latest_games
from bot.locales.translator import Translator
from bot.runtime.config import Settings
from bot.training.in_play import WeightsInPlay
from learner.board import BOARDS, rules_named


async def brain(settings: Settings, arguments: Namespace) -> None:
    asked = rules_named(arguments.board) if arguments.board else None
    async with open_database(settings) as database:
        recent = await latest_games(database, RECENT)
        game = next((game for game in recent if asked in (None, game.rules)), None)
        rules = game.rules if game else asked or BOARDS["3x3"]
        await (in_play := WeightsInPlay([rules])).refresh(database)
        report = await brain_report(Translator(), database, in_play, rules, game)
    print(report.text)
    if arguments.out:
        save_picture(arguments.out, report.draw())
