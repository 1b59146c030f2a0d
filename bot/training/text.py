"""How far training has got, for hosts: in the terminal and the log."""

from bot.db.database import Reader
from bot.training.checkpoints import CandidateMetadata, ChampionMetadata, ClassicMetadata
from bot.training.store import Kind, peek_metadata
from learner.game.rules import BOARDS


def games(count: int) -> str:
    return "1 game" if count == 1 else f"{count:,} games"


def describe_champion(metadata: ChampionMetadata) -> str:
    after = f"after {games(metadata.trained)}"
    if metadata.people_games:
        after += f" of its own and {metadata.people_games:,} of people's"
    if metadata.counterexamples == 0:
        return f"{after}, its check found no way to beat master"
    if metadata.counterexamples:
        ways = "1 way" if metadata.counterexamples == 1 else f"{metadata.counterexamples:,} ways"
        return f"{after}, its check found at least {ways} to beat master"
    if metadata.score is not None:
        return f"{after}, it scored {metadata.score:.1%} in a match with the version before"
    return "blank, from a reset"


def describe_classic(metadata: ClassicMetadata) -> str:
    people = metadata.people_games - metadata.people_games_at_reset
    trained = f"trained for {games(metadata.trained)}" if metadata.trained else "no training"
    return f"{trained}, and learned from {games(people)} with people"


async def learning_summary(reader: Reader) -> str:
    """One clause for the log. It loads no weights."""
    people, alone, weak = 0, 0, []
    for name, rules in BOARDS.items():
        classic = await peek_metadata(reader, rules, Kind.CLASSIC, ClassicMetadata)
        people += classic.people_games - classic.people_games_at_reset
        alone += (await peek_metadata(reader, rules, Kind.CANDIDATE, CandidateMetadata)).trained
        if not (await peek_metadata(reader, rules, Kind.CHAMPION, ChampionMetadata)).is_strong:
            weak.append(name)
    state = f"still learning {', '.join(weak)}" if weak else "strong on every board"
    return f"learned from {games(people)} with people and {alone:,} of self-play; {state}"
