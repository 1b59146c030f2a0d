"""Ratings in words: what a game counted for, and a row of a table."""

from collections.abc import Iterable
from itertools import accumulate

from bot.db.database import Reader
from bot.games.eligibility import Counting
from bot.games.game import Game, Status
from bot.locales.translator import Translator
from bot.players.person import DELETED, Person, told_apart
from bot.ratings.leaderboards import Entry, load_podium
from bot.ratings.quotas import SAME_LEVEL, SAME_PERSON
from bot.ratings.standings import ALL_BOARDS, Ladder
from bot.ratings.store import GONE
from bot.runtime.clock import DAY
from learner.game.rules import Side

MEDALS = {1: "🥇", 2: "🥈", 3: "🥉"}
# As long as a Discord name can be. A page of these, escaped, fits in a message.
SHOWN_NAME = 32
# Characters for the names of those who share a place.
SHARED_PLACE = 600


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


def plain_names(tr: Translator, people: Iterable[Person]) -> dict[str, str]:
    """By id: names that can be told from each other, and are not yet escaped."""
    cut = {person.id: person._replace(name=person.name[:SHOWN_NAME]) for person in people}
    names = {each.id: each.name for each in told_apart([p for p in cut.values() if p.name])}
    deleted = {key for key in cut if key == DELETED or key.startswith(GONE)}
    return {
        key: names.get(key) or tr("player.deleted" if key in deleted else "ranking.someone")
        for key in cut
    }


def shown_figure(entry: Entry) -> str:
    if entry.standing is None:
        return f"+{entry.figure}"
    return f"{entry.figure}{'?' if entry.provisional else ''}"


def table_row(tr: Translator, entry: Entry, name: str, is_own: bool = False) -> str:
    """A row with no place is a guest's."""
    place, name, figure = entry.place, tr.name(name), tr.bold(shown_figure(entry))
    if standing := entry.standing:
        detail = tr("ranking.record", won=standing.won, drawn=standing.drawn, lost=standing.lost)
    else:
        detail = tr("ranking.new") if entry.provisional else ""
    plain = " · ".join(filter(None, (name, figure, detail)))
    if not tr.markdown:
        return f"#{place} {plain}" if place else f"-  {plain}"
    # Discord would renumber a list written as "1.", and so lose ties and later pages.
    badge = MEDALS.get(place) or (tr.bold(f"#{place}") if place else "🤖")
    if is_own or place <= len(MEDALS):
        row = f"{badge} {tr.bold(name)} · {figure}{detail and f' `{detail}`'}"
        return f"{row} 👈" if is_own else row
    return tr.small(f"{badge} {plain}")


def sharing(tr: Translator, people: list[Person]) -> str:
    """The names of those who share a place: all of them, unless no message could hold them."""
    names = list(map(tr.name, plain_names(tr, people).values()))
    fitting = sum(end <= SHARED_PLACE for end in accumulate(len(name) + 2 for name in names))
    more = [tr("ranking.more", others=len(names) - fitting)] if names[fitting:] else []
    return ", ".join(names[:fitting] + more)


async def season_winners(tr: Translator, reader: Reader, server: int, season: int) -> list[str]:
    """The top of a season that has just ended. Nothing, if nobody scored in it."""
    podium = await load_podium(reader, Ladder(server, ALL_BOARDS, season))
    rows = []
    for place, entries in podium.items():
        names = sharing(tr, [entry.person for entry in entries])
        rows.append(f"{MEDALS[place]} {tr.bold(names)} · {shown_figure(entries[0])}")
    return rows and [tr("ranking.podium", number=season), *rows]
