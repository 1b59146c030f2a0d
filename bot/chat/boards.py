"""A position as part of a card: a square of buttons, or discs above their columns' buttons."""

from collections.abc import Sequence

from discord import ButtonStyle, ui

from bot.chat.layouts import Accent, Button, ButtonId, Layout, Part, button, card
from bot.games.text import cell_name
from bot.locales.translator import DISCS, TILES
from learner.game.rules import Controls, Position, Side, cells_of

COLOURS = {Side.X: ButtonStyle.blurple, Side.O: ButtonStyle.red, None: ButtonStyle.grey}
LAST_MARK = {Side.X: "❌", Side.O: "⭕"}
LEAVING = "⏳"
LAST_COLUMN = "🔽"
KEYCAP = "\ufe0f\u20e3"  # after a digit, it makes an emoji of it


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
        _mark_cells(buttons, position, playable, study)
        board = [buttons[start : start + width] for start in range(0, len(buttons), width)]
    return card(*lines, *board, controls, *below, accent=accent)


def _column_buttons(position: Position, key: ButtonId) -> list[Button]:
    """Each names the cell where a disc would land. A full column's names its top cell."""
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
    buttons = []
    for cell in range(position.rules.cells):
        mark = position.mark_at(cell)
        label = mark.upper() if mark else cell_name(position.rules, cell)
        disabled = not playable or mark is not None
        buttons.append(button(label, key._replace(cell=cell), COLOURS[mark], disabled))
    return buttons


def _mark_cells(buttons: list[Button], position: Position, playable: bool, study: bool) -> None:
    """Makes a winning line stand out, and the last move, or the order of marks that vanish."""
    for cell in position.winning_line():
        buttons[cell].style = ButtonStyle.green
    if playable:
        for cell in cells_of(position.leaving()):
            buttons[cell].emoji = LEAVING
    if study and position.rules.keep:
        # Each side's marks count up from its oldest.
        for age, cell in enumerate(position.moves[-position.rules.memory :]):
            buttons[cell].emoji = f"{age // 2 + 1}{KEYCAP}"
    elif position.outcome and position.outcome.winner:
        last = buttons[position.moves[-1]]
        last.label = None
        last.emoji = LAST_MARK[position.outcome.winner]
    elif study and position.moves:
        buttons[position.moves[-1]].style = ButtonStyle.green


def _disc_grid(position: Position) -> str:
    """The board in emojis, above the numbers of its columns."""
    columns, last_mover = position.rules.columns, DISCS[position.turn.other]
    marks = map(position.mark_at, range(position.rules.cells))
    tiles = [TILES[DISCS[mark] if mark else "hole"] for mark in marks]
    numbers = [TILES[f"column{column + 1}"] for column in range(columns)]
    won = position.winning_line()
    for cell in won:
        tiles[cell] = TILES[f"{last_mover}_won"]
    if position.moves:
        last = position.moves[-1]
        dotted = f"{last_mover}_won_last" if won else f"{last_mover}_last"
        if dotted in TILES:
            tiles[last] = TILES[dotted]
        else:  # the ordinary emojis have none with a dot
            numbers[last % columns] = LAST_COLUMN
    rows = [tiles[start : start + columns] for start in range(0, len(tiles), columns)]
    return "\n".join("".join(row) for row in [*rows, numbers])
