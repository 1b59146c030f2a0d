"""The tiles of Connect Four's board. Side by side, they make one blue board with round holes."""

import io

from PIL import Image, ImageDraw, ImageFont

# Drawn large and then reduced, which smooths the edges.
SIZE, REDUCTION = 512, 4
MIDDLE, RADIUS = (SIZE / 2, SIZE / 2), SIZE * 0.42
BOARD, FOOT, HOLE, WHITE, INK = "#2563eb", "#1d4ed8", "#10204f", "#ffffff", "#111827"
# Each disc's face and its moulding: a cross on red, the first player's, and a rim on yellow.
DISCS = {"red": ("#f43f3f", "#b91c1c"), "yellow": ("#ffd93b", "#d99a06")}
NAMES = [
    "hole",
    *(f"{disc}{state}" for disc in DISCS for state in ("", "_last", "_won", "_won_last")),
    *(f"column{number}" for number in range(1, 8)),
]


def _draw_disc(draw: ImageDraw.ImageDraw, disc: str, state: str) -> None:
    face, moulding = DISCS[disc]
    draw.circle(MIDDLE, RADIUS, face)
    if disc == "red":
        near, far = SIZE * 0.32, SIZE * 0.68
        draw.line((near, near, far, far), moulding, SIZE // 11)
        draw.line((near, far, far, near), moulding, SIZE // 11)
    else:
        draw.circle(MIDDLE, RADIUS * 0.62, None, moulding, SIZE // 14)
    if "last" in state:
        draw.circle(MIDDLE, SIZE * 0.16, WHITE, INK, SIZE // 24)
    if "won" in state:
        draw.circle(MIDDLE, SIZE * 0.49, None, WHITE, SIZE // 9)


def draw_tile(name: str) -> bytes:
    number = name.partition("column")[2]
    image = Image.new("RGB", (SIZE, SIZE), FOOT if number else BOARD)
    draw = ImageDraw.Draw(image)
    if number:
        font = ImageFont.load_default(SIZE * 0.62)
        draw.text(MIDDLE, number, WHITE, font, "mm", stroke_width=SIZE // 64)
    elif name == "hole":
        draw.circle(MIDDLE, RADIUS, HOLE)
    else:
        disc, _, state = name.partition("_")
        _draw_disc(draw, disc, state)
    file = io.BytesIO()
    image.reduce(REDUCTION).save(file, "PNG")
    return file.getvalue()
