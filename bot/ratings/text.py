"""Ratings in words: what a game counted for, and the names and figures on a table."""

from collections.abc import Iterable
from itertools import accumulate

from bot.db.database import Reader
from bot.games.eligibility import Counting
from bot.games.game import NO_ROUTE, Game, Status
from bot.locales.translator import Translator
from bot.players.person import DELETED, EVERYWHERE, Person, told_apart
from bot.ratings.leaderboards import Entry, load_medallists
from bot.ratings.quotas import SAME_LEVEL, SAME_PERSON
from bot.ratings.rules import SEASON
from bot.ratings.standings import ALL_BOARDS, Ladder
from bot.ratings.store import GONE
from bot.runtime.clock import DAY
from learner.game.rules import Side

MEDALS = {1: "🥇", 2: "🥈", 3: "🥉"}
# As long as a Discord name can be. A page of these, escaped, fits in a message.
SHOWN_NAME = 32
# The most characters, and the most names, for those who share a place.
SHARED_PLACE, MOST_SHARING = 600, 50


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
    values = {"name": tr.person(game.player(side)), "old": before, "new": after}
    if season := game.annotation(SEASON):
        line = tr("rating.change_in_season", season=season, **values)
    elif game.place.server == EVERYWHERE and game.place.route != NO_ROUTE:
        line = tr("rating.change_global", **values)
    else:
        line = tr("rating.change", **values)
    if place:
        line += f" · #{place}"
    reason = _why_it_moved(tr, game, side, after - before)
    return [line, tr.small(reason)] if reason else [line]


def _why_it_moved(tr: Translator, game: Game, side: Side, gain: int) -> str:
    """Only where a player would wonder: after a draw, or if the rating stayed as it was."""
    if not game.outcome:
        return ""
    result, no_gain = game.outcome.value_for(side), game.eligibility.of(side).no_gain
    if no_gain and result >= 0:
        return tr(f"no_gain.{no_gain}")
    if gain == 0:
        return tr("rating.allowed_for_loss" if result < 0 else "rating.as_expected")
    if result == 0:
        return tr("rating.draw_raises" if gain > 0 else "rating.draw_lowers")
    return ""


def plain_names(tr: Translator, people: Iterable[Person]) -> dict[str, str]:
    """By id: names that can be told from each other, and are not yet escaped."""
    cut = {person.id: person._replace(name=person.name[:SHOWN_NAME]) for person in people}
    named = told_apart([person for person in cut.values() if person.name])
    names = {}
    for key in cut:
        has_deleted = key == DELETED or key.startswith(GONE)
        names[key] = tr("player.deleted" if has_deleted else "ranking.someone")
    return names | {person.id: person.name for person in named}


def shown_figure(entry: Entry) -> str:
    if entry.standing is None:
        return f"+{entry.figure}"
    return f"{entry.figure}?" if entry.standing.provisional else str(entry.figure)


def sharing(tr: Translator, people: list[Person]) -> str:
    """The names of those who share a place: all of them, unless no message could hold them."""
    names = [tr.name(name) for name in plain_names(tr, people[:MOST_SHARING]).values()]
    ends = accumulate(len(name) + len(", ") for name in names)
    shown = names[: sum(end <= SHARED_PLACE for end in ends)]
    if len(shown) < len(people):
        shown.append(tr("ranking.more", others=len(people) - len(shown)))
    return ", ".join(shown)


async def season_winners(tr: Translator, reader: Reader, server: int, season: int) -> list[str]:
    """The medals of a season that has ended. Nothing, if nobody won or drew in it."""
    medallists = await load_medallists(reader, Ladder(server, ALL_BOARDS, season))
    if not medallists:
        return []
    lines = [tr("ranking.podium", number=season)]
    for place in sorted({entry.place for entry in medallists}):
        entries = [entry for entry in medallists if entry.place == place]
        names = sharing(tr, [entry.person for entry in entries])
        lines.append(f"{MEDALS[place]} {tr.bold(names)} · {shown_figure(entries[0])}")
    return lines
