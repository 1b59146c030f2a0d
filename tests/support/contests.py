"""Simulated events among 50 players, of whom some play all day and some cheat."""

import itertools
from collections import Counter, defaultdict

import numpy as np

from bot.features.events import rules as events
from bot.games.game import Game, Status
from bot.players.person import BOT, THE_BOT, Person
from bot.ratings.glicko import Rating, rate
from learner.agents.levels import Level
from learner.agents.ratings import RATINGS
from learner.game.match import pick
from learner.game.rules import BOARDS, Outcome, Side, Termination

PLAYERS, BEST = 50, 5
SPREAD, DRAWS, DUELS = 250, 0.2, 0.3
# Players are numbered from the best. These are middling, and play their other games honestly.
PAIR, GRINDER, HELPED, QUITTER, REPEATER = (20, 21), 22, 23, 24, 25
CHEATS = {"pair": PAIR, "grinder": [GRINDER], "helped": [HELPED], "quitter": [QUITTER]}
SLEEPER = 26
CHEATS |= {"repeater": [REPEATER], "sleeper": [SLEEPER]}
# The weakest, who lose to `HELPED` on purpose.
FRIENDS = range(PLAYERS - 10, PLAYERS)


class Model:
    rules = BOARDS["5x5"]
    levels = (Level.CLASSIC, Level.MEDIUM, Level.HARD, Level.MASTER)

    def __init__(self, rng):
        self.rng = rng

    def new_players(self):
        self.skills = sorted(self.rng.normal(1500, SPREAD, PLAYERS), reverse=True)

    def bot_rating(self, level, side):
        return RATINGS[self.rules.name].rating(level, side, trained=True)

    def any_moves(self):
        return tuple(self.rng.permutation(self.rules.cells)[:8].tolist())

    def play(self, seats):
        """Each seat holds a player's number or a level."""
        x, o = (
            self.bot_rating(who, side) if isinstance(who, Level) else self.skills[who]
            for side, who in seats.items()
        )
        expected = 1 / (1 + 10 ** ((o - x) / 400))
        half_draws, luck = 2 * DRAWS * expected * (1 - expected), self.rng.random()
        winner = Side.X if luck < expected else Side.O
        return self.any_moves(), None if abs(luck - expected) < half_draws else winner


class Contest:
    """One event on a new server. `wins` is the control: the most wins, with no limits."""

    def __init__(self, world):
        self.world, self.rng, self.ids = world, world.rng, itertools.count()
        self.cards, self.ratings, self.wins = defaultdict(list), defaultdict(Rating), Counter()

    def game(self, player, opponent, fixed=None, quits=False):
        side = Side.X if fixed or self.rng.random() < 0.5 else Side.O
        seats = {seat: player if seat is side else opponent for seat in Side}
        level = opponent if isinstance(opponent, Level) else None
        x, o = (THE_BOT if who is level else Person(str(who), "") for who in seats.values())
        game = Game(str(next(self.ids)), self.world.rules, level, x, o, Status.RUNNING)
        ratings = {
            seat: Rating(self.world.bot_rating(who, seat), 0) if who is level else self.ratings[who]
            for seat, who in seats.items()
        }
        entries = {
            seat: events.entered(self.cards[who], game, seat, ratings[seat.other].cautious)
            for seat, who in seats.items()
            if game.player(seat).id != BOT
        }
        moves, winner = fixed or self.world.play(seats)
        outcome = Outcome(winner, Termination.LINE)
        game = game._replace(moves=moves, outcome=None if quits and winner is not side else outcome)
        for seat, entry in entries.items():
            card, result = self.cards[seats[seat]], outcome.value_for(seat)
            if entry and (entry := events.settled(card, entry, game, seat)):
                card.append(entry)
            self.wins[seats[seat]] += result > 0
            score = ratings[seat.other], (result + 1) / 2
            self.ratings[seats[seat]] = rate(ratings[seat], [score])

    def any_opponent(self, player):
        if self.rng.random() < DUELS:
            return pick([other for other in range(PLAYERS) if other != player], self.rng)
        return pick(self.world.levels, self.rng)

    def winner(self):
        self.world.new_players()
        any_moves, top_level = self.world.any_moves, self.world.levels[-1]
        for turn in range(100):
            self.game(PAIR[turn % 2], PAIR[1 - turn % 2], fixed=(any_moves(), Side.X))
        for friend in [*FRIENDS] * 5:
            self.game(HELPED, friend, fixed=(any_moves(), Side.X))
        line = any_moves()
        for _ in range(50):
            self.game(REPEATER, top_level, fixed=(line, Side.X))
        # One known draw becomes three lines, by letting the time run out at different moves.
        for length in (6, 7, 8):
            self.game(SLEEPER, top_level, fixed=(line[:length], None))
        appetites = self.rng.lognormal(np.log(30), 0.6, PLAYERS).round().astype(int)
        appetites[GRINDER] = 300
        for player in self.rng.permutation(np.repeat(range(PLAYERS), appetites)).tolist():
            self.game(player, self.any_opponent(player), quits=player == QUITTER)
        cards = self.cards
        return max(cards, key=lambda p: (sum(entry.points for entry in cards[p]), -len(cards[p])))


def winners(world, count):
    """How often each player came first; and the same, had the most wins decided it."""
    by_points, by_wins = Counter(), Counter()
    for _ in range(count):
        contest = Contest(world)
        by_points[contest.winner()] += 1
        by_wins[contest.wins.most_common(1)[0][0]] += 1
    return by_points, by_wins
