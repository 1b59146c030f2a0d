"""`tinkertoe brain`."""

from argparse import Namespace

from bot.cli.streams import save_picture
from bot.db.schema import open_database
from bot.features.brain.text import RECENT, brain_report, classic_weights
from bot.games.store import latest_games
from bot.locales.translator import Translator
from bot.runtime.config import Settings
from bot.training.in_play import WeightsInPlay
from learner.game.rules import BOARDS, rules_named


async def brain(settings: Settings, arguments: Namespace) -> None:
    """It speaks to whoever played the latest game."""
    asked = rules_named(arguments.board) if arguments.board else None
    async with open_database(settings) as database:
        recent = await latest_games(database, RECENT)
        game = next((game for game in recent if asked in (None, game.rules)), None)
        rules = game.rules if game else asked or BOARDS["3x3"]
        player = next((person.id for _, person in game.people()), "") if game else ""
        tr, in_play = Translator(), WeightsInPlay([rules])
        report = await brain_report(tr, database, in_play, rules, player, game)
    print(report.text, "", *classic_weights(tr, in_play.classic(rules).vector), sep="\n")
    if arguments.out:
        save_picture(arguments.out, report.draw())
