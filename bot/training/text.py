"""How far training has got, for hosts: in the terminal and the log."""

from bot.db.database import Reader
from bot.training.checkpoints import ClassicMetadata, DraftMetadata, SafeMetadata
from bot.training.store import Kind, peek_metadata
from learner.game.rules import BOARDS


def games(count: int) -> str:
    return f"{count:,} game{'s' * (count != 1)}"


def describe_safe(metadata: SafeMetadata) -> str:
    after = f"after {games(metadata.trained)}"
    if metadata.holes == 0:
        return f"{after}, the audit found no holes (ways to beat master)"
    if metadata.holes:
        found = "1 hole (a way" if metadata.holes == 1 else f"{metadata.holes:,} holes (ways"
        return f"{after}, the audit found at least {found} to beat master)"
    if metadata.score is not None:
        return f"{after}, it scored {metadata.score:.1%} in a match with the version before"
    return "blank, from a reset"


def describe_classic(metadata: ClassicMetadata) -> str:
    people = metadata.lessons - metadata.lessons_at_reset
    trained = f"trained for {games(metadata.trained)}" if metadata.trained else "no training"
    return f"{trained}, and learned from {games(people)} with people"


async def learning_summary(reader: Reader) -> str:
    """One clause for the log. It loads no weights."""
    people, alone, weak = 0, 0, []
    for name, rules in BOARDS.items():
        classic = await peek_metadata(reader, rules, Kind.CLASSIC, ClassicMetadata)
        people += classic.lessons - classic.lessons_at_reset
        alone += (await peek_metadata(reader, rules, Kind.DRAFT, DraftMetadata)).trained
        if not (await peek_metadata(reader, rules, Kind.SAFE, SafeMetadata)).is_strong:
            weak.append(name)
    state = f"still learning {', '.join(weak)}" if weak else "strong on every board"
    return f"learned from {games(people)} with people and {alone:,} of self-play; {state}"
