"""`tinkertoe winrate`."""

import json
from argparse import Namespace
from pathlib import Path

from bot.app.wiring import build_context
from bot.cli.streams import save_picture
from bot.db.schema import open_database
from bot.features.charts.json_format import win_rate_json
from bot.features.charts.service import load_chart
from bot.features.charts.text import win_rate
from bot.locales.translator import Translator
from bot.runtime.config import Settings
from bot.training.in_play import WeightsInPlay
from learner.agents.levels import Level
from learner.game.rules import BOARDS


async def winrate(settings: Settings, arguments: Namespace) -> None:
    rules, level = BOARDS[arguments.board or "3x3"], arguments.level and Level(arguments.level)
    async with open_database(settings) as database:
        in_play = WeightsInPlay([rules])
        await in_play.refresh(database)
        context, server = build_context(database, in_play), arguments.server or None
        report = win_rate(Translator(), await load_chart(context, database, rules, server, level))
        if arguments.json:
            print(json.dumps(await win_rate_json(context, rules, server, level)))
        else:
            print(report.alt_text)
    if arguments.out or not arguments.json:
        save_picture(arguments.out or Path("winrate.png"), report.draw())
