"""The commands and their flags."""

import argparse
import re
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from bot.runtime.config import NAMES, Purpose
from learner.agents.levels import Level
from learner.game.rules import BOARDS, LARGEST, SMALLEST, rules_named

LEVELS = [level.value for level in Level]
OPPONENTS = ("self", "random", "fixed")
WHO = "a name or a Discord id; default: you, or who played last"
MOST_TRAINING_GAMES = 100_000_000
MOST_EXPERIMENT_GAMES = 10_000_000
MOST_SEEDS = 100
HIGHEST_RATE = 1000
# Every other command only reads.
PURPOSES = {
    **dict.fromkeys(("demo", "run", "play", "train", "import", "move-to-postgres"), Purpose.START),
    **dict.fromkeys(("rollback", "reset", "forget"), Purpose.CHANGE),
}


def _whole(lowest: int, highest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch("[0-9]{1,19}", text) or not lowest <= int(text) <= highest:
            raise argparse.ArgumentTypeError(f"must be a whole number from {lowest} to {highest}")
        return int(text)

    return parse


def _rate(text: str) -> float:
    try:
        rate = float(text)
    except ValueError:
        rate = 0
    if not 0 < rate <= HIGHEST_RATE:
        raise argparse.ArgumentTypeError(f"must be above 0 and at most {HIGHEST_RATE}, such as 0.1")
    return rate


def _any_board(name: str) -> str:
    try:
        return rules_named(name).name
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tinkertoe",
        description="A Discord bot that learns tic-tac-toe and Connect Four, game by game.",
    )
    parser.add_argument("--version", action="version", version=version("tinkertoe"))
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(
        name: str, module: str, summary: str, *shared: str, out: str = ""
    ) -> argparse.ArgumentParser:
        """`shared` are its common flags. One that draws has the help for its `--out`."""
        sub = commands.add_parser(name, help=summary, description=summary)
        purpose = PURPOSES.get(name, Purpose.READ)
        sub.set_defaults(module=f"bot.cli.{module}", settings=NAMES, purpose=purpose)
        if "board" in shared:
            sub.add_argument("--board", type=_any_board, choices=BOARDS)
        if "any board" in shared:
            named = ", ".join(BOARDS)
            sub.add_argument(
                "--board", type=_any_board, help=f"{named}; for classic, also 7x7-5 and so on"
            )
        if out:
            sub.add_argument("--out", type=Path, metavar="FILE.png", help=out)
        if "json" in shared:
            sub.add_argument("--json", action="store_true", help="print the figures as JSON")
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

    demo = command("demo", "demo", "try the bot in a browser, with no token")
    demo.set_defaults(settings=("DATA_DIR", "SELF_PLAY_CPU", "MOVE_TIMEOUT"))
    demo.add_argument("--port", type=_whole(0, 65535), metavar="N", help="default: a free one")
    demo.add_argument("--no-browser", action="store_true", help="only print the address")

    command("run", "run", "connect to Discord and serve until stopped")

    play = command("play", "terminal", "play here (3x3, medium)", "any board", "level")
    play.add_argument("--first", choices=("me", "opponent"), help="default: take turns")
    play.add_argument("--name", help="default: your login name")
    play.add_argument(
        "--size", type=_whole(SMALLEST, LARGEST), help="any other board: classic, unrated"
    )
    play.add_argument("--line", type=_whole(2, LARGEST), help="marks in a row to win on that board")

    leaderboard = command("leaderboard", "rankings", "show the ranking", "board", "server")
    leaderboard.add_argument(
        "--season", type=_whole(1, 100_000), default=0, help="default: all time"
    )
    leaderboard.add_argument("--page", type=_whole(1, 100_000), default=1)

    stats = command("stats", "rankings", "show a player's record", "server")
    stats.add_argument("player", nargs="?", help=WHO)
    stats.add_argument("--name", help="the same as PLAYER")

    out = "default: winrate.png, unless --json"
    summary = "draw the bot's win-rate chart"
    command("winrate", "charts", summary, "board", "level", "server", "json", out=out)
    summary = "show what the bot has learned"
    command("brain", "brain", summary, "any board", "server", out="also draw it")

    train = command(
        "train", "training", "train the stored learner now", "any board", "level", "seed"
    )
    train.add_argument("--games", type=_whole(1, MOST_TRAINING_GAMES), required=True, metavar="N")
    train.add_argument(
        "--against",
        choices=OPPONENTS,
        help="default: fixed for classic, else self",
    )

    summary = "run the textbook exercise; store nothing"
    out = "default: experiment.png, unless --json"
    experiment = command("experiment", "experiment", summary, "any board", "seed", "json", out=out)
    experiment.add_argument(
        "--games", type=_whole(0, MOST_EXPERIMENT_GAMES), default=10_000, metavar="N"
    )
    experiment.add_argument("--rate", type=_rate, metavar="R", help="default: 0.1")
    experiment.add_argument("--plain", action="store_true", help="the book's step, undivided")
    experiment.add_argument(
        "--against",
        choices=(*OPPONENTS, "blocker"),
        help="default: fixed; self on a board of your own",
    )
    experiment.add_argument(
        "--seeds", type=_whole(1, MOST_SEEDS), default=1, metavar="N", help="runs to draw as a band"
    )

    experiment.add_argument("--trace", action="store_true", help="show the last game's LMS steps")

    review = command("review", "review", "review a game; store nothing", "board", "json")
    review.add_argument(
        "--out", type=Path, metavar="FILE.png|FILE.gif", help="also draw it; a GIF replays the game"
    )
    review.add_argument("game", nargs="?", metavar="GAME", help="its moves; default: from stdin")

    coach = command("coach", "coach", "show a player's blind spots", "board", "json")
    coach.add_argument("player", nargs="?", help=WHO)

    summary = "answer positions on stdin; store nothing"
    engine = command("engine", "engine", summary, "any board", "level", "seed", "server")
    engine.add_argument("--all", action="store_true", help="print every cell that it might choose")
    engine.add_argument("--opponent", metavar="PLAYER", help="play as against this person")

    command("export", "transfer", "print every finished game, one JSON object a line")
    importing = command("import", "transfer", "learn from games in the form that export prints")
    importing.add_argument("file", metavar="FILE", help="- is stdin")

    command("weights", "training", "list the kept versions of the weights in play", "any board")
    rollback = command("rollback", "training", "put earlier weights back in play", "board")
    rollback.add_argument(
        "--to", type=_whole(1, 2**62), metavar="VERSION", help="default: the one before"
    )
    reset = command("reset", "training", "make a board learn again from nothing", "any board")
    reset.add_argument("--yes", action="store_true", help="do not ask")

    forget = command("forget", "forget", "delete a person's data, as their /privacy would")
    forget.add_argument("player", metavar="PLAYER", help="a Discord id or a name")
    forget.add_argument("--yes", action="store_true", help="do not ask")

    for name, summary in (
        ("backup", "copy the database, even while the bot runs"),
        ("restore", "put a backup in the database's place"),
    ):
        command(name, "backups", summary).add_argument("file", type=Path, metavar="FILE")
    doctor = command("doctor", "doctor", "check the settings and the data")
    doctor.add_argument("--discord", action="store_true", help="also ask Discord; only reads")
    doctor.add_argument("--mend", action="store_true", help="recount what does not add up")
    command("move-to-postgres", "backups", "copy everything from SQLite to the empty DATABASE_URL")
    return parser
