"""An event's table."""

from typing import NamedTuple

from bot.pictures.canvas import INK, MARGIN, MUTED, WIDTH, Canvas, writable

TOP, PITCH = 124, 60
NAME_LEFT, NAME_ROOM, GAMES_RIGHT, POINTS_RIGHT = MARGIN + 72, 400, 620, WIDTH - MARGIN - 20
MEDALS, PLAIN = ("#ffe38a", "#dfe3ea", "#f3d2b3"), "#f5f6f8"


class Row(NamedTuple):
    name: str
    games: str
    points: str


def draw_table(title: str, untitled: str, header: Row, rows: list[Row], nameless: str) -> bytes:
    """A row whose name cannot be written says `nameless`, and is known by its place."""
    canvas = Canvas(TOP + PITCH * len(rows) + MARGIN, writable(title, untitled))
    canvas.text((GAMES_RIGHT, TOP - 20), header.games, 22, MUTED, "rm")
    canvas.text((POINTS_RIGHT, TOP - 20), header.points, 22, MUTED, "rm")
    canvas.text((NAME_LEFT, TOP - 20), header.name, 22, MUTED)
    for index, row in enumerate(rows):
        top, medal = TOP + index * PITCH, index < len(MEDALS)
        middle, name = top + PITCH / 2, writable(row.name, nameless)
        fill = MEDALS[index] if medal else PLAIN
        canvas.box((MARGIN, top + 3), (WIDTH - MARGIN, top + PITCH - 3), fill, 10)
        canvas.text((MARGIN + 34, middle), str(index + 1), 30, INK, "mm", bold=True)
        ink = MUTED if name == nameless else INK
        canvas.text((NAME_LEFT, middle), name, 30, ink, bold=not index, room=NAME_ROOM)
        canvas.text((GAMES_RIGHT, middle), row.games, 28, MUTED, "rm")
        canvas.text((POINTS_RIGHT, middle), row.points, 30, INK, "rm", bold=True)
    return canvas.png()
