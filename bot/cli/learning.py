"""`tinkertoe winrate` and `brain`: what the slash commands show."""

import json
from argparse import Namespace
from pathlib import Path

from bot.cli.streams import save_picture
from bot.learning.in_play import WeightsInPlay
from bot.learning.scoreboard import Scoreboard
from bot.reports.brain import RECENT
from bot.reports.brain import brain as brain_report
from bot.reports.voice import Voice
from bot.reports.winrate import win_rate, win_rate_json
from bot.runtime.config import Settings
from bot.runtime.workers import run_here
from bot.storage.games import latest_games
from bot.storage.schema import open_database
from learner.board import BOARDS, rules_named
from learner.brain import Level

# Seconds of measuring after which rougher figures will do.
PATIENCE = 30.0


async def winrate(settings: Settings, arguments: Namespace) -> None:
    rules, level = BOARDS[arguments.board or "3x3"], arguments.level and Level(arguments.level)
    async with open_database(settings) as database:
        await (in_play := WeightsInPlay([rules])).refresh(database)
        scores = await Scoreboard(in_play, run_here).scores(rules, PATIENCE)
        report = await win_rate(Voice(), database, rules, scores, level)
        figures = await win_rate_json(database, rules, scores, level)
    print(json.dumps(figures) if arguments.json else report.text)
    if arguments.out or not arguments.json:
        save_picture(arguments.out or Path("winrate.png"), report.draw())


async def brain(settings: Settings, arguments: Namespace) -> None:
    asked = rules_named(arguments.board) if arguments.board else None
    async with open_database(settings) as database:
        recent = await latest_games(database, RECENT)
        game = next((game for game in recent if asked in (None, game.rules)), None)
        rules = game.rules if game else asked or BOARDS["3x3"]
        await (in_play := WeightsInPlay([rules])).refresh(database)
        report = await brain_report(Voice(), database, in_play, rules, game)
    print(report.text)
    if arguments.out:
        save_picture(arguments.out, report.draw())
