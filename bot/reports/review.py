"""A review of a finished game: a picture of it, and the move that decided it."""

from functools import partial

from bot.domain.game import Game
from bot.pictures.diagrams import Diagram, draw_diagrams
from bot.reports import Illustrated
from bot.reports.game import heading
from bot.reports.voice import Voice
from learner.board import Position, Rules, Side
from learner.review import Mistake, Review

MOST_MISTAKES = 3


def better_moves(voice: Voice, rules: Rules, cells: list[int], pictured: bool = False) -> str:
    """Never a list: the cells' common name, or else one of them."""
    corners = {0, rules.columns - 1, rules.cells - rules.columns, rules.cells - 1}
    if corners <= set(cells):
        return voice("review.any_corner")
    if len(cells) > 1 and pictured:
        return voice("review.any_tick")
    return voice.cell(rules, cells[0])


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
