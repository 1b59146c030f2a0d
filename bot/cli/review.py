"""`tinkertoe review`: games from anywhere, judged with the stored weights."""

import json
from argparse import Namespace

from bot.cli.streams import read_line, save_picture
from bot.db.schema import open_database
from bot.errors import UsageError
from bot.features.reviews.text import deciding_move, replay_report, review_report
from bot.locales.translator import Translator
from bot.runtime.config import Settings
from bot.training.in_play import WeightsInPlay
from learner.analysis.review import Moment, Review, review_game
from learner.game.notation import counts_from_one, parse_game
from learner.game.rules import BOARDS, Position


async def review(settings: Settings, arguments: Namespace) -> None:
    in_play = WeightsInPlay()
    async with open_database(settings, or_empty=True) as database:
        await in_play.refresh(database)
    if arguments.game is not None:
        try:
            final = _game(arguments.game, arguments.board)
        except ValueError as error:
            raise UsageError(str(error)) from None
        return _answer(final, in_play, arguments)
    while True:
        try:
            line = read_line()
            if line is None:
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
    review = review_game(final, network=in_play.network(final.rules))
    tr = Translator()
    report = review_report(tr, review)
    print(json.dumps(_figures(review)) if arguments.json else report.text, flush=True)
    if arguments.out:
        if arguments.out.suffix.lower() == ".gif":
            report = replay_report(tr, final, *deciding_move(review))
        save_picture(arguments.out, report.draw())


def _figures(review: Review) -> dict[str, object]:
    rules = review.final.rules

    def described(moment: Moment) -> dict[str, object]:
        proved = review.deciding_is_proved if moment is review.deciding else moment.proved
        return {
            "move": moment.ply + 1,
            "played": rules.number_of(moment.played),
            "better": sorted(map(rules.number_of, moment.better)),
            "proved": proved,
        }

    return {
        "board": rules.name,
        "deciding": review.deciding and described(review.deciding),
        "mistakes": list(map(described, review.moments)),
        "lead": [round(value.score, 2) + 0 for value in review.lead],  # + 0 turns -0.0 into 0.0
    }
