"""A person, and their records: one on each server that they play on, and one for all."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from learner.game.rules import Side

BOT = "bot"
DELETED = "deleted"
OPEN_SEAT = ""
NOT_PEOPLE = (BOT, DELETED, OPEN_SEAT)
LONGEST_NAME = 64

# The `server` of a game played outside any, and of the records that span them all.
EVERYWHERE = 0


class Person(NamedTuple):
    """Someone who plays. `id` is a Discord id or a terminal name.

    `name` may be a nickname on one server. `account` is the name for everywhere else, if known.
    """

    id: str
    name: str
    account: str = ""


THE_BOT = Person(BOT, "Tinkertoe")
ANYONE = Person(OPEN_SEAT, "")


def clean_name(name: str) -> str:
    """Drops what no display or database can hold, and what would reorder the text around it."""
    if name.isprintable():
        return name[:LONGEST_NAME]
    return "".join(
        letter
        for letter in re.sub(r"[\t\r\n]+", " ", name)[:LONGEST_NAME]
        if unicodedata.category(letter) not in ("Cc", "Cs", "Zl", "Zp")
        and not ("\u202a" <= letter <= "\u202e" or "\u2066" <= letter <= "\u2069")
    )


def composed(typed: str) -> str:
    """With each accent joined to its letter, which macOS keeps apart.

    That takes the square of a run of accents, so it stops well past the length of any name.
    """
    return unicodedata.normalize("NFC", typed.strip()[: 5 * LONGEST_NAME])


# What passes for a Latin letter, and the letters that show nothing.
LOOKALIKES = str.maketrans(
    "авекмнорстухіѕјαβεζηικμνορτυχi1|0",  # noqa: RUF001
    "abekmhopctyxlsjabezhlkmnoptyxlllo",
    "\u115f\u1160\u2800",
)


def _look(name: str) -> str:
    """What is left of a name at a glance: no case, accents, styles, spaces or invisible marks."""
    letters = unicodedata.normalize("NFKD", name).casefold().translate(LOOKALIKES)
    return "".join(c for c in letters if unicodedata.category(c)[0] not in "CMZ").replace("rn", "m")


def told_apart(people: Sequence[Person]) -> list[Person]:
    """A name that is blank, or looks like the bot's or another's, gets something to tell it by.

    That is the name of the account if it helps, or else as much of the id as is needed.
    """
    shown = list(people)
    for attempt in range(3):
        looks = {person.id: _look(person.name) for person in (*shown, THE_BOT, ANYONE)}
        looks.pop(DELETED, None)
        bearers = Counter(looks.values())
        if len(bearers) == len(looks):
            break
        for index, person in enumerate(people):
            if person.id not in NOT_PEOPLE and bearers[looks[person.id]] > 1:
                tag = _tags(person)[attempt]
                shown[index] = person._replace(name=f"{person.name} ({tag})") if tag else person
    return shown


def _tags(person: Person) -> tuple[str, str, str]:
    """What may follow a name to tell it from another, from the friendliest to the surest."""
    account = person.account if _look(person.account) != _look(person.name) else ""
    return account, person.id[-4:], person.id


# A person's id, and a server or `EVERYWHERE`.
PlayerKey = tuple[str, int]


class Listing(Enum):
    SHOWN = auto()
    NOT_JOINED = auto()  # the global ranking is for those who ask
    REMOVED = auto()  # by a server's managers


class Record(NamedTuple):
    """A person's name and results, rated or not, on one server or everywhere.

    `streak` games in a row ended in `last_result`: 1, 0 or −1.
    `name` may be a nickname. Only `account` may be shown outside a server; it is empty if unknown.
    """

    name: str = ""
    listing: Listing = Listing.NOT_JOINED
    won: int = 0
    drawn: int = 0
    lost: int = 0
    last_result: int = 0
    streak: int = 0
    most_wins_in_a_row: int = 0
    last_side: str = Side.O
    last_started: int = 0
    account: str = ""

    @property
    def listed(self) -> bool:
        return self.listing is Listing.SHOWN

    def after(self, result: int) -> Record:
        streak = self.streak + 1 if result == self.last_result else 1
        return self._replace(
            won=self.won + (result > 0),
            drawn=self.drawn + (result == 0),
            lost=self.lost + (result < 0),
            last_result=result,
            streak=streak,
            most_wins_in_a_row=max(self.most_wins_in_a_row, streak if result > 0 else 0),
        )
