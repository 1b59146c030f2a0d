"""`tinkertoe experiment`: Mitchell's exercise 1.5, from fresh weights."""

import json
from argparse import Namespace
from pathlib import Path

from bot.cli.streams import save_picture
from bot.pictures.curves import draw_learning_curves
from bot.runtime.config import Settings
from learner.experiment import EVALUATION_GAMES, run_experiment


async def experiment(settings: Settings, arguments: Namespace) -> None:
    curves, weights = run_experiment(arguments.games, arguments.seed or 0)
    if arguments.json:
        points = {
            name: [{"games": games, **score._asdict()} for games, score in curve]
            for name, curve in curves.items()
        }
        print(json.dumps({"curves": points, "weights": weights.tolist()}))
    else:
        print(f"{'games':>8}", *(f"{name + ': won drawn  lost':>26}" for name in curves))
        for row in zip(*curves.values(), strict=True):
            scores = ("".join(f"{share:6.0%}" for share in score) for _, score in row)
            print(f"{row[0][0]:>8}", *(f"{score:>26}" for score in scores))
        print("weights:", *(f"{weight:.1f}" for weight in weights))
    if arguments.out or not arguments.json:
        png = draw_learning_curves(
            "Games won by the textbook learner",
            f"Each point is {EVALUATION_GAMES:,} games that do not train, half as X and half as O",
            {
                f"against {name}": [(games, score.won) for games, score in curve]
                for name, curve in curves.items()
            },
        )
        save_picture(arguments.out or Path("experiment.png"), png)
