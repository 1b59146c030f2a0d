"""What a game counts for, in words."""

from bot.domain.fairness import SAME_LEVEL, SAME_PERSON
from bot.domain.game import Game, Status
from bot.domain.stakes import Counting
from bot.reports.voice import Voice
from bot.runtime.clock import DAY
from learner.board import Side
from learner.brain import Level


def stakes_tags(voice: Voice, game: Game) -> list[str]:
    """For the heading."""
    rated = game.rated and game.stakes.counting in (None, Counting.RATED)
    return [] if rated else [voice("game.unrated")]


def stakes_lines(voice: Voice, game: Game) -> list[str]:
    """Under the state of a game, whatever its status."""
    if game.finished_at is not None and game.status not in (Status.FINISHED, Status.ABANDONED):
        return []
    if reason := _why_unrated(voice, game):
        return [voice.small(reason)]
    return [line for side, _ in game.people() for line in _change(voice, game, side)]


def _why_unrated(voice: Voice, game: Game) -> str:
    match game.stakes.counting:
        case Counting.CASUAL:
            return voice("unrated.easy" if game.level is Level.EASY else "unrated.practice")
        case Counting.SAME_PERSON:
            days = SAME_PERSON.period // DAY
            return voice("unrated.same_person", games=SAME_PERSON.limit, days=days)
        case Counting.SAME_LEVEL:
            return voice("unrated.same_level", games=SAME_LEVEL.limit)
        case Counting.NOT_HERE:
            return voice("unrated.not_here")
    return ""


def _change(voice: Voice, game: Game, side: Side) -> list[str]:
    stake = game.stakes.of(side)
    if stake.change is None:
        return []
    before, after, place = stake.change
    line = voice("rating.change", name=voice.person(game.player(side)), old=before, new=after)
    lines = [f"{line} · #{place}" if place else line]
    # Nobody expects to gain from a loss.
    if stake.no_gain and game.outcome and game.outcome.winner is not side.other:
        lines.append(voice.small(voice(f"no_gain.{stake.no_gain}")))
    return lines
