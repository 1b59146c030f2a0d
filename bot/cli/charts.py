"""`tinkertoe winrate`."""

import json
from argparse import Namespace
from pathlib import Path

from bot.cli.streams import save_picture
from bot.db.schema import open_database
from bot.features.charts.json_format import win_rate_json
from bot.features.charts.scoreboard import Scoreboard
from bot.features.charts.text import win_rate
from bot.locales.translator import Translator
from bot.runtime.config import Settings
from bot.runtime.workers import run_here
from bot.training.in_play import WeightsInPlay
from learner.brain import Level
from learner.game.rules import BOARDS

# Seconds of measuring after which rougher figures will do.
PATIENCE = 30.0


async def winrate(settings: Settings, arguments: Namespace) -> None:
    rules, level = BOARDS[arguments.board or "3x3"], arguments.level and Level(arguments.level)
    async with open_database(settings) as database:
        await (in_play := WeightsInPlay([rules])).refresh(database)
        if arguments.json:
            print(json.dumps(await win_rate_json(database, in_play, rules, level, PATIENCE)))
            if not arguments.out:
                return
        record = await Scoreboard(in_play, run_here, PATIENCE).record(database, rules, level)
        report = await win_rate(Translator(), database, rules, record, level)
    if not arguments.json:
        print(report.alt_text)
    save_picture(arguments.out or Path("winrate.png"), report.draw())
