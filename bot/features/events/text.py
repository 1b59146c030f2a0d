"""An event in words: its rules, its table and its result."""

from collections.abc import Collection
from functools import partial

from bot.features.events.picture import Row, draw_table
from bot.features.events.rules import (
    AGAINST_A_LEVEL,
    AGAINST_A_PERSON,
    CARD_SIZE,
    Errand,
    Event,
    Scores,
    Total,
)
from bot.locales.translator import Voice
from bot.pictures.canvas import Illustrated
from bot.runtime.clock import SECOND
from learner.board import BOARDS

LISTED = 10


def _heading(voice: Voice, event: Event) -> str:
    board = voice.board_name(BOARDS[event.board]) if event.board else voice("event.every_board")
    return f"🏆 {voice.bold(voice.name(event.name))} · {board}"


def invitation(voice: Voice, event: Event) -> list[str]:
    prize = [voice("event.prize", role=f"<@&{event.role}>")] if event.role else []
    return [
        _heading(voice, event),
        voice("event.running", when=f"<t:{event.ends_at // SECOND}:R>"),
        voice("event.scoring", most=CARD_SIZE, level=AGAINST_A_LEVEL, person=AGAINST_A_PERSON),
        *prize,
        voice.small(voice("event.small_print")),
    ]


def _leaders(scores: Scores) -> list[Total]:
    return [total for total in scores.table[:LISTED] if total.points]


def _name(voice: Voice, total: Total, mentioned: Collection[str]) -> str:
    return f"<@{total.player}>" if total.player in mentioned else voice.name(total.name)


def _rows(voice: Voice, scores: Scores, mentioned: Collection[str] = ()) -> list[str]:
    return [
        f"{voice.bold(f'{place}.')} {_name(voice, total, mentioned)} · "
        f"{voice('event.points', count=total.points)} · {voice('event.games', count=total.games)}"
        for place, total in enumerate(_leaders(scores), 1)
    ]


def standings(voice: Voice, scores: Scores) -> list[str]:
    return [*invitation(voice, scores.event), *(_rows(voice, scores) or [voice("event.empty")])]


def own_place(voice: Voice, scores: Scores, player: str) -> list[str]:
    return [
        voice(
            "event.own_place",
            name=voice.name(total.name),
            place=voice.number(place),
            points=voice("event.points", count=total.points),
            games=total.games,
            most=CARD_SIZE,
        )
        for place, total in enumerate(scores.table, 1)
        if total.player == player
    ]


def result(voice: Voice, scores: Scores, mentioned: Collection[str] = ()) -> list[str]:
    event, verdict = scores.event, voice("event.no_winner")
    for winner in scores.winners[:1]:
        verdict = voice("event.winner", name=_name(voice, winner, mentioned))
    lines = [_heading(voice, event), voice.bold(verdict), *_rows(voice, scores, mentioned)]
    if event.handover is Errand.FAILED:
        lines.append(voice.small(voice("event.role_failed", role=f"<@&{event.role}>")))
    return lines


def with_table(voice: Voice, scores: Scores, lines: list[str]) -> Illustrated:
    header = Row(
        voice("chart.event_player"), voice("chart.event_games"), voice("chart.event_points")
    )
    rows = [Row(t.name, voice.number(t.games), voice.number(t.points)) for t in _leaders(scores)]
    title, untitled, nameless = (
        scores.event.name,
        voice("chart.event"),
        voice("chart.event_unnamed"),
    )
    draw = partial(draw_table, title, untitled, header, rows, nameless)
    return Illustrated("\n".join(lines), voice("event.alt"), draw)
