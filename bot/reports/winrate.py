"""The bot's win rate: against people over time, and against fixed opponents as it trains."""

from collections.abc import Sequence
from functools import partial

from bot.pictures.winrate import Bar, CurvePanel, WinRateChart, draw_win_rate
from bot.reports import Illustrated
from bot.reports.voice import Voice
from bot.runtime.clock import DAY, MINUTE, to_datetime
from bot.storage.database import Reader
from bot.storage.tallies import Tally, load_tallies
from bot.storage.weights import Kind, load_weights
from learner.board import Rules
from learner.brain import Level
from learner.measure import MINIMAX_WINS, Point
from learner.opponents import YARDSTICKS

MOST_BARS = 12
# Periods that people read easily, in minutes.
PERIODS = (1, 5, 15, 60, 180, 360, 1440, 2 * 1440, 7 * 1440, 30 * 1440, 91 * 1440, 365 * 1440)


def _totals(tallies: Sequence[Tally]) -> tuple[int, int, int]:
    return sum(t.won for t in tallies), sum(t.drawn for t in tallies), sum(t.lost for t in tallies)


def _bars(tallies: list[Tally]) -> list[Bar]:
    if not tallies:
        return []
    first, last = tallies[0].moment, tallies[-1].moment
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
            *_totals([tally for tally in tallies if tally.moment // width == period]),
        )
        for period in range(first // width, last // width + 1)
    ]


def _shares(voice: Voice, tallies: Sequence[Tally]) -> str:
    counts = _totals(tallies)
    won, drawn, lost = (voice.percent(count / sum(counts)) for count in counts)
    return voice("winrate.shares", games=voice.number(sum(counts)), won=won, drawn=drawn, lost=lost)


async def win_rate(voice: Voice, reader: Reader, rules: Rules, only: Level | None) -> Illustrated:
    levels = [only] if only else list(reversed(Level))
    tallies = [tally for tally in await load_tallies(reader, rules.name) if tally.level in levels]
    curves: dict[str, list[Point]] = {}
    for kind in (Kind.DRAFT, Kind.CLASSIC):
        curves |= (await load_weights(reader, rules, kind)).notes.get("curves", {})
    title = voice("winrate.title", board=voice.board(rules))
    summary = _shares(voice, tallies) if tallies else voice("winrate.no_games")
    lines = [voice.bold(title), voice("winrate.people", summary=summary)]
    for level in levels:
        if not only and (played := [tally for tally in tallies if tally.level == level]):
            lines.append(f"- {voice(f'level.{level}')}: {_shares(voice, played)}")
    trained = [level for level in levels if level in curves]
    lines.append(voice("winrate.opponents" if trained else "winrate.no_training"))
    minimax = MINIMAX_WINS[rules.name]
    for level in trained:
        games, rates = curves[level][-1]
        rates = {"random": 0.0} | rates
        latest = voice("winrate.latest", games=voice.number(games), **_percents(voice, rates))
        lines.append(f"- {voice(f'level.{level}')}: {latest}")
    lines.append(voice.small(voice("winrate.minimax", **_percents(voice, minimax))))
    chart = WinRateChart(
        title=title,
        people_title=voice("chart.people"),
        summary=summary,
        results=[voice(f"chart.{result}") for result in ("won", "drawn", "lost")],
        bars=_bars(tallies),
        counts_label=voice("chart.counts"),
        training_title=voice("chart.training" if trained else "winrate.no_training"),
        games_label=voice("chart.training_games"),
        panels=[
            CurvePanel(
                voice(f"chart.{name}"),
                {
                    voice(f"level.{level}"): [
                        (games, rates[name]) for games, rates in curves[level] if name in rates
                    ]
                    for level in trained
                },
                minimax[name],
            )
            for name in YARDSTICKS
        ],
    )
    alt_text = voice("winrate.alt", title=title, summary=summary)
    return Illustrated("\n".join(lines), alt_text, partial(draw_win_rate, chart))


def _percents(voice: Voice, rates: dict[str, float]) -> dict[str, str]:
    return {name: voice.percent(rate) for name, rate in rates.items()}
