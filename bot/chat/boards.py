"""A position as part of a card: a square of buttons, or discs above their columns' buttons."""

from collections.abc import Sequence

from discord import ButtonStyle, ui

from bot.chat.layouts import Accent, Button, ButtonId, Layout, button, card
from bot.locales.translator import DISCS
from learner.board import Controls, Position, Side, cells_of

EMPTY_CELL, LEAVING = "·", "⏳"
COLOURS = {Side.X: ButtonStyle.blurple, Side.O: ButtonStyle.red, None: ButtonStyle.grey}
HOLE = "▪️"
LAST_DISCS, WINNING_DISCS = {Side.X: "⭕", Side.O: "🔶"}, {Side.X: "❤️", Side.O: "⭐"}
KEYCAP = "\ufe0f\u20e3"
# Seven buttons go in rows of four and three, which fit a phone.
COLUMNS_A_ROW = 4


def board_layout(
    position: Position,
    key: ButtonId,
    playable: bool,
    lines: Sequence[str],
    controls: Sequence[Button] = (),
    accent: Accent = Accent.PLAIN,
) -> Layout:
    """A board under some text. A move's button has `key`, with the cell that it would fill."""
    if position.rules.controls is Controls.COLUMNS:
        buttons, width = _column_buttons(position, key, playable), COLUMNS_A_ROW
        lines = [*lines, *_disc_grid(position)]
    else:
        buttons, width = _cell_buttons(position, key, playable), position.rules.columns
    rows = [buttons[start : start + width] for start in range(0, len(buttons), width)]
    return card(*lines, *rows, controls, accent=accent)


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
