"""A table of ratings or of the week's gains, in words, and its podium."""

from functools import partial
from itertools import groupby
from typing import NamedTuple

from bot.db.database import Reader
from bot.locales.translator import Translator
from bot.pictures.canvas import Illustrated
from bot.pictures.podium import Finisher, draw_podium
from bot.players.person import EVERYWHERE, Listing, Person, Record
from bot.players.servers import load_servers
from bot.players.store import load_record
from bot.pupil.standing import load_standing
from bot.ratings.leaderboards import PODIUM, Entry, Page, load_medallists
from bot.ratings.standings import (
    ALL_TIME,
    ESTABLISHED_AFTER,
    Group,
    Ladder,
    Quarter,
    Standing,
)
from bot.ratings.text import MEDALS, plain_names, sharing, shown_figure
from learner.agents.levels import Level
from learner.game.rules import BOARDS

PAST_SEASONS = 3


class Leaderboard(NamedTuple):
    """A page of a ladder's table, or of its week's. `caller` is who asked, if anyone did."""

    ladder: Ladder
    page: Page
    caller: str = ""
    is_week: bool = False


async def current_season(reader: Reader, server: int, now: int) -> int:
    if server == EVERYWHERE:
        return Quarter.at(now).season
    (settings,) = await load_servers(reader, [server])
    return settings.season


async def table_of(tr: Translator, reader: Reader, shown: Leaderboard, now: int) -> str:
    """In paragraphs: the title, each group of rows, and the notes."""
    ladder, page = shown.ladder, shown.page
    is_over = ladder.season != ALL_TIME and (
        ladder.season < await current_season(reader, ladder.server, now)
    )
    entries = page.entries
    # The pupil has no seasons, so it stays off the tables of the past.
    if ladder.server != EVERYWHERE and not is_over and not shown.is_week:
        entries = _with_pupil(page, await _pupil_entry(tr, reader, ladder))
    paragraphs = [_title(tr, shown), *_rows(tr, page, entries)]
    if not page.entries:
        paragraphs.append([tr("ranking.no_gains" if shown.is_week else "ranking.empty")])
    notes = await _past_winners(tr, reader, ladder)
    if shown.caller and not (page.own and page.own.place):
        record = await load_record(reader, shown.caller, ladder.server)
        notes.append(_why_absent(tr, shown, record, is_over))
    paragraphs.append([tr.small(note) for note in notes])
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def _season_name(tr: Translator, ladder: Ladder) -> str:
    if ladder.season == ALL_TIME:
        return tr("ranking.all_time")
    if quarter := ladder.quarter:
        return tr("ranking.quarter", year=quarter.year, quarter=quarter.number)
    return tr("ranking.season", number=ladder.season)


def _title(tr: Translator, shown: Leaderboard) -> list[str]:
    ladder, page = shown.ladder, shown.page
    title = tr("ranking.everyone" if ladder.server == EVERYWHERE else "ranking.server")
    rules = BOARDS.get(ladder.board)
    details = [
        tr.board_name(rules) if rules else tr("ranking.all_boards"),
        tr("ranking.week") if shown.is_week else _season_name(tr, ladder),
    ]
    if page.pages > 1:
        details.append(tr("ranking.page", page=page.number, pages=page.pages))
    return [tr.heading(title), tr.small(" · ".join(details))]


async def _pupil_entry(tr: Translator, reader: Reader, ladder: Ladder) -> Entry | None:
    pupil = await load_standing(reader, ladder.server, BOARDS.get(ladder.board))
    if pupil is None:
        return None
    details = [tr.board_name(pupil.rules)]
    if ladder.season > 1:
        details.append(tr("ranking.all_time"))
    person = Person(Level.PUPIL, f"{tr('level.pupil')} ({', '.join(details)})")
    standing = Standing(pupil.rating, pupil.won, pupil.drawn, pupil.lost)
    return Entry(0, person, standing.group, standing.displayed, standing)


def _with_pupil(page: Page, pupil: Entry | None) -> list[Entry]:
    """The pupil takes no place. It is always on the first page, and on the one where it belongs."""
    if pupil is None:
        return page.entries
    above = [entry for entry in page.entries if entry.merit >= pupil.merit]
    below = page.entries[len(above) :]
    belongs_here = above and (below or page.number == page.pages)
    if page.number == 1 or belongs_here:
        return [*above, pupil, *below]
    return page.entries


def _rows(tr: Translator, page: Page, entries: list[Entry]) -> list[list[str]]:
    """A paragraph for each group, and one for a caller who is on another page."""
    sections = [list(section) for _, section in groupby(entries, lambda entry: entry.group)]
    if page.own and page.own.place and page.own not in entries:
        sections.append([page.own])
    names = plain_names(tr, (entry.person for section in sections for entry in section))
    paragraphs: list[list[str]] = []
    for section in sections:
        rows = [_row(tr, page, entry, names[entry.person.id]) for entry in section]
        is_top = not paragraphs and section[0].group >= page.top_group
        paragraphs.append([*_heading(tr, section[0].group, is_top), *rows])
    return paragraphs


def _heading(tr: Translator, group: Group, is_top: bool) -> list[str]:
    """Why a group stands apart. The one at the top of a table stands apart from nobody."""
    if is_top and group is Group.PROVISIONAL:
        return [tr.small(tr("ranking.provisional", games=ESTABLISHED_AFTER))]
    if group in (Group.ESTABLISHED, Group.REGULAR) or (is_top and group is not Group.ONLY_LOST):
        return []
    return [tr.small(tr(f"group.{group.name.lower()}", games=ESTABLISHED_AFTER))]


def _row(tr: Translator, page: Page, entry: Entry, name: str) -> str:
    name, figure, record = tr.name(name), tr.bold(shown_figure(entry)), ""
    if standing := entry.standing:
        record = tr("ranking.record", won=standing.won, drawn=standing.drawn, lost=standing.lost)
    plain = " · ".join(filter(None, (name, figure, record)))
    if not tr.markdown:
        return f"#{entry.place} {plain}" if entry.place else f"-  {plain}"
    has_medal, is_own = entry.has_medal(page.top_group), entry == page.own
    if has_medal:
        badge = MEDALS[entry.place]
    elif entry.place:
        # Discord would renumber a list written as "1.", and so lose ties and later pages.
        badge = tr.bold(f"#{entry.place}")
    else:
        badge = "🤖"
    if entry.place and not (has_medal or is_own):
        return tr.small(f"{badge} {plain}")
    parts = [badge, tr.bold(name), "·", figure]
    if record:
        parts.append(f"`{record}`")
    if is_own:
        parts.append("👈")
    return " ".join(parts)


async def _past_winners(tr: Translator, reader: Reader, ladder: Ladder) -> list[str]:
    lines = []
    for _ in range(PAST_SEASONS):
        if ladder.previous_season is None:
            break
        ladder = ladder.previous_season
        medallists = await load_medallists(reader, ladder)
        if medallists:
            names = sharing(tr, [entry.person for entry in medallists if entry.place == 1])
            lines.append(tr("ranking.winner", season=_season_name(tr, ladder), name=names))
    return lines


def _why_absent(tr: Translator, shown: Leaderboard, record: Record | None, is_over: bool) -> str:
    """Why the caller is not on this table. They have a row of their own if it is only hidden."""
    hidden = shown.page.own
    if is_over:
        return tr("absent.was_hidden" if hidden else "absent.no_game")
    if record and record.listing is Listing.REMOVED:
        return tr("absent.removed")
    if shown.ladder.server == EVERYWHERE and not (record and record.listed):
        if hidden:
            return f"{tr('ranking.own_hidden', rating=hidden.figure)} {tr('ranking.opt_in')}"
        return tr("ranking.opt_in")
    if shown.is_week:
        return tr("absent.no_gain")
    return tr("absent.dormant" if hidden else "absent.no_game")


def podium_of(tr: Translator, page: Page) -> Illustrated | None:
    medallists = [entry for entry in page.entries[:PODIUM] if entry.has_medal(page.top_group)]
    if page.number > 1 or not medallists:
        return None
    names = plain_names(tr, (entry.person for entry in page.entries))
    finishers = [
        Finisher(entry.place, names[entry.person.id], shown_figure(entry)) for entry in medallists
    ]
    return Illustrated("", tr("ranking.alt"), partial(draw_podium, *finishers))
