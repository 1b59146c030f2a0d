"""Messages with buttons: boards and challenges."""

from collections.abc import Sequence
from typing import Any

import discord
from discord import ButtonStyle

from bot.chat.buttons import ButtonId
from bot.clock import SECOND
from bot.game import OPEN_SEAT, Game, Status
from bot.reports import game as words
from bot.text import Voice
from learner.board import Position, Side, cells_of

Component = dict[str, Any]

ACTION_ROW, BUTTON, TEXT_DISPLAY = 1, 2, 10
EMPTY_CELL = "·"
LEAVING = {"name": "⏳"}


class Layout(discord.ui.LayoutView):
    """Components as plain data. discord.py keeps nothing of it, and builds no object per button.

    With text, it is a Components V2 message, which has room for Resign under a 5x5 board.
    """

    def __init__(self, rows: Sequence[list[Component]], lines: Sequence[str] = ()) -> None:
        super().__init__(timeout=None)
        self.stop()
        self._text = [{"type": TEXT_DISPLAY, "content": "\n".join(lines)}] if lines else []
        self._rows = [{"type": ACTION_ROW, "components": row} for row in rows if row]

    def to_components(self) -> list[Component]:
        return [*self._text, *self._rows]

    def has_components_v2(self) -> bool:
        return bool(self._text)


def button(
    label: str, key: ButtonId, style: ButtonStyle = ButtonStyle.grey, disabled: bool = False
) -> Component:
    return {
        "type": BUTTON,
        "style": style.value,
        "label": label,
        "custom_id": str(key),
        "disabled": disabled,
    }


def board_rows(position: Position, key: ButtonId, playable: bool) -> list[list[Component]]:
    """Every click draws one of these, so the cells are built directly."""
    stem, size = str(key).rpartition(":")[0], position.rules.size
    xs, os = position.marks(Side.X), position.marks(Side.O)
    plain = ButtonStyle.grey.value
    cells: list[Component] = [
        {
            "type": BUTTON,
            "style": plain,
            "label": "X" if xs >> cell & 1 else "O" if os >> cell & 1 else EMPTY_CELL,
            "custom_id": f"{stem}:{cell}",
            "disabled": not playable or (xs | os) >> cell & 1 == 1,
        }
        for cell in range(size * size)
    ]
    for cell in position.moves[-1:]:
        cells[cell]["style"] = ButtonStyle.blurple.value
    for cell in position.winning_line() if position.outcome else ():
        cells[cell]["style"] = ButtonStyle.green.value
    for cell in cells_of(position.leaving() if playable else 0):
        cells[cell]["emoji"] = LEAVING
    return [cells[start : start + size] for start in range(0, len(cells), size)]


def game_view(game: Game) -> Layout:
    voice = Voice(game.place.locale, markdown=True)
    deadline = f"<t:{game.deadline // SECOND}:R>"

    def action(name: str, style: ButtonStyle = ButtonStyle.grey) -> Component:
        return button(voice(f"button.{name}"), ButtonId(name, game.id, game.revision), style)

    lines = words.heading(voice, game)
    if game.status is Status.OFFERED:
        target = game.player(game.starter.other).id
        offer = voice(
            "challenge.open" if target == OPEN_SEAT else "challenge.direct",
            name=voice.person(game.player(game.starter)),
            target=f"<@{target}>",
        )
        lines += [offer, voice.small(voice("challenge.lapses", when=deadline))]
        return Layout([[action("accept", ButtonStyle.green), action("decline")]], lines)
    lines += words.state(voice, game)
    if game.status in (Status.DECLINED, Status.LAPSED, Status.WITHDRAWN):
        return Layout([], lines)
    running = game.status is Status.RUNNING
    controls = []
    if running:
        lines.append(voice.small(voice("game.deadline", when=deadline)))
        controls = [action("resign", ButtonStyle.red)]
    elif game.status is Status.FINISHED:
        controls = [action("rematch", ButtonStyle.blurple), action("review")]
    rows = board_rows(game.position, ButtonId("move", game.id, game.revision), running)
    return Layout([*rows, controls], lines + words.notes(voice, game))
