"""What a chart says, and that its picture agrees."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageColor

from bot.features.charts.picture import GOLD, HEAD, Caption, PeoplePanel, draw_win_rate
from bot.features.charts.service import Chart, named_shares
from bot.features.charts.store import Tally, total
from bot.features.charts.text import MOST_COLUMNS, in_columns, win_rate
from bot.locales.translator import LANGUAGES, Translator
from bot.pictures.canvas import BLUE, ORANGE
from bot.pictures.curves import COLOURS
from bot.pupil.service import PupilProgress
from bot.runtime.clock import DAY, MINUTE
from learner.agents.levels import Level
from learner.game.rules import BOARDS

MARCH_3 = 1_804_039_200_000  # 02:00 UTC, which is the evening of the 2nd in California
UNTAUGHT = 0, 0.04, 0.0, 0.96
PUPIL = PupilProgress(196, 0, [UNTAUGHT, (30, 0.5, 0.0, 0.5), (196, 0.88, 0.02, 0.1)], {"win": 9})


def report_of(pupil=PUPIL, language="en", **fields):
    chart = Chart(BOARDS["connect4"], Level.PUPIL, named_shares(pupil), "blocker", pupil, {}, None)
    return win_rate(Translator(language), chart._replace(**fields))


def ending_at(*shares):
    return PupilProgress(50, 0, [UNTAUGHT, (50, *shares)])


def pixels(png, colour):
    return (np.array(Image.open(io.BytesIO(png))) == ImageColor.getrgb(colour)).all(axis=2)


@pytest.mark.parametrize(
    "shares, said",
    [
        ((0.88, 0.02, 0.1), "wins 88% of its tests, up from 4%"),
        ((0.01, 0.0, 0.99), "wins 1% of its tests"),
        ((0.3, 0.7, 0.0), "loses 0% of its tests, down from 96%"),
        ((0.3, 0.699, 0.001), "loses <1% of its tests, down from 96%"),
        ((0.998, 0.002, 0.0), "wins >99% of its tests, up from 4%"),
    ],
)
def test_the_sentence_is_true_and_gives_the_pictures_figure(shares, said):
    report = report_of(ending_at(*shares))
    assert report.text == f"Connect Four: after 50 games here, the pupil {said}"
    ((panel,),) = report.draw.args
    assert panel.caption.figure == said.split()[1]


def test_a_setback_is_owned_up_to():
    setback = PupilProgress(9, 0, [(0, 0.3, 0.0, 0.7), (9, 0.1, 0.0, 0.9)])
    assert report_of(setback).text.endswith("wins 10% of its tests, down from 30%")


def test_wins_and_losses_end_at_their_shares():
    def heights(*shares):
        png = report_of(ending_at(*shares)).draw()
        return [np.flatnonzero(pixels(png, each)[HEAD:, 746]).mean() for each in (BLUE, ORANGE)]

    (high_wins, low_losses), (low_wins, high_losses) = heights(0.8, 0, 0.2), heights(0.2, 0, 0.8)
    assert high_wins + 100 < low_wins
    assert (high_losses, low_losses) == pytest.approx((high_wins, low_wins), abs=2)


def test_a_milestone_is_a_star_on_the_curve_at_its_game():
    def star(games):
        gold = pixels(report_of(PUPIL._replace(milestones={"win": games})).draw(), GOLD)
        return np.argwhere(gold[: HEAD + 300]).mean(axis=0)

    (low, early), (high, late) = star(30), star(196)
    assert high < low and early < late == pytest.approx(746, abs=2)
    assert f"{Translator()('milestone.win')} (9)" in report_of().alt_text


def test_games_that_are_not_yet_learned_are_owned_up_to():
    assert "still" not in report_of().text
    assert "has 3 more games still to learn" in report_of(PUPIL._replace(waiting=3)).text


def test_a_curve_from_before_losses_were_recorded_claims_none():
    old = [(0, {"won": 0.24}), (2000, {"won": 0.47})]
    report = report_of(view=Level.MASTER, curve=old)
    assert report.text.endswith("I won 47% of my tests, up from 24%")
    assert "lost" not in report.alt_text and not pixels(report.draw(), ORANGE).any()
    newer = [*old, (4000, {"won": 0.4, "drawn": 0.6, "lost": 0.0})]
    assert report_of(view=Level.MASTER, curve=newer).text.endswith("I lost 0% of my tests")


@pytest.mark.parametrize("games", [[], [0], [0, 1], [500, 501], [0, 10**10]])
def test_any_curve_can_be_drawn(games):
    curve = [(each, {"won": 1.0, "drawn": 0.0, "lost": 0.0}) for each in games]
    assert pixels(report_of(view=Level.MASTER, curve=curve).draw(), BLUE).any() == bool(games)


@pytest.mark.parametrize("language", LANGUAGES)
def test_dates_say_that_they_are_utc(language):
    history = {MARCH_3 + day * DAY: Tally(3, 1, 1) for day in range(3)}
    report = report_of(language=language, history=history)
    first, last = report.draw.args[0][-1].span
    assert "3" in first and "5" in last and first.endswith("UTC") and last.endswith("UTC")
    assert "{" not in report.alt_text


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
