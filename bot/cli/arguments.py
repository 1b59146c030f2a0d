"""The commands and their flags."""

import argparse
import re
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from learner.board import BOARDS, LARGEST, SMALLEST

LEVELS = ("classic", "easy", "medium", "master")
MOST_TRAINING_GAMES = 100_000_000
MOST_EXPERIMENT_GAMES = 10_000_000


def _whole(lowest: int, highest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch("[0-9]{1,19}", text) or not lowest <= int(text) <= highest:
            raise argparse.ArgumentTypeError(f"must be a whole number from {lowest} to {highest}")
        return int(text)

    return parse


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tinkertoe",
        description="A tic-tac-toe bot for Discord that gets better with every game.",
    )
    parser.add_argument("--version", action="version", version=version("tinkertoe"))
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, module: str, summary: str, *shared: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.set_defaults(module=f"bot.cli.{module}")
        if "board" in shared:
            sub.add_argument("--board", choices=BOARDS)
        if "level" in shared:
            sub.add_argument("--level", choices=LEVELS)
        if "seed" in shared:
            sub.add_argument("--seed", type=_whole(0, 2**63 - 1), help="makes the run repeatable")
        if "server" in shared:
            sub.add_argument(
                "--server",
                type=_whole(1, 2**63 - 1),
                default=0,
                metavar="ID",
                help="one Discord server only",
            )
        return sub

    command("run", "run", "connect to Discord and serve until stopped")

    play = command("play", "terminal", "play one game here (3x3, medium)", "board", "level")
    play.add_argument("--first", choices=("me", "opponent"), help="default: take turns")
    play.add_argument("--name", help="default: your login name")
    play.add_argument(
        "--size", type=_whole(SMALLEST, LARGEST), help="any other board: classic, unrated"
    )
    play.add_argument("--line", type=_whole(2, LARGEST), help="marks in a row to win on that board")

    leaderboard = command("leaderboard", "reports", "show the ranking", "board", "server")
    leaderboard.add_argument(
        "--season", type=_whole(1, 100_000), default=0, help="default: all time"
    )
    leaderboard.add_argument("--page", type=_whole(1, 100_000), default=1)

    stats = command("stats", "reports", "show a player's record", "server")
    stats.add_argument(
        "player", nargs="?", help="a name or a Discord id; default: you, or who played last"
    )
    stats.add_argument("--name", help="the same as PLAYER")

    winrate = command("winrate", "reports", "draw the bot's win-rate chart", "board", "level")
    winrate.add_argument("--out", type=Path, default=Path("winrate.png"), metavar="FILE.png")

    brain = command("brain", "reports", "show what the bot has learned", "board")
    brain.add_argument("--out", type=Path, metavar="FILE.png", help="also draw the heat map")

    train = command("train", "training", "train the stored learner now", "board", "level", "seed")
    train.add_argument("--games", type=_whole(1, MOST_TRAINING_GAMES), required=True, metavar="N")
    train.add_argument(
        "--against",
        choices=("self", "random", "fixed"),
        help="default: fixed for classic, else self",
    )

    experiment = command(
        "experiment", "experiment", "run the textbook exercise; store nothing", "seed"
    )
    experiment.add_argument(
        "--games", type=_whole(0, MOST_EXPERIMENT_GAMES), default=10_000, metavar="N"
    )
    experiment.add_argument(
        "--out", type=Path, metavar="FILE.png", help="default: experiment.png, unless --json"
    )
    experiment.add_argument("--json", action="store_true", help="print the figures as JSON")

    engine = command(
        "engine", "engine", "answer positions on stdin; store nothing", "board", "level", "seed"
    )
    engine.add_argument("--all", action="store_true", help="print every cell that it might choose")

    command("export", "transfer", "print every finished game, one JSON object a line")
    importing = command("import", "transfer", "learn from games in the form that export prints")
    importing.add_argument("file", metavar="FILE", help="- is stdin")

    command("weights", "training", "list the kept versions of the weights in play", "board")
    rollback = command("rollback", "training", "put earlier weights back in play", "board")
    rollback.add_argument(
        "--to", type=_whole(1, 2**62), metavar="VERSION", help="default: the one before"
    )

    for name, summary in (
        ("backup", "copy the database, even while the bot runs"),
        ("restore", "put a backup in the database's place"),
    ):
        command(name, "backups", summary).add_argument("file", type=Path, metavar="FILE")
    command("doctor", "doctor", "check the settings and the data")
    command("move-to-postgres", "backups", "copy everything from SQLite to the empty DATABASE_URL")
    return parser
