"""A chart in one sentence, and the words on its picture."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial

from bot.features.charts.picture import Caption, CurvePanel, PeoplePanel, draw_win_rate
from bot.features.charts.service import Chart
from bot.features.charts.store import Tally, total
from bot.locales.translator import Translator
from bot.pictures.canvas import Illustrated
from bot.pictures.curves import Curve
from bot.training.curves import ROUGH
from learner.agents.levels import Level

# A column of fewer games shows only luck.
COLUMN_GAMES, MOST_COLUMNS = 5, 12
# Where so many games are drawn, learning shows in the losses.
DRAWISH = 0.25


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
    if not (games := sum(tally)):
        return PeoplePanel(Caption(tr("chart.people"), tr("winrate.no_games")))
    level = chart.level and tr(f"level.{chart.level}")
    note = tr("chart.wins_at" if level else "chart.wins_in", count=games, level=level)
    return PeoplePanel(
        Caption(tr("chart.people"), note, tr.percent(tally.won / games)),
        [tr(f"chart.result.{result}", count=count) for result, count in tally._asdict().items()],
        in_columns(history),
        tr.axis_ends(min(history), max(history)),
    )


def _telling_result(curve: Curve) -> str:
    return "lost" if curve and curve[-1][1].get("drawn", 0) >= DRAWISH else "won"


def _curve_panel(tr: Translator, chart: Chart, curve: Curve, title: str) -> CurvePanel:
    result, is_pupil = _telling_result(curve), chart.view is Level.PUPIL
    now = {name: tr.percent(share) for name, share in curve[-1][1].items()} if curve else {}
    note = tr(f"chart.{result}_against.{chart.baseline}")
    reached = sorted(chart.pupil.milestones.items(), key=lambda item: item[1]) if is_pupil else []
    return CurvePanel(
        Caption(title, note, now.get(result, ""), result),
        [tr(f"chart.share.{name}", share=share) for name, share in now.items()],
        curve,
        tr("chart.games_seen" if is_pupil else "chart.training_games"),
        tr("chart.milestones"),
        [(games, tr(f"milestone.{name}")) for name, games in reached],
        tr.language,
    )


def _news(tr: Translator, chart: Chart) -> str:
    if (curve := chart.curve) is None:
        if not any(tally := total(chart.history.values())):
            return tr("winrate.unplayed")
        return tr("winrate.level", won=tr.number(tally.won), count=sum(tally))
    learner = "pupil" if chart.view is Level.PUPIL else "practice"
    if not curve or not curve[-1][0]:
        return tr(f"winrate.{learner}.none")
    result, trend = _telling_result(curve), ""
    now, start = curve[-1][1][result], curve[0][1].get(result)
    # A smaller change may be the luck of the tests.
    if start is not None and abs(now - start) > ROUGH:
        trend = tr("winrate.up" if now > start else "winrate.down", start=tr.percent(start))
    share, tests = tr.percent(now), tr(f"winrate.tests.{chart.baseline}")
    return tr(f"winrate.{learner}.{result}", count=curve[-1][0], share=share, tests=tests) + trend


def win_rate(tr: Translator, chart: Chart) -> Illustrated:
    """The alternative text tells all that the picture shows."""
    board, is_pupil = tr.board_name(chart.rules), chart.view is Level.PUPIL
    title = f"{board}, {tr(f'level.{chart.view}')}"
    subject = board if is_pupil else title
    sentence = tr("winrate.headline", subject=subject, news=_news(tr, chart))
    note = tr("winrate.even") if chart.view is Level.EVEN else ""
    if chart.pupil.waiting and chart.level in (None, Level.PUPIL):
        note = tr("winrate.waiting", count=chart.pupil.waiting)
    elif not (chart.pupil.games or chart.level or is_pupil):
        note = tr("winrate.new_pupil")

    panels: list[CurvePanel | PeoplePanel] = []
    if chart.curve is not None:
        title = tr("chart.pupil", board=board) if is_pupil else title
        panels.append(_curve_panel(tr, chart, chart.curve, title))
    people = _people_panel(tr, chart)
    told = [f"{sentence}.", note, *(panel.in_words() for panel in (*panels, people))]
    if chart.history or not panels:
        panels.append(people)
    return Illustrated(
        tr.heading(sentence) + (f"\n{tr.small(note)}" if note else ""),
        "\n".join(filter(None, told)),
        partial(draw_win_rate, panels),
    )
