"""What people read of the pupil: under a game, and in a recap."""

from collections.abc import Iterable

from bot.db.database import Reader
from bot.games.commentary import name_moves
from bot.games.game import Game
from bot.locales.translator import Translator
from bot.players.person import BOT
from bot.pupil import store
from bot.pupil.rules import LESSON, MILESTONES
from bot.pupil.store import PupilKey
from learner.agents.levels import Level
from learner.game.rules import Side
from learner.pupil.lessons import Lesson


def game_lines(tr: Translator, game: Game) -> list[str]:
    lines = []
    if reached := game.annotation(MILESTONES):
        names = " & ".join(tr.person(p) for p in map(game.player, Side) if p.id != BOT)
        lines.append(
            tr("pupil.milestone", names=names, learned=tr.bold(milestone_names(tr, reached)))
        )
    if game.level is Level.PUPIL and game.annotation(LESSON) is not None:
        lines.append(tr.small(lesson_line(tr, game)))
    return lines


def milestone_names(tr: Translator, milestones: Iterable[str]) -> str:
    return " · ".join(tr(f"milestone.{name}") for name in milestones)


def lesson_line(tr: Translator, game: Game) -> str:
    if not (stored := game.annotation(LESSON)):
        return tr("lesson.none")
    kind, ply, cell = Lesson(*stored)
    name = name_moves(tr, game.rules, cell) if tr.markdown else tr.cell(game.rules, cell)
    return tr(f"lesson.{kind}", move=ply + 1, cell=name)


async def recap_lines(
    tr: Translator, reader: Reader, server: int, since: int, until: int
) -> list[str]:
    """A line for each board where it reached something, or else for the one played most."""
    news, quiet = [], []
    for rules, record in (await store.load_records(reader, server)).items():
        played = await store.count_games(reader, PupilKey(server, rules.name), since, until)
        games = min(played, record.games)
        line = tr("pupil.recap", count=games, board=tr.board_name(rules))
        if reached := [name for name, (_, at) in record.milestones.items() if since <= at < until]:
            news.append(f"{line} {tr('pupil.learned', learned=milestone_names(tr, reached))}")
        elif games:
            quiet.append((games, line))
    return news or [line for _, line in sorted(quiet)[-1:]]
