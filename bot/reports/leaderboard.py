"""A ladder's table, and the winners of its seasons."""

from bot.domain.game import EVERYWHERE
from bot.domain.ladders import ALL_BOARDS, ALL_TIME, Ladder
from bot.domain.standings import ESTABLISHED_AFTER, Standing
from bot.reports.voice import Voice
from bot.storage.database import Reader
from bot.storage.leaderboards import Entry, Page, load_entries
from learner.board import rules_named

PAST_SEASONS = 3
PODIUM = 3
# As long as a Discord name can be. A page of these, escaped, fits in a message.
SHOWN_NAME = 32


def shown_name(voice: Voice, name: str) -> str:
    return voice.name(name[:SHOWN_NAME]) if name else voice("ranking.someone")


def figure(standing: Standing) -> str:
    return f"{standing.figure}{'?' if standing.provisional else ''}"


def _season(voice: Voice, ladder: Ladder) -> str:
    if ladder.season == ALL_TIME:
        return voice("ranking.all_time")
    if quarter := ladder.quarter:
        return voice("ranking.quarter", year=quarter.year, quarter=quarter.number)
    return voice("ranking.season", number=ladder.season)


def _row(voice: Voice, entry: Entry) -> str:
    place, name, standing = entry
    record = voice("ranking.record", won=standing.won, drawn=standing.drawn, lost=standing.lost)
    # Discord would renumber a list written as "1.", and so lose ties and later pages.
    return f"#{place} {voice.bold(shown_name(voice, name))} · {figure(standing)} · {record}"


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


async def season_winners(voice: Voice, reader: Reader, server: int, season: int) -> list[str]:
    """The top of a season that has just ended. Nothing, if nobody was ranked in it."""
    ladder = Ladder(server, ALL_BOARDS, season)
    rows = [_row(voice, entry) for entry in await load_entries(reader, ladder, 0, PODIUM)]
    return rows and [voice("ranking.podium", number=season), *rows]


async def leaderboard(
    voice: Voice, reader: Reader, ladder: Ladder, page: Page, caller: bool
) -> str:
    """`caller` is whether somebody asked whose own place should be given."""
    title = [
        voice.bold(voice("ranking.everyone" if ladder.server == EVERYWHERE else "ranking.server")),
        voice("ranking.all_boards")
        if ladder.board == ALL_BOARDS
        else voice.board_name(rules_named(ladder.board)),
        _season(voice, ladder),
    ]
    lines = [" · ".join(title), *(_row(voice, entry) for entry in page.entries)]
    if not page.entries:
        lines.append(voice("ranking.empty"))
    if caller and page.own and page.own.place:
        lines += ["", voice("ranking.own", row=_row(voice, page.own))]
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
