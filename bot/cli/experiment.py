"""`tinkertoe experiment`: Mitchell's exercise 1.5, from fresh weights."""

import json
import sys
from argparse import Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path

from tqdm import tqdm

from bot.cli.streams import save_picture
from bot.pictures.curves import draw_learning_curves
from bot.runtime.config import Settings
from learner import classic
from learner.board import rules_named
from learner.experiment import Setup, Spread, Trial, checkpoints, run_trial, spreads
from learner.opponents import SPARRING, YARDSTICKS, teacher_for

OPPONENTS = {"self": None, **SPARRING, **YARDSTICKS}

# By the opponent that measured them.
Results = Mapping[str, Sequence[Spread]]


async def experiment(settings: Settings, arguments: Namespace) -> None:
    rules, games, first = (
        rules_named(arguments.board or "3x3"),
        arguments.games,
        arguments.seed or 0,
    )
    setup = Setup(
        rules,
        OPPONENTS[arguments.against] if arguments.against else teacher_for(rules),
        classic.Method(rate=arguments.rate or classic.RATE, plain=arguments.plain),
    )
    steps = arguments.seeds * len(checkpoints(games))
    # The bar shows only at a terminal.
    with tqdm(total=steps, unit=" checkpoints", leave=False, disable=None) as bar:
        seeds = range(first, first + arguments.seeds)
        trials = [run_trial(setup, games, seed, bar.update) for seed in seeds]
    results = {name: spreads(trials, name) for name in SPARRING}
    if arguments.json:
        print(json.dumps(_figures(results, trials)))
    else:
        _print_table(results, trials)
    if arguments.out or not arguments.json:
        save_picture(arguments.out or Path("experiment.png"), _picture(setup, results, trials))


def _figures(results: Results, trials: Sequence[Trial]) -> dict[str, object]:
    several = len(trials) > 1

    def point(spread: Spread) -> dict[str, float]:
        band = {"least_won": spread.least_won, "most_won": spread.most_won} if several else {}
        return {"games": spread.games, **spread.mean._asdict(), **band}

    figures: dict[str, object] = {
        "curves": {name: list(map(point, curve)) for name, curve in results.items()},
        "weights": trials[0].weights.tolist(),
    }
    if several:
        figures["runs"] = [{"seed": run.seed, "weights": run.weights.tolist()} for run in trials]
    if diverged := [trial for trial in trials if trial.diverged_in_game]:
        figures["diverged"] = [{"seed": run.seed, "game": run.diverged_in_game} for run in diverged]
        print(*map(_divergence, diverged), sep="\n", file=sys.stderr)
    return figures


def _print_table(results: Results, trials: Sequence[Trial]) -> None:
    several = len(trials) > 1

    def shares(spread: Spread) -> str:
        band = f"{spread.least_won:.0%} to {spread.most_won:.0%}".rjust(14) if several else ""
        return "".join(f"{share:6.0%}" for share in spread.mean).rjust(26) + band

    band_heading = "won, by seed".rjust(14) if several else ""
    print(
        f"{'games':>8}", *(f"{name}: won drawn  lost".rjust(26) + band_heading for name in results)
    )
    for row in zip(*results.values(), strict=True):
        print(f"{row[0].games:>8}", *map(shares, row))
    for trial in trials:
        if trial.diverged_in_game:
            print(_divergence(trial))
        else:
            label = f"weights of seed {trial.seed}:" if several else "weights:"
            print(label, *(f"{weight:.1f}" for weight in trial.weights))


def _divergence(trial: Trial) -> str:
    return (
        f"Seed {trial.seed} diverged in game {trial.diverged_in_game:,}: it valued a board at over "
        f"{classic.DIVERGED:,.0f}, where a win is {classic.WIN:.0f}. Its curve ends before "
        "that. Try a smaller --rate."
    )


def _picture(setup: Setup, results: Results, trials: Sequence[Trial]) -> bytes:
    opponent = next(name for name, player in OPPONENTS.items() if player is setup.opponent)
    step = "plain step" if setup.method.plain else "divided step"
    notes = [f"{setup.rules.name}, trained against {opponent}, {step}, rate {setup.method.rate:g}"]
    if len(trials) > 1:
        notes.append(f"A line is the mean of {len(trials)} seeds, and its band is their range")
    if diverged := [trial.diverged_in_game for trial in trials if trial.diverged_in_game]:
        which = f"{len(diverged)} diverged, the first" if len(trials) > 1 else "It diverged"
        notes.append(f"{which} in game {min(diverged):,}")
    games = setup.evaluation_games
    labelled = {f"against {name}": curve for name, curve in results.items()}
    return draw_learning_curves(
        "Games won by the textbook learner",
        f"Each point is {games:,} games that do not train, half as X and half as O",
        {name: [(s.games, s.mean.won) for s in curve] for name, curve in labelled.items()},
        [[(s.games, s.least_won, s.most_won) for s in curve] for curve in labelled.values()],
        notes,
    )
