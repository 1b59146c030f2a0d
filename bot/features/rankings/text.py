"""A ladder's table, its podium, and the winners of its seasons."""

from functools import partial

from bot.db.database import Reader
from bot.locales.translator import Translator
from bot.pictures.canvas import Illustrated
from bot.pictures.podium import Finisher, draw_podium
from bot.players.person import EVERYWHERE
from bot.ratings.leaderboards import Page, load_entries
from bot.ratings.standings import ALL_BOARDS, ALL_TIME, ESTABLISHED_AFTER, Ladder
from bot.ratings.text import MEDALS, shown_name, shown_rating, table_row
from learner.game.rules import rules_named

PAST_SEASONS = 3


def _season(tr: Translator, ladder: Ladder) -> str:
    if ladder.season == ALL_TIME:
        return tr("ranking.all_time")
    if quarter := ladder.quarter:
        return tr("ranking.quarter", year=quarter.year, quarter=quarter.number)
    return tr("ranking.season", number=ladder.season)


async def _past_winners(tr: Translator, reader: Reader, ladder: Ladder) -> list[str]:
    lines = []
    for _ in range(PAST_SEASONS):
        if not (earlier := ladder.previous_season):
            break
        ladder = earlier
        first = [entry for entry in await load_entries(reader, ladder, 0, 2) if entry.place == 1]
        if names := ", ".join(shown_name(tr, entry.name) for entry in first):
            lines.append(tr("ranking.winner", season=_season(tr, ladder), name=names))
    return lines


def _rows(tr: Translator, page: Page) -> list[str]:
    """A caller who is on another page stands apart, at the end."""
    own = page.entries.index(page.own) if page.own in page.entries else None
    rows = [table_row(tr, entry, index == own) for index, entry in enumerate(page.entries)]
    if own is None and page.own and page.own.place:
        rows += ["", table_row(tr, page.own, is_own=True)]
    return rows or [tr("ranking.empty")]


def _notes(tr: Translator, ladder: Ladder, page: Page, caller: bool) -> list[str]:
    notes = []
    if any(entry and entry.standing.provisional for entry in (*page.entries, page.own)):
        notes.append(tr("ranking.provisional", games=ESTABLISHED_AFTER))
    if caller and not (page.own and page.own.place):
        if page.own and ladder.server == EVERYWHERE:
            notes.append(tr("ranking.own_hidden", rating=shown_rating(page.own.standing)))
        elif page.entries:
            notes.append(tr("ranking.not_ranked"))
    if caller and ladder.server == EVERYWHERE:
        notes.append(tr("ranking.opt_in"))
    return [" ".join(notes)] if notes else []


async def table_of(tr: Translator, reader: Reader, ladder: Ladder, page: Page, caller: bool) -> str:
    """In paragraphs, of which the first is its title. `caller`: somebody asked for their place."""
    title = tr("ranking.everyone" if ladder.server == EVERYWHERE else "ranking.server")
    is_all = ladder.board == ALL_BOARDS
    board = tr("ranking.all_boards") if is_all else tr.board_name(rules_named(ladder.board))
    notes = [*await _past_winners(tr, reader, ladder), *_notes(tr, ladder, page, caller)]
    paging = [tr("ranking.page", page=page.number, pages=page.pages)] if page.pages > 1 else []
    subtitle = " · ".join([board, _season(tr, ladder), *paging])
    lines = [tr.heading(title), tr.small(subtitle), "", *_rows(tr, page)]
    return "\n".join([*lines, "", *map(tr.small, notes)]).rstrip()


def podium_of(tr: Translator, page: Page) -> Illustrated | None:
    if page.number > 1 or not page.entries:
        return None
    top = [
        Finisher(place, name, str(standing.displayed))
        for place, name, standing in page.entries[: len(MEDALS)]
    ]
    return Illustrated("", tr("ranking.alt"), partial(draw_podium, *top))
