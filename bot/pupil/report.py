"""The pupil's report card."""

from bot.db.database import Reader
from bot.games.game import Game
from bot.locales.translator import Translator
from bot.pictures.bars import Bar, with_bars
from bot.pictures.canvas import BLUE, GREEN, Illustrated
from bot.players.person import told_apart
from bot.pupil import store
from bot.pupil.rules import LESSON
from bot.pupil.store import PupilKey
from bot.pupil.text import lesson_line, milestone_names
from bot.runtime.workers import Runner, run_here
from learner.pupil.learning import Pupil
from learner.pupil.skills import exams_for

TOP_TEACHERS = 3
# How many games back the front ends look for the asker's last one with a pupil.
RECENT = 20


def _bars(tr: Translator, pupil: Pupil) -> list[Bar]:
    exams = exams_for(pupil.rules)
    return [
        Bar(milestone_names(tr, [name]), tr.percent(share), share, colour)
        for name, share in pupil.skills().items()
        for colour in [GREEN if exams[name].passed(pupil.weights) else BLUE]
    ]


async def report_card(
    tr: Translator,
    reader: Reader,
    key: PupilKey,
    player: str,
    last_game: Game | None,
    named: bool,
    run: Runner = run_here,
) -> Illustrated:
    """`last_game` is the player's, with this pupil. Its other teachers may go un-`named`."""
    pupil, record = await store.load_schooling(reader, key)
    teachers = await store.load_teachers(reader, key)
    lines = [
        tr.heading(tr("pupil.title", board=tr.board_name(key.rules))),
        tr("pupil.games", count=pupil.games) if pupil.games else tr("pupil.new"),
    ]
    if record.milestones:
        lines.append(tr("pupil.learned", learned=milestone_names(tr, record.milestones)))
    if top := [person for person in teachers if named and person.name][:TOP_TEACHERS]:
        pairs = zip(told_apart(top), map(teachers.__getitem__, top), strict=True)
        names = ", ".join(f"{tr.person(person)} ({tr.number(games)})" for person, games in pairs)
        lines.append(tr("pupil.teachers", names=names))
    # Starting afresh forgets its teachers, and so what their games changed.
    has_taught = any(person.id == player for person in teachers)
    if has_taught and last_game and last_game.annotation(LESSON) is not None:
        lines.append(tr("pupil.last_game", lesson=lesson_line(tr, last_game)))
    if waiting := await store.count_waiting(reader, key):
        lines.append(tr.small(tr("pupil.waiting", count=waiting)))
    bars = await run(_bars, tr, pupil)
    title = tr("pupil.skills" if pupil.games else "pupil.guesses")
    return with_bars("\n".join(lines), title, bars)
