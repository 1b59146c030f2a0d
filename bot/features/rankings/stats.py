"""One person's record, or the bot's."""

from enum import Enum, auto
from itertools import product
from typing import NamedTuple

from bot.context import Context
from bot.db.database import Reader
from bot.features.rankings.store import ResultCount, bot_tallies, tallies_of
from bot.games.game import Game
from bot.games.store import recent_games_of
from bot.locales.translator import Translator
from bot.players.person import BOT, EVERYWHERE, Listing, Person, Record
from bot.players.servers import load_servers
from bot.players.store import load_record, load_records
from bot.ratings.leaderboards import Entry, load_entry
from bot.ratings.standings import ALL_BOARDS, ESTABLISHED_AFTER, Ladder
from bot.ratings.text import plain_names, shown_figure
from learner.agents.levels import Level
from learner.game.rules import BOARDS

# The recent games are picked from more: some are practice, or on another board.
RECENT_GAMES, LOOKED_THROUGH = 5, 100
RESULTS = {1: "won", 0: "drawn", -1: "lost"}
SIGNS = {1: "✅", 0: "🤝", -1: "❌"}


class Audience(Enum):
    HOST = auto()  # sees whatever name is stored
    PLAYERS = auto()
    STRANGERS = auto()  # outside a server, recent games would name opponents from every server


class Subject(NamedTuple):
    """Whose record, on which server and board, and who asks for it."""

    person: Person
    ladder: Ladder
    audience: Audience = Audience.PLAYERS
    asker: Person | None = None


async def record_of(tr: Translator, context: Context, reader: Reader, subject: Subject) -> str:
    """In paragraphs: the rating and results, what the person achieved, and their last games."""
    person, ladder, audience, _ = subject
    record = await load_record(reader, person.id, ladder.server) or Record()
    known_as = person.account if ladder.server == EVERYWHERE else person.name
    name = tr.person(person._replace(name=known_as or record.name or person.id))
    rules = BOARDS.get(ladder.board)
    title = tr.heading(f"{name} · {tr.board_name(rules)}" if rules else name)
    between = await _between(tr, reader, subject)
    if person.id == BOT:
        return _paragraphs(await _bots_record(tr, reader, ladder, title), between)
    added = []
    for feature in context.features:
        if feature.stats_lines:
            added += await feature.stats_lines(tr, reader, person.id, context.clock())
    tallies = await tallies_of(reader, person.id, ladder)
    if not tallies:
        return _paragraphs(
            [tr("stats.none_on_board" if rules else "stats.none", name=name), *added]
        )

    summary = [title, *await _ratings(tr, reader, subject, _results(tallies))]
    if record.listing is Listing.REMOVED:
        summary.append(tr.small(tr("stats.removed")))
    streaks = [] if rules else _streaks(tr, record)  # they run over all boards
    recent = [] if audience is Audience.STRANGERS else await _recent(tr, reader, subject)
    return _paragraphs(summary, [*between, *streaks, *_beaten(tr, tallies), *added], recent)


def _paragraphs(*paragraphs: list[str]) -> str:
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def _results(tallies: list[ResultCount]) -> dict[str, int]:
    counts = {word: sum(t.games for t in tallies if t.result == n) for n, word in RESULTS.items()}
    return counts | {"games": sum(counts.values())}


async def _ratings(
    tr: Translator, reader: Reader, subject: Subject, results: dict[str, int]
) -> list[str]:
    """The ratings, each by its name, and the record. In the first season there is only one."""
    player, ladder = subject.person.id, subject.ladder
    (settings,) = await load_servers(reader, [ladder.server])
    all_time = await load_entry(reader, ladder, player)
    in_season = None
    if settings.season > 1:
        in_season = await load_entry(reader, ladder._replace(season=settings.season), player)

    lines = []
    if in_season:
        lines.append(tr("stats.season", season=settings.season, rating=_placed(tr, in_season)))
    if all_time:
        is_global = ladder.server == EVERYWHERE and subject.audience is not Audience.HOST
        key = "stats.rating_global" if is_global else "stats.rating"
        lines.append(tr(key, rating=_placed(tr, all_time)))
    lines.append(tr.small(tr("stats.record", **results)))

    standing = all_time.standing if all_time else None
    rated_games = standing.games if standing else 0
    if standing and standing.provisional:
        lines.append(tr.small(tr("stats.provisional", games=ESTABLISHED_AFTER)))
    elif in_season and in_season.standing and in_season.standing.provisional:
        lines.append(tr.small(tr("stats.provisional_season", games=ESTABLISHED_AFTER)))
    if results["games"] > rated_games:
        lines.append(tr.small(tr("stats.unrated", count=results["games"] - rated_games)))
    return lines


def _placed(tr: Translator, entry: Entry) -> str:
    figure = shown_figure(entry)
    return tr.bold(f"{figure} · #{entry.place}" if entry.place else figure)


async def _bots_record(tr: Translator, reader: Reader, ladder: Ladder, title: str) -> list[str]:
    tallies = await bot_tallies(reader, ladder)
    by_level = {level: _results([t for t in tallies if t.level is level]) for level in Level}
    rows = (
        tr.small(tr("stats.level", level=tr(f"level.{level}"), **results))
        for level, results in by_level.items()
        if results["games"]
    )
    return [title, tr("stats.bot", **_results(tallies)), *rows]


async def _between(tr: Translator, reader: Reader, subject: Subject) -> list[str]:
    """The score between the one who asks and the one asked about."""
    person, ladder, _, asker = subject
    if asker is None or asker.id == person.id:
        return []
    results = _results(await tallies_of(reader, asker.id, ladder, against=person.id))
    if not results["games"]:
        return [_signed(tr, "⚔️", tr("stats.never_met"))]
    names = plain_names(tr, (asker, person))
    one, other = tr.name(names[asker.id]), tr.name(names[person.id])
    score = tr("stats.between", one=one, other=other, **results)
    draws = [tr("game.draws", count=results["drawn"])] if results["drawn"] else []
    return [_signed(tr, "⚔️", " · ".join([score, *draws]))]


def _signed(tr: Translator, sign: str, line: str) -> str:
    return f"{sign} {line}" if tr.markdown else line


def _streaks(tr: Translator, record: Record) -> list[str]:
    """One game is no streak."""
    now, best = record.streak, record.most_wins_in_a_row
    lines = []
    if now > 1:
        streak = tr(f"stats.streak.{RESULTS[record.last_result]}", games=now)
        lines.append(_signed(tr, "🔥" if record.last_result > 0 else "🔁", streak))
    if best > 1:
        lines.append(_signed(tr, "⭐", tr("stats.best_streak", games=best)))
    return lines


def _beaten(tr: Translator, tallies: list[ResultCount]) -> list[str]:
    """The best level and strength beaten on each board, by wins over the bot at its full power."""
    levels, strengths = [], []
    for board, rules in BOARDS.items():
        wins = [t for t in tallies if t.board == board and t.result > 0 and not t.weakened]
        ranked = [(w.level.rank, w.level) for w in wins if w.level and w.level.rank is not None]
        if ranked:
            _, best = max(ranked)
            level = tr(f"level.{best}")
            levels.append(f"{level} ({tr.board_name(rules)})")
        beaten = [win.strength for win in wins if win.strength is not None]
        if beaten:
            strengths.append(f"{tr.percent(max(beaten) / 100)} ({tr.board_name(rules)})")
    lines = []
    if levels:
        lines.append(_signed(tr, "🏅", tr("stats.beaten", best=", ".join(levels))))
    if strengths:
        lines.append(_signed(tr, "🎯", tr("stats.strength", best=", ".join(strengths))))
    return lines


async def _recent(tr: Translator, reader: Reader, subject: Subject) -> list[str]:
    player, (server, board, _) = subject.person.id, subject.ladder
    count = 4 * RECENT_GAMES if board == ALL_BOARDS else LOOKED_THROUGH
    latest = await recent_games_of(reader, player, server, count)
    games = [game for game in latest if board in (ALL_BOARDS, game.rules.name) and not game.set_up]
    games = games[:RECENT_GAMES]
    if not games:
        return []
    seats = {person.id for game in games for person in (game.x, game.o)}
    records = await load_records(reader, product(seats, (server, EVERYWHERE)))
    by_account = server == EVERYWHERE and subject.audience is not Audience.HOST
    people = []
    for key in seats:
        account = records.get((key, EVERYWHERE), Record()).account
        name = account if by_account else records.get((key, server), Record()).name
        people.append(Person(key, name, account))
    names = plain_names(tr, people)
    return [tr("stats.recent"), *(tr.small(_game(tr, game, player, names)) for game in games)]


def _game(tr: Translator, game: Game, player: str, names: dict[str, str]) -> str:
    side = game.side_of(player)
    assert side and game.outcome
    opponent = game.player(side.other)
    if opponent.id == BOT:
        level = tr(f"level.{game.level}")
        name = f"🤖 {level}" if tr.markdown else f"{tr.person(opponent)} ({level})"
    else:
        name = tr.bold(tr.name(names[opponent.id]))
    result = game.outcome.value_for(side)
    line = tr(f"stats.{RESULTS[result]}", opponent=name)
    details = [line, tr.board_name(game.rules)]
    if game.still_learning or game.hurried:
        details.append(tr("stats.weakened"))
    return _signed(tr, SIGNS[result], " · ".join(details))
