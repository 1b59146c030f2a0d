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
from bot.features.charts.store import Tally, load_tallies
from bot.locales.translator import Voice
from bot.pictures.canvas import Illustrated
from bot.pictures.curves import Curves
from bot.runtime.clock import DAY, MINUTE, to_datetime
from bot.training.checkpoints import DraftNotes
from bot.training.rounds import BEGINNER
from bot.training.store import Kind, peek_notes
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


def _levels(only: Level | None) -> list[Level]:
    return [only] if only else list(reversed(Level))


def _people_lines(voice: Voice, tallies: list[Tally], summary: str, by_level: bool) -> list[str]:
    lines = [voice("winrate.people", summary=summary)]
    for level in reversed(Level) if by_level else ():
        if played := [tally for tally in tallies if tally.level == level]:
            lines.append(f"- {voice(f'level.{level}')}: {_shares(voice, played)}")
    return lines


def _own_yardstick(voice: Voice, name: str, curve: list[Point]) -> str:
    """Late gains are small, so they are given to a tenth of a point, beside an earlier figure."""
    *earlier, (games, won) = [point for point in curve if name in point[1]]
    said = voice(f"winrate.against.{name}", won=voice.number(100 * won[name], 1))
    if not (halfway := [point for point in earlier if 0 < point[0] <= games / 2]):
        return said
    games, won = halfway[-1]
    return f"{said} {voice('winrate.earlier', count=games, won=voice.number(100 * won[name], 1))}"


def _now_lines(voice: Voice, scores: Scores, draft: DraftNotes, levels: list[Level]) -> list[str]:
    lines = [voice("winrate.now")]
    for level in levels:
        won = {name: voice.percent(score.won) for name, score in scores.levels[level].items()}
        lines.append(f"- {voice(f'level.{level}')}: {voice('winrate.level', **won)}")
    if Level.MASTER not in levels:
        return lines
    if not scores.safe.trained:
        return [*lines, voice("winrate.no_training")]
    alone, now = scores.master_alone[BEGINNER].won, scores.levels[Level.MASTER][BEGINNER].won
    story = [voice("winrate.alone", count=scores.safe.trained, won=voice.percent(alone))]
    if scores.games_rehearsed:
        story.append(voice("winrate.added", count=scores.games_rehearsed, won=voice.percent(now)))
    story += (_own_yardstick(voice, n, scores.master_curve(draft)) for n in scores.own_yardsticks)
    return [*lines, " ".join(story)]


def _small_print(voice: Voice, rules: Rules, error: float) -> str:
    points = round(100 * max(error, PRECISION))
    notes = [
        voice("winrate.beginner"),
        voice("winrate.close", count=points) if error else voice("winrate.exact"),
    ]
    if leaves_out_search(rules):
        notes.append(voice("winrate.without_search"))
    return voice.small(" ".join(notes))


def _now_panel(voice: Voice, rules: Rules, scores: Scores, levels: list[Level]) -> NowPanel:
    bars = []
    for level in levels:
        won = scores.levels[level][BEGINNER].won
        added = won - scores.master_alone[BEGINNER].won if level is Level.MASTER else 0
        bars.append(LevelBar(voice(f"level.{level}"), won, voice.percent(won), max(added, 0)))
    flawless = variant_for(rules).measured.minimax_wins.get(BEGINNER)
    return NowPanel(
        voice("chart.now"), bars, voice("chart.added"), flawless, voice("chart.flawless")
    )


def _curves(voice: Voice, scores: Scores, draft: DraftNotes, levels: list[Level]) -> Curves:
    """`easy` to `hard` share `master`'s weights, so its curve is theirs."""

    def against(name: str, curve: list[Point]) -> list[tuple[int, float]]:
        return [(games, won[name]) for games, won in curve if name in won]

    curves = {}
    if levels != [Level.CLASSIC]:
        curves[voice("level.master")] = against(BEGINNER, scores.master_curve(draft))
    if Level.CLASSIC in levels:
        curves[voice("level.classic")] = against(BEGINNER, scores.classic_curve())
    for name in scores.own_yardsticks if levels != [Level.CLASSIC] else ():
        curves[voice(f"chart.against.{name}")] = against(name, scores.master_curve(draft))
    return {name: curve for name, curve in curves.items() if curve}


async def win_rate(
    voice: Voice, reader: Reader, rules: Rules, scores: Scores, only: Level | None
) -> Illustrated:
    levels, draft = _levels(only), await peek_notes(reader, rules, Kind.DRAFT, DraftNotes)
    tallies = [tally for tally in await load_tallies(reader, rules.name) if tally.level in levels]
    title = voice("winrate.title", board=voice.board(rules))
    summary = _shares(voice, tallies) if tallies else voice("winrate.no_games")
    lines = [
        voice.bold(title),
        *_now_lines(voice, scores, draft, levels),
        *_people_lines(voice, tallies, summary, by_level=not only),
        _small_print(voice, rules, scores.error),
    ]
    now = _now_panel(voice, rules, scores, levels)
    searches = variant_for(rules).searches(Level.MASTER)
    practice = PracticePanel(
        voice("chart.training"),
        _curves(voice, scores, draft, levels),
        voice("chart.training_games_no_search" if searches else "chart.training_games"),
    )
    results = [voice(f"chart.{result}") for result in ("won", "drawn", "lost")]
    people = PeoplePanel(
        voice("chart.people"), summary, results, _bars(tallies), voice("chart.counts")
    )
    wins = ", ".join(f"{bar.level} {bar.label}" for bar in now.bars)
    alt_text = voice("winrate.alt", title=title, wins=wins, summary=summary)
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

    tallies, levels = await load_tallies(reader, rules.name), _levels(only)
    draft = await peek_notes(reader, rules, Kind.DRAFT, DraftNotes)
    counts = {level: _totals([t for t in tallies if t.level == level]) for level in levels}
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
