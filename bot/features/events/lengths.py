"""How long an event runs, as people write it in any of the bot's languages."""

import re
import unicodedata
from functools import cache
from itertools import product

from babel.units import format_unit

from bot.errors import RefusedError
from bot.locales.translator import LANGUAGES
from bot.runtime.clock import DAY, HOUR, MINUTE

SHORTEST, LONGEST = MINUTE, 90 * DAY
UNITS = {"month": 30 * DAY, "week": 7 * DAY, "day": DAY, "hour": HOUR, "minute": MINUTE}
LETTERS = {"w": "week", "d": "day", "h": "hour", "m": "minute", "mins": "minute", "hrs": "hour"}
# What a last number without a unit counts, as in 1h30.
SMALLER = {"week": "day", "day": "hour", "hour": "minute"}
PART = re.compile(r"([0-9]{1,9}(?:[.,][0-9]{1,9})?) ?([a-z]+|$)\.?,? ?(?:(?:and|y|e|et|und) )?")
LONGEST_TEXT = 64


def _plain(text: str) -> str:
    """In lower case, without accents, and with single spaces."""
    letters = unicodedata.normalize("NFD", " ".join(text.lower().split()))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@cache
def _unit_names() -> dict[str, str]:
    names = {
        _plain(format_unit(count, f"duration-{unit}", width, locale=language)).strip("12 ."): unit
        for unit, count, language in product(UNITS, (1, 2), LANGUAGES)
        for width in ("long", "short")
    }
    return names | LETTERS


def _added_up(text: str) -> float:
    """The sum of its parts, or 0 if it cannot be read. They are matched in turn, for speed."""
    length, unit, at = 0.0, "", 0
    while part := PART.match(text, at):
        count, name = part.groups()
        unit = _unit_names().get(name, "") if name else SMALLER.get(unit, "")
        if not unit:
            return 0
        length += float(count.replace(",", ".")) * UNITS[unit]
        at = part.end()
    return length if at == len(text) else 0


def parse_length(typed: str) -> int:
    """Milliseconds, from text such as `90m`, `1h30` or `2 días`."""
    length = 0
    if len(typed) <= LONGEST_TEXT:
        # 1M is a month, but 30M could only be minutes.
        length = round(_added_up(_plain(re.sub(r"^([123]) ?M$", r"\1 month", typed.strip()))))
    if not SHORTEST <= length <= LONGEST:
        raise RefusedError("refused.event_length", days=LONGEST // DAY)
    return length
