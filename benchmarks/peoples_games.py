"""What the shared network gains from people's games. Every player here is simulated.

`lines`: a solver tries every sound move against `master` on 5x5, until it has won some games. The
installed command imports those, and trains a round at a time until one passes the gate. Can they,
or their mirror images, be won again? The control has the same rounds, with nothing imported.

`gain`: one round of Connect Four, with a round's worth of games between beginners and `medium`,
and as a control with none. It starts from the weights in `--data`, and from nothing. A mistake is
a move that gives away a win or a draw, by the weights alone.
"""

import asyncio
import shutil
from dataclasses import replace
from itertools import product

import numpy as np

from benchmarks.common import import_games, installation, options, report, stored_brain
from benchmarks.connect4 import POSITIONS, mean_of, mistakes_by_set
from benchmarks.connect4_players import beginner
from bot.training.peoples_games import MOST_PER_ROUND
from bot.training.store import Kind, load_weights
from learner import BOARDS, Brain, Level, Position, variant_of
from learner.game.match import play_match
from learner.search.square_prover import SquareProver
from learner.training.q_lambda_kernel import match
from learner.training.rounds import RoundSpec
from tests.support.faults import opened
from tests.support.lost_games import can_blunder_again, can_win_again, find_losses

FIVE, CONNECT4 = BOARDS["5x5"], BOARDS["connect4"]
MOST_ROUNDS = 8


def stored(tinkertoe, rules, kind):
    async def load():
        async with opened(tinkertoe) as database:
            return await load_weights(database, rules, kind)

    return asyncio.run(load())


def train_until_passed(tinkertoe, seed):
    """The number of rounds that it took."""
    before, games = stored(tinkertoe, FIVE, Kind.CHAMPION).version, variant_of(FIVE).round_games
    for number in range(1, MOST_ROUNDS + 1):
        command = f"train --board 5x5 --level master --games {games} --seed {100 * seed + number}"
        tinkertoe(*command.split())
        if stored(tinkertoe, FIVE, Kind.CHAMPION).version > before:
            return number
    return f"none of {MOST_ROUNDS} passed"


def lines(asked):
    with installation() as tinkertoe:
        shutil.copytree(asked.data, tinkertoe.data)
        brain = stored_brain(tinkertoe, FIVE)
    losses = find_losses(brain, asked.losses)
    report(lost=len(losses), can_win_again=sum(can_win_again(brain, line) for line in losses))
    finals = [Position(FIVE, line) for line in losses]
    for seed, told in product(asked.seeds, (True, False)):
        with installation() as tinkertoe:
            shutil.copytree(asked.data, tinkertoe.data)
            if told:
                import_games(
                    tinkertoe, FIVE, [(f.turn, f.moves, *f.outcome) for f in finals], "ann"
                )
            rounds = train_until_passed(tinkertoe, seed)
            after, prover = stored_brain(tinkertoe, FIVE), SquareProver()
        report(
            seed=seed,
            told=told,
            rounds=rounds,
            can_win_again=sum(can_win_again(after, line) for line in losses),
            can_blunder_on_its_boards=sum(can_blunder_again(after, it, prover) for it in losses),
        )


def gain(asked, seed):
    variant, rng = variant_of(CONNECT4), np.random.default_rng(seed)
    with installation() as tinkertoe:
        shutil.copytree(asked.data, tinkertoe.data)
        brain, candidate = (
            stored_brain(tinkertoe, CONNECT4),
            stored(tinkertoe, CONNECT4, Kind.CANDIDATE),
        )
    played = play_match(CONNECT4, brain.player(Level.MEDIUM), beginner, MOST_PER_ROUND, rng)
    games = [final.moves for _, final, _ in played]
    blank = Brain.blank(CONNECT4).value.weights
    starts = [
        (0, blank, blank),
        (candidate.metadata.trained, candidate.vector, brain.value.weights),
    ]
    for trained, weights, champion in starts:
        size = next(variant.rounds(trained, 10 * variant.round_games))
        results, mistakes = [], []
        for people_games in (games, []):
            spec = RoundSpec(trained, size, champion, people_games=people_games)
            results.append(variant.train_round(weights.copy(), spec, rng).candidate)
            player = replace(brain, value=variant.network(results[-1])).player("master", budget=0)
            mistakes.append(mean_of(mistakes_by_set(player, asked.positions, rng)))
        won, drawn, _ = match(*results, openings=10_000, rng=rng)
        report(
            seed=seed,
            trained=trained,
            round=size,
            mistakes=mistakes[0],
            control=mistakes[1],
            score_against_control=won + drawn / 2,
        )


def main():
    asked = options(
        __doc__,
        runs=["lines", "gain"],
        seeds=[1, 2, 3],
        data="",
        losses=10,
        positions=str(POSITIONS),
    )
    if not asked.data:
        raise SystemExit("--data names a trained data directory: see benchmarks/README.md")
    if "lines" in asked.runs:
        lines(asked)
    if "gain" in asked.runs:
        for seed in asked.seeds:
            gain(asked, seed)


if __name__ == "__main__":
    main()
