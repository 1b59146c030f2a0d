"""Words for players, from the gettext catalogues in `locales/`."""

import re
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import polib

from bot.game import BOT, DELETED, THE_BOT, Person
from learner.board import Rules

LANGUAGES = ("en", "es", "pt", "fr", "de")


@cache
def catalogue(language: str) -> dict[str, str]:
    source = (files("bot") / "locales" / f"{language}.po").read_text("utf-8")
    return {entry.msgid: entry.msgstr for entry in polib.pofile(source)}


def language_for(*locales: object) -> str:
    """The first of these locales, such as `pt-BR`, that has a catalogue."""
    languages = (str(locale).partition("-")[0] for locale in locales)
    return next((language for language in languages if language in LANGUAGES), "en")


class Voice(NamedTuple):
    """Speaks one language, in Discord's Markdown or in plain text."""

    language: str = "en"
    markdown: bool = False

    def __call__(self, key: str, /, **values: object) -> str:
        return catalogue(self.language)[key].format(**values)

    def bold(self, text: str) -> str:
        return f"**{text}**" if self.markdown else text

    def small(self, text: str) -> str:
        return f"-# {text}" if self.markdown else text

    def number(self, value: float, digits: int = 0, sign: str = "") -> str:
        marks = {ord(","): self("number.thousands"), ord("."): self("number.decimal")}
        return f"{round(value, digits) + 0:{sign},.{digits}f}".translate(marks)

    def percent(self, share: float) -> str:
        return self("number.percent", number=round(100 * share))

    def name(self, typed: str) -> str:
        """Someone's own text, shown as typed."""
        if not self.markdown:
            return typed
        escaped = re.sub(r"([\\*_~|`<>\[\]:#-])", r"\\\1", typed)
        # Isolates keep a right-to-left name from turning the rest of its line around.
        return (
            f"\u2068{escaped}\u2069"
            if re.search("[\u0590-\u08ff\u200f\ufb1d-\ufefc]", typed)
            else escaped
        )

    def person(self, person: Person) -> str:
        if person.id == DELETED:
            return self("player.deleted")
        return THE_BOT.name if person.id == BOT else self.name(person.name)

    def board(self, rules: Rules) -> str:
        name = self("board.vanishing") if rules.keep else f"{rules.size}x{rules.size}"
        return self("board.title", board=name, line=rules.line)

    def cell(self, rules: Rules, cell: int) -> str:
        """Discord counts from 1, as people do. The terminal counts from 0, as moves are typed."""
        row, column = divmod(cell, rules.size)
        return self("cell", row=row + self.markdown, column=column + self.markdown)

    def cells(self, rules: Rules, cells: list[int]) -> str:
        return "; ".join(self.cell(rules, cell) for cell in cells)
