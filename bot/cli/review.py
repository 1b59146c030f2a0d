"""`tinkertoe review`: games from anywhere, judged with the stored weights."""

import json
from argparse import Namespace

from bot.cli.streams import read_line, save_picture
from bot.db.schema import has_database, open_database
from bot.errors import UsageError
from bot.features.reviews.text import review_report
from bot.locales.translator import Translator
from bot.runtime.config import Settings
from bot.training.in_play import WeightsInPlay
from learner.analysis.review import Analysis, Moment, analyse
from learner.game.notation import counts_from_one, parse_game
from learner.game.rules import BOARDS, Position


async def review(settings: Settings, arguments: Namespace) -> None:
    in_play = WeightsInPlay()
    if has_database(settings):
        async with open_database(settings) as database:
            await in_play.refresh(database)
    if arguments.game is not None:
        try:
            final = _game(arguments.game, arguments.board)
        except ValueError as error:
            raise UsageError(str(error)) from None
        return _answer(final, in_play, arguments)
    while True:
        try:
            if (line := read_line()) is None:
                return None
            final = _game(line, arguments.board)
        except ValueError as error:
            refusal = json.dumps({"error": str(error)}) if arguments.json else f"error: {error}"
            print(refusal, flush=True)
        else:
            _answer(final, in_play, arguments)


def _game(text: str, board: str | None) -> Position:
    likely = "connect4" if counts_from_one(BOARDS["connect4"], text) else "3x3"
    final = parse_game(BOARDS[board or likely], text)
    if not final.moves:
        raise ValueError("the game has no moves")
    return final


def _answer(final: Position, in_play: WeightsInPlay, arguments: Namespace) -> None:
    analysis = analyse(final, network=in_play.network(final.rules))
    report = review_report(Translator(), final, analysis)
    print(json.dumps(_figures(final, analysis)) if arguments.json else report.text, flush=True)
    if arguments.out:
        save_picture(arguments.out, report.draw())


def _figures(final: Position, analysis: Analysis) -> dict[str, object]:
    def described(moment: Moment) -> dict[str, object]:
        return {
            "move": moment.ply + 1,
            "played": final.rules.number_of(moment.played),
            "better": sorted(map(final.rules.number_of, moment.better)),
            "proved": moment.proved,
        }

    return {
        "board": final.rules.name,
        "deciding": analysis.deciding and described(analysis.deciding),
        "mistakes": list(map(described, analysis.moments)),
        "lead": [round(worth.value, 2) + 0 for worth in analysis.lead],  # + 0 turns -0.0 into 0.0
    }
