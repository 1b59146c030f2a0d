"""Connect Four's mistakes against training time, from one long run. It draws the manual's chart."""

import math
import time
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.common import options, report
from benchmarks.connect4 import POSITIONS, RULES, master, mean_of, mistakes_by_set
from bot.pictures.canvas import MARGIN, MUTED, RULE, WIDTH, Canvas
from bot.pictures.curves import AXIS_LEFT, LABEL, STYLES, Frame, draw_legend
from learner import Brain
from learner.definition import Practice
from learner.schedule import rounds
from learner.variants.connect4 import VARIANT

# Percent, read from the plot in its tutorial.
ALPHAZERO = 2.1
TIMES = {1: "1 s", 10: "10 s", 60: "1 min", 600: "10 min", 3600: "1 hour"}


class Point(NamedTuple):
    seconds: float
    without_search: float
    with_search: float


def measure(asked):
    rng, brain = np.random.default_rng(asked.seed), Brain.blank(RULES)
    VARIANT.train_round(VARIANT.blank_weights(), Practice(0, 1, brain.safe), rng)  # compiles
    draft, trained, seconds = VARIANT.blank_weights(), 0, 0.0
    for goal in asked.games:
        for size in rounds(RULES, trained, goal - trained):
            started = time.process_time()
            verdict = VARIANT.train_round(draft, Practice(trained, size, brain.safe), rng)
            brain = replace(brain, safe=verdict.candidate) if verdict.passed else brain
            trained, seconds = trained + size, seconds + time.process_time() - started
        players = master(brain, effort=0), master(brain)
        point = Point(
            seconds, *(mean_of(mistakes_by_set(p, asked.positions, rng)) for p in players)
        )
        apprentice = VARIANT.own_scores(brain.safe, rng)["apprentice"]
        report(games=trained, **point._asdict(), won_against_the_apprentice=apprentice.won)
        yield point


def draw(points):
    canvas, frame = Canvas(620, "Mistakes at Connect Four"), Frame(AXIS_LEFT, 176, WIDTH - 50, 530)
    canvas.text((MARGIN, 92), "Moves that give away a win or a draw, in 3,000 positions", 24, MUTED)
    draw_legend(canvas, 136, ["Weights alone", "With search"], dashed="AlphaZero.jl, 15+ GPU hours")
    first, last = math.log(points[0].seconds / 1.5), math.log(points[-1].seconds * 1.2)
    most = 2 * math.ceil(max(point.without_search for point in points) / 2)

    def x(seconds):
        return frame.left + (math.log(seconds) - first) / (last - first) * (
            frame.right - frame.left
        )

    for percent in range(0, most + 1, 2):
        y = frame.y(percent / most)
        canvas.line([(frame.left, y), (frame.right, y)], RULE, 1)
        canvas.text((frame.left - 10, y), f"{percent}%", LABEL, MUTED, "rm")
    for seconds, label in TIMES.items():
        if frame.left <= x(seconds) <= frame.right:
            canvas.text((x(seconds), frame.bottom + 24), label, LABEL, MUTED, "mm")
    canvas.dashes(frame.left, frame.right, frame.y(ALPHAZERO / most))
    times, *curves = zip(*points, strict=True)
    for curve, (colour, sides, turn) in zip(curves, STYLES, strict=False):
        spots = [(x(t), frame.y(percent / most)) for t, percent in zip(times, curve, strict=True)]
        canvas.line(spots, colour, 3)
        for spot in spots:
            canvas.polygon(spot, 6, sides, turn, colour)
    canvas.text((WIDTH / 2, 590), "Training time on one CPU core", 24, MUTED, "mm")
    return canvas.png()


def main():
    asked = options(
        __doc__,
        games=[20_000, 200_000, 2_000_000, 8_000_000],
        seed=1,
        positions=str(POSITIONS),
        picture="docs/pictures/connect4.png",
    )
    points = []
    for point in measure(asked):
        points.append(point)
        Path(asked.picture).write_bytes(draw(points))


if __name__ == "__main__":
    main()
