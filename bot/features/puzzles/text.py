"""The daily puzzle, in words."""

from bot.db.database import Reader
from bot.features.puzzles.service import Progress
from bot.features.puzzles.store import State, load_attempt
from bot.games.text import better_moves, leaving_note, special_rules
from bot.locales.translator import Translator
from bot.players.person import Person
from bot.runtime.clock import DAY, SECOND


async def streak_lines(tr: Translator, reader: Reader, player: str, now: int) -> list[str]:
    attempt = await load_attempt(reader, player)
    streak, best = attempt.streak_on(now // DAY), attempt.best_streak
    return [tr("stats.puzzles", streak=streak, best=best)] if best else []


def _title(tr: Translator, progress: Progress) -> str:
    start, moves_to_win = progress.daily.puzzle
    return f"{tr.bold(tr('puzzle.title', moves=moves_to_win))} · {tr.board(start.rules)}"


def puzzle_lines(tr: Translator, progress: Progress, now: int) -> list[str]:
    daily, attempt, right = progress
    position, moves_left = progress.remaining
    rules = position.rules
    lines = [
        _title(tr, progress),
        tr("puzzle.from_people" if daily.from_people else "puzzle.invented"),
    ]
    if attempt.state is State.OPEN:
        task = tr("puzzle.task", mark=tr.mark(rules, position.turn), count=moves_left)
        lines += [*special_rules(tr, rules), *leaving_note(tr, position), tr.bold(task)]
    else:
        better = better_moves(tr, rules, list(right)) if right else ""
        lines.append(tr.bold(tr(f"puzzle.{attempt.state}", better=better)))
        midnight = (daily.day + 1) * DAY
        when = f"<t:{midnight // SECOND}:R>"
        lines.append(tr("puzzle.next" if now < midnight else "puzzle.next_is_here", when=when))
    streak = tr("puzzle.streak", count=attempt.streak, best=attempt.best_streak)
    return [*lines, tr.small(streak)]


def boast(tr: Translator, person: Person, progress: Progress) -> str:
    """It shows neither the position nor a move."""
    solved = tr("puzzle.shared", name=tr.person(person), count=progress.attempt.streak)
    return f"🧩 {_title(tr, progress)}\n{solved}"
