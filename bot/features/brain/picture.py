"""The report card's picture: the board of a lesson, and under it a bar for each skill."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.pictures.canvas import (
    BLUE,
    BODY,
    GREEN,
    GREY,
    INK,
    MARGIN,
    MEDAL_COLOURS,
    MUTED,
    PAPER,
    RULE,
    SMALL,
    WIDTH,
    Canvas,
    Spot,
    text_width,
)
from bot.pictures.diagram import Grid, draw_board
from bot.pupil.record import Skill
from learner.game.rules import Position

LEFT, RIGHT = MARGIN + 8, WIDTH - MARGIN - 8
# The heights of the title, of a line of a key, and of a skill.
TITLE_ROW, KEY_ROW, SKILL_ROW = 64, 42, 78
# Where the columns of the skills' key begin.
COLUMNS = LEFT, LEFT + 220, LEFT + 490
GOLD = MEDAL_COLOURS[0]


class LessonBoard(NamedTuple):
    """The board just after the move that it would change, and the words of its key."""

    position: Position
    better: Sequence[int]
    played: str
    would_play: str


class Key(NamedTuple):
    learned: str
    learning: str
    guessing: str
    goal: str
    earlier: str


class SkillBar(NamedTuple):
    name: str
    skill: Skill
    earlier: float | None
    right_text: str
    earlier_text: str
    guessing_text: str

    def in_words(self, key: Key) -> str:
        notes = [f"{key.guessing} {self.guessing_text}"]
        if self.earlier_text:
            notes.insert(0, f"{self.earlier_text} {key.earlier}")
        return f"{self.name}: {self.right_text} ({'; '.join(notes)})"


def draw_report_card(
    lesson: LessonBoard | None, title: str, key: Key, bars: Sequence[SkillBar]
) -> bytes:
    top = Grid(lesson.position.rules).bottom + KEY_ROW + 32 if lesson else 0
    bars_top = top + TITLE_ROW + 2 * KEY_ROW + 48
    canvas = Canvas(bars_top + SKILL_ROW * len(bars))
    if lesson:
        _draw_lesson(canvas, lesson)
        canvas.line([(LEFT, top), (RIGHT, top)], RULE, 2)
    canvas.text((LEFT, top + 44), title, BODY, bold=True)
    _draw_key(canvas, top + TITLE_ROW + 30, key)
    for row, bar in enumerate(bars):
        _draw_skill(canvas, bars_top + SKILL_ROW * row, bar)
    return canvas.png()


def _draw_lesson(canvas: Canvas, lesson: LessonBoard) -> None:
    position = lesson.position
    draw_board(canvas, position, lesson.better, mistake=position.moves[-1])
    y, middle = Grid(position.rules).bottom + KEY_ROW / 2 + 6, WIDTH / 2 - 60
    canvas.dot((LEFT + 18, y), 18, INK)
    canvas.text((LEFT + 18, y), "?", SMALL, PAPER, "mm", bold=True)
    canvas.text((LEFT + 48, y), lesson.played, SMALL, room=middle - LEFT - 60)
    canvas.line([(middle, y), (middle + 11, y + 12), (middle + 32, y - 13)], GREEN, 7)
    canvas.text((middle + 46, y), lesson.would_play, SMALL, room=RIGHT - middle - 46)


def _draw_key(canvas: Canvas, top: float, key: Key) -> None:
    first, second, third = COLUMNS
    below = top + KEY_ROW
    for x, colour in (first, GREEN), (second, BLUE):
        canvas.box((x, top - 8), (x + 26, top + 8), colour)
    _draw_goal(canvas, (third + 13, top))
    _draw_guessing(canvas, (first + 13, below))
    if key.earlier:
        _draw_earlier(canvas, (second + 13, below))
    labels = [
        (first, top, key.learned, second),
        (second, top, key.learning, third),
        (third, top, key.goal, RIGHT),
        (first, below, key.guessing, second),
        (second, below, key.earlier, RIGHT),
    ]
    for x, y, label, end in labels:
        canvas.text((x + 38, y), label, SMALL, MUTED, room=end - x - 46)


def _draw_skill(canvas: Canvas, top: float, bar: SkillBar) -> None:
    skill, y = bar.skill, top + 32

    def x(share: float) -> float:
        return LEFT + (RIGHT - LEFT) * share

    canvas.text((LEFT, top), bar.name, SMALL, room=RIGHT - LEFT - 220)
    canvas.text((RIGHT, top), bar.right_text, SMALL, anchor="rm", bold=True)
    canvas.box((LEFT, y - 8), (RIGHT, y + 8), RULE)
    canvas.box((LEFT, y - 8), (x(skill.right), y + 8), GREEN if skill.is_learned else BLUE)
    _draw_guessing(canvas, (x(skill.guessing), y))
    _draw_goal(canvas, (x(skill.goal), y))
    if bar.earlier is not None:
        _draw_earlier(canvas, (x(bar.earlier), y))
        canvas.text((RIGHT - 110, top), bar.earlier_text, SMALL, MUTED, "rm")
        _draw_earlier(canvas, (RIGHT - 128 - text_width(bar.earlier_text, SMALL), top))


def _draw_guessing(canvas: Canvas, centre: Spot) -> None:
    canvas.polygon(centre, 15, 4, 45, PAPER)
    canvas.polygon(centre, 11, 4, 45, GREY)


def _draw_goal(canvas: Canvas, centre: Spot) -> None:
    x, y = centre
    canvas.box((x - 3, y - 14), (x + 3, y + 14), GOLD)


def _draw_earlier(canvas: Canvas, centre: Spot) -> None:
    canvas.dot(centre, 11, PAPER)
    canvas.dot(centre, 8, INK)
