"""An event in words: its rules, its table, its result, and what one game earned in it."""

from collections.abc import Collection, Sequence
from functools import partial
from itertools import zip_longest

from babel import Locale

from bot.features.events import rules
from bot.features.events.rules import (
    ANNOTATION,
    CARD_SIZE,
    Event,
    EventTable,
    JobState,
    NoPoints,
    Total,
)
from bot.games.game import Game, Status
from bot.locales.translator import Translator, countdown
from bot.pictures.canvas import Illustrated
from bot.pictures.podium import Finisher, draw_podium
from bot.ratings.text import MEDALS, plain_names
from learner.agents.levels import Level
from learner.game.rules import BOARDS

# Of an event's name, under a game.
SHOWN_WORDS, SHOWN_LETTERS = 3, 24
SHOWN_CHANNELS = 3


def _ordinal(tr: Translator, place: int) -> str:
    return tr(f"ordinal.{Locale(tr.language).ordinal_form(place)}", place=tr.number(place))


def _names(tr: Translator, scores: EventTable) -> dict[str, str]:
    return plain_names(tr, (total.person for total in (*scores.top, scores.own) if total))


def _tie_break(tr: Translator, above: Total, below: Total | None) -> str:
    """Why a player stands above the next, if both have the same points."""
    if below is None or below.points != above.points or not (above.games and below.games):
        return ""
    if above.games < below.games:
        return tr("tie.fewer_games")
    return tr("tie.sooner" if above.last_scored < below.last_scored else "tie.by_id")


def rows(tr: Translator, scores: EventTable, mentioned: Collection[str] = ()) -> list[str]:
    names = _names(tr, scores)
    scorers = [total for total in scores.top if total.points]
    lines = []
    for total, below in zip_longest(scorers, scorers[1:]):
        player = total.person.id
        name = f"<@{player}>" if player in mentioned else tr.name(names[player])
        if total.place in MEDALS:
            ranked = f"{MEDALS[total.place]} {tr.bold(name)}"
        else:
            ranked = f"#{total.place} {name}"
        parts = ranked, tr("event.points", count=total.points), _tie_break(tr, total, below)
        lines.append(" · ".join(filter(None, parts)))
    return lines


def invitation(tr: Translator, event: Event, level: Level, elsewhere: Sequence[int]) -> list[str]:
    """How to take part, on a server whose default is `level` and whose games are `elsewhere`."""
    command = "/play"
    if event.board:
        command += f" board:{event.board}"
    if not level.rated:
        command += f" level:{Level.EVEN}"
    if elsewhere:
        channels = tr.either([f"<#{channel}>" for channel in elsewhere[:SHOWN_CHANNELS]])
        how = tr("event.play_elsewhere", command=command, channels=channels)
    else:
        how = tr("event.play_here", command=command)
    board = tr.board_name(BOARDS[event.board]) if event.board else tr("event.every_board")
    when = tr("event.running", when=countdown(event.ends_at), board=board)
    return [tr.heading(f"🏆 {tr.name(event.name)}"), when, how]


def closed(tr: Translator, event: Event) -> list[str]:
    """What takes the invitation's place at the end."""
    return [tr.heading(tr("event.over", event=tr.name(event.name))), tr("event.see_result")]


def small_print(tr: Translator) -> str:
    level, person = rules.AGAINST_A_LEVEL, rules.AGAINST_A_PERSON
    return tr.small(tr("event.scoring", most=CARD_SIZE, level=level, person=person))


def own_place(tr: Translator, scores: EventTable) -> str:
    total = scores.own
    if total is None:
        return ""
    name = tr.name(_names(tr, scores)[total.person.id])
    points, games = tr("event.points", count=total.points), f"{total.games}/{CARD_SIZE}"
    place = _ordinal(tr, total.place) if total.points else ""
    return tr.small(" · ".join(filter(None, (name, place, points, tr("event.games", games=games)))))


def verdict(tr: Translator, scores: EventTable) -> str:
    event = tr.name(scores.event.name)
    if not scores.winners:
        return f"{tr.heading(tr('event.over', event=event))}\n{tr('event.no_winner')}"
    name = _names(tr, scores)[scores.winners[0].person.id]
    return tr.heading(tr("event.winner", name=tr.name(name), event=event))


def mishaps(tr: Translator, event: Event) -> list[str]:
    """What the bot could not do when the event ended."""
    lines = []
    if event.handover is JobState.FAILED:
        lines.append(tr("event.role_failed", role=f"<@&{event.role}>"))
    if event.announcement is JobState.FAILED:
        lines.append(tr("event.not_announced", channel=f"<#{event.channel}>"))
    return list(map(tr.small, lines))


def podium(tr: Translator, scores: EventTable) -> Illustrated:
    names = _names(tr, scores)
    finishers = (Finisher(t.place, names[t.person.id], tr.number(t.points)) for t in scores.winners)
    return Illustrated(verdict(tr, scores), tr("event.alt"), partial(draw_podium, *finishers))


def _earned(tr: Translator, result: str | list[int]) -> tuple[str, str]:
    """The points, and the place or why there are none."""
    if isinstance(result, str):
        return tr("event.points", count=0), tr(f"no_points.{result}")
    points, place = result
    return f"+{tr('event.points', count=points)}", _ordinal(tr, place)


def _short_name(tr: Translator, name: str) -> str:
    short = " ".join(name.split()[:SHOWN_WORDS])[:SHOWN_LETTERS]
    return tr.name(short) if short == name else f"{tr.name(short)}…"


def game_lines(tr: Translator, game: Game) -> list[str]:
    """What a game earned, or while it runs, that it cannot earn anything.

    In a duel it leaves out a player who simply lost, and gives a shared reason once.
    """
    note = game.annotation(ANNOTATION)
    if not note:
        return []
    if game.outcome:
        seats = [seat for seat in game.people() if note[seat[0]] != NoPoints.LOST] or game.people()
    elif game.status is Status.RUNNING:
        # A game that is on a card holds this reason, in case it outlasts the event.
        seats = [seat for seat in game.people() if note[seat[0]] != NoPoints.TOO_LATE]
    else:
        seats = []
    if not seats:
        return []
    name = _short_name(tr, note["name"])
    earned = [_earned(tr, note[side]) for side, _ in seats]
    names = [tr.person(person) for _, person in seats]
    if len(set(earned)) > 1:
        both = (f"{who} {points} ({why})" for who, (points, why) in zip(names, earned, strict=True))
        return [" · ".join([f"🏆 {name}", *both])]
    points, why = earned[0]
    whose = f"{names[0]} " if len(seats) == 1 and not game.level else ""
    return [f"🏆 {whose}{points} · {name} · {why}"]
