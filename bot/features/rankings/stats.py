"""One person's record."""

from enum import Enum, auto

from bot.context import Context
from bot.db.database import Reader
from bot.games.game import Game
from bot.games.store import recent_games_of
from bot.locales.translator import Translator
from bot.players.person import BOT, EVERYWHERE, NOT_PEOPLE, Person, Record
from bot.players.store import load_record, load_records, load_victories
from bot.ratings.leaderboards import load_entry
from bot.ratings.standings import Ladder
from bot.ratings.text import shown_name, shown_rating
from learner.brain import Level
from learner.game.rules import BOARDS

RECENT_GAMES = 5
RESULTS = {1: "won", 0: "drawn", -1: "lost"}
SIGNS = {1: "✅", 0: "🤝", -1: "❌"}
# Without `even`, which has no strength of its own.
WEAKEST_FIRST = (Level.EASY, Level.CLASSIC, Level.MEDIUM, Level.HARD, Level.MASTER)


class Audience(Enum):
    HOST = auto()  # sees whatever name is stored
    PLAYERS = auto()
    STRANGERS = auto()  # outside a server, recent games would name opponents from every server


async def record_of(
    tr: Translator,
    context: Context,
    reader: Reader,
    person: Person,
    server: int,
    audience: Audience,
) -> str:
    """In paragraphs: the rating and results, what the person achieved, and their last games."""
    record = await load_record(reader, person.id, server) or Record()
    known_as = person.account if server == EVERYWHERE else person.name
    name = tr.name(known_as or record.name or person.id)
    added = []
    for feature in context.features:
        if feature.stats_lines:
            added += await feature.stats_lines(tr, reader, person.id, context.clock())
    if not record.streak:
        return "\n".join([tr("stats.none", name=name), *added])
    games, standing = record.won + record.drawn + record.lost, []
    if entry := await load_entry(reader, Ladder(server), person.id):
        place = f" · #{entry.place}" if entry.place else ""
        standing = [tr("stats.rating", rating=tr.bold(shown_rating(entry.standing) + place))]
    results = tr("stats.record", games=games, won=record.won, drawn=record.drawn, lost=record.lost)
    paragraphs = [
        [tr.heading(name), *standing, tr.small(results)],
        [*_streaks(tr, record), *await _beaten(tr, reader, person.id, server), *added],
    ]
    if audience is not Audience.STRANGERS:
        paragraphs.append(await _recent(tr, reader, person.id, server, audience))
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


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


async def _beaten(tr: Translator, reader: Reader, player: str, server: int) -> list[str]:
    victories = await load_victories(reader, player, server)
    best = {won.board: level for level in WEAKEST_FIRST for won in victories if won.level is level}
    levels = ", ".join(
        f"{tr(f'level.{best[name]}')} ({tr.board_name(rules)})"
        for name, rules in BOARDS.items()
        if name in best
    )
    return [_signed(tr, "🏅", tr("stats.beaten", levels=levels))] if levels else []


async def _recent(
    tr: Translator, reader: Reader, player: str, server: int, audience: Audience
) -> list[str]:
    games = await recent_games_of(reader, player, server, RECENT_GAMES)
    records = await load_records(reader, ((p.id, server) for g in games for _, p in g.people()))
    by_account = server == EVERYWHERE and audience is not Audience.HOST
    names = {key: r.account if by_account else r.name for (key, _), r in records.items()}
    return [tr("stats.recent"), *(tr.small(_game(tr, game, player, names)) for game in games)]


def _game(tr: Translator, game: Game, player: str, names: dict[str, str]) -> str:
    side = game.side_of(player)
    assert side and game.outcome
    opponent = game.player(side.other)
    if opponent.id == BOT:
        level = tr(f"level.{game.level}")
        name = f"🤖 {level}" if tr.markdown else f"{tr.person(opponent)} ({level})"
    elif opponent.id in NOT_PEOPLE:
        name = tr.person(opponent)
    else:
        name = tr.bold(shown_name(tr, names.get(opponent.id, "")))
    result = game.outcome.value_for(side)
    line = tr(f"stats.{RESULTS[result]}", opponent=name)
    return _signed(tr, SIGNS[result], f"{line} · {tr.board_name(game.rules)}")
