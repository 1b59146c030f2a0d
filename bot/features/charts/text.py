"""A chart in one sentence, and the words on its picture.

Every figure is a score: the share of the points won, where a draw counts half.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

from bot.features.charts.picture import (
    RIVAL_COLOURS,
    Caption,
    CurvePanel,
    Line,
    PeoplePanel,
    draw_win_rate,
)
from bot.features.charts.service import Chart
from bot.features.charts.store import Tally, total
from bot.locales.translator import Translator
from bot.pictures.canvas import BLUE, Illustrated
from bot.pupil.progress import next_rival
from bot.pupil.record import BEGINNER, RIVALS, Match, a_week_ago
from bot.pupil.text import rival_name
from bot.runtime.clock import WEEK
from bot.training.curves import BEGINNER as BLOCKER
from bot.training.curves import Point
from learner.agents.levels import Level

# A column of fewer games shows only luck.
COLUMN_GAMES, MOST_COLUMNS = 5, 12
# So does a smaller change of a score.
LUCK = 0.08


def win_rate(tr: Translator, chart: Chart) -> Illustrated:
    """The alternative text tells all that the picture shows."""
    board = tr.board_name(chart.rules)
    subject = f"{board}, {tr(f'level.{chart.level}')}"
    if chart.level is Level.PUPIL:
        subject, news, curve = board, _pupil_news(tr, chart), _pupil_panel(tr, chart)
    elif chart.curve:
        news, curve = _practice(tr, chart, chart.curve, subject)
    else:
        news, curve = _level_news(tr, chart), None
    sentence = tr("winrate.headline", subject=subject, news=news)
    notes = _notes(tr, chart)
    panels = [panel for panel in (curve, _people_panel(tr, chart)) if panel]
    return Illustrated(
        "\n".join([tr.bold(sentence), *map(tr.small, notes)]),
        "\n".join([f"{sentence}.", *notes, *(panel.in_words() for panel in panels)]),
        partial(draw_win_rate, panels),
    )


def _notes(tr: Translator, chart: Chart) -> list[str]:
    if chart.level is Level.PUPIL:
        return [tr("winrate.waiting", count=chart.waiting)] if chart.waiting else []
    own = tr("winrate.own_games", count=chart.own_games)
    notes = [tr("winrate.behind", count=chart.people_games, own=own)]
    if chart.waiting:
        notes.append(tr("winrate.next_round", count=chart.waiting))
    if chart.level is Level.EVEN:
        notes.append(tr("winrate.even"))
    return notes


def _pupil_news(tr: Translator, chart: Chart) -> str:
    record, rival = chart.pupil, next_rival(chart.pupil)
    if not record.games:
        return tr("winrate.pupil.none")
    if not rival:
        return tr("winrate.pupil.untested", count=record.games)
    matches = record.matches[rival]
    latest, earlier = matches[-1], _compared_with(tr, matches, chart.now)
    score, name = tr.percent(latest.score), rival_name(tr, rival)
    news = tr("winrate.pupil.score", count=latest.games, score=score, rival=name)
    if earlier:
        news += _trend(tr, latest.score, *earlier)
    return news


def _compared_with(tr: Translator, matches: Sequence[Match], now: int) -> tuple[float, str] | None:
    """An earlier score, and when that was: a week ago, or for a younger pupil at first."""
    if last_week := a_week_ago(matches, now):
        return last_week.score, tr("winrate.a_week_ago")
    return (matches[0].score, tr("winrate.at_first")) if len(matches) > 1 else None


def _trend(tr: Translator, score: float, earlier: float, when: str) -> str:
    way = "same"
    if abs(score - earlier) > LUCK:
        way = "up" if score > earlier else "down"
    return tr(f"winrate.trend.{way}", earlier=tr.percent(earlier), when=when)


def _pupil_panel(tr: Translator, chart: Chart) -> CurvePanel | None:
    record, next_one = chart.pupil, next_rival(chart.pupil)
    if not next_one:
        return None
    lines = [_rival_line(tr, chart, rival) for rival in RIVALS if record.matches.get(rival)]
    caption = Caption(
        tr("chart.pupil", board=tr.board_name(chart.rules)),
        tr("chart.score_against", rival=rival_name(tr, next_one)),
        tr.percent(record.matches[next_one][-1].score),
        RIVAL_COLOURS[next_one],
    )
    tests = [match for matches in record.matches.values() for match in matches]
    before_this_week = [match.games for match in tests if match.at <= chart.now - WEEK]
    return CurvePanel(
        caption,
        lines,
        axis=tr("chart.games_seen"),
        measure=tr("chart.measure"),
        language=tr.language,
        week_began=max(before_this_week, default=0),
        week=tr("chart.last_week"),
        caught_up=tr("chart.caught_up"),
    )


def _rival_line(tr: Translator, chart: Chart, rival: str) -> Line:
    record = chart.pupil
    matches, earlier = record.matches[rival], ""
    if compared := _compared_with(tr, matches, chart.now):
        score, when = compared
        earlier = f"{tr.percent(score)} {when}"
    return Line(
        name=tr("chart.beginner") if rival == BEGINNER else tr(f"level.{rival}"),
        colour=RIVAL_COLOURS[rival],
        points=[(match.games, match.score) for match in matches],
        figure=tr.percent(matches[-1].score),
        earlier=earlier,
        has_star=matches[-1].is_level,
    )


def _practice(
    tr: Translator, chart: Chart, curve: Sequence[Point], title: str
) -> tuple[str, CurvePanel | None]:
    """The sentence and the panel of a level that has a curve of its own."""
    # A game brings a baseline of its own where the beginner soon loses every time.
    others = [name for point in curve for name in point.won if name != BLOCKER]
    baseline = others[0] if others else BLOCKER
    tests = [point for point in curve if baseline in point.won]
    if baseline in tests[-1].lost:
        measure = "score"
        points = [
            (point.games, (1 + point.won[baseline] - point.lost[baseline]) / 2)
            for point in tests
            if baseline in point.lost
        ]
    else:  # format 3 recorded only the wins
        measure = "wins"
        points = [(point.games, point.won[baseline]) for point in tests]

    games, score = points[-1]
    if not games:
        return tr("winrate.practice.none"), None
    rival = tr("rival.beginner" if baseline == BLOCKER else "rival.apprentice")
    name = tr("chart.beginner" if baseline == BLOCKER else "chart.apprentice")
    figure, earlier = tr.percent(score), ""
    news = tr(f"winrate.practice.{measure}", count=games, score=figure, rival=rival)
    if len(points) > 1:
        first, when = points[0][1], tr("winrate.at_first")
        news += _trend(tr, score, first, when)
        earlier = f"{tr.percent(first)} {when}"
    note = tr("chart.score_against" if measure == "score" else "chart.wins_against", rival=rival)
    return news, CurvePanel(
        Caption(title, note, figure),
        [Line(name, BLUE, points, figure, earlier)],
        axis=tr("chart.training_games"),
        measure=tr("chart.measure") if measure == "score" else "",
        language=tr.language,
    )


def _level_news(tr: Translator, chart: Chart) -> str:
    tally = total(chart.history.values())
    if any(tally):
        return tr("winrate.level", won=tr.number(tally.won), count=sum(tally))
    return tr("winrate.unplayed" if chart.curve is None else "winrate.practice.none")


def in_columns(history: Mapping[int, Tally]) -> list[Tally]:
    """Cuts a history into stretches of about equal games, so that quiet days leave no gaps."""
    games, before = sum(total(history.values())), 0
    wanted = min(games // COLUMN_GAMES, MOST_COLUMNS)
    columns = defaultdict(list)
    for tally in history.values():
        columns[(before + sum(tally) // 2) * wanted // games].append(tally)
        before += sum(tally)
    return list(map(total, columns.values()))


def _people_panel(tr: Translator, chart: Chart) -> PeoplePanel:
    history, tally = chart.history, total(chart.history.values())
    games = sum(tally)
    if not games:
        return PeoplePanel(Caption(tr("chart.people"), tr("winrate.no_games")))
    if chart.level is Level.PUPIL:
        note = tr("chart.pupils_score", count=games)
    else:
        note = tr("chart.my_score", count=games, level=tr(f"level.{chart.level}"))
    return PeoplePanel(
        Caption(tr("chart.people"), note, tr.percent((tally.won + tally.drawn / 2) / games)),
        [tr(f"chart.result.{result}", count=count) for result, count in tally._asdict().items()],
        in_columns(history),
        tr.axis_ends(min(history), max(history)),
    )
