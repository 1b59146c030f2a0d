"""`tinkertoe brain`."""

from argparse import Namespace

from bot.app.wiring import build_context
from bot.cli.streams import save_picture
from bot.db.schema import open_database
from bot.features.brain.report import RECENT, report_card
from bot.features.brain.text import classic_weights
from bot.games.store import latest_games
from bot.locales.translator import Translator
from bot.pupil.store import PupilKey
from bot.runtime.config import Settings
from bot.training.in_play import WeightsInPlay
from learner.game.rules import BOARDS, rules_named


async def brain(settings: Settings, arguments: Namespace) -> None:
    """It speaks to whoever played the latest game. A board of one's own has no pupil."""
    tr, asked = Translator(), rules_named(arguments.board) if arguments.board else None
    async with open_database(settings) as database:
        recent = await latest_games(database, RECENT)
        here = (game for game in recent if game.place.server == arguments.server)
        game = next((game for game in here if asked in (None, game.rules)), None)
        rules = game.rules if game else asked or BOARDS["3x3"]
        in_play = WeightsInPlay([rules])
        await in_play.refresh(database)
        shown = weights = classic_weights(tr, rules, in_play.classic(rules).vector)
        if rules.name in BOARDS:
            context, key = build_context(database, in_play), PupilKey(arguments.server, rules.name)
            shown = await report_card(
                tr, context, database, key, [game] if game else [], named=True
            )
            print(shown.text, "", shown.alt_text, "", sep="\n")
    print(weights.alt_text)
    if arguments.out:
        save_picture(arguments.out, shown.draw())
