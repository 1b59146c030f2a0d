"""`tinkertoe experiment`: Mitchell's exercise 1.5, from fresh weights."""

import json
import sys
from argparse import Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from bot.cli.streams import save_picture
from bot.locales.translator import Translator
from bot.pictures.experiment import draw_experiment
from bot.runtime.config import Settings
from learner import LinearPlayer
from learner.game.match import BASELINES
from learner.game.rules import rules_named
from learner.textbook import classic
from learner.textbook.experiment import Setup, Spread, Stage, Trial, checkpoints, run_trial, spreads
from learner.textbook.opponents import fixed_player, teacher_for

OPPONENTS = {"self": None, "fixed": fixed_player, **BASELINES}

# By the opponent that measured them.
Results = Mapping[str, Sequence[Spread]]


async def experiment(settings: Settings, arguments: Namespace) -> None:
    rules = rules_named(arguments.board or "3x3")
    setup = Setup(
        rules,
        OPPONENTS[arguments.against] if arguments.against else teacher_for(rules),
        classic.Method(rate=arguments.rate or classic.RATE, plain=arguments.plain),
    )
    trials, stages = _run(setup, arguments.games, arguments.seed or 0, arguments.seeds)
    results = {name: spreads(trials, name) for name in trials[0].curves}
    if arguments.json:
        figures = _figures(results, trials)
        if arguments.trace:
            figures["trace"] = list(map(_step_figures, _finite_steps(stages[-1])))
        print(json.dumps(figures))
    else:
        _print_table(results, trials)
        if arguments.trace:
            _print_trace(setup, stages)
    if arguments.out or not arguments.json:
        sound = [stage for stage in stages if not stage.diverged]
        picture = draw_experiment(results, sound, _notes(setup, trials))
        save_picture(arguments.out or Path("experiment.png"), picture)


def _run(setup: Setup, games: int, seed: int, seeds: int) -> tuple[list[Trial], list[Stage]]:
    """Every seed's trial, and the stages of the first."""
    trials: list[Trial] = []
    stages: list[Stage] = []

    def on_stage(stage: Stage) -> None:
        bar.update()
        if not trials:
            stages.append(stage)

    total = seeds * len(checkpoints(games))
    # The bar shows only at a terminal.
    with tqdm(total=total, unit=" checkpoints", leave=False, disable=None) as bar:
        for number in range(seeds):
            trials.append(run_trial(setup, games, seed + number, on_stage))
    return trials, stages


def _finite_steps(stage: Stage) -> list[classic.Step]:
    """A game that diverged may end in infinities, which JSON cannot hold."""
    return [step for step in stage.steps if np.isfinite([step.v, *step.after]).all()]


def _opponent_name(setup: Setup) -> str:
    return next(name for name, player in OPPONENTS.items() if player is setup.opponent)


def _step_figures(step: classic.Step) -> dict[str, object]:
    return {
        "board": str(step.board),
        "x": step.x.astype(int).tolist(),
        "v": step.v,
        "v_train": step.v_train,
        "before": step.before.tolist(),
        "after": step.after.tolist(),
    }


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
    several, percent = len(trials) > 1, Translator().percent

    def shares(spread: Spread) -> str:
        text = "".join(percent(share).rjust(6) for share in spread.mean).rjust(26)
        if several:
            text += f"{percent(spread.least_won)} to {percent(spread.most_won)}".rjust(14)
        return text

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
            print(f"weights of seed {trial.seed}:" if several else "weights:")
            print(LinearPlayer(trial.weights))


def _print_trace(setup: Setup, stages: Sequence[Stage]) -> None:
    """The steps of an early game, when there is most to learn, and of the last."""
    traced = [stage for stage in stages if _finite_steps(stage)]
    if not traced:
        print("\nThere is no LMS step to show.")
        return
    _print_steps(setup, traced[0])
    if len(traced) > 1:
        _print_steps(setup, traced[-1])


def _print_steps(setup: Setup, stage: Stage) -> None:
    steps = _finite_steps(stage)
    side = steps[-1].board.turn.other.name
    print(
        f"\nTraining game {stage.games:,}, as {side} against {_opponent_name(setup)}, "
        "from its last board back to its first"
    )
    rule = f"dwi = {setup.method.rate:g} * error * xi"
    print(
        rule
        if setup.method.plain
        else f"{rule} / |x|^2   (--plain does not divide, as in the book)"
    )
    rows = [["board", "x(b)", "V", "Vtrain", "error", *(f"dw{i}" for i in range(len(steps[0].x)))]]
    for step in steps:
        values = (f"{value:z.1f}" for value in (step.v, step.v_train, step.v_train - step.v))
        changes = (f"{change:+z.2f}" if change else "0" for change in step.after - step.before)
        rows.append([str(step.board), " ".join(f"{x:g}" for x in step.x), *values, *changes])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(*map(str.rjust, row, widths), sep="  ")


def _divergence(trial: Trial) -> str:
    return (
        f"Seed {trial.seed} diverged in game {trial.diverged_in_game:,}: it valued a board at over "
        f"{classic.DIVERGED:,.0f}, where a win is {classic.WIN:.0f}. Its curve ends before "
        "that. Try a smaller --rate."
    )


def _notes(setup: Setup, trials: Sequence[Trial]) -> list[str]:
    opponent = _opponent_name(setup)
    step = "plain step" if setup.method.plain else "divided step"
    notes = [f"{setup.rules.name}, trained against {opponent}, {step}, rate {setup.method.rate:g}"]
    notes.append(f"Each test is {setup.evaluation_games:,} games, half as X and half as O")
    if len(trials) > 1:
        notes.append(
            f"Mean of {len(trials)} seeds, and range of wins. Weights: seed {trials[0].seed}"
        )
    if diverged := [trial.diverged_in_game for trial in trials if trial.diverged_in_game]:
        which = f"{len(diverged)} diverged, the first" if len(trials) > 1 else "It diverged"
        notes.append(f"{which} in game {min(diverged):,}")
    return notes
