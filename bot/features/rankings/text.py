"""A ladder's table, and the winners of its seasons."""

from bot.db.database import Reader
from bot.locales.translator import Voice
from bot.players.person import EVERYWHERE
from bot.ratings.leaderboards import Page, load_entries
from bot.ratings.standings import ALL_BOARDS, ALL_TIME, ESTABLISHED_AFTER, Ladder
from bot.ratings.text import figure, shown_name, table_row
from learner.board import rules_named

PAST_SEASONS = 3


def _season(voice: Voice, ladder: Ladder) -> str:
    if ladder.season == ALL_TIME:
        return voice("ranking.all_time")
    if quarter := ladder.quarter:
        return voice("ranking.quarter", year=quarter.year, quarter=quarter.number)
    return voice("ranking.season", number=ladder.season)


async def _past_winners(voice: Voice, reader: Reader, ladder: Ladder) -> list[str]:
    lines = []
    for _ in range(PAST_SEASONS):
        if not (earlier := ladder.previous_season):
            break
        ladder = earlier
        first = [entry for entry in await load_entries(reader, ladder, 0, 2) if entry.place == 1]
        if names := ", ".join(shown_name(voice, entry.name) for entry in first):
            lines.append(voice("ranking.winner", season=_season(voice, ladder), name=names))
    return lines


async def table_of(voice: Voice, reader: Reader, ladder: Ladder, page: Page, caller: bool) -> str:
    """`caller` is whether somebody asked whose own place should be given."""
    title = [
        voice.bold(voice("ranking.everyone" if ladder.server == EVERYWHERE else "ranking.server")),
        voice("ranking.all_boards")
        if ladder.board == ALL_BOARDS
        else voice.board_name(rules_named(ladder.board)),
        _season(voice, ladder),
    ]
    lines = [" · ".join(title), *(table_row(voice, entry) for entry in page.entries)]
    if not page.entries:
        lines.append(voice("ranking.empty"))
    if caller and page.own and page.own.place:
        lines += ["", voice("ranking.own", row=table_row(voice, page.own))]
    elif caller and page.own and ladder.server == EVERYWHERE:
        lines += ["", voice("ranking.own_hidden", rating=figure(page.own.standing))]
    elif caller and page.entries:
        lines += ["", voice("ranking.not_ranked")]
    if caller and ladder.server == EVERYWHERE:
        lines.append(voice.small(voice("ranking.opt_in")))
    lines += await _past_winners(voice, reader, ladder)
    if page.entries:
        footer = voice(
            "ranking.footer", page=page.number, pages=page.pages, games=ESTABLISHED_AFTER
        )
        lines.append(voice.small(footer))
    return "\n".join(lines)
