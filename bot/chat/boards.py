"""A position as part of a card: a square of buttons, or discs above their columns' buttons."""

from collections.abc import Sequence

from discord import ButtonStyle, ui

from bot.chat.layouts import Accent, Button, ButtonId, Layout, Part, button, card
from bot.locales.translator import DISCS, TILES
from learner.game.rules import Controls, Position, Side, cells_of

COLOURS = {Side.X: ButtonStyle.blurple, Side.O: ButtonStyle.red, None: ButtonStyle.grey}
EMPTY_CELL, LEAVING, LAST_COLUMN = "·", "⏳", "🔽"
# Seven buttons go in rows of four and three, which fit a phone.
COLUMNS_A_ROW = 4


def board_layout(
    position: Position,
    key: ButtonId,
    playable: bool,
    lines: Sequence[str],
    controls: Sequence[Button] = (),
    accent: Accent = Accent.PLAIN,
    *below: Part,
) -> Layout:
    """A board under some text. A move's button has `key`, with the cell that it would fill."""
    if position.rules.controls is Controls.COLUMNS:
        buttons, width = _column_buttons(position, key, playable), COLUMNS_A_ROW
        grid: Part = ui.TextDisplay(_disc_grid(position))
    else:
        buttons, width = _cell_buttons(position, key, playable), position.rules.columns
        grid = ""
    rows = [buttons[start : start + width] for start in range(0, len(buttons), width)]
    return card(*lines, grid, *rows, controls, *below, accent=accent)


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


def _cell_buttons(position: Position, key: ButtonId, playable: bool) -> list[Button]:
    """Discord dims a disabled button. A letter on a colour survives that better than ❌ or ⭕."""
    stem = str(key).rpartition(":")[0]
    buttons = [
        button(
            mark.upper() if mark else EMPTY_CELL,
            f"{stem}:{cell}",
            COLOURS[mark],
            disabled=not playable or mark is not None,
        )
        for cell, mark in enumerate(map(position.mark_at, range(position.rules.cells)))
    ]
    for cell in position.winning_line():
        buttons[cell]["style"] = ButtonStyle.green.value
    for cell in cells_of(position.leaving() if playable else 0):
        buttons[cell]["emoji"] = {"name": LEAVING}
    return buttons


def _disc_grid(position: Position) -> str:
    columns, mover = position.rules.columns, DISCS[position.turn.other]
    marks = map(position.mark_at, range(position.rules.cells))
    tiles = [TILES[DISCS[mark] if mark else "hole"] for mark in marks]
    numbers = [TILES[f"column{column + 1}"] for column in range(columns)]
    for cell in position.moves[-1:]:
        if dotted := TILES.get(f"{mover}_last"):
            tiles[cell] = dotted
        else:
            numbers[cell % columns] = LAST_COLUMN
    for cell in position.winning_line():
        tiles[cell] = TILES[f"{mover}_won"]
    rows = (tiles[start : start + columns] for start in range(0, len(tiles), columns))
    return "\n".join(map("".join, (*rows, numbers)))
