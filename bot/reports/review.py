"""A review of a finished game: a picture of it, and the move that decided it."""

from functools import partial

from bot.domain.game import Game
from bot.pictures.boards import Diagram, Mark, draw_diagrams
from bot.reports import Illustrated
from bot.reports.game import heading
from bot.reports.voice import Voice
from learner.board import Position, Side
from learner.review import Mistake, Review

MOST_MISTAKES = 3


def _marks(position: Position) -> dict[int, Mark]:
    numbered = list(enumerate(position.moves, 1))[-position.rules.memory :]
    return {cell: Mark("X" if number % 2 else "O", number) for number, cell in numbered}


def _sentence(voice: Voice, game: Game, mistake: Mistake) -> str:
    return voice(
        "review.lost" if mistake.lost else "review.missed",
        number=mistake.ply + 1,
        name=voice.person(game.player(mistake.side)),
        played=voice.cell(game.rules, mistake.played),
        better=voice.cells(game.rules, mistake.better),
    )


def review(voice: Voice, game: Game, found: Review, reader: Side | None) -> Illustrated:
    """The picture shows the reader's own mistake, if they played and made one."""
    final = game.position
    diagrams = [Diagram(voice("chart.final"), _marks(final), line=final.winning_line())]
    turning_point = found.turning_point(reader)
    if turning_point:
        others = [mistake for mistake in found.mistakes if mistake != turning_point]
        listed = sorted([*others[1 - MOST_MISTAKES :], turning_point])
        verdict = [_sentence(voice, game, mistake) for mistake in listed]
        ply, side, played, better, _ = turning_point
        marks = _marks(Position.after(game.rules, game.moves[:ply])) | {
            played: Mark(side.upper(), ply + 1)
        }
        diagrams.append(
            Diagram(voice("chart.mistake", number=ply + 1), marks, wrong=played, right=better)
        )
    else:
        verdict = [voice("review.flawless" if found.exact else "review.nothing_found")]
    note = voice("review.exact" if found.exact else "review.estimate")
    title = voice("review.title", board=voice.board(game.rules))
    legend = voice("chart.legend_mistake" if turning_point else "chart.legend")
    return Illustrated(
        "\n".join([*heading(voice, game), *verdict, voice.small(note)]),
        voice("review.alt", title=title, moves=len(game.moves)),
        partial(draw_diagrams, title, game.rules.size, diagrams, legend),
    )
