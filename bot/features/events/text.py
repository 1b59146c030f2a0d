"""An event in words: its rules, its table and its result."""

from collections.abc import Collection
from functools import partial

from bot.features.events.picture import Row, draw_table
from bot.features.events.rules import (
    AGAINST_A_LEVEL,
    AGAINST_A_PERSON,
    CARD_SIZE,
    Event,
    EventTable,
    JobState,
    Total,
)
from bot.locales.translator import Translator
from bot.pictures.canvas import Illustrated
from bot.runtime.clock import SECOND
from learner.board import BOARDS

LISTED = 10


def _heading(tr: Translator, event: Event) -> str:
    board = tr.board_name(BOARDS[event.board]) if event.board else tr("event.every_board")
    return f"🏆 {tr.bold(tr.name(event.name))} · {board}"


def invitation(tr: Translator, event: Event) -> list[str]:
    prize = [tr("event.prize", role=f"<@&{event.role}>")] if event.role else []
    return [
        _heading(tr, event),
        tr("event.running", when=f"<t:{event.ends_at // SECOND}:R>"),
        tr("event.scoring", most=CARD_SIZE, level=AGAINST_A_LEVEL, person=AGAINST_A_PERSON),
        *prize,
        tr.small(tr("event.small_print")),
    ]


def _leaders(scores: EventTable) -> list[Total]:
    return [total for total in scores.table[:LISTED] if total.points]


def _name(tr: Translator, total: Total, mentioned: Collection[str]) -> str:
    return f"<@{total.player}>" if total.player in mentioned else tr.name(total.name)


def _rows(tr: Translator, scores: EventTable, mentioned: Collection[str] = ()) -> list[str]:
    return [
        f"{tr.bold(f'{place}.')} {_name(tr, total, mentioned)} · "
        f"{tr('event.points', count=total.points)} · {tr('event.games', count=total.games)}"
        for place, total in enumerate(_leaders(scores), 1)
    ]


def standings(tr: Translator, scores: EventTable) -> list[str]:
    return [*invitation(tr, scores.event), *(_rows(tr, scores) or [tr("event.empty")])]


def own_place(tr: Translator, scores: EventTable, player: str) -> list[str]:
    return [
        tr(
            "event.own_place",
            name=tr.name(total.name),
            place=tr.number(place),
            points=tr("event.points", count=total.points),
            games=total.games,
            most=CARD_SIZE,
        )
        for place, total in enumerate(scores.table, 1)
        if total.player == player
    ]


def result(tr: Translator, scores: EventTable, mentioned: Collection[str] = ()) -> list[str]:
    event, verdict = scores.event, tr("event.no_winner")
    for winner in scores.winners[:1]:
        verdict = tr("event.winner", name=_name(tr, winner, mentioned))
    lines = [_heading(tr, event), tr.bold(verdict), *_rows(tr, scores, mentioned)]
    if event.handover is JobState.FAILED:
        lines.append(tr.small(tr("event.role_failed", role=f"<@&{event.role}>")))
    return lines


def with_table(tr: Translator, scores: EventTable, lines: list[str]) -> Illustrated:
    header = Row(tr("chart.event_player"), tr("chart.event_games"), tr("chart.event_points"))
    rows = [Row(t.name, tr.number(t.games), tr.number(t.points)) for t in _leaders(scores)]
    title, untitled, nameless = (
        scores.event.name,
        tr("chart.event"),
        tr("chart.event_unnamed"),
    )
    draw = partial(draw_table, title, untitled, header, rows, nameless)
    return Illustrated("\n".join(lines), tr("event.alt"), draw)
