"""The leaderboard, and one person's record."""

from bot.domain.game import BOT, EVERYWHERE, Game, Person
from bot.reports.voice import Voice
from bot.storage.database import Reader
from bot.storage.games import recent_games_of
from bot.storage.players import load_record
from bot.storage.standings import (
    ALL_BOARDS,
    ALL_TIME,
    ESTABLISHED_AFTER,
    Entry,
    Ladder,
    Page,
    load_entries,
    load_entry,
    previous_season,
)

RECENT_GAMES = 5
PAST_SEASONS = 3
# As long as a Discord name can be. A page of these, escaped, fits in a message.
SHOWN_NAME = 32
RESULTS = {1: "won", 0: "drawn", -1: "lost"}


def _season(voice: Voice, ladder: Ladder) -> str:
    if ladder.season == ALL_TIME:
        return voice("ranking.all_time")
    if ladder.server == EVERYWHERE:
        return voice("ranking.quarter", year=ladder.season // 10, quarter=ladder.season % 10)
    return voice("ranking.season", number=ladder.season)


def _rating(entry: Entry) -> str:
    return f"{round(entry.standing.rating.cautious)}{'?' if entry.standing.provisional else ''}"


def _row(voice: Voice, entry: Entry) -> str:
    *_, won, drawn, lost = entry.standing
    record = voice("ranking.record", won=won, drawn=drawn, lost=lost)
    # Discord would renumber a list written as "1.", and so lose ties and later pages.
    name = voice.bold(voice.name(entry.name[:SHOWN_NAME]))
    return f"#{entry.place} {name} · {_rating(entry)} · {record}"


async def leaderboard(
    voice: Voice, reader: Reader, ladder: Ladder, page: Page, caller: bool
) -> str:
    """`caller` is whether somebody asked whose own place should be given."""
    title = [
        voice.bold(voice("ranking.everyone" if ladder.server == EVERYWHERE else "ranking.server")),
        voice("ranking.all_boards") if ladder.board == ALL_BOARDS else ladder.board,
        _season(voice, ladder),
    ]
    lines = [" · ".join(title), *(_row(voice, entry) for entry in page.entries)]
    if not page.entries:
        lines.append(voice("ranking.empty"))
    elif caller and page.own and page.own.place:
        lines += ["", voice("ranking.own", row=_row(voice, page.own))]
    elif caller:
        lines += ["", voice("ranking.not_ranked")]
    if caller and ladder.server == EVERYWHERE:
        lines.append(voice.small(voice("ranking.opt_in")))
    past: Ladder | None = ladder
    for _ in range(PAST_SEASONS):
        if past := past and previous_season(past):
            for winner in await load_entries(reader, past, 0, 1):
                lines.append(
                    voice(
                        "ranking.winner",
                        season=_season(voice, past),
                        name=voice.name(winner.name[:SHOWN_NAME]),
                    )
                )
    if page.entries:
        footer = voice(
            "ranking.footer", page=page.number, pages=page.pages, games=ESTABLISHED_AFTER
        )
        lines.append(voice.small(footer))
    return "\n".join(lines)


def _recent(voice: Voice, game: Game, player: str) -> str:
    side = game.side_of(player)
    assert side and game.outcome
    opponent = game.player(side.other)
    name = voice.person(opponent)
    if opponent.id == BOT:
        name += f" ({voice(f'level.{game.level}')})"
    result = RESULTS[game.outcome.value_for(side)]
    return "- " + voice(f"stats.{result}", opponent=name, board=game.rules.name, mark=side.upper())


async def stats(
    voice: Voice, reader: Reader, person: Person, server: int, with_games: bool = True
) -> str:
    record = await load_record(reader, person.id, server)
    name = voice.name(person.name or (record.name if record else person.id))
    if not record or not record.streak:
        return voice("stats.none", name=name)
    games = record.won + record.drawn + record.lost
    lines = [
        voice.bold(name),
        voice("stats.record", games=games, won=record.won, drawn=record.drawn, lost=record.lost),
        voice(f"stats.streak.{RESULTS[record.last_result]}", games=record.streak),
    ]
    if entry := await load_entry(reader, Ladder(server), person.id):
        place = f" · #{entry.place}" if entry.place else ""
        lines.append(voice("stats.rating", rating=_rating(entry)) + place)
    if with_games:
        recent = await recent_games_of(reader, person.id, server, RECENT_GAMES)
        lines += [voice("stats.recent"), *(_recent(voice, game, person.id) for game in recent)]
    return "\n".join(lines)
