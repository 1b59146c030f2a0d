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
from learner.board import BOARDS
from learner.brain import Level

RECENT_GAMES = 5
RESULTS = {1: "won", 0: "drawn", -1: "lost"}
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
    record = await load_record(reader, person.id, server) or Record()
    known_as = person.account if server == EVERYWHERE else person.name
    name = tr.name(known_as or record.name or person.id)
    added = []
    for feature in context.features:
        if feature.stats_lines:
            added += await feature.stats_lines(tr, reader, person.id, context.clock())
    if not record.streak:
        return "\n".join([tr("stats.none", name=name), *added])
    games = record.won + record.drawn + record.lost
    lines = [
        tr.bold(name),
        tr("stats.record", games=games, won=record.won, drawn=record.drawn, lost=record.lost),
        tr(f"stats.streak.{RESULTS[record.last_result]}", games=record.streak),
    ]
    if record.most_wins_in_a_row:
        lines.append(tr("stats.best_streak", games=record.most_wins_in_a_row))
    if entry := await load_entry(reader, Ladder(server), person.id):
        place = f" · #{entry.place}" if entry.place else ""
        lines.append(tr("stats.rating", rating=shown_rating(entry.standing)) + place)
    lines += await _beaten(tr, reader, person.id, server) + added
    if audience is not Audience.STRANGERS:
        lines += await _recent(tr, reader, person.id, server, audience)
    return "\n".join(lines)


async def _beaten(tr: Translator, reader: Reader, player: str, server: int) -> list[str]:
    victories = await load_victories(reader, player, server)
    victories.sort(key=lambda victory: WEAKEST_FIRST.index(victory.level))
    best = {victory.board: victory.level for victory in victories}
    levels = ", ".join(
        f"{tr(f'level.{best[name]}')} ({tr.board_name(rules)})"
        for name, rules in BOARDS.items()
        if name in best
    )
    return [tr("stats.beaten", levels=levels)] if levels else []


async def _recent(
    tr: Translator, reader: Reader, player: str, server: int, audience: Audience
) -> list[str]:
    games = await recent_games_of(reader, player, server, RECENT_GAMES)
    records = await load_records(reader, ((p.id, server) for g in games for _, p in g.people()))
    by_account = server == EVERYWHERE and audience is not Audience.HOST
    names = {key: r.account if by_account else r.name for (key, _), r in records.items()}
    return [tr("stats.recent"), *(_game(tr, game, player, names) for game in games)]


def _game(tr: Translator, game: Game, player: str, names: dict[str, str]) -> str:
    side = game.side_of(player)
    assert side and game.outcome
    opponent = game.player(side.other)
    if opponent.id in NOT_PEOPLE:
        name = tr.person(opponent)
    else:
        name = shown_name(tr, names.get(opponent.id, ""))
    if opponent.id == BOT:
        name += f" ({tr(f'level.{game.level}')})"
    board, mark = tr.board_name(game.rules), tr.mark(game.rules, side)
    result = RESULTS[game.outcome.value_for(side)]
    return "- " + tr(f"stats.{result}", opponent=name, board=board, mark=mark)
