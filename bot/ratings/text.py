"""Ratings in words: what a game counted for, and a row of a table."""

from bot.db.database import Reader
from bot.games.eligibility import Counting
from bot.games.game import Game, Status
from bot.locales.translator import Translator
from bot.ratings.leaderboards import Entry, load_entries
from bot.ratings.quotas import SAME_LEVEL, SAME_PERSON
from bot.ratings.standings import ALL_BOARDS, Ladder, Standing
from bot.runtime.clock import DAY
from learner.game.rules import Side

MEDALS = {1: "🥇", 2: "🥈", 3: "🥉"}
# As long as a Discord name can be. A page of these, escaped, fits in a message.
SHOWN_NAME = 32


def rating_lines(tr: Translator, game: Game) -> list[str]:
    """Under the state of a game, whatever its status."""
    if game.finished_at is not None and game.status not in (Status.FINISHED, Status.ABANDONED):
        return []
    if reason := _why_unrated(tr, game):
        return [tr.small(reason)]
    return [line for side, _ in game.people() for line in _change(tr, game, side)]


def _why_unrated(tr: Translator, game: Game) -> str:
    """A casual game needs no reason: its title says that it is unrated."""
    match game.eligibility.counting:
        case Counting.SAME_PERSON:
            days = SAME_PERSON.period // DAY
            return tr("unrated.same_person", games=SAME_PERSON.limit, days=days)
        case Counting.SAME_LEVEL:
            return tr("unrated.same_level", games=SAME_LEVEL.limit)
        case Counting.NOT_HERE:
            return tr("unrated.not_here")
    return ""


def _change(tr: Translator, game: Game, side: Side) -> list[str]:
    part = game.eligibility.of(side)
    if part.change is None:
        return []
    before, after, place = part.change
    line = tr("rating.change", name=tr.person(game.player(side)), old=before, new=after)
    lines = [f"{line} · #{place}" if place else line]
    # Nobody expects to gain from a loss.
    if part.no_gain and game.outcome and game.outcome.winner is not side.other:
        lines.append(tr.small(tr(f"no_gain.{part.no_gain}")))
    return lines


def shown_name(tr: Translator, name: str) -> str:
    return tr.name(name[:SHOWN_NAME]) if name else tr("ranking.someone")


def shown_rating(standing: Standing) -> str:
    return f"{standing.displayed}{'?' if standing.provisional else ''}"


def table_row(tr: Translator, entry: Entry, is_own: bool = False) -> str:
    place, name, standing = entry.place, shown_name(tr, entry.name), entry.standing
    rating = shown_rating(standing)
    record = tr("ranking.record", won=standing.won, drawn=standing.drawn, lost=standing.lost)
    if not tr.markdown:
        return f"#{place} {name} · {rating} · {record}"
    # Discord would renumber a list written as "1.", and so lose ties and later pages.
    badge = MEDALS.get(place) or tr.bold(f"#{place}")
    if is_own or place in MEDALS:
        return f"{badge} {tr.bold(name)} · {tr.bold(rating)} `{record}`{' 👈' if is_own else ''}"
    return tr.small(f"{badge} {name} · {tr.bold(rating)} · {record}")


async def season_winners(tr: Translator, reader: Reader, server: int, season: int) -> list[str]:
    """The top of a season that has just ended. Nothing, if nobody was ranked in it."""
    first = await load_entries(reader, Ladder(server, ALL_BOARDS, season), 0, len(MEDALS))
    rows = [table_row(tr, entry) for entry in first]
    return rows and [tr("ranking.podium", number=season), *rows]
