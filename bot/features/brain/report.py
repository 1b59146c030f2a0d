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
from bot.pupil.record import PupilRecord, SkillTest, a_week_ago
from bot.pupil.store import PackedPupil, PupilKey
from bot.pupil.text import goal_line, lesson_line, milestone_names
from bot.training.queue import Learner, count_waiting
from learner.game.rules import Position
from learner.pupil.lessons import Lesson, lesson_of

TOP_TEACHERS = 3
# How many games back the front ends look for the asker's last one on this board.
RECENT = 20
# The pupil's games after which someone else's lesson is no longer news.
LESSON_LIFE = 25


async def report_card(
    tr: Translator, context: Context, reader: Reader, key: PupilKey, last: Game | None, named: bool
) -> Illustrated:
    """`last` is the asker's last game on this board. Teachers are listed only if `named`."""
    record = await context.pupils.record(key)
    lines = [tr.heading(tr("pupil.title", board=tr.board_name(key.rules)))]
    if record.games:
        practice = tr("pupil.practice", count=record.practice_games)
        lines.append(tr("pupil.games", count=record.games, practice=practice))
    else:
        lines.append(tr("pupil.new"))
    if learned := record.learned():
        lines.append(tr("pupil.learned", learned=milestone_names(tr, learned)))
    lines.append(tr.bold(goal_line(tr, next_goal(record))))
    if named:
        lines += _teachers(tr, await store.load_teachers(reader, key))
    if waiting := await count_waiting(reader, Learner.PUPIL, key.board, key.server):
        lines.append(tr.small(tr("pupil.waiting", count=waiting)))

    whose, moves = await _lost_game(reader, key, record, last)
    board = None
    if moves:
        run = context.painter.on_behalf_of(f"pupil/{key.server}")
        if lesson := await run(_lesson_now, await store.load_pupil(reader, key), moves):
            lines.append(tr(whose, lesson=lesson_line(tr, key.rules, lesson)))
            board = _lesson_board(tr, key, moves, lesson)

    earlier = _earlier_test(record, context.clock())
    title = tr("pupil.skills" if record.games else "pupil.guesses")
    bars, legend = _bars(tr, record, earlier), _key(tr, earlier)
    alt_text = "\n".join([title, *(bar.in_words(legend) for bar in bars)])
    return Illustrated(
        "\n".join(lines), alt_text, partial(draw_report_card, board, title, legend, bars)
    )


def _teachers(tr: Translator, lessons: dict[Person, int]) -> list[str]:
    top = [person for person, count in lessons.items() if count and person.name][:TOP_TEACHERS]
    names = [
        f"{tr.person(shown)} ({tr.number(lessons[person])})"
        for person, shown in zip(top, told_apart(top), strict=True)
    ]
    return [tr("pupil.teachers", names=", ".join(names))] if names else []


async def _lost_game(
    reader: Reader, key: PupilKey, record: PupilRecord, last: Game | None
) -> tuple[str, Sequence[int]]:
    """The words for the loss to show, and its moves: the asker's own, or else a recent one."""
    began = await store.load_start(reader, key)
    if last and last.annotation(LESSON) and (last.finished_at or 0) > began:
        return "pupil.your_lesson", last.moves
    is_recent = record.games - record.last_loss_number <= LESSON_LIFE
    return "pupil.latest_lesson", record.last_loss if is_recent else ()


def _lesson_now(packed: PackedPupil, moves: Sequence[int]) -> Lesson | None:
    """Later games may have changed what it would play, so the stored weights are asked again."""
    final = Position(packed.rules, moves)
    return lesson_of(packed.unpack(), final, final.turn)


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
