"""The stand-in's messages."""

from tests.support import discord_rules as rules
from tests.support.gateway import BOT_USER

DISCS = dict.fromkeys("🔴⭕❤", "x") | dict.fromkeys("🟨🔶⭐", "o") | {"▪": "."}


class Message:
    """A message as Discord holds it, and as a person would read it."""

    def __init__(self, key, channel, guild):
        self.id, self.channel, self.guild, self.caller = key, channel, guild, None
        self.data = {"content": "", "components": [], "attachments": [], "flags": 0}
        self.files, self.pings, self.deleted, self.loading = [], set(), False, False

    @property
    def private(self):
        return bool(self.data["flags"] & rules.EPHEMERAL)

    @property
    def text(self):
        parts = [part["content"] for part in self.data["components"] if part["type"] == 10]
        return self.data["content"] or "\n".join(parts)

    @property
    def rows(self):
        return [row["components"] for row in self.data["components"] if row["type"] == 1]

    @property
    def buttons(self):
        return [button for row in self.rows for button in row]

    @property
    def labels(self):
        return [button["label"] for button in self.buttons]

    @property
    def cells(self):
        """The buttons that make moves: a square of cells, or numbered columns."""
        return [b for b in self.buttons if b["label"] in ("X", "O", "·") or b["label"].isdigit()]

    @property
    def board(self):
        """The cells as x, o or a dot, from a grid of discs or else from the buttons."""
        if "\u20e3" in self.text:
            grid = self.text.rpartition("\u20e3")[2]
            return "".join(DISCS.get(disc, "") for disc in grid)
        return "".join({"X": "x", "O": "o"}.get(cell["label"], ".") for cell in self.cells)

    @property
    def free(self):
        return [index for index, cell in enumerate(self.cells) if not cell.get("disabled")]

    def button(self, which):
        """A cell by its number, or any button by its label."""
        if isinstance(which, int):
            return self.cells[which]["custom_id"]
        (key,) = [b["custom_id"] for b in self.buttons if b["label"] == which]
        return key

    def payload(self):
        return {
            "id": str(self.id), "channel_id": str(self.channel), "author": BOT_USER, "type": 20,
            "timestamp": "2026-01-01T00:00:00+00:00", "edited_timestamp": None, "tts": False,
            "mention_everyone": False, "mentions": [], "mention_roles": [], "pinned": False,
            "embeds": [], **self.data, "attachments": [],
        }  # fmt: skip
