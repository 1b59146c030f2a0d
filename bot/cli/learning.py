"""`tinkertoe winrate` and `brain`: what the slash commands show."""

from argparse import Namespace
from pathlib import Path

from bot.cli.streams import save_picture
from bot.reports.brain import brain as brain_report
from bot.reports.voice import Voice
from bot.reports.winrate import win_rate
from bot.runtime.config import Settings
from bot.storage.schema import open_database
from learner.board import BOARDS
from learner.brain import Level


async def winrate(settings: Settings, arguments: Namespace) -> None:
    rules, level = BOARDS[arguments.board or "3x3"], arguments.level and Level(arguments.level)
    async with open_database(settings) as database:
        report = await win_rate(Voice(), database, rules, level)
    print(report.text)
    save_picture(arguments.out or Path("winrate.png"), report.draw())


async def brain(settings: Settings, arguments: Namespace) -> None:
    async with open_database(settings) as database:
        report = await brain_report(Voice(), database, BOARDS[arguments.board or "3x3"])
    print(report.text)
    if arguments.out:
        save_picture(arguments.out, report.draw())
