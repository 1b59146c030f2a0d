"""A game's review and its remark, in words."""

from functools import partial

from bot.features.reviews.picture import Diagram, draw_diagrams
from bot.features.reviews.rules import MISSED, Remark, Topic
from bot.games.game import Game
from bot.games.text import better_moves, heading
from bot.locales.translator import Voice
from bot.pictures.canvas import Illustrated
from bot.players.person import BOT
from learner.board import Position, Side
from learner.review import Mistake, Review

MOST_MISTAKES = 3


def _sentence(voice: Voice, game: Game, mistake: Mistake, pictured: bool) -> str:
    return voice(
        f"review.{'lost' if mistake.lost else 'missed'}{'' if mistake.proved else '_maybe'}",
        number=mistake.ply + 1,
        name=voice.person(game.player(mistake.side)),
        played=voice.cell(game.rules, mistake.played),
        better=better_moves(voice, game.rules, mistake.better, pictured),
    )


def review(voice: Voice, game: Game, found: Review, reader: Side | None) -> Illustrated:
    """The picture shows the reader's own mistake, if they played and made one."""
    diagrams = [Diagram(voice("chart.final"), game.position)]
    if shown := found.turning_point(reader):
        others = [mistake for mistake in found.mistakes if mistake != shown]
        listed = sorted([*others[1 - MOST_MISTAKES :], shown])
        verdict = [_sentence(voice, game, mistake, mistake == shown) for mistake in listed]
        after = Position.after(game.rules, game.moves[: shown.ply + 1])
        diagrams.append(Diagram(voice("chart.mistake", number=shown.ply + 1), after, shown.better))
    else:
        verdict = [voice("review.flawless" if found.exact else "review.nothing_found")]
    note = voice("review.exact" if found.exact else "review.estimate")
    title = voice("review.title", board=voice.board(game.rules))
    legend = voice("chart.legend_mistake" if shown else "chart.legend")
    return Illustrated(
        "\n".join([*heading(voice, game), *verdict, voice.small(note)]),
        voice("review.alt", title=title),
        partial(draw_diagrams, title, diagrams, legend),
    )


# What the bot can say of its own moves. Said of a person's, most are something to practise.
OF_EITHER = (*MISSED.values(), Topic.FORK)
TO_PRACTISE = (*MISSED.values(), Topic.SAME_MISTAKE)
COUNTS = (Topic.BLOCKED_ALL, Topic.LENGTH)


def remark_lines(voice: Voice, game: Game) -> list[str]:
    """None for a game that has no result, or was stored before there were remarks."""
    topic, side, number = Remark.from_text(game.remark)
    if topic is None:
        return []
    person = game.player(side)
    if person.id == BOT and topic in OF_EITHER:
        return [voice.small(voice(f"remark.own.{topic}", move=number))]
    figure = {"count" if topic in COUNTS else "move": number}
    text = voice(f"remark.{topic}", name=voice.person(person), **figure)
    if topic in TO_PRACTISE:
        command = "/coach" if voice.markdown else "`tinkertoe coach`"
        text += " " + voice("remark.see_coach", command=command)
    return [voice.small(text)]
