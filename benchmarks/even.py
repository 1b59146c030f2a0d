"""Does `even` meet each player, and does it move as people do?

`matching`: simulated players make `hard`'s move some share of the time, and are otherwise the
blocker. Each plays twenty games from a first meeting, on alternate sides. The control is `medium`.
The blocker then turns into `hard`, and plays twenty more.

`predicting`: the surprise, in bits, at real people's moves, by ten-fold cross-validation over the
games in `--people`. A level calls some of those moves impossible, so each control is mixed with
random moves, in whatever share suits it best.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from benchmarks.common import options, report
from benchmarks.levels import trained_brain
from learner import BOARDS, Level, Position, Side, blocker
from learner.agents.even import StrengthEstimate
from learner.game.match import evaluate, play_game
from tests.support.fitted import moves_of, real_games

GAMES, FOLDS = 20, 10
SHARES = 0, 0.25, 0.5, 0.75, 1


def partly(player, share):
    return lambda position, rng: (player if rng.random() < share else blocker)(position, rng)


def scores(rules, brain, players, rng):
    """One person's score in each game, if they play as these players in turn."""
    skill, found = StrengthEstimate(), []
    for number, player in enumerate(players):
        side = Side.O if number % 2 else Side.X
        sides = {side: player, side.other: brain.player(Level.EVEN, skill.strength)}
        result = play_game(Position(rules), sides, rng)[1].value_for(side)
        skill = skill.after(result, skill.strength)
        found.append((result + 1) / 2)
    return found


def matching(rules, brain, people, rng):
    hard = brain.player(Level.HARD)
    for share in SHARES:
        player = partly(hard, share)
        players = [player] * GAMES + ([] if share else [hard] * GAMES)
        means = np.mean([scores(rules, brain, players, rng) for _ in range(people)], axis=0)
        won, drawn, _ = evaluate(rules, player, brain.player(Level.MEDIUM), 10 * people, rng)
        even, medium = means[5:GAMES].mean(), won + drawn / 2
        report(board=rules.name, like_hard=share, games_6_to_20=even, against_medium=medium)
        if not share:
            after = means[GAMES:]
            report(improved_games_1_to_5=after[:5].mean(), games_9_to_12=after[8:12].mean())


def bits(chances):
    return float(-np.log2(chances).mean())


def predicting(rules, brain, finals, rng):
    folds, chances = rng.permutation(len(finals)) % FOLDS, defaultdict(list)
    for fold in range(FOLDS):
        learned = brain.variant.opponent_model()
        for move in moves_of(f for f, its in zip(finals, folds, strict=True) if its != fold):
            learned.observe(*move)
        held_out = (f for f, its in zip(finals, folds, strict=True) if its == fold)
        for position, cell in moves_of(held_out):
            chances["any_move"].append(1 / len(position.legal_moves()))
            for name, model in (("even", learned), ("even_with_no_games", brain.opponent_model)):
                found = replace(brain, opponent_model=model).player(Level.EVEN).chances(position)
                chances[name].append(found[cell])
            for level in (Level.EASY, Level.MEDIUM, Level.HARD):
                chances[level].append(brain.player(level).chances(position).get(cell, 0))
    noise, surprise = np.array(chances["any_move"]), {}
    for name, found in chances.items():
        shares = np.linspace(0.01, 1, 100) if isinstance(name, Level) else [0]
        surprise[name] = min(bits((1 - s) * np.array(found) + s * noise) for s in shares)
    report(board=rules.name, moves=len(noise), **surprise)


def main():
    asked = options(__doc__, boards=list(BOARDS), players=40, seed=1, people="", data="")
    for rules in map(BOARDS.get, asked.boards):
        brain, rng = trained_brain(rules, asked.data), np.random.default_rng(asked.seed)
        if asked.players:
            matching(rules, brain, asked.players, rng)
        if asked.people and rules.name in ("3x3", "5x5"):
            predicting(rules, brain, real_games(asked.people, rules), rng)


if __name__ == "__main__":
    main()
