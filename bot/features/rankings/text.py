"""A ladder's table, and the winners of its seasons."""

from bot.db.database import Reader
from bot.locales.translator import Translator
from bot.players.person import EVERYWHERE
from bot.ratings.leaderboards import Page, load_entries
from bot.ratings.standings import ALL_BOARDS, ALL_TIME, ESTABLISHED_AFTER, Ladder
from bot.ratings.text import shown_name, shown_rating, table_row
from learner.board import rules_named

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


async def table_of(tr: Translator, reader: Reader, ladder: Ladder, page: Page, caller: bool) -> str:
    """`caller` is whether somebody asked whose own place should be given."""
    title = [
        tr.bold(tr("ranking.everyone" if ladder.server == EVERYWHERE else "ranking.server")),
        tr("ranking.all_boards")
        if ladder.board == ALL_BOARDS
        else tr.board_name(rules_named(ladder.board)),
        _season(tr, ladder),
    ]
    lines = [" · ".join(title), *(table_row(tr, entry) for entry in page.entries)]
    if not page.entries:
        lines.append(tr("ranking.empty"))
    if caller and page.own and page.own.place:
        lines += ["", tr("ranking.own", row=table_row(tr, page.own))]
    elif caller and page.own and ladder.server == EVERYWHERE:
        lines += ["", tr("ranking.own_hidden", rating=shown_rating(page.own.standing))]
    elif caller and page.entries:
        lines += ["", tr("ranking.not_ranked")]
    if caller and ladder.server == EVERYWHERE:
        lines.append(tr.small(tr("ranking.opt_in")))
    lines += await _past_winners(tr, reader, ladder)
    if page.entries:
        footer = tr("ranking.footer", page=page.number, pages=page.pages, games=ESTABLISHED_AFTER)
        lines.append(tr.small(footer))
    return "\n".join(lines)
