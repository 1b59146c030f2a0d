"""Words for players, from the gettext catalogues beside this file."""

import io
import re
from functools import cache, partial
from gettext import GNUTranslations
from importlib.resources import files
from typing import NamedTuple

from babel.dates import format_interval, format_skeleton
from babel.lists import format_list
from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.numbers import format_decimal, format_percent

from bot.players.person import BOT, DELETED, THE_BOT, Person
from bot.runtime.clock import DAY, SECOND, to_datetime
from learner.game.rules import BOARDS, Controls, Rules, Side

LANGUAGES = ("en", "es", "pt", "fr", "de")
# Discord draws these as a white letter on blue and on red, like the buttons.
MARKS = {Side.X: "🇽", Side.O: "🅾️"}
DISCS = {Side.X: "red", Side.O: "yellow"}
# Connect Four's tiles. These ordinary emoji differ in shape as well as colour, on any theme. The
# application's own take their place once they are uploaded.
TILES = {
    "hole": "🔹",
    "red": "🔴",
    "yellow": "🟨",
    "red_won": "❤️",
    "yellow_won": "⭐",
    **{f"column{number}": f"{number}\ufe0f\u20e3" for number in range(1, 10)},
}


def catalogue(language: str) -> Catalog:
    """A language's files, one for each part of the bot, read as one."""
    entries = sorted((files("bot.locales") / language).iterdir(), key=str)
    # Systems and editors leave files of their own, such as `._games.po` and `games copy.po`.
    parts = [entry.read_bytes() for entry in entries if re.fullmatch(r"\w+\.po", entry.name)]
    return read_po(io.BytesIO(b"\n".join(parts)))


@cache
def _translations(language: str) -> GNUTranslations:
    compiled = io.BytesIO()
    write_mo(compiled, catalogue(language))
    return GNUTranslations(io.BytesIO(compiled.getvalue()))


def language_for(*locales: object) -> str:
    """The first of these locales, such as `pt-BR`, that has a catalogue."""
    languages = (str(locale).partition("-")[0] for locale in locales)
    return next((language for language in languages if language in LANGUAGES), "en")


def countdown(moment: int) -> str:
    """Discord shows it as "in 5 minutes", in each reader's language."""
    return f"<t:{moment // SECOND}:R>"


class Translator(NamedTuple):
    """Speaks one language, in Discord's Markdown or in plain text."""

    language: str = "en"
    markdown: bool = False

    def __call__(self, key: str, /, **values: object) -> str:
        """The words for a key, with the values filled in. A `count` picks singular or plural."""
        texts = _translations(self.language)
        count = values.get("count")
        if isinstance(count, int):
            return texts.ngettext(key, key, count).format(**values | {"count": self.number(count)})
        return texts.gettext(key).format(**values)

    def first(self, *keys: str, **values: object) -> str:
        """The words of the first key that the catalogue has, or nothing."""
        for key in keys:
            text = self(key, **values)
            if text != key:
                return text
        return ""

    def heading(self, text: str) -> str:
        return f"### {text}" if self.markdown else text

    def bold(self, text: str) -> str:
        return f"**{text}**" if self.markdown else text

    def small(self, text: str) -> str:
        return f"-# {text}" if self.markdown else text

    def number(self, value: float, digits: int = 0, sign: str = "") -> str:
        shape = f"#,##0.{'0' * digits}".rstrip(".")
        rounded = round(value, digits) + 0  # the sum turns -0.0 into 0.0
        return format_decimal(rounded, f"{sign}{shape};-{shape}", self.language)

    def percent(self, share: float) -> str:
        """Only none is 0%, and only all is 100%, but for the rounding error of a sum."""
        shown, sign = round(share, 2) + 0, ""
        if shown in (0, 1) and 1e-9 < share < 1 - 1e-9:
            shown, sign = (0.99, ">") if shown else (0.01, "<")
        return sign + format_percent(shown, locale=self.language)

    def either(self, names: list[str]) -> str:
        return format_list(names, "or", self.language)

    def days(self, first: int, last: int) -> str:
        return format_interval(to_datetime(first), to_datetime(last), "MMMd", locale=self.language)

    def axis_ends(self, first: int, last: int) -> list[str]:
        """Two moments, each with its date. Those that are close also get their time of day."""
        moments = map(to_datetime, (first, last))
        write = partial(format_skeleton, locale=self.language)
        if last - first >= 2 * DAY:
            return [write("yMMMd", moment) for moment in moments]
        return [f"{write('MMMd', moment)}, {write('Hm', moment)} UTC" for moment in moments]

    def name(self, typed: str) -> str:
        """Someone's own text, shown as typed."""
        if not self.markdown:
            return typed
        escaped = re.sub(r"([\\*_~|`<>\[\]:#-])", r"\\\1", typed)
        # Isolates keep a right-to-left name from turning the rest of its line around.
        if re.search("[\u0590-\u08ff\u200f\ufb1d-\ufefc]", typed):
            return f"\u2068{escaped}\u2069"
        return escaped

    def person(self, person: Person) -> str:
        if person.id == DELETED:
            return self("player.deleted")
        return THE_BOT.name if person.id == BOT else self.name(person.name)

    def board(self, rules: Rules) -> str:
        """With the length of a line, where a player could not guess it."""
        name, known = self.board_name(rules), rules.name in BOARDS
        if known and (rules.gravity or rules.line == 3):
            return name
        return self("board.title", board=name, line=rules.line)

    def board_name(self, rules: Rules) -> str:
        """Without the length of a line. A board that no catalogue names goes by its size."""
        return self.first(f"board.{rules.name}") or f"{rules.columns}x{rules.rows}"

    def mark(self, rules: Rules, side: Side) -> str:
        if not self.markdown:
            return side.upper()
        return TILES[DISCS[side]] if rules.controls is Controls.COLUMNS else MARKS[side]

    def cell(self, rules: Rules, cell: int) -> str:
        """Discord counts from 1, as people do. The terminal counts from 0, as moves are typed."""
        first = 1 if self.markdown else 0
        row, column = (first + index for index in divmod(cell, rules.columns))
        if rules.controls is Controls.COLUMNS:
            return self("place.column", column=column)
        return self("place.cell", row=row, column=column)
