"""A board as text, and a move as it is typed. Rows and columns count from 0."""

import re

from learner.game.rules import Controls, Position

NUMBER = "(-?[0-9]{1,9})"
CELL = re.compile(rf"[(\[]?\s*{NUMBER}(?:\s*,\s*|\s+){NUMBER}\s*[)\]]?")
PROMPTS = {Controls.CELLS: "Your move (row col): ", Controls.COLUMNS: "Your move (column): "}


def parse_move(text: str, position: Position) -> int:
    """Reads `1 2`, `1,2` or `(1, 2)`, or a column. Raises `ValueError` with the reason."""
    parse = _parse_column if position.rules.controls is Controls.COLUMNS else _parse_cell
    return parse(text.strip(), position)


def _parse_cell(text: str, position: Position) -> int:
    rows, columns = position.rules.rows, position.rules.columns
    match = CELL.fullmatch(text)
    if not match:
        raise ValueError("type a row and a column, such as 1 2, or resign")
    row, column = int(match[1]), int(match[2])
    if not (0 <= row < rows and 0 <= column < columns):
        if rows == columns:
            raise ValueError(f"rows and columns go from 0 to {rows - 1}")
        raise ValueError(f"rows go from 0 to {rows - 1}, and columns go from 0 to {columns - 1}")
    if position.mark_at(row * columns + column):
        raise ValueError("that cell is taken")
    return row * columns + column


def _parse_column(text: str, position: Position) -> int:
    last = position.rules.columns - 1
    if not re.fullmatch(NUMBER, text) or not 0 <= int(text) <= last:
        raise ValueError(f"type a column from 0 to {last}, or resign")
    return position.cell_for(int(text))


def draw(position: Position) -> str:
    columns = position.rules.columns
    numbers = [str(column) for column in range(columns)]
    if position.rules.controls is Controls.COLUMNS:
        discs = _discs(position)
        rows = [discs[start : start + columns] for start in range(0, len(discs), columns)]
        return "\n".join([*("".join(row).rstrip() for row in rows), " " + "  ".join(numbers)])
    marks = _marks(position)
    rows = [marks[start : start + columns] for start in range(0, len(marks), columns)]
    numbered = (f"{number}  " + " ".join(row) for number, row in enumerate(rows))
    return "\n".join(["   " + " ".join(numbers), *numbered])


def _marks(position: Position) -> list[str]:
    """Each cell as a letter or a dot. A mark that is about to vanish is in lower case."""
    leaving = 0 if position.outcome else position.leaving()
    return [m if leaving >> cell & 1 else m.upper() for cell, m in enumerate(str(position))]


def _discs(position: Position) -> list[str]:
    """Each cell in three letters: the last disc in round brackets, and a line in square ones."""
    frames = dict.fromkeys(position.moves[-1:], "({})")
    frames |= dict.fromkeys(position.winning_line(), "[{}]")
    return [frames.get(cell, " {} ").format(mark) for cell, mark in enumerate(_marks(position))]
