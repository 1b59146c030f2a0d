"""The bot's win rate in a sentence, and the words on its chart."""

from collections import defaultdict
from functools import partial
from itertools import groupby

from babel.dates import format_skeleton

from bot.db.database import Reader
from bot.features.charts.picture import Caption, PeoplePanel, PracticePanel, draw_win_rate
from bot.features.charts.scoreboard import FIXED_LEVELS, PracticeRecord
from bot.features.charts.store import ResultCount, load_result_counts, totals
from bot.locales.translator import Translator
from bot.pictures.canvas import Illustrated
from bot.runtime.clock import DAY, to_datetime
from learner.brain import Level
from learner.game.rules import Rules
from learner.measure import PRECISION

# A column of fewer games shows only luck, and fewer columns show no trend.
COLUMN_GAMES, FEWEST_COLUMNS, MOST_COLUMNS = 5, 4, 12


def in_columns(counts: list[ResultCount]) -> list[list[ResultCount]]:
    """Cuts a history into stretches of about equal games, so that quiet days leave no gaps."""
    games, before = sum(totals(counts)), 0
    wanted = min(games // COLUMN_GAMES, MOST_COLUMNS)
    columns: dict[int, list[ResultCount]] = defaultdict(list)
    for _, run in groupby(counts, lambda count: count.moment):
        at_once = list(run)
        columns[before * wanted // games] += at_once
        before += sum(totals(at_once))
    return list(columns.values()) if len(columns) >= FEWEST_COLUMNS else []


def _span(tr: Translator, first: int, last: int) -> tuple[str, ...]:
    days = (last - first) // DAY
    skeleton, zone = ("yMMM", "") if days > 300 else ("MMMd", "") if days else ("Hm", " UTC")
    moments = map(to_datetime, (first, last))
    return tuple(format_skeleton(skeleton, moment, locale=tr.language) + zone for moment in moments)


def _people_panel(tr: Translator, counts: list[ResultCount]) -> PeoplePanel:
    """`even` aims to stay level, so its games would hide a trend."""
    fixed, total = [count for count in counts if count.level in FIXED_LEVELS], totals(counts)
    columns, games = in_columns(fixed), sum(total)
    share = tr.percent(total.won / games)
    return PeoplePanel(
        Caption(tr("chart.people"), tr("chart.wins_in", count=games), share),
        total,
        [tr(f"chart.result.{result}", count=count) for result, count in total._asdict().items()],
        [totals(column) for column in columns],
        _span(tr, fixed[0].moment, fixed[-1].moment) if columns else (),
        "" if fixed == counts else tr("chart.without_even" if columns else "chart.even"),
    )


def _practice_panel(tr: Translator, rules: Rules, record: PracticeRecord) -> PracticePanel:
    title, won = tr("chart.practice", board=tr.board_name(rules)), tr.percent(record.won)
    caption = Caption(title, tr(f"chart.against.{record.yardstick}"), won)
    panel = PracticePanel(caption, record.won, record.curve, tr("chart.training_games"))
    if record.is_held_back:
        return panel._replace(levels=(tr(f"level.{record.level}"), tr("level.master")))
    if record.curve and tr.percent(record.curve[-1][1]) != won:
        return panel._replace(taught=tr("chart.taught"))
    return panel


def _headline(tr: Translator, subject: str, record: PracticeRecord) -> str:
    start = record.curve[0][1] if record.curve and not record.is_held_back else record.won
    key = "winrate.up" if round(start, 2) < round(record.won, 2) else "winrate.now"
    return tr(key, subject=subject, won=tr.percent(record.won), start=tr.percent(start))


async def win_rate(
    tr: Translator, reader: Reader, rules: Rules, record: PracticeRecord, only: Level | None
) -> Illustrated:
    """The text does not repeat the picture. The alternative text tells all of it."""
    counts = [c for c in await load_result_counts(reader, rules.name) if only in (None, c.level)]
    practice = _practice_panel(tr, rules, record)
    people = _people_panel(tr, counts) if counts else None
    level = f", {tr(f'level.{record.level}')}" if only else ""
    headline = _headline(tr, tr.board_name(rules) + level, record)
    points = round(100 * record.error)
    notes = [tr("winrate.rough", count=points)] if record.error > PRECISION else []
    notes += [] if record.trained else [tr("winrate.no_training")]
    results = ", ".join(people.legend) if people else tr("winrate.no_games")
    against_people = tr("winrate.people", results=results)
    small_print = " ".join(notes if people else [*notes, against_people])
    return Illustrated(
        tr.heading(headline) + (f"\n{tr.small(small_print)}" if small_print else ""),
        "\n".join([f"{headline} ({practice.caption.note}).", *notes, against_people]),
        partial(draw_win_rate, practice, people),
    )
