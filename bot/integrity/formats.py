"""What a sound row looks like, and what is left of one that is not."""

import math
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, NamedTuple

from bot.db.database import Column, Transaction, split_numbers
from bot.integrity import DECODING_ERRORS
from bot.runtime.clock import to_datetime
from learner.agents.levels import Level
from learner.game.rules import Position, rules_named

# A row, by the names of its columns.
Values = dict[str, Any]
# It raises if what it is given makes no sense.
Decoder = Callable[[Any], object]


class TableFormat(NamedTuple):
    """What the schema does not say about a table. One with only names and numbers needs none."""

    # By column, for those that hold more than their type says.
    decoders: Mapping[str, Decoder] = {}
    # For values that must agree with each other. It is given the row's `Values`.
    row_decoder: Decoder | None = None
    # What replaces a damaged value, where that is not the column's default.
    fallbacks: Mapping[str, object] = {}
    # For `doctor --mend`, given a damaged row's key: it gets back what the games can give.
    rebuild: Callable[[Transaction, Values], Awaitable[None]] | None = None
    # An SQL condition that holds for a row which refers to one that is gone.
    orphaned: str = "FALSE"


class Verdict(NamedTuple):
    """What is wrong with a row, and the values that would save it. With none, it has to go."""

    problem: str
    replacements: Values


def judge(values: Values, columns: Sequence[Column], layout: TableFormat) -> Verdict | None:
    """None for a sound row."""
    damaged = [column for column in columns if not _is_sound(values[column.name], column, layout)]
    if not damaged:
        return None if _hangs_together(values, layout) else Verdict("it makes no sense", {})
    problem = f"its {' and '.join(column.name for column in damaged)} cannot be read"
    fallbacks = _defaults(columns) | dict(layout.fallbacks)
    if any(column.name not in fallbacks for column in damaged):
        return Verdict(problem, {})
    replacements = {column.name: fallbacks[column.name] for column in damaged}
    return Verdict(problem, replacements if _hangs_together(values | replacements, layout) else {})


def _defaults(columns: Sequence[Column]) -> Values:
    return {
        column.name: column.default
        for column in columns
        if (column.has_default or column.nullable) and not column.in_key
    }


def _is_sound(value: object, column: Column, layout: TableFormat) -> bool:
    if value is None:
        return column.nullable
    if type(value) is not column.type:
        return False
    if isinstance(value, float):
        return math.isfinite(value)
    decoder = layout.decoders.get(column.name) or _usual_decoder(column.name)
    return decoder is None or _decodes(decoder, value)


def _usual_decoder(column: str) -> Decoder | None:
    """A column of one of these names holds the same in every table."""
    if column.endswith("_at") or column in ("moment", "deadline"):
        return to_datetime
    return {"board": or_empty(rules_named), "level": Level, "moves": split_numbers}.get(column)


def _hangs_together(values: Values, layout: TableFormat) -> bool:
    return layout.row_decoder is None or _decodes(layout.row_decoder, values)


def _decodes(decoder: Decoder, value: object) -> bool:
    try:
        decoder(value)
    except DECODING_ERRORS:
        return False
    return True


def one_of(*choices: object) -> Decoder:
    return choices.index


def or_empty(decoder: Decoder) -> Decoder:
    """For a column in which empty text means "none"."""
    return lambda text: text == "" or decoder(text)


def position_of(values: Values) -> Position:
    """The `row_decoder` of a table with a board and moves on it."""
    return Position(rules_named(values["board"]), split_numbers(values["moves"]))
