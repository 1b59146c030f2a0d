"""Simulated people, with a weakness planted or with none, and a solver to check their games."""

from functools import cache
from typing import NamedTuple

import numpy as np

from bot.games.game import Game, Status
from bot.players.person import THE_BOT, Person
from bot.runtime.clock import MINUTE
from learner.agents.levels import Level
from learner.analysis.coach import Opening, Played, assess
from learner.analysis.tactics import BLOCKS, Skill, chances_at
from learner.game.match import blocker, pick, play_game, random_player
from learner.game.rules import BOARDS, Position, Side, Termination, cells_of
from learner.search.solver import Solver

LONG_AGO = 1_700_000_000_000
EVEN = dict.fromkeys((*BLOCKS, Skill.WIN, Skill.GIFT), 0.1) | {Skill.FORK: 0.15}
# Blocks missed in four in a row, in the study by Collins and others.
LIKE_PEOPLE = EVEN | {Skill.ROW: 0.06, Skill.COLUMN: 0.12, Skill.DIAGONAL: 0.33}
CARELESS = dict.fromkeys(EVEN, 0.4)


class Careless(NamedTuple):
    """Misses each kind of chance at its rate in `misses`. Otherwise it moves at random."""

    misses: dict
    favourite: Opening | None = None

    def __call__(self, position, rng):
        if self.favourite and self.favourite.side is position.turn and len(position.moves) < 2:
            alike = {image[self.favourite.cell] for image in position.rules.symmetries}
            if free := sorted(alike & set(position.legal_moves())):
                return pick(free, rng)
        chances = chances_at(position)
        for chance in chances:
            if rng.random() < self.misses[chance.skill]:
                return pick(cells_of(chance.wrong), rng)
        return pick(cells_of(chances[0].right) if chances else position.options(), rng)


@cache
def _traps(position):
    """Moves that force a win on the smallest board, where that is quick to find out."""
    if position.rules != BOARDS["3x3"]:
        return []
    return [cell for cell in position.options() if move_values(position)[cell] == 1]


def attacker(position, rng):
    """Wins, blocks, and otherwise mostly sets a trap or adds to its fullest open line."""
    options = position.options()
    if len(options) < 2 or position.winning_cells() or rng.random() < 0.2:
        return blocker(position, rng)

    if cells := _traps(position):
        return pick(cells, rng)

    def pull(cell):
        lines = position.rules.lines_through[cell]
        return sum(
            4 ** (line & position.mine).bit_count() for line in lines if not line & position.theirs
        )

    return max(options, key=lambda cell: pull(cell) * (1 + rng.random()))


OPPONENTS = (attacker, attacker, Careless(CARELESS))


def planted(skill, rate=2 / 3):
    """A costly opening is an edge as O, which on 3x3 mostly loses."""
    if skill is Skill.OPENING:
        return Careless(EVEN, Opening(Side.O, 1))
    return Careless(EVEN | {skill: rate})


def games_of(player, rules, count, rng, opponents=OPPONENTS):
    """Sides alternate, and the opponents take turns."""
    games = []
    for number in range(count):
        side = Side.O if number % 2 else Side.X
        opponent = opponents[number % len(opponents)]
        final, outcome = play_game(Position(rules), {side: player, side.other: opponent}, rng)
        games.append(Played(rules, final.moves, side, outcome.winner is side.other))
    return games


@cache
def mixed_games(rules, count):
    """Between players of every strength. The solver knows nothing of draws by repetition."""
    rng, players = np.random.default_rng(0), (random_player, blocker, attacker, Careless(CARELESS))
    seats = ({side: pick(players, rng) for side in Side} for _ in range(count))
    finals = (play_game(Position(rules), each, rng)[0] for each in seats)
    return [final for final in finals if final.outcome.termination is not Termination.REPETITION]


@cache
def solver(rules):
    """It has all the time that it needs."""
    return Solver(rules, 10**9)


@cache
def move_values(position):
    return {c: solver(position.rules).move_value(position, c) for c in position.legal_moves()}


def wins_in(position, cell, moves):
    after = position.play(cell)
    return bool(after.winning_line()) or (
        moves > 1 and solver(after.rules).is_lost(after, moves - 1)
    )


def blind_spots(games, crowd):
    return {finding.skill for finding in assess(games, crowd) if finding.blind_spot}


def as_stored(games, name, first=0):
    """Games against the bot as `import` would store them, a minute apart, the oldest first."""
    person = Person(str(name), str(name), str(name))
    for number, (rules, moves, side, *_) in enumerate(games, first):
        x, o = (person, THE_BOT) if side is Side.X else (THE_BOT, person)
        moment, outcome = LONG_AGO + number * MINUTE, Position(rules, moves).outcome
        yield Game(
            f"{name}-{number}", rules, Level.MEDIUM, x, o, Status.FINISHED, moves, outcome,
            started_at=moment, finished_at=moment,
        )  # fmt: skip
