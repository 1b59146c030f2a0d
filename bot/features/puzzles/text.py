"""Puzzles in words, and the picture of a solution."""

from collections.abc import Sequence
from functools import partial

from bot.db.database import Reader
from bot.features.puzzles.service import Progress
from bot.features.puzzles.store import State, load_attempt
from bot.games.text import leaving_note, special_rules
from bot.locales.translator import Translator, countdown
from bot.pictures.canvas import MARGIN, Canvas, Illustrated
from bot.pictures.diagram import Grid, draw_board
from bot.players.person import Person
from bot.runtime.clock import DAY
from learner.analysis.puzzles import Puzzle
from learner.game.rules import Position


async def streak_lines(tr: Translator, reader: Reader, player: str, now: int) -> list[str]:
    attempt = await load_attempt(reader, player)
    streak, best = attempt.streak_on(now // DAY), attempt.best_streak
    return [tr("stats.puzzles", streak=streak, best=best)] if best else []


def task_lines(tr: Translator, puzzle: Puzzle) -> list[str]:
    position, left = puzzle
    if position.outcome:
        return [tr.heading(tr("puzzle.solved"))]
    task = tr("puzzle.task", mark=tr.mark(position.rules, position.turn), count=left)
    rules = map(tr.small, special_rules(tr, position.rules))
    return [tr.heading(task), *leaving_note(tr, position), *rules]


def solution(tr: Translator, start: Position, line: Sequence[int]) -> Illustrated:
    rules, marks = start.rules, (start.turn, start.turn.other)
    moves = [
        f"{number + 1}. {tr.mark(rules, marks[number % 2])} {tr.cell(rules, cell)}"
        for number, cell in enumerate(line)
    ]
    text = "\n".join([tr.heading(tr("puzzle.failed")), *moves])
    return Illustrated(text, tr("puzzle.solution"), partial(_draw_solution, start, line))


def _draw_solution(start: Position, line: Sequence[int]) -> bytes:
    canvas = Canvas(Grid(start.rules).bottom + MARGIN)
    draw_board(canvas, Position(start.rules, [*start.moves, *line]), skipped=len(start.moves))
    return canvas.png()


def daily_notes(tr: Translator, progress: Progress, now: int) -> list[str]:
    daily, attempt, _ = progress
    if attempt.state is State.OPEN:
        notes = [tr("puzzle.daily", board=tr.board(daily.puzzle.position.rules))]
        notes += [tr("puzzle.from_people")] if daily.from_people else []
    else:
        midnight = (daily.day + 1) * DAY
        when = countdown(midnight)
        notes = [tr("puzzle.next" if now < midnight else "puzzle.next_is_here", when=when)]
    if attempt.best_streak:
        notes.append(tr("puzzle.streak", count=attempt.streak, best=attempt.best_streak))
    return list(map(tr.small, notes))


def boast(tr: Translator, person: Person, progress: Progress) -> list[str]:
    """It shows neither the position nor a move."""
    start, moves_to_win = progress.daily.puzzle
    return [
        tr.heading(f"🧩 {tr('puzzle.title', moves=moves_to_win)} · {tr.board_name(start.rules)}"),
        tr("puzzle.shared", name=tr.person(person), count=progress.attempt.streak),
    ]
