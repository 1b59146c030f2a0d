"""What a chart says, and that its picture agrees."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageColor

from bot.features.charts.picture import (
    CAPTION,
    CURVE,
    GOLD,
    RIVAL_COLOURS,
    Caption,
    PeoplePanel,
    draw_win_rate,
)
from bot.features.charts.service import Chart
from bot.features.charts.store import Tally, total
from bot.features.charts.text import MOST_COLUMNS, in_columns, win_rate
from bot.locales.translator import LANGUAGES, Translator
from bot.pictures.canvas import BLUE, PANEL
from bot.pictures.curves import COLOURS
from bot.pupil.record import Match, PupilRecord
from bot.runtime.clock import DAY, MINUTE
from bot.training.curves import Point
from learner.agents.levels import Level
from learner.game.rules import BOARDS

NOW = 1_804_039_200_000


def match(games, days_ago, won, drawn=0.0):
    return Match(games, NOW - days_ago * DAY, won, drawn, 1 - won - drawn)


def report_of(language="en", matches=(), **fields):
    pupil = PupilRecord(games=55, matches=dict(matches))
    chart = Chart(BOARDS["connect4"], Level.PUPIL, {}, NOW, pupil)
    return win_rate(Translator(language), chart._replace(**fields))


def pixels(png, colour):
    return (np.array(Image.open(io.BytesIO(png))) == ImageColor.getrgb(colour)).all(axis=2)


@pytest.mark.parametrize(
    "matches, said",
    [
        ([match(1, 3, 0.04), match(50, 0, 0.3, 0.2)], "40%, up from 4% at first"),
        (
            [match(1, 20, 0.02), match(20, 8, 0.47), match(30, 6, 0.1), match(50, 0, 0.34)],
            "34%, down from 47% a week ago",
        ),
        ([match(20, 8, 0.38), match(50, 0, 0.41)], "41%, much as a week ago (38%)"),
        ([match(1, 20, 0.02), match(50, 9, 0.41)], "41%, much as a week ago (41%)"),
        ([match(50, 0, 0.001)], "<1%"),
    ],
)
def test_the_sentence_is_of_the_next_rival_and_gives_the_pictures_figure(matches, said):
    others = {"beginner": [match(50, 0, 0.9)], "hard": [match(50, 0, 0.1)]}
    report = report_of(matches={"medium": matches, **others})
    start = "Connect Four: tested after 50 games, the pupil scores "
    score, comma, trend = said.partition(",")
    assert report.text == f"{start}{score} against “medium”{comma}{trend}"
    assert report.draw.args[0][0].caption.figure == score
    assert "beginner 90%" in report.alt_text and "hard 10%" in report.alt_text


def test_a_line_ends_at_its_score_and_has_a_star_only_while_that_is_level():
    def drawn(score):
        png = report_of(matches={"hard": [match(1, 0, 0.6), match(50, 0, score)]}).draw()
        column = pixels(png, RIVAL_COLOURS["hard"])[CAPTION : CAPTION + CURVE + 20, 746]
        return np.flatnonzero(column).mean(), pixels(png, GOLD).any()

    (high, star), (middle, _), (low, no_star) = drawn(0.8), drawn(0.5), drawn(0.2)
    assert high + 50 < middle == pytest.approx((high + low) / 2, abs=2) and star and not no_star


def test_the_last_seven_days_are_shaded():
    def shaded(*days_ago):
        matches = [match(10**power, days, 0) for power, days in enumerate(days_ago)]
        return pixels(report_of(matches={"hard": matches}).draw(), PANEL)[CAPTION + 100].sum()

    assert 0 == shaded(30, 20, 10) < shaded(30, 20, 0) < shaded(30, 2, 0) < shaded(3, 2, 0)


def test_games_that_are_not_yet_learned_or_tested_are_owned_up_to():
    assert "still" not in report_of().text and "about to take its first test" in report_of().text
    assert "has 3 more games still to learn" in report_of(waiting=3).text


def test_a_level_has_the_same_measure_and_says_whose_games_are_behind_it():
    curve = [
        Point(0, {"blocker": 0.5, "apprentice": 0.05}, {"blocker": 0.5, "apprentice": 0.95}),
        Point(9, {"blocker": 1, "apprentice": 0.7}, {"blocker": 0, "apprentice": 0.1}),
    ]
    text = report_of(level=Level.MASTER, curve=curve, own_games=9, people_games=2).text
    assert "I scored 80% against a trained bot, up from 5% at first" in text
    assert "2 games with people, and 9 of its own" in text


def test_a_curve_from_before_losses_were_recorded_claims_no_score():
    old = [Point(0, {"blocker": 0.24}), Point(2000, {"blocker": 0.47})]
    report = report_of(level=Level.MASTER, curve=old)
    assert "I won 47% against a simulated beginner, up from 24%" in report.text
    newer = [*old, Point(4000, {"blocker": 0.4}, {"blocker": 0.0})]
    assert (
        "I scored 70% against a simulated beginner\n"
        in report_of(level=Level.MASTER, curve=newer).text
    )


@pytest.mark.parametrize("games", [[], [0], [0, 1], [500, 501], [0, 10**10]])
def test_any_curve_can_be_drawn(games):
    curve = [Point(each, {"blocker": 1.0}, {"blocker": 0.0}) for each in games]
    assert pixels(report_of(level=Level.MASTER, curve=curve).draw(), BLUE).any() == any(games)


@pytest.mark.parametrize("language", LANGUAGES)
def test_it_speaks_every_language(language):
    history = {NOW + day * DAY: Tally(3, 1, 1) for day in range(3)}
    matches = {"beginner": [match(1, 9, 0.1), match(50, 0, 0.9)], "hard": [match(50, 0, 0.2)]}
    told = report_of(language, matches, history=history).alt_text
    assert "{" not in told and "chart." not in told and "winrate." not in told and "70" in told


counts = st.sampled_from([0, 1, 7, 30, 10**6])
tallies = st.lists(st.builds(Tally, counts, counts, counts).filter(any), min_size=1, max_size=30)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(tallies)
def test_the_columns_hold_the_very_games_that_the_legend_counts(history):
    columns = in_columns({index * MINUTE: tally for index, tally in enumerate(history)})
    assert total(columns) == total(history) and len(columns) <= MOST_COLUMNS
    so_far = [total(history[:end]) for end in range(len(history) + 1)]
    assert all(total(columns[:end]) in so_far for end in range(len(columns)))


@settings(max_examples=8, derandomize=True, deadline=None)
@given(tallies)
def test_a_result_is_seen_however_rare_and_never_if_there_is_none(columns):
    columns = columns[:MOST_COLUMNS]
    png = draw_win_rate([PeoplePanel(Caption("", ""), (), columns, ("first", "last"))])
    seen = [pixels(png, colour).any() for colour in COLOURS.values()]
    assert seen == list(map(bool, total(columns)))
