"""Puzzles in words, and the picture of a solution."""

from collections.abc import Sequence
from functools import partial

from bot.db.database import Reader
from bot.features.puzzles.service import Progress
from bot.features.puzzles.store import State, load_attempt, server_streak
from bot.games.commentary import ages_note, allows, answer, name_moves, tried_and_answered
from bot.locales.translator import Translator, countdown
from bot.pictures.canvas import MARGIN, Canvas, Illustrated
from bot.pictures.diagram import Grid, draw_board
from bot.players.person import Person
from bot.runtime.clock import DAY
from learner.analysis.puzzles import Explanation, Puzzle
from learner.game.rules import Position


async def streak_lines(tr: Translator, reader: Reader, player: str, now: int) -> list[str]:
    attempt = await load_attempt(reader, player)
    streak, best = attempt.streak_on(now // DAY), attempt.best_streak
    return [tr("stats.puzzles", streak=streak, best=best)] if best else []


async def recap_lines(
    tr: Translator, reader: Reader, server: int, since: int, until: int
) -> list[str]:
    streak = await server_streak(reader, server, until // DAY)
    return [tr("puzzle.server_streak", count=streak)] if streak else []


def task_lines(tr: Translator, puzzle: Puzzle, under_way: bool = False) -> list[str]:
    position, left = puzzle
    if position.outcome:
        return [tr.heading(tr("puzzle.solved"))]
    if under_way:
        lines = [tr.heading(tr("puzzle.right", count=left)), answer(tr, position)]
    else:
        mark = tr.mark(position.rules, position.turn)
        lines = [tr.heading(tr("puzzle.task", mark=mark, count=left))]
    return [*lines, *ages_note(tr, position)]


def solution(tr: Translator, puzzle: Puzzle, wrong: int | None, found: Explanation) -> Illustrated:
    """Why the `wrong` move fails, and then the moves that win."""
    start, left = puzzle
    line, reply, loses_in = found
    rules, marks = start.rules, (start.turn, start.turn.other)
    told = [tr.heading(tr("puzzle.loses") if loses_in else tr("puzzle.failed", count=left))]
    if wrong is not None and reply is not None:
        after = start.play(wrong)
        why = allows(tr, after, loses_in) if loses_in else ""
        told.append(tried_and_answered(tr, after, why, reply))
    told.append(tr("puzzle.instead"))
    for number, cell in enumerate(line):
        told.append(
            f"{number + 1}. {tr.mark(rules, marks[number % 2])} {name_moves(tr, rules, cell)}"
        )
    return Illustrated("\n".join(told), tr("puzzle.solution"), partial(_draw_solution, start, line))


def _draw_solution(start: Position, line: Sequence[int]) -> bytes:
    canvas = Canvas(Grid(start.rules).bottom + MARGIN)
    draw_board(canvas, Position(start.rules, [*start.moves, *line]), skipped=len(start.moves))
    return canvas.png()


def daily_notes(tr: Translator, progress: Progress, now: int) -> list[str]:
    daily, attempt = progress
    if attempt.state is State.OPEN:
        notes = [tr("puzzle.daily", board=tr.board(daily.puzzle.position.rules))]
        if daily.from_people:
            notes.append(tr("puzzle.from_people"))
    else:
        midnight = (daily.day + 1) * DAY
        when = countdown(midnight)
        notes = [tr("puzzle.next" if now < midnight else "puzzle.next_is_here", when=when)]
    if attempt.best_streak:
        notes.append(tr("puzzle.streak", count=attempt.streak, best=attempt.best_streak))
    return list(map(tr.small, notes))


def boast(tr: Translator, person: Person, progress: Progress) -> list[str]:
    """A solved puzzle, for the channel. It shows neither the position nor a move."""
    start, moves_to_win = progress.daily.puzzle
    return [
        tr.heading(f"🧩 {tr('puzzle.title', moves=moves_to_win)} · {tr.board_name(start.rules)}"),
        tr("puzzle.shared", name=tr.person(person), count=progress.attempt.streak),
    ]
