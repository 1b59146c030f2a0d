"""A position as part of a card: a square of buttons, or discs above their columns' buttons."""

from collections.abc import Sequence

from discord import ButtonStyle, ui

from bot.chat.layouts import Accent, Button, ButtonId, Layout, Part, button, card
from bot.games.text import cell_name
from bot.locales.translator import DISCS, TILES
from learner.game.rules import Controls, Position, Side, cells_of

COLOURS = {Side.X: ButtonStyle.blurple, Side.O: ButtonStyle.red, None: ButtonStyle.grey}
LEAVING, LAST_COLUMN, LAST_MARK = "⏳", "🔽", {Side.X: "❌", Side.O: "⭕"}


def board_layout(
    position: Position,
    key: ButtonId,
    playable: bool,
    lines: Sequence[str],
    controls: Sequence[Button] = (),
    accent: Accent = Accent.PLAIN,
    *below: Part,
    study: bool = False,
) -> Layout:
    """A board under some text. A move's button has `key`, with the cell that it would fill.

    A board to `study` also shows what someone who had watched the moves would know.
    """
    if position.rules.controls is Controls.COLUMNS:
        # A row holds only five buttons, so they take two rows, in reading order.
        buttons = _column_buttons(position, key) if playable else []
        half = (len(buttons) + 1) // 2
        board: list[Part] = [ui.TextDisplay(_disc_grid(position)), buttons[:half], buttons[half:]]
    else:
        buttons, width = _cell_buttons(position, key, playable), position.rules.columns
        _show_order(position, buttons, study)
        board = [buttons[start : start + width] for start in range(0, len(buttons), width)]
    return card(*lines, *board, controls, *below, accent=accent)


def _column_buttons(position: Position, key: ButtonId) -> list[Button]:
    """A full column's id names its top cell, which has the column's own number."""
    landing = {position.rules.number_of(cell): cell for cell in position.legal_moves()}
    return [
        button(
            str(column + 1),
            key._replace(cell=landing.get(column, column)),
            disabled=column not in landing,
        )
        for column in range(position.rules.columns)
    ]


def _cell_buttons(position: Position, key: ButtonId, playable: bool) -> list[Button]:
    """Discord dims a disabled button. A letter on a colour survives that better than ❌ or ⭕."""
    stem = str(key).rpartition(":")[0]
    buttons = [
        button(
            mark.upper() if mark else cell_name(position.rules, cell),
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


def _show_order(position: Position, buttons: list[Button], study: bool) -> None:
    """Marks that vanish count up from each side's oldest. Elsewhere the last move stands out."""
    if study and position.rules.keep:
        for age, cell in enumerate(position.moves[-position.rules.memory :]):
            buttons[cell]["emoji"] = {"name": f"{age // 2 + 1}\ufe0f\u20e3"}
    elif position.outcome and position.outcome.winner:
        del (last := buttons[position.moves[-1]])["label"]
        last["emoji"] = {"name": LAST_MARK[position.turn.other]}
    elif study and position.moves:
        buttons[position.moves[-1]]["style"] = ButtonStyle.green.value


def _disc_grid(position: Position) -> str:
    columns, mover = position.rules.columns, DISCS[position.turn.other]
    marks = map(position.mark_at, range(position.rules.cells))
    tiles = [TILES[DISCS[mark] if mark else "hole"] for mark in marks]
    numbers = [TILES[f"column{column + 1}"] for column in range(columns)]
    won = position.winning_line()
    for cell in won:
        tiles[cell] = TILES[f"{mover}_won"]
    for cell in position.moves[-1:]:
        if dotted := TILES.get(f"{mover}_won_last" if won else f"{mover}_last"):
            tiles[cell] = dotted
        else:
            numbers[cell % columns] = LAST_COLUMN
    rows = (tiles[start : start + columns] for start in range(0, len(tiles), columns))
    return "\n".join(map("".join, (*rows, numbers)))
