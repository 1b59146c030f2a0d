"""A game's review and its remark, in words."""

from functools import partial

from bot.features.reviews.picture import Diagram, draw_diagrams
from bot.features.reviews.rules import MISSED, Remark, Topic
from bot.games.game import Game
from bot.games.text import better_moves, heading
from bot.locales.translator import Translator
from bot.pictures.canvas import Illustrated
from bot.players.person import BOT
from learner.board import Position, Side
from learner.review import Mistake, Review

MOST_MISTAKES = 3


def _sentence(tr: Translator, game: Game, mistake: Mistake, pictured: bool) -> str:
    return tr(
        f"review.{'lost' if mistake.lost else 'missed'}{'' if mistake.proved else '_maybe'}",
        number=mistake.ply + 1,
        name=tr.person(game.player(mistake.side)),
        played=tr.cell(game.rules, mistake.played),
        better=better_moves(tr, game.rules, mistake.better, pictured),
    )


def review(tr: Translator, game: Game, found: Review, reader: Side | None) -> Illustrated:
    """The picture shows the reader's own mistake, if they played and made one."""
    diagrams = [Diagram(tr("chart.final"), game.position)]
    if shown := found.turning_point(reader):
        others = [mistake for mistake in found.mistakes if mistake != shown]
        listed = sorted([*others[1 - MOST_MISTAKES :], shown])
        verdict = [_sentence(tr, game, mistake, mistake == shown) for mistake in listed]
        after = Position.after(game.rules, game.moves[: shown.ply + 1])
        diagrams.append(Diagram(tr("chart.mistake", number=shown.ply + 1), after, shown.better))
    else:
        verdict = [tr("review.flawless" if found.exact else "review.nothing_found")]
    note = tr("review.exact" if found.exact else "review.estimate")
    title = tr("review.title", board=tr.board(game.rules))
    legend = tr("chart.legend_mistake" if shown else "chart.legend")
    return Illustrated(
        "\n".join([*heading(tr, game), *verdict, tr.small(note)]),
        tr("review.alt", title=title),
        partial(draw_diagrams, title, diagrams, legend),
    )


# What the bot can say of its own moves. Said of a person's, most are something to practise.
OF_EITHER = (*MISSED.values(), Topic.FORK)
TO_PRACTISE = (*MISSED.values(), Topic.SAME_MISTAKE)
COUNTS = (Topic.BLOCKED_ALL, Topic.LENGTH)


def remark_lines(tr: Translator, game: Game) -> list[str]:
    """None for a game that has no result, or was stored before there were remarks."""
    topic, side, number = Remark.from_text(game.remark)
    if topic is None:
        return []
    person = game.player(side)
    if person.id == BOT and topic in OF_EITHER:
        return [tr.small(tr(f"remark.own.{topic}", move=number))]
    figure = {"count" if topic in COUNTS else "move": number}
    text = tr(f"remark.{topic}", name=tr.person(person), **figure)
    if topic in TO_PRACTISE:
        command = "/coach" if tr.markdown else "`tinkertoe coach`"
        text += " " + tr("remark.see_coach", command=command)
    return [tr.small(text)]
