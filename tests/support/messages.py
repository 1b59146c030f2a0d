"""The stand-in's messages."""

import re
from typing import NamedTuple

from tests.support import discord_rules as rules
from tests.support.gateway import BOT_USER

# The application's emojis go by the start of their names, and ordinary ones by their colour.
DISCS = (
    dict.fromkeys(["red", *"🔴⭕❤🟥🛑🔺"], "x")
    | dict.fromkeys(["yellow", *"🟨🔶⭐🟡💛🌟"], "o")
    | dict.fromkeys(["hole", *"🔹⚪▪"], ".")
)
DISC = re.compile(rf"(?:<:)?({'|'.join(DISCS)})(?:\w*:\d+>|\ufe0f)? ?")
GRID_LINE = re.compile(rf"(?m)^(?:#+ )?(?:{DISC.pattern}){{4,}}$")
FREE = re.compile("[A-I]?[1-9]$")
MARKS = {"X": "x", "❌": "x", "O": "o", "⭕": "o", "·": ".", "\u200b": ".", "\u2800": "."}


class Picture(NamedTuple):
    name: str
    alt_text: str
    png: bytes


def label_of(button):
    return button.get("label") or button["emoji"]["name"]


class Message:
    """A message as Discord holds it, and as a person would read it."""

    def __init__(self, key, channel, guild):
        self.id, self.channel, self.guild, self.caller = key, channel, guild, None
        self.data = {"content": "", "components": [], "attachments": [], "flags": 0}
        self.files, self.pings, self.deleted, self.loading = [], set(), False, False
        # Whose installs of the app it came by. A click on it names them, whoever clicks.
        self.owners = None

    @property
    def data(self):
        return self._data

    @data.setter
    def data(self, data):
        self._data, self._parts = data, rules.walk(data["components"])

    def parts(self, kind):
        """The components of one type, however deep they lie."""
        return [part for part in self._parts if part["type"] == kind]

    @property
    def private(self):
        return bool(self.data["flags"] & rules.EPHEMERAL)

    @property
    def text(self):
        return self.data["content"] or "\n".join(part["content"] for part in self.parts(rules.TEXT))

    @property
    def words(self):
        """What there is to read, without markup, emojis, figures and buttons."""
        plain = re.sub(r"<[^<>\n]*>|\(https?:\S*\)", " ", self.text)
        return [word for word in plain.split() if any(map(str.isalpha, word))]

    @property
    def accent(self):
        """The colour of its container, as 0xRRGGBB."""
        return next((box.get("accent_color") for box in self.parts(rules.CONTAINER)), None)

    @property
    def pictures(self):
        """The uploads that are on show: in a classic message, all of them."""
        attachments = self.data["attachments"]
        shown = dict(rules.media_of(self._parts))
        return [
            Picture(name, shown.get(rules.UPLOAD + name) or attachment.get("description", ""), file)
            for attachment, file in zip(attachments, self.files, strict=True)
            if (name := attachment["filename"]).endswith((".png", ".gif"))
        ]

    @property
    def rows(self):
        """The rows of buttons."""
        rows = (row["components"] for row in self.parts(rules.ROW))
        return [row for row in rows if row[0]["type"] == rules.BUTTON]

    @property
    def buttons(self):
        """Those that reach the bot, so not links."""
        return [button for button in self.parts(rules.BUTTON) if "custom_id" in button]

    @property
    def labels(self):
        """A button without a label goes by its emoji."""
        return list(map(label_of, self.buttons))

    @property
    def selects(self):
        return self.parts(rules.SELECT)

    @property
    def options(self):
        """The labels of what the select menus offer."""
        return [option["label"] for select in self.selects for option in select["options"]]

    @property
    def cells(self):
        """The buttons that make moves: a square of cells, or numbered columns."""
        cells = [b for b in self.buttons if (label := label_of(b)) in MARKS or FREE.match(label)]
        return sorted(cells, key=label_of) if self.grid else cells

    @property
    def grid(self):
        """The lines of discs, as they are written."""
        return [line[0] for line in GRID_LINE.finditer(self.text)]

    @property
    def board(self):
        """The cells as x, o or a dot, from a grid of discs or else from the buttons."""
        if grid := self.grid:
            return "".join(DISCS[disc] for disc in DISC.findall("".join(grid)))
        return "".join(
            MARKS.get(cell.get("emoji", {}).get("name")) or MARKS.get(label_of(cell), ".")
            for cell in self.cells
        )

    @property
    def free(self):
        return [index for index, cell in enumerate(self.cells) if not cell.get("disabled")]

    def button(self, which):
        """A cell by its number, or any button by its label."""
        if isinstance(which, int):
            return self.cells[which]["custom_id"]
        (key,) = [b["custom_id"] for b in self.buttons if label_of(b) == which]
        return key

    def option(self, which):
        """The id of a select menu and the value of an option, from its label or its value."""
        (found,) = [
            (select["custom_id"], option["value"])
            for select in self.selects
            for option in select["options"]
            if which in (option["label"], option["value"])
        ]
        return found

    def payload(self):
        return {
            "id": str(self.id), "channel_id": str(self.channel), "author": BOT_USER, "type": 20,
            "timestamp": "2026-01-01T00:00:00+00:00", "edited_timestamp": None, "tts": False,
            "mention_everyone": False, "mentions": [], "mention_roles": [], "pinned": False,
            "embeds": [], **self.data, "attachments": [],
        }  # fmt: skip
