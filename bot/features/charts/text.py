"""The bot's win rate: against simulated players now and as it trained, and against people."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TypeVar

from bot.db.database import Reader
from bot.features.charts.picture import (
    Bar,
    LevelBar,
    NowPanel,
    PeoplePanel,
    PracticePanel,
    draw_win_rate,
)
from bot.features.charts.scoreboard import ByYardstick, Scores, leaves_out_search
from bot.features.charts.store import ResultCount, load_result_counts
from bot.locales.translator import Translator
from bot.pictures.canvas import Illustrated
from bot.pictures.curves import Curves
from bot.runtime.clock import DAY, MINUTE, to_datetime
from bot.training.checkpoints import DraftMetadata
from bot.training.rounds import BEGINNER
from bot.training.store import Kind, peek_metadata
from learner.board import Rules
from learner.brain import Level
from learner.match import Score
from learner.measure import PRECISION, Point
from learner.variants import variant_for

MOST_BARS = 12
# Periods that people read easily, in minutes.
PERIODS = (1, 5, 15, 60, 180, 360, 1440, 2 * 1440, 7 * 1440, 30 * 1440, 91 * 1440, 365 * 1440)
JSON_NAMES = {BEGINNER: "beginner"}

Figure = TypeVar("Figure")


def _totals(result_counts: Sequence[ResultCount]) -> tuple[int, int, int]:
    return (
        sum(t.won for t in result_counts),
        sum(t.drawn for t in result_counts),
        sum(t.lost for t in result_counts),
    )


def _bars(result_counts: list[ResultCount]) -> list[Bar]:
    if not result_counts:
        return []
    first, last = result_counts[0].moment, result_counts[-1].moment
    widths = (minutes * MINUTE for minutes in PERIODS)
    width = next(
        (w for w in widths if last // w - first // w < MOST_BARS), (last - first) // 10 + 1
    )
    style = "%Y-%m" if width >= 30 * DAY else "%m-%d" if width >= DAY else "%H:%M"
    if width < DAY and first // DAY != last // DAY:
        style = "%m-%d %H:%M"
    return [
        Bar(
            f"{to_datetime(period * width):{style}}",
            *_totals([counted for counted in result_counts if counted.moment // width == period]),
        )
        for period in range(first // width, last // width + 1)
    ]


def _shares(tr: Translator, result_counts: Sequence[ResultCount]) -> str:
    counts = _totals(result_counts)
    won, drawn, lost = (tr.percent(count / sum(counts)) for count in counts)
    return tr("winrate.shares", games=tr.number(sum(counts)), won=won, drawn=drawn, lost=lost)


def _levels(only: Level | None) -> list[Level]:
    return [only] if only else list(reversed(Level))


def _people_lines(
    tr: Translator, result_counts: list[ResultCount], summary: str, by_level: bool
) -> list[str]:
    lines = [tr("winrate.people", summary=summary)]
    for level in reversed(Level) if by_level else ():
        if played := [counted for counted in result_counts if counted.level == level]:
            lines.append(f"- {tr(f'level.{level}')}: {_shares(tr, played)}")
    return lines


def _own_yardstick(tr: Translator, name: str, curve: list[Point]) -> str:
    """Late gains are small, so they are given to a tenth of a point, beside an earlier figure."""
    *earlier, (games, won) = [point for point in curve if name in point[1]]
    said = tr(f"winrate.against.{name}", won=tr.number(100 * won[name], 1))
    if not (halfway := [point for point in earlier if 0 < point[0] <= games / 2]):
        return said
    games, won = halfway[-1]
    return f"{said} {tr('winrate.earlier', count=games, won=tr.number(100 * won[name], 1))}"


def _now_lines(
    tr: Translator, scores: Scores, draft: DraftMetadata, levels: list[Level]
) -> list[str]:
    lines = [tr("winrate.now")]
    for level in levels:
        won = {name: tr.percent(score.won) for name, score in scores.levels[level].items()}
        lines.append(f"- {tr(f'level.{level}')}: {tr('winrate.level', **won)}")
    if Level.MASTER not in levels:
        return lines
    if not scores.safe.trained:
        return [*lines, tr("winrate.no_training")]
    alone, now = scores.master_alone[BEGINNER].won, scores.levels[Level.MASTER][BEGINNER].won
    story = [tr("winrate.alone", count=scores.safe.trained, won=tr.percent(alone))]
    if scores.games_rehearsed:
        story.append(tr("winrate.added", count=scores.games_rehearsed, won=tr.percent(now)))
    story += (_own_yardstick(tr, n, scores.master_curve(draft)) for n in scores.own_yardsticks)
    return [*lines, " ".join(story)]


def _small_print(tr: Translator, rules: Rules, error: float) -> str:
    points = round(100 * max(error, PRECISION))
    notes = [
        tr("winrate.beginner"),
        tr("winrate.close", count=points) if error else tr("winrate.exact"),
    ]
    if leaves_out_search(rules):
        notes.append(tr("winrate.without_search"))
    return tr.small(" ".join(notes))


def _now_panel(tr: Translator, rules: Rules, scores: Scores, levels: list[Level]) -> NowPanel:
    bars = []
    for level in levels:
        won = scores.levels[level][BEGINNER].won
        added = won - scores.master_alone[BEGINNER].won if level is Level.MASTER else 0
        bars.append(LevelBar(tr(f"level.{level}"), won, tr.percent(won), max(added, 0)))
    flawless = variant_for(rules).measured.minimax_wins.get(BEGINNER)
    return NowPanel(tr("chart.now"), bars, tr("chart.added"), flawless, tr("chart.flawless"))


def _curves(tr: Translator, scores: Scores, draft: DraftMetadata, levels: list[Level]) -> Curves:
    """`easy` to `hard` share `master`'s weights, so its curve is theirs."""

    def against(name: str, curve: list[Point]) -> list[tuple[int, float]]:
        return [(games, won[name]) for games, won in curve if name in won]

    curves = {}
    if levels != [Level.CLASSIC]:
        curves[tr("level.master")] = against(BEGINNER, scores.master_curve(draft))
    if Level.CLASSIC in levels:
        curves[tr("level.classic")] = against(BEGINNER, scores.classic_curve())
    for name in scores.own_yardsticks if levels != [Level.CLASSIC] else ():
        curves[tr(f"chart.against.{name}")] = against(name, scores.master_curve(draft))
    return {name: curve for name, curve in curves.items() if curve}


async def win_rate(
    tr: Translator, reader: Reader, rules: Rules, scores: Scores, only: Level | None
) -> Illustrated:
    levels, draft = _levels(only), await peek_metadata(reader, rules, Kind.DRAFT, DraftMetadata)
    result_counts = [
        counted
        for counted in await load_result_counts(reader, rules.name)
        if counted.level in levels
    ]
    title = tr("winrate.title", board=tr.board(rules))
    summary = _shares(tr, result_counts) if result_counts else tr("winrate.no_games")
    lines = [
        tr.bold(title),
        *_now_lines(tr, scores, draft, levels),
        *_people_lines(tr, result_counts, summary, by_level=not only),
        _small_print(tr, rules, scores.error),
    ]
    now = _now_panel(tr, rules, scores, levels)
    searches = variant_for(rules).searches(Level.MASTER)
    practice = PracticePanel(
        tr("chart.training"),
        _curves(tr, scores, draft, levels),
        tr("chart.training_games_no_search" if searches else "chart.training_games"),
    )
    results = [tr(f"chart.{result}") for result in ("won", "drawn", "lost")]
    people = PeoplePanel(
        tr("chart.people"), summary, results, _bars(result_counts), tr("chart.counts")
    )
    wins = ", ".join(f"{bar.level} {bar.label}" for bar in now.bars)
    alt_text = tr("winrate.alt", title=title, wins=wins, summary=summary)
    return Illustrated(
        "\n".join(lines), alt_text, partial(draw_win_rate, title, now, practice, people)
    )


async def win_rate_json(
    reader: Reader, rules: Rules, scores: Scores, only: Level | None
) -> dict[str, object]:
    def named(by_yardstick: Mapping[str, Figure]) -> dict[str, Figure]:
        return {JSON_NAMES.get(name, name): figure for name, figure in by_yardstick.items()}

    def shares(scored: ByYardstick) -> object:
        return named({name: score._asdict() for name, score in scored.items()})

    def points(curve: list[Point]) -> object:
        return [{"games": games, "won": named(won)} for games, won in curve]

    result_counts, levels = await load_result_counts(reader, rules.name), _levels(only)
    draft = await peek_metadata(reader, rules, Kind.DRAFT, DraftMetadata)
    counts = {level: _totals([t for t in result_counts if t.level == level]) for level in levels}
    return {
        "board": rules.name,
        "error": scores.error,
        "search_left_out": leaves_out_search(rules),
        "now": {level: shares(scores.levels[level]) for level in levels},
        "self_play_alone": {Level.MASTER: shares(scores.master_alone)},
        "games": {"self_play": scores.safe.trained, "people": scores.games_rehearsed},
        "curves": {
            Level.MASTER: points(scores.master_curve(draft)),
            Level.CLASSIC: points(scores.classic_curve()),
        },
        "people": {level: dict(zip(Score._fields, counts[level], strict=True)) for level in levels},
    }
