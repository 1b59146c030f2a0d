"""The pupil's report card: what it has learned, from whom, and what to teach it next."""

from collections.abc import Sequence
from functools import partial

from bot.context import Context
from bot.db.database import Reader
from bot.features.brain.picture import Key, LessonBoard, SkillBar, draw_report_card
from bot.games.game import Game
from bot.locales.translator import Translator
from bot.pictures.canvas import Illustrated
from bot.players.person import Person, told_apart
from bot.pupil import store
from bot.pupil.notes import LESSON
from bot.pupil.progress import next_goal
from bot.pupil.record import LostGame, PupilRecord, SkillTest, a_week_ago
from bot.pupil.store import PackedPupil, PupilKey
from bot.pupil.text import goal_line, lesson_line, milestone_names
from bot.training.queue import Learner, count_waiting
from learner.game.rules import Position
from learner.pupil.lessons import Lesson, lesson_of

TOP_TEACHERS = 3
# How many games back the front ends look for the asker's last few on this board.
RECENT, OWN_GAMES = 20, 3
# The pupil's games after which someone else's lesson is no longer news.
LESSON_LIFE = 25


async def report_card(
    tr: Translator,
    context: Context,
    reader: Reader,
    key: PupilKey,
    own: Sequence[Game],
    named: bool,
) -> Illustrated:
    """`own` are the asker's games on this board, the latest first. Teachers may go un-`named`."""
    record = await context.pupils.record(key)
    lines = [
        tr.heading(tr("pupil.title", board=tr.board_name(key.rules))),
        tr.bold(goal_line(tr, next_goal(record))),
    ]
    board = None
    own_loss = _own_loss(own, await store.load_start(reader, key))
    if loss := own_loss or _recent_loss(record):
        run = context.painter.on_behalf_of(f"pupil/{key.server}")
        if lesson := await run(_lesson_now, await store.load_pupil(reader, key), loss):
            whose = "pupil.your_lesson" if own_loss else "pupil.latest_lesson"
            lines.append(tr(whose, lesson=lesson_line(tr, key.rules, lesson)))
            board = _lesson_board(tr, key, loss.moves, lesson)
    if named:
        lines += _teachers(tr, await store.load_teachers(reader, key))
    waiting = await count_waiting(reader, Learner.PUPIL, key.board, key.server)
    lines += map(tr.small, _summary(tr, record, waiting))

    earlier = _earlier_test(record, context.clock())
    title = tr("pupil.skills" if record.games else "pupil.guesses")
    bars, legend = _bars(tr, record, earlier), _key(tr, earlier)
    alt_text = "\n".join([title, *(bar.in_words(legend) for bar in bars)])
    return Illustrated(
        "\n".join(lines), alt_text, partial(draw_report_card, board, title, legend, bars)
    )


def _summary(tr: Translator, record: PupilRecord, waiting: int) -> list[str]:
    lines = []
    if record.games:
        practice = tr("pupil.practice", count=record.practice_games)
        lines.append(tr("pupil.games", count=record.games, practice=practice))
    else:
        lines.append(tr("pupil.new"))
    if learned := record.learned():
        lines.append(tr("pupil.learned", learned=milestone_names(tr, learned)))
    if waiting:
        lines.append(tr("pupil.waiting", count=waiting))
    return lines


def _teachers(tr: Translator, lessons: dict[Person, int]) -> list[str]:
    top = [person for person, count in lessons.items() if count and person.name][:TOP_TEACHERS]
    names = [
        f"{tr.person(shown)} ({tr.number(lessons[person])})"
        for person, shown in zip(top, told_apart(top), strict=True)
    ]
    return [tr("pupil.teachers", names=", ".join(names))] if names else []


def _own_loss(games: Sequence[Game], started_afresh: int) -> LostGame | None:
    for game in games[:OWN_GAMES]:
        lesson = game.annotation(LESSON)
        if lesson and (game.finished_at or 0) > started_afresh:
            return LostGame(0, game.moves, Lesson(*lesson))
    return None


def _recent_loss(record: PupilRecord) -> LostGame | None:
    loss = record.last_loss
    return loss if loss and record.games - loss.number <= LESSON_LIFE else None


def _lesson_now(packed: PackedPupil, loss: LostGame) -> Lesson | None:
    """The lesson on the game's card, unless later games have changed what it would play there."""
    pupil, final = packed.unpack(), Position(packed.rules, loss.moves)
    if set(pupil.candidates(final.history()[loss.lesson.ply])) == set(loss.lesson.new):
        return loss.lesson
    return lesson_of(pupil, final, final.turn)


def _lesson_board(
    tr: Translator, key: PupilKey, moves: Sequence[int], lesson: Lesson
) -> LessonBoard:
    position = Position(key.rules, moves[: lesson.ply + 1])
    return LessonBoard(position, lesson.new, tr("pupil.key.played"), tr("pupil.key.would_play"))


def _earlier_test(record: PupilRecord, now: int) -> SkillTest | None:
    """Of a week ago. For a younger pupil, of when it had seen half its games."""
    tests = [test for test in record.skill_tests if test.games < record.games]
    by_halfway = [test for test in tests if 2 * test.games <= record.games] or tests[:1]
    return a_week_ago(tests, now) or (by_halfway[-1] if by_halfway else None)


def _bars(tr: Translator, record: PupilRecord, earlier: SkillTest | None) -> list[SkillBar]:
    bars = []
    for name, skill in record.skills.items():
        before = earlier.right.get(name) if earlier else None
        bars.append(
            SkillBar(
                milestone_names(tr, [name]),
                skill,
                before,
                right_text=tr.percent(skill.right),
                earlier_text="" if before is None else tr.percent(before),
                guessing_text=tr.percent(skill.guessing),
            )
        )
    return bars


def _key(tr: Translator, earlier: SkillTest | None) -> Key:
    return Key(
        learned=tr("pupil.key.learned"),
        learning=tr("pupil.key.learning"),
        guessing=tr("pupil.key.guessing"),
        goal=tr("pupil.key.goal"),
        earlier=tr("pupil.key.earlier", count=earlier.games) if earlier else "",
    )
