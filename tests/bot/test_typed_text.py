"""No text that a person can type, or that Discord hands over, costs more than its length allows.

A pattern's backtracking cannot be counted from Python. So work is this thread's CPU time, in turns
of an empty loop that is timed alongside: a slow or busy machine slows both alike.
"""

import re
import signal
import time
from contextlib import suppress

import pytest
from discord import AppCommandOptionType
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from bot.app.wiring import load_extensions
from bot.chat.layouts import parse_button
from bot.chat.options import position_in
from bot.cli.terminal import person_named
from bot.cli.text_board import parse_move
from bot.errors import RefusedError, UsageError
from bot.features.events.lengths import parse_length
from bot.features.transfer.json_format import game_from_json
from bot.locales.translator import Translator, language_for
from bot.players.person import Person, clean_name, told_apart
from learner import BOARDS, Position
from learner.game.notation import parse_game, parse_position
from learner.game.rules import rules_named

# Inside every limit, inside the terminal's, and far beyond both.
LENGTHS = 60, 990, 30_000
TURNS_A_CALL, TURNS_A_CHARACTER = 1_000_000, 100
THREE, CONNECT4 = BOARDS["3x3"], BOARDS["connect4"]
GAME = {
    "id": "g1", "board": "3x3", "level": "hard", "x": "Zoë", "x_name": "Zoë", "o": "bot",
    "moves": "0 3 1 4 2", "result": "x", "ended": "line", "finished_ms": " 25 ",
    "finished_at": "2026-12-25T10:00:00.5Z",
}  # fmt: skip


def imported(key):
    return lambda text: game_from_json(GAME | {key: text})


def namesakes(text):
    return told_apart([Person(key, clean_name(text), clean_name(text)) for key in "12"])


# Each reader, with a text that it takes.
READERS = {
    "an event's length": (parse_length, "1day 2 h, and 30"),
    "a name": (namesakes, "Zoë\t\u202eB"),
    "escaping": (Translator(markdown=True).name, "**a** <@1> مر"),
    "a locale": (language_for, "pt-BR"),
    "a button's id": (parse_button, "ttt:move:12/a:3:4"),
    "a button's position": (position_in, "vanishing/01243576"),
    "the terminal's name": (person_named, " Zoë 1"),
    "a cell": (lambda text: parse_move(text, Position(THREE)), "( 1 , 2 )"),
    "a column": (lambda text: parse_move(text, Position(CONNECT4)), " 3 "),
    "a board": (rules_named, "8x9-4-gravity"),
    "a game": (lambda text: parse_game(BOARDS["vanishing"], text), "0 1, 2 4 3 5 7 6 "),
    "a game in columns": (lambda text: parse_game(CONNECT4, text), "4453"),
    "a position": (lambda text: parse_position(THREE, text), "x.o......"),
    "a position in moves": (lambda text: parse_position(CONNECT4, text), "3, 3 4"),
    **{f"an import's {key}": (imported(key), text) for key, text in GAME.items()},
}
# Marks of two kinds, which Unicode's normal forms sort, and what patterns like to repeat.
FILLERS = " ", "\t\n", "0", "a", "\u0301\u0316"


@st.composite
def stretched(draw, sample):
    """The start of a good text, a stretch to repeat, and an end that may be wrong."""
    start = draw(st.integers(0, len(sample) - 1))
    end = draw(st.integers(start + 1, len(sample)))
    unit = draw(st.sampled_from([sample[start:end], *FILLERS]))
    tail = draw(st.sampled_from([sample[end:], "!"]))
    return sample[:end], unit, tail


def stays_within(seconds, read, text):
    """Of CPU. It is cut short soon after, since it might take years."""
    handler = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    began = time.thread_time()
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 2 * seconds)
        with suppress(ValueError, RefusedError, UsageError):
            read(text)
        return time.thread_time() - began < seconds
    except KeyboardInterrupt:
        return False
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)


def turn():
    """Seconds of CPU for one turn of an empty loop."""
    began = time.thread_time()
    for _ in range(10_000):
        pass
    return (time.thread_time() - began) / 10_000


def is_cheap(read, text):
    """The second try is without a first call's caches to fill, or a collection of garbage."""
    allowed = (TURNS_A_CALL + TURNS_A_CHARACTER * len(text)) * turn()
    return any(stays_within(allowed, read, text) for _ in range(2))


def check(read, sample):
    @settings(max_examples=40, phases=[Phase.generate])
    @given(stretched(sample))
    def holds(parts):
        head, unit, tail = parts
        for text in (head + unit * (length // len(unit)) + tail for length in LENGTHS):
            assert is_cheap(read, text), f"{len(text)} characters: {text[:50]!a}"

    holds()


needs_timers = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="no timer of CPU time")


@needs_timers
@pytest.mark.parametrize("reader", READERS)
def test_the_cost_of_a_text_grows_no_faster_than_its_length(reader):
    read, sample = READERS[reader]
    assert read(sample)
    check(read, sample)


@needs_timers
@pytest.mark.parametrize("pattern", [r"(?:[0-9 ]+ ?)+", r"1\s*[,\s]\s*2"])
def test_an_exponential_and_a_quadratic_reader_would_be_caught(pattern):
    with pytest.raises(AssertionError, match="characters"):
        check(re.compile(pattern).fullmatch, "1 2")


def test_every_text_option_has_its_choices_or_a_greatest_length():
    commands = [command for each in load_extensions() for command in each.commands]
    commands += [sub for each in commands for sub in getattr(each, "walk_commands", list)()]
    options = [option for command in commands for option in getattr(command, "parameters", ())]
    typed = [o for o in options if o.type is AppCommandOptionType.string and not o.choices]
    assert typed and all(0 < (option.max_value or 0) <= 100 for option in typed)
