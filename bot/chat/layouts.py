"""Messages with buttons, and boards as buttons."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from discord import ButtonStyle, ui

from bot.locales.translator import DISCS
from learner.board import Controls, Position, Side, cells_of

Button = ui.Button[Any]
Layout = ui.LayoutView | ui.View

EMPTY_CELL, LEAVING = "·", "⏳"
COLOURS = {Side.X: ButtonStyle.blurple, Side.O: ButtonStyle.red, None: ButtonStyle.grey}
HOLE = "▪️"
LAST_DISCS, WINNING_DISCS = {Side.X: "⭕", Side.O: "🔶"}, {Side.X: "❤️", Side.O: "⭐"}
KEYCAP = "\ufe0f\u20e3"
# Seven buttons go in rows of four and three, which fit a phone.
COLUMNS_A_ROW = 4
SHAPE = re.compile(r"ttt:([a-z]{1,12}):([0-9a-z/]{0,60}):([0-9]{1,9}):([0-9]{1,2})")


class ButtonId(NamedTuple):
    """All that a click needs, so that buttons outlive the process.

    For a move: the game's id, the revision that the player saw, and the cell.
    """

    action: str
    subject: str = ""
    step: int = 0
    cell: int = 0

    def __str__(self) -> str:
        return f"ttt:{self.action}:{self.subject}:{self.step}:{self.cell}"


def parse_button(text: str) -> ButtonId | None:
    match = SHAPE.fullmatch(text)
    return ButtonId(match[1], match[2], int(match[3]), int(match[4])) if match else None


def button(
    label: str, key: ButtonId, style: ButtonStyle = ButtonStyle.grey, disabled: bool = False
) -> Button:
    return ui.Button(label=label, custom_id=str(key), style=style, disabled=disabled)


def layout(rows: Sequence[Sequence[Button]], lines: Sequence[str] = ()) -> Layout:
    """With text, it is a Components V2 message, which has room for Resign under a 5x5 board."""
    view: Layout
    if lines:
        view = ui.LayoutView(timeout=None).add_item(ui.TextDisplay("\n".join(lines)))
        for row in filter(None, rows):
            view.add_item(ui.ActionRow(*row))
    else:
        view = ui.View(timeout=None)
        for number, row in enumerate(rows):
            for item in row:
                item.row = number
                view.add_item(item)
    # Clicks are routed by id, so discord.py need not keep the view.
    view.stop()
    return view


def board_layout(
    position: Position,
    key: ButtonId,
    playable: bool,
    lines: Sequence[str],
    controls: Sequence[Button] = (),
) -> Layout:
    """A board under some text. A move's button has `key`, with the cell that it would fill."""
    if position.rules.controls is Controls.COLUMNS:
        buttons, width = _column_buttons(position, key, playable), COLUMNS_A_ROW
        lines = [*lines, *_disc_grid(position)]
    else:
        buttons, width = _cell_buttons(position, key, playable), position.rules.columns
    rows = [buttons[start : start + width] for start in range(0, len(buttons), width)]
    return layout([*rows, controls], lines)


def _cell_buttons(position: Position, key: ButtonId, playable: bool) -> list[Button]:
    stem = str(key).rpartition(":")[0]
    buttons: list[Button] = []
    for cell in range(position.rules.cells):
        mark = position.mark_at(cell)
        buttons.append(
            ui.Button(
                label=mark.upper() if mark else EMPTY_CELL,
                custom_id=f"{stem}:{cell}",
                style=COLOURS[mark],
                disabled=not playable or mark is not None,
            )
        )
    for cell in position.winning_line() if position.outcome else position.moves[-1:]:
        buttons[cell].style = ButtonStyle.green
    for cell in cells_of(position.leaving() if playable else 0):
        buttons[cell].emoji = LEAVING
    return buttons


def _column_buttons(position: Position, key: ButtonId, playable: bool) -> list[Button]:
    """A full column's id names its top cell, which has the column's own number."""
    landing = {position.rules.number_of(cell): cell for cell in position.legal_moves()}
    return [
        button(
            str(column + 1),
            key._replace(cell=landing.get(column, column)),
            disabled=not playable or column not in landing,
        )
        for column in range(position.rules.columns)
    ]


def _disc_grid(position: Position) -> list[str]:
    rules = position.rules
    discs = [DISCS[m] if (m := position.mark_at(cell)) else HOLE for cell in range(rules.cells)]
    for cell in position.moves[-1:]:
        discs[cell] = LAST_DISCS[position.turn.other]
    for cell in position.winning_line():
        discs[cell] = WINNING_DISCS[position.turn.other]
    numbers = [f"{column + 1}{KEYCAP}" for column in range(rules.columns)]
    rows = (discs[start : start + rules.columns] for start in range(0, rules.cells, rules.columns))
    return ["".join(row) for row in (numbers, *rows)]
