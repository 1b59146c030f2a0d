"""The daily puzzle, in words."""

from bot.db.database import Reader
from bot.features.puzzles.service import Progress
from bot.features.puzzles.store import State, load_attempt
from bot.games.text import better_moves, leaving_note, special_rules
from bot.locales.translator import Voice
from bot.players.person import Person
from bot.runtime.clock import DAY, SECOND


async def streak_lines(voice: Voice, reader: Reader, player: str, now: int) -> list[str]:
    attempt = await load_attempt(reader, player)
    streak, best = attempt.streak_on(now // DAY), attempt.best_streak
    return [voice("stats.puzzles", streak=streak, best=best)] if best else []


def _title(voice: Voice, progress: Progress) -> str:
    start, moves_to_win = progress.daily.puzzle
    return f"{voice.bold(voice('puzzle.title', moves=moves_to_win))} · {voice.board(start.rules)}"


def puzzle_lines(voice: Voice, progress: Progress, now: int) -> list[str]:
    daily, attempt, right = progress
    position, moves_left = progress.remaining
    rules = position.rules
    lines = [
        _title(voice, progress),
        voice("puzzle.from_people" if daily.from_people else "puzzle.invented"),
    ]
    if attempt.state is State.OPEN:
        task = voice("puzzle.task", mark=voice.mark(rules, position.turn), count=moves_left)
        lines += [*special_rules(voice, rules), *leaving_note(voice, position), voice.bold(task)]
    else:
        better = better_moves(voice, rules, list(right)) if right else ""
        lines.append(voice.bold(voice(f"puzzle.{attempt.state}", better=better)))
        midnight = (daily.day + 1) * DAY
        when = f"<t:{midnight // SECOND}:R>"
        lines.append(voice("puzzle.next" if now < midnight else "puzzle.next_is_here", when=when))
    streak = voice("puzzle.streak", count=attempt.streak, best=attempt.best_streak)
    return [*lines, voice.small(streak)]


def boast(voice: Voice, person: Person, progress: Progress) -> str:
    """It shows neither the position nor a move."""
    solved = voice("puzzle.shared", name=voice.person(person), count=progress.attempt.streak)
    return f"🧩 {_title(voice, progress)}\n{solved}"
