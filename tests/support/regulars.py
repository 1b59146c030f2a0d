"""Simulated people with habits, and what remembering them wins."""

from functools import partial
from statistics import mean

import numpy as np

from learner.agents.levels import Level
from learner.game.match import play_match
from learner.game.rules import Position, Side
from learner.people.player_model import PlayerModel
from tests.support import exact
from tests.support.fitted import replies, situation
from tests.support.skilled import perfect, solver_for

GAMES = 20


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
    memory = PlayerModel()
    player = brain.player(Level.MASTER, adjust=memory.adjust)
    return wins_against(
        person, player, rules, rng, partial(memory.learn, brain.value, brain.response)
    ), memory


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
