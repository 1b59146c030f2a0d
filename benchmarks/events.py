"""Who wins events? 50 simulated players, of whom some play all day and some cheat.

In the `model`, each player has a true rating, and results are drawn by Elo's formula. On a named
board, the games are really played: each player finds a sound move some share of the time.
"""

import numpy as np

from benchmarks.common import installation, options, report, stored_brain, train
from learner.agents.levels import Level
from learner.game.match import blocker, pick, play_game
from learner.game.rules import BOARDS, Position
from tests.support.contests import BEST, CHEATS, PLAYERS, Model, winners


class RealGames(Model):
    def __init__(self, rng, rules, brain):
        self.rng, self.rules, self.brain = rng, rules, brain
        self.levels = [level for level in self.levels if not brain.player(level).searches]

    def new_players(self):
        self.skills = sorted(self.rng.normal(0.5, 0.2, PLAYERS).clip(0, 1), reverse=True)

    def player(self, who):
        if isinstance(who, Level):
            return self.brain.player(who)

        def move(position, rng):
            if rng.random() >= self.skills[who]:
                return blocker(position, rng)
            sound = self.brain.value.near_greedy(position, budget=0)
            return pick(sound, rng)

        return move

    def play(self, seats):
        players = {side: self.player(who) for side, who in seats.items()}
        final, outcome = play_game(Position(self.rules), players, self.rng)
        return final.moves, outcome.winner


def main():
    chosen = options(__doc__, boards=["model"], events=200, seed=1)
    for board in chosen.boards:
        world = Model(rng := np.random.default_rng(chosen.seed))
        if board != "model":
            with installation() as tinkertoe:
                train(tinkertoe, board, chosen.seed, games=200_000)
                world = RealGames(rng, BOARDS[board], stored_brain(tinkertoe, BOARDS[board]))
        for scoring, firsts in zip(
            ("points", "most wins"), winners(world, chosen.events), strict=True
        ):
            cheats = {name: sum(firsts[p] for p in players) for name, players in CHEATS.items()}
            best = sum(firsts[player] for player in range(BEST)) / chosen.events
            report(games=board, scoring=scoring, won_by_the_five_best=best, **cheats)


if __name__ == "__main__":
    main()
