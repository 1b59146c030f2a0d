"""What people read of the pupil: under a game, in a recap, and on its report card."""

import asyncio
from collections.abc import Iterable
from functools import partial

from bot.db.database import Reader
from bot.features.pupil import store
from bot.features.pupil.rules import LESSON, MILESTONES
from bot.features.pupil.store import PupilKey
from bot.games.game import Game
from bot.locales.translator import Translator
from bot.pictures.bars import Bar, draw_bars
from bot.pictures.canvas import BLUE, GREEN, Illustrated
from bot.players.person import BOT, told_apart
from learner.agents.levels import Level
from learner.game.rules import Side
from learner.pupil.lessons import Lesson
from learner.pupil.skills import exams_for

TOP_TEACHERS = 3
# How many games back the front ends look for the asker's last one with a pupil.
RECENT = 20


def game_lines(tr: Translator, game: Game) -> list[str]:
    lines = []
    if reached := game.annotation(MILESTONES):
        names = " & ".join(tr.person(p) for p in map(game.player, Side) if p.id != BOT)
        lines.append(tr("pupil.milestone", names=names, learned=tr.bold(_named(tr, reached))))
    if game.level is Level.PUPIL and game.annotation(LESSON) is not None:
        lines.append(tr.small(_lesson(tr, game)))
    return lines


def _named(tr: Translator, milestones: Iterable[str]) -> str:
    return " · ".join(tr(f"milestone.{name}") for name in milestones)


def _lesson(tr: Translator, game: Game) -> str:
    if not (stored := game.annotation(LESSON)):
        return tr("lesson.none")
    kind, ply, cell = Lesson(*stored)
    return tr(f"lesson.{kind}", move=ply + 1, cell=tr.cell(game.rules, cell))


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
            news.append(f"{line} {tr('pupil.learned', learned=_named(tr, reached))}")
        elif games:
            quiet.append((games, line))
    return news or [line for _, line in sorted(quiet)[-1:]]


async def report_card(
    tr: Translator, reader: Reader, key: PupilKey, player: str, last_game: Game | None, named: bool
) -> Illustrated:
    """`last_game` is the player's, with this pupil. Its other teachers may go un-`named`."""
    pupil, record = await store.load_schooling(reader, key)
    teachers = await store.load_teachers(reader, key)
    lines = [
        tr.heading(tr("pupil.title", board=tr.board_name(key.rules))),
        tr("pupil.games", count=pupil.games) if pupil.games else tr("pupil.new"),
    ]
    if record.milestones:
        lines.append(tr("pupil.learned", learned=_named(tr, record.milestones)))
    if top := [person for person in teachers if named and person.name][:TOP_TEACHERS]:
        pairs = zip(told_apart(top), map(teachers.__getitem__, top), strict=True)
        names = ", ".join(f"{tr.person(person)} ({tr.number(games)})" for person, games in pairs)
        lines.append(tr("pupil.teachers", names=names))
    # Starting afresh forgets its teachers, and so what their games changed.
    has_taught = any(person.id == player for person in teachers)
    if has_taught and last_game and last_game.annotation(LESSON) is not None:
        lines.append(tr("pupil.last_game", lesson=_lesson(tr, last_game)))
    if waiting := await store.count_waiting(reader, key):
        lines.append(tr.small(tr("pupil.waiting", count=waiting)))
    skills, exams = await asyncio.to_thread(pupil.skills), exams_for(key.rules)
    bars = [
        Bar(_named(tr, [name]), tr.percent(share), share, colour)
        for name, share in skills.items()
        for colour in [GREEN if exams[name].passed(pupil.weights) else BLUE]
    ]
    title = tr("pupil.skills" if pupil.games else "pupil.guesses")
    alt_text = "\n".join([title, *(f"{bar.name}: {bar.figure}" for bar in bars)])
    return Illustrated("\n".join(lines), alt_text, partial(draw_bars, title, bars))
