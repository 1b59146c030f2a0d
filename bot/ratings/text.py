"""Ratings in words: what a game counted for, and a row of a table."""

from bot.db.database import Reader
from bot.games.eligibility import Counting
from bot.games.game import Game, Status
from bot.locales.translator import Voice
from bot.ratings.leaderboards import Entry, load_entries
from bot.ratings.quotas import SAME_LEVEL, SAME_PERSON
from bot.ratings.standings import ALL_BOARDS, Ladder, Standing
from bot.runtime.clock import DAY
from learner.board import Side
from learner.brain import Level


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


PODIUM = 3
# As long as a Discord name can be. A page of these, escaped, fits in a message.
SHOWN_NAME = 32


def shown_name(voice: Voice, name: str) -> str:
    return voice.name(name[:SHOWN_NAME]) if name else voice("ranking.someone")


def figure(standing: Standing) -> str:
    return f"{standing.figure}{'?' if standing.provisional else ''}"


def table_row(voice: Voice, entry: Entry) -> str:
    place, name, standing = entry
    record = voice("ranking.record", won=standing.won, drawn=standing.drawn, lost=standing.lost)
    # Discord would renumber a list written as "1.", and so lose ties and later pages.
    return f"#{place} {voice.bold(shown_name(voice, name))} · {figure(standing)} · {record}"


async def season_winners(voice: Voice, reader: Reader, server: int, season: int) -> list[str]:
    """The top of a season that has just ended. Nothing, if nobody was ranked in it."""
    ladder = Ladder(server, ALL_BOARDS, season)
    rows = [table_row(voice, entry) for entry in await load_entries(reader, ladder, 0, PODIUM)]
    return rows and [voice("ranking.podium", number=season), *rows]
