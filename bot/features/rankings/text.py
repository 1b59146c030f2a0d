"""A ladder's table, its podium, and the winners of its seasons."""

from collections.abc import Sequence
from functools import partial

from bot.context import Context
from bot.db.database import Reader
from bot.locales.translator import Translator
from bot.pictures.canvas import Illustrated
from bot.pictures.podium import Finisher, draw_podium
from bot.players.person import EVERYWHERE, Person
from bot.players.servers import load_servers
from bot.pupil.service import Guest, guests
from bot.ratings.history import MOST_WON_BACK
from bot.ratings.leaderboards import PODIUM, Entry, Page, load_podium
from bot.ratings.standings import ALL_BOARDS, ALL_TIME, ESTABLISHED_AFTER, Ladder, Standing
from bot.ratings.text import plain_names, sharing, shown_figure, table_row
from learner.game.rules import BOARDS, rules_named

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
        if first := (await load_podium(reader, ladder)).get(1):
            names = sharing(tr, [entry.person for entry in first])
            lines.append(tr("ranking.winner", season=_season(tr, ladder), name=names))
    return lines


async def guests_on(context: Context, ladder: Ladder) -> list[Guest]:
    """They have no seasons, so they stay off the tables of the past."""
    (settings,) = await load_servers(context.database, [ladder.server])
    is_open = ladder.season in (ALL_TIME, settings.season)
    if not is_open:
        return []
    return await guests(context.database, ladder.server, BOARDS.get(ladder.board))


def _among(tr: Translator, page: Page, guests: Sequence[Guest]) -> list[Entry]:
    """The page's rows. A guest is always on the first, and on another if it belongs there."""
    entries = list(page.entries)
    for level, rules, rating, won, drawn, lost in guests:
        name = f"{tr(f'level.{level}')} ({tr.board_name(rules)})"
        guest = Entry.of(0, Person(level, name), Standing(rating, won, drawn, lost))
        above = sum(entry.merit >= guest.merit for entry in entries)
        if page.number == 1 or (above and (above < len(entries) or page.number == page.pages)):
            entries.insert(above, guest)
    return entries


def _rows(tr: Translator, entries: list[Entry], own: Entry | None) -> list[str]:
    """A caller who is on another page stands apart, at the end."""
    apart = [own] if own and own.place and own not in entries else []
    names = plain_names(tr, (entry.person for entry in entries + apart))
    rows = [table_row(tr, e, names[e.person.id], e == own) for e in entries + apart]
    return [*rows[:-1], "", rows[-1]] if apart else rows


def _notes(tr: Translator, ladder: Ladder, page: Page, shown: list[Entry], caller: bool) -> str:
    notes, own = [], page.own
    if any(entry.provisional for entry in shown) or (own and own.place and own.provisional):
        notes.append(tr("ranking.provisional", games=ESTABLISHED_AFTER))
    if caller and ladder.server == EVERYWHERE:
        if own and not own.place:
            notes.append(tr("ranking.own_hidden", rating=own.figure))
        notes.append(tr("ranking.opt_in"))
    elif caller and page.entries and not (own and own.place):
        notes.append(tr("ranking.not_ranked"))
    return " ".join(notes)


def _framed(
    tr: Translator, ladder: Ladder, period: str, page: Page, rows: list[str], notes: list[str]
) -> str:
    """In paragraphs, of which the first is its title."""
    title = tr("ranking.everyone" if ladder.server == EVERYWHERE else "ranking.server")
    is_all = ladder.board == ALL_BOARDS
    board = tr("ranking.all_boards") if is_all else tr.board_name(rules_named(ladder.board))
    paging = [tr("ranking.page", page=page.number, pages=page.pages)] if page.pages > 1 else []
    lines = [tr.heading(title), tr.small(" · ".join([board, period, *paging])), "", *rows]
    return "\n".join([*lines, "", *map(tr.small, filter(None, notes))]).rstrip()


async def table_of(
    tr: Translator, reader: Reader, ladder: Ladder, page: Page, caller: bool,
    guests: Sequence[Guest] = (),
) -> str:  # fmt: skip
    """`caller`: somebody asked for their place."""
    shown = _among(tr, page, guests)
    rows = _rows(tr, shown, page.own)
    if not page.entries:
        is_for_joiners = caller and ladder.server == EVERYWHERE
        rows.append(tr("ranking.nobody_joined" if is_for_joiners else "ranking.empty"))
    notes = [*await _past_winners(tr, reader, ladder), _notes(tr, ladder, page, shown, caller)]
    return _framed(tr, ladder, _season(tr, ladder), page, rows, notes)


def week_of(tr: Translator, ladder: Ladder, page: Page) -> str:
    rows = _rows(tr, page.entries, page.own) or [tr("ranking.no_gains")]
    notes = [tr("ranking.won_back", most=MOST_WON_BACK) if page.entries else ""]
    notes += [tr("ranking.opt_in")] if ladder.server == EVERYWHERE else []
    return _framed(tr, ladder, tr("ranking.week"), page, rows, notes)


def podium_of(tr: Translator, page: Page) -> Illustrated | None:
    if page.number > 1 or not page.entries:
        return None
    names = plain_names(tr, (entry.person for entry in page.entries))
    top = [Finisher(e.place, names[e.person.id], shown_figure(e)) for e in page.entries[:PODIUM]]
    return Illustrated("", tr("ranking.alt"), partial(draw_podium, *top))
