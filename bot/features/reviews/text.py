"""A game's review and its remark, in words."""

from collections.abc import Mapping
from functools import partial

from bot.features.reviews.picture import draw_review
from bot.features.reviews.rules import MISSED, Remark, Topic
from bot.games.game import Game
from bot.locales.translator import Translator
from bot.pictures.canvas import Illustrated
from bot.players.person import BOT, Person
from learner.analysis.chances import is_forked, is_open_three
from learner.analysis.review import Analysis, Moment
from learner.game.rules import Controls, Position, Rules, Side

MOST_NAMED = 3
CORNERS = {0, 2, 6, 8}
RESULTS = {1: "win", 0: "draw", -1: "loss"}
# What the bot can say of its own moves.
OF_EITHER = (*MISSED.values(), Topic.FORK)


def review_report(
    tr: Translator, final: Position, analysis: Analysis, players: Mapping[Side, Person] = {}
) -> Illustrated:
    """Without `players`, the sides go by their marks."""
    rules, moments = final.rules, analysis.moments
    colours = "discs" if rules.controls is Controls.COLUMNS else "letters"
    sides = {side: tr(f"review.side.{colours}.{side}") for side in Side}
    names = sides | {side: tr.person(person) for side, person in players.items()}
    told = [_sentence(tr, moment, names[moment.position.turn]) for moment in moments]
    for index, moment in enumerate(moments):
        if moment is not analysis.deciding:  # the heading has that one's number
            told[index] = f"{tr.bold(tr('review.at_move', move=moment.ply + 1))} · {told[index]}"
    lines = [tr.heading(_main_fact(tr, analysis)), *told[:1], *map(tr.small, told[1:])]
    certain = all(moment.proved for moment in moments) if moments else analysis.exact
    lines.append(tr.small(tr("review.proved" if certain else "review.estimate")))
    winning = {side: tr("review.winning", side=sides[side]) for side in Side}
    draw = partial(draw_review, final, analysis, winning)
    return Illustrated("\n".join(lines), tr("review.alt"), draw)


def _main_fact(tr: Translator, analysis: Analysis) -> str:
    if deciding := analysis.deciding:
        key = "review.decided" if deciding.proved else "review.probably_decided"
        return tr(key, move=deciding.ply + 1)
    if analysis.moments:
        return tr("review.lessons", count=len(analysis.moments))
    return tr("review.flawless" if analysis.exact else "review.nothing_found")


def _sentence(tr: Translator, moment: Moment, name: str) -> str:
    rules = moment.position.rules
    played = tr("review.played", name=name, played=name_moves(tr, rules, [moment.played]))
    if moment.proved or moment.passed_up:
        advice = f"review.keeps.{RESULTS[moment.kept]}"
    else:
        advice = "review.probably_wins" if moment.kept == 1 else "review.probably_better"
    better = tr(advice, better=name_moves(tr, rules, moment.better))
    return f"{played} {_fault(tr, moment)} {better}"


def _fault(tr: Translator, moment: Moment) -> str:
    if moment.passed_up:
        return tr("review.passed_up", count=moment.passed_up)
    if moment.allowed == 2:
        after = moment.position.play(moment.played)
        forks = list(filter(is_forked, map(after.play, after.options())))
        if forks:
            return tr("review.open_three" if any(map(is_open_three, forks)) else "review.fork")
    if moment.allowed:
        return tr("review.allowed", count=moment.allowed)
    kind = "lost" if moment.lost else "missed"
    return tr(f"review.slow.{kind}" if moment.proved else f"review.slow.probably_{kind}")


def name_moves(tr: Translator, rules: Rules, cells: list[int]) -> str:
    """Columns count from 1 in the terminal too, as they do on solver sites."""
    if rules.controls is Controls.COLUMNS:
        columns = sorted(str(rules.number_of(cell) + 1) for cell in cells)
        return tr("place.column", column=_either(tr, columns))
    if rules.cells == 9:
        corners = CORNERS if set(cells) >= CORNERS else set()
        names = [tr(f"review.cell.{cell}") for cell in cells if cell not in corners]
        return _either(tr, [tr("review.corner"), *names] if corners else names)
    names = [tr.cell(rules, cell) for cell in cells[:MOST_NAMED]]
    more = [tr("review.more", count=len(cells) - MOST_NAMED)] if len(cells) > MOST_NAMED else []
    return "; ".join(names + more)


def _either(tr: Translator, names: list[str]) -> str:
    *some, last = names
    return tr("review.either", some=", ".join(some), last=last) if some else last


def remark_lines(tr: Translator, game: Game) -> list[str]:
    """None where there is nothing to say."""
    topic, side, number = Remark.of(game)
    if topic is None:
        return []
    person = game.player(side)
    if person.id == BOT and topic in OF_EITHER:
        return [tr.small(tr(f"remark.own.{topic}", move=number))]
    figure = {"count" if topic is Topic.BLOCKED_ALL else "move": number}
    return [tr.small(tr(f"remark.{topic}", name=tr.person(person), **figure))]
