"""What a record claims, when a test is due, and which goal is next."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.locales.translator import LANGUAGES, Translator
from bot.pupil.progress import next_goal
from bot.pupil.record import (
    MOST_TESTS,
    LostGame,
    Match,
    Milestone,
    PupilRecord,
    Skill,
    SkillTest,
    a_week_ago,
    record_from_json,
    with_test,
)
from bot.pupil.text import goal_line
from bot.runtime.clock import DAY, HOUR, WEEK
from learner.pupil.lessons import Lesson

LEARNED, NEARLY, FAR = Skill(0.95, 0.2, 0.88), Skill(0.8, 0.2, 0.88), Skill(0.25, 0.56, 0.93)


def scoring(**scores):
    return {rival: [Match(9, 0, score, 0, 1 - score)] for rival, score in scores.items()}


def test_a_milestone_is_learned_only_while_it_holds():
    once = dict.fromkeys(["win", "fork", "easy", "medium", "unbeatable"], Milestone(1, 1))
    record = PupilRecord(
        skills={"win": LEARNED, "fork": FAR},
        matches=scoring(easy=0.9, medium=0.4),
        lines_that_beat_it=2,
        milestones=once,
    )
    assert record.learned() == ["win", "easy"]


@pytest.mark.parametrize(
    "skill, scores, lines, said",
    [
        (NEARLY, {"medium": 0.2}, None, "88% in the test “Takes a win” (now 80%)"),
        (FAR, {"easy": 0.9, "medium": 0.2, "hard": 0.1}, None, "50% against “medium” (now 20%)"),
        (LEARNED, {"medium": 0.9, "hard": 0.496}, None, "60% against “hard” (now 50%)"),
        (LEARNED, {"beginner": 0.97}, None, "50% against “medium” (not yet tested)"),
        (LEARNED, {}, None, "50% against a simulated beginner (not yet tested)"),
        (LEARNED, {"hard": 1}, None, "Connect Four"),
        (LEARNED, {"hard": 0.5}, 3, "never to lose (3 ways"),
        (FAR, {"hard": 0.5}, 0, "Connect Four"),
    ],
)
def test_there_is_always_a_next_goal(skill, scores, lines, said):
    record = PupilRecord(skills={"win": skill}, matches=scoring(**scores), lines_that_beat_it=lines)
    assert said in goal_line(Translator(), next_goal(record))
    assert all("{" not in goal_line(Translator(each), next_goal(record)) for each in LANGUAGES)


def test_where_nearly_every_game_is_drawn_it_points_to_another_board():
    record = PupilRecord(skills={"win": LEARNED}, matches={"hard": [Match(9, 0, 0.02, 0.97, 0.01)]})
    assert "Connect Four" in goal_line(Translator(), next_goal(record))


def test_each_of_its_first_games_is_tested_and_few_of_the_later():
    record = PupilRecord(skills={"win": FAR})
    for games in range(1, 301):
        record = record._replace(games=games)
        if record.is_match_due("hard"):
            record = record.with_match("hard", Match(games, 0, 1, 0, 0))
    tested = [match.games for match in record.matches["hard"]]
    assert tested[:10] == list(range(1, 11)) and tested[-1] > 260 and len(tested) <= 30


@settings(max_examples=30)
@given(st.lists(st.integers(0, 9 * HOUR), min_size=60, max_size=200))
def test_thinning_keeps_the_ends_and_a_test_of_about_a_week_ago(pauses):
    every, kept, now = [], [], 0
    for games, pause in enumerate(pauses, 1):
        now += pause
        every.append(Match(games, now, 1, 0, 0))
        kept = with_test(kept, every[-1])
    assert len(kept) == MOST_TESTS and (kept[0], kept[-1]) == (every[0], every[-1])
    if truly := a_week_ago(every, now):
        assert now - WEEK >= a_week_ago(kept, now).at >= truly.at - DAY - 9 * HOUR


FULL = PupilRecord(
    9, 40, "g", 5, {"win": LEARNED}, 0, [SkillTest(1, 2, {"win": 0.5})], scoring(hard=0.5),
    {"win": Milestone(1, 2)}, LostGame(1, (4, 0), Lesson("other", 0, 4, (0, 2))),
)  # fmt: skip


def test_a_record_is_read_as_it_was_written():
    assert record_from_json(FULL.to_json()) == FULL


@pytest.mark.parametrize("field", [name for name in FULL._fields if name != "last_game"])
@pytest.mark.parametrize("damage", ["text", -1, [["x"]], {"hard": [[1]]}])
def test_a_damaged_record_is_refused(field, damage):
    with pytest.raises((ValueError, TypeError, KeyError)):
        record_from_json(json.dumps(FULL._asdict() | {field: damage}))
