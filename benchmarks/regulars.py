"""Does remembering a person win more games against them? All the people here are simulated.

The weights come from the installed `train`, and an `import` of 5,000 games with passers-by.
On 3x3 everyone's moves are drawn from a player fitted to the real games in `--data`; without
those, and on other boards, from one who wins, blocks, and otherwise moves at random.
"""

from functools import partial
from statistics import mean

import numpy as np

from benchmarks import exact
from benchmarks.common import (
    games_with,
    import_games,
    installation,
    options,
    report,
    stored_brain,
    train,
)
from benchmarks.fitted import fitted_player, real_games, replies, situation
from benchmarks.people import perfect, solver_for
from learner.audit import Auditor
from learner.board import BOARDS, Position, Side
from learner.brain import Level
from learner.match import play_match
from learner.personal import Memory

PASSERS_BY, GAMES = 5000, 20
LOYALTY = 0.8
# Larger boards get this many times fewer people.
SLOWER_BOARDS = 10


class Habitual:
    """Has a pet move in each position, drawn once from the `crowd`, and plays it this often."""

    def __init__(self, crowd, seed, loyalty):
        self.crowd, self.seed, self.loyalty = crowd, seed, loyalty
        self.pets = {}

    def chances(self, position):
        usual, keys, here = self.crowd(position), replies(position), situation(position)
        if here not in self.pets:
            # Drawn by the position, so that every opponent meets the very same person.
            cells = sorted(usual, key=keys.get)
            rng = np.random.default_rng([*self.seed, here])
            self.pets[here] = keys[rng.choice(cells, p=[usual[cell] for cell in cells])]
        pet = exact.evenly([cell for cell, key in keys.items() if key == self.pets[here]])
        return {
            cell: self.loyalty * pet.get(cell, 0) + (1 - self.loyalty) * usual.get(cell, 0)
            for cell in usual | pet
        }

    def lost(self, final):
        """Learns nothing."""


class Regular(Habitual):
    """Always wins and blocks, and swaps a pet move for a safe one once it has cost a game."""

    def __init__(self, crowd, seed):
        super().__init__(crowd, seed, loyalty=1)

    def chances(self, position):
        urgent = position.winning_cells() or position.threats()
        return exact.evenly(position.options()) if urgent else super().chances(position)

    def lost(self, final):
        history, solver = final.history(), solver_for(final.rules)
        for ply in range(len(final.moves) % 2, len(final.moves), 2):
            if solver.can_win(history[ply + 1]):
                self.swap(history[ply])
                return

    def swap(self, position):
        here = situation(position)
        safe = perfect(position, np.random.default_rng([*self.seed, here, 1]))
        self.pets[here] = replies(position)[safe]


def wins_against(person, player, rules, rng, learn=None):
    """Wins in their first games. Sides alternate."""
    wins = 0
    for side, final, outcome in play_match(
        rules, player, exact.sampler(person.chances), GAMES, rng
    ):
        if outcome.winner is side:
            wins += 1
            person.lost(final)
        if learn:
            learn(final, side)
    return wins


def get_to_know(person, brain, rules, rng):
    """The wins of `master` with a memory, and that memory afterward."""
    memory = Memory()
    player = partial(brain.choose, Level.MASTER, adjust=memory.adjust)
    return wins_against(person, player, rules, rng, partial(memory.learn, brain)), memory


def every_trap(regular, rules):
    """The most games that a player who never loses could ever win against this regular."""
    solver, safe_moves, traps = solver_for(rules), exact.minimax(rules), 0
    for side in Side:
        seen, waiting = set(), [Position(rules)]
        while waiting:
            position = waiting.pop()
            if position.outcome or (here := situation(position)) in seen:
                continue
            seen.add(here)
            if position.turn is side:
                waiting += map(position.play, safe_moves(position))
                continue
            if solver.can_win(position.play(next(filter((c := regular.chances(position)).get, c)))):
                traps += 1
                regular.swap(position)
            waiting += [position.play(c) for c, p in regular.chances(position).items() if p]
    return traps


def trained_brain(rules, crowd, seed, rng):
    with installation() as tinkertoe:
        train(tinkertoe, rules.name, seed)
        games = games_with(
            rules, stored_brain(tinkertoe, rules), exact.sampler(crowd), PASSERS_BY, rng
        )
        import_games(tinkertoe, rules, games, "passer-by", numbered=True)
        return stored_brain(tinkertoe, rules)


def against_regulars(brain, rules, crowd, seeds, rng):
    def average(measure):
        return mean(measure(Regular(crowd, seed)) for seed in seeds)

    minimax = exact.sampler(exact.minimax(rules)) if rules.size == 3 else perfect
    wins = {
        "memory": average(lambda person: get_to_know(person, brain, rules, rng)[0]),
        "memory_off": average(
            partial(wins_against, player=brain.player(Level.MASTER), rules=rules, rng=rng)
        ),
        "minimax": average(partial(wins_against, player=minimax, rules=rules, rng=rng)),
    }
    if rules.size == 3:
        wins["every_trap"] = average(partial(every_trap, rules=rules))
    return {**wins, "over_minimax": wins["memory"] / wins["minimax"]}


def against_habitual(brain, rules, crowd, seeds, loyalty, rng):
    """The chance of winning the next game, after the first ones. Exact, so only for 3x3."""
    with_memory, without, plain = [], [], exact.per_board(exact.master(brain))
    for seed in seeds:
        person = Habitual(crowd, seed, loyalty)
        _, memory = get_to_know(person, brain, rules, rng)
        chances = exact.per_board(person.chances)
        with_memory.append(exact.share_won(rules, exact.master(brain, memory.adjust), chances))
        without.append(exact.share_won(rules, plain, chances))
    gained = 100 * (mean(with_memory) - mean(without))
    return {"memory": mean(with_memory), "memory_off": mean(without), "points_gained": gained}


def main():
    asked = options(__doc__, boards=["3x3", "4x4"], seeds=[1, 2, 3, 4, 5], people=400, data="")
    for board in asked.boards:
        rules, crowd = BOARDS[board], exact.PEOPLE["blocker"]
        if asked.data and board == "3x3":
            crowd = fitted_player(real_games(asked.data, rules))
        for seed in asked.seeds:
            rng = np.random.default_rng(seed)
            brain = trained_brain(rules, crowd, seed, rng)
            people = asked.people if board == "3x3" else asked.people // SLOWER_BOARDS
            seeds = [(seed, number) for number in range(people)]
            show = partial(report, board=board, seed=seed)
            show(against="regulars", **against_regulars(brain, rules, crowd, seeds, rng))
            if board == "3x3":
                habitual = partial(against_habitual, brain, rules, crowd, rng=rng)
                show(against="unchanging", **habitual(seeds, LOYALTY))
                # With no pet moves, people differ far less, so fewer are enough.
                show(against="whimsical", **habitual(seeds[: people // 4], 0))
                strangers = (exact.master(brain, adjust) for adjust in (Memory().adjust, None))
                memory, off = (exact.share_won(rules, player, crowd) for player in strangers)
                show(against="strangers", memory=memory, memory_off=off)
            show(losing_lines=Auditor(rules).audit(brain.safe).holes)


if __name__ == "__main__":
    main()
