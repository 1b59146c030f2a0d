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
from bot.players.person import BOT, EVERYWHERE, Person, Record
from bot.players.store import load_record, load_records
from bot.ratings.leaderboards import Entry, load_entry
from bot.ratings.standings import ALL_BOARDS, ESTABLISHED_AFTER, Ladder
from bot.ratings.text import plain_names, shown_figure
from learner.agents.levels import Level
from learner.game.rules import BOARDS

# Those on one board are looked for among more.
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
    is_all = ladder.board == ALL_BOARDS
    title = tr.heading(name if is_all else f"{name} · {tr.board_name(BOARDS[ladder.board])}")
    between = await _between(tr, reader, subject)
    if person.id == BOT:
        return _paragraphs(await _bots_record(tr, reader, ladder, title), between)
    added = []
    for feature in context.features:
        if feature.stats_lines:
            added += await feature.stats_lines(tr, reader, person.id, context.clock())
    if not (tallies := await tallies_of(reader, person.id, ladder)):
        none = tr("stats.none" if is_all else "stats.none_on_board", name=name)
        return _paragraphs([none, *added])
    return _paragraphs(
        [title, *_rating(tr, await load_entry(reader, ladder, person.id), _results(tallies))],
        [*between, *(_streaks(tr, record) if is_all else []), *_beaten(tr, tallies), *added],
        [] if audience is Audience.STRANGERS else await _recent(tr, reader, subject),
    )


def _paragraphs(*paragraphs: list[str]) -> str:
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def _results(tallies: list[ResultCount]) -> dict[str, int]:
    counts = {word: sum(t.games for t in tallies if t.result == n) for n, word in RESULTS.items()}
    return counts | {"games": sum(counts.values())}


def _rating(tr: Translator, entry: Entry | None, results: dict[str, int]) -> list[str]:
    lines, unrated = [tr.small(tr("stats.record", **results))], results["games"]
    if entry and entry.standing:
        place = f" · #{entry.place}" if entry.place else ""
        lines.insert(0, tr("stats.rating", rating=tr.bold(shown_figure(entry) + place)))
        unrated -= entry.standing.games
        if entry.provisional:
            lines.append(tr.small(tr("stats.provisional", games=ESTABLISHED_AFTER)))
    return [*lines, tr.small(tr("stats.unrated", count=unrated))] if unrated > 0 else lines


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
    levels, strengths = {}, {}
    wins = [tally for tally in tallies if tally.result > 0]
    # From the weakest, so that the best is left.
    for win in sorted(wins, key=lambda t: (t.level and t.level.rank) or t.strength or 0):
        if win.strength is not None:
            strengths[win.board] = tr.percent(win.strength / 100)
        elif win.level and win.level.rank is not None:
            levels[win.board] = tr(f"level.{win.level}")
    lines = []
    for sign, key, best in ("🏅", "stats.beaten", levels), ("🎯", "stats.strength", strengths):
        if each := [f"{best[b]} ({tr.board_name(r)})" for b, r in BOARDS.items() if b in best]:
            lines.append(_signed(tr, sign, tr(key, best=", ".join(each))))
    return lines


async def _recent(tr: Translator, reader: Reader, subject: Subject) -> list[str]:
    player, (server, board, _) = subject.person.id, subject.ladder
    count = RECENT_GAMES if board == ALL_BOARDS else LOOKED_THROUGH
    games = await recent_games_of(reader, player, server, count)
    games = [game for game in games if board in (ALL_BOARDS, game.rules.name)][:RECENT_GAMES]
    seats = {person.id for game in games for person in (game.x, game.o)}
    records = await load_records(reader, product(seats, (server, EVERYWHERE)))
    by_account = server == EVERYWHERE and subject.audience is not Audience.HOST
    people = []
    for key in seats:
        here, everywhere = (records.get((key, each), Record()) for each in (server, EVERYWHERE))
        people.append(Person(key, here.account if by_account else here.name, everywhere.account))
    names = plain_names(tr, people)
    rows = [tr.small(_game(tr, game, player, names)) for game in games]
    return rows and [tr("stats.recent"), *rows]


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
    return _signed(tr, SIGNS[result], f"{line} · {tr.board_name(game.rules)}")
