"""How far training has got, for hosts: in the terminal and the log."""

from bot.db.database import Reader
from bot.training.checkpoints import ClassicNotes, DraftNotes, SafeNotes
from bot.training.store import Kind, peek_notes
from learner.board import BOARDS


def games(count: int) -> str:
    return f"{count:,} game{'s' * (count != 1)}"


def describe_safe(notes: SafeNotes) -> str:
    after = f"after {games(notes.trained)}"
    if notes.holes == 0:
        return f"{after}, the audit found no holes (ways to beat master)"
    if notes.holes:
        found = "1 hole (a way" if notes.holes == 1 else f"{notes.holes:,} holes (ways"
        return f"{after}, the audit found at least {found} to beat master)"
    if notes.score is not None:
        return f"{after}, it scored {notes.score:.1%} in a match with the version before"
    return "blank, from a reset"


def describe_classic(notes: ClassicNotes) -> str:
    people = notes.lessons - notes.lessons_at_reset
    trained = f"trained for {games(notes.trained)}" if notes.trained else "no training"
    return f"{trained}, and learned from {games(people)} with people"


async def learning_summary(reader: Reader) -> str:
    """One clause for the log. It loads no weights."""
    people, alone, weak = 0, 0, []
    for name, rules in BOARDS.items():
        classic = await peek_notes(reader, rules, Kind.CLASSIC, ClassicNotes)
        people += classic.lessons - classic.lessons_at_reset
        alone += (await peek_notes(reader, rules, Kind.DRAFT, DraftNotes)).trained
        if not (await peek_notes(reader, rules, Kind.SAFE, SafeNotes)).is_strong:
            weak.append(name)
    state = f"still learning {', '.join(weak)}" if weak else "strong on every board"
    return f"learned from {games(people)} with people and {alone:,} of self-play; {state}"
