"""`tinkertoe coach`."""

import json
from argparse import Namespace

from bot.cli.rankings import chosen_player
from bot.db.schema import open_database
from bot.features.coach.service import advise
from bot.features.coach.store import count_played
from bot.features.coach.text import advice_lines
from bot.games.store import recent_games_of
from bot.locales.translator import Translator
from bot.players.person import EVERYWHERE, clean_name
from bot.runtime.config import Settings
from bot.runtime.workers import run_here
from bot.training.in_play import WeightsInPlay
from bot.training.network_runner import NetworkRunner
from learner.analysis.coach import Count, Finding
from learner.game.rules import BOARDS, Rules


async def coach(settings: Settings, arguments: Namespace) -> None:
    async with open_database(settings) as database:
        player = await chosen_player(database, arguments.player)
        last = await recent_games_of(database, player, EVERYWHERE, 1)
        rules = BOARDS.get(arguments.board) or (last[0].rules if last else BOARDS["3x3"])
        in_play = WeightsInPlay([rules])
        await in_play.refresh(database)
        advice = await advise(database, NetworkRunner(run_here, in_play), player, rules)
        if not arguments.json:
            name = clean_name(arguments.player or player)
            print(*advice_lines(Translator(), advice, name), sep="\n")
            return
        findings = advice.findings
        figures = {
            "board": rules.name,
            "games": await count_played(database, player, rules),
            "examined": advice.games,
            "blind_spots": [_figures(rules, f) for f in findings if f.blind_spot],
            "improved": [_figures(rules, f) for f in findings if f.earlier],
            "counts": [_figures(rules, f) for f in findings],
        }
        print(json.dumps(figures))


def _figures(rules: Rules, finding: Finding) -> dict[str, object]:
    def counted(count: Count) -> dict[str, object]:
        return {"missed": count.missed, "of": count.of}

    skill, own, others, _, earlier, opening = finding
    figures = {"kind": skill, **counted(own), "others": others and counted(others)}
    if earlier:
        figures["earlier"] = counted(earlier)
    if opening:
        figures |= {"side": opening.side, "move": rules.number_of(opening.cell)}
    return figures
