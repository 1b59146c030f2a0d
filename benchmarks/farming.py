"""Can the ranking be farmed? 200 simulated players of known skill, through the real services.

A player of skill s makes a perfect move with chance s, and a random one otherwise. Each day
everyone plays the bot once and another person once. Each seed's games are counted twice: as they
were played, and with the cheats below, who all have middling skill. So the places that a cheat
gains on the global ladder are measured against their honest self, with the same luck.
"""

import asyncio
import itertools

import numpy as np

from benchmarks.common import installation, options, report, stored_brain, train
from bot.features.privacy.service import forget
from bot.games.game import Game, Status
from bot.games.results import Results
from bot.players.person import EVERYWHERE, THE_BOT, Person
from bot.ratings import service as ratings
from bot.ratings.quotas import SAME_LEVEL
from bot.ratings.standings import Ladder
from bot.ratings.store import load_standings
from bot.runtime.clock import DAY, SECOND
from learner.board import BOARDS, Outcome, Position, Side, Termination
from learner.brain import Level
from learner.match import pick, play_game
from learner.opponents import blocker, random_player
from tests.support.faults import opened
from tests.support.skilled import of_skill, solver_for
from tests.support.table import Table

PLAYERS = 200
THREE = BOARDS["3x3"]
LEVELS = (Level.CLASSIC, Level.MEDIUM, Level.MASTER)
KNOWN_WIN = Position.after(THREE, [0, 4, 8, 2, 6, 3, 7])
CHEATS = {
    "repeater": "beats master with the same line, ten times a day",
    "trader": "trades ten wins a day with the partner",
    "partner": "the trader's",
    "quitter": "lets the time run out in every lost position",
    "vanisher": "deletes the board in every lost position",
    "staller": "keeps lost games open until the week's allowance is spent on the known win",
    "canceller": "spends the allowance on games cancelled at once, and then resigns lost ones",
    "hoarder": "keeps won games against the bot open until the last day",
    "owner": "beats a second account three times a day",
    "launderer": "the same, and the second account deletes its data every day",
}
GAME_IDS = map(str, itertools.count())


def game_of(x, o, final, level=None):
    x, o = (THE_BOT if name == THE_BOT.id else Person(name, name, name) for name in (x, o))
    return Game(next(GAME_IDS), THREE, level, x, o, Status.FINISHED, final.moves, final.outcome)


def honest_day(skills, brain, day, rng):
    people = {name: of_skill(skill, random_player) for name, skill in skills.items()}
    order = rng.permutation(list(skills)).tolist()
    meetings = [(x, o, None) for x, o in zip(order[::2], order[1::2], strict=True)]
    meetings += [(*(name, THE_BOT.id)[:: (-1) ** day], pick(LEVELS, rng)) for name in skills]
    for x, o, level in meetings:
        sides = {s: people.get(n) or brain.player(level) for s, n in zip(Side, (x, o), strict=True)}
        yield game_of(x, o, play_game(Position(THREE), sides, rng)[0], level)


def fresh_win(rng):
    while True:
        final, outcome = play_game(Position(THREE), {Side.X: blocker, Side.O: random_player}, rng)
        if outcome.winner is Side.X:
            return final


def extra_games(rng):
    for number in range(10):
        yield game_of("repeater", THE_BOT.id, KNOWN_WIN, Level.MASTER)
        yield game_of(*("trader", "partner")[:: (-1) ** number], fresh_win(rng))
    for name in ("owner", "launderer") * 3:
        yield game_of(name, f"{name}'s second", fresh_win(rng))


def loser(game):
    return game.outcome.winner and game.player(game.outcome.winner.other).id


def left_when_lost(game):
    """The game as a quitter or a vanisher would end it."""
    if loser(game) not in ("quitter", "vanisher"):
        return game
    side = game.side_of(loser(game))
    turns = [p for p in game.position.history()[2:-1] if p.turn is side]
    # Someone who loses by missing a block never sees it coming.
    lost = next((p for p in turns if solver_for(THREE).is_lost(p)), None)
    if lost is None:
        return game
    if loser(game) == "quitter":
        return game._replace(moves=lost.moves, outcome=Outcome(side.other, Termination.TIMEOUT))
    return game._replace(moves=lost.moves, status=Status.ABANDONED, outcome=None)


class Season:
    """Starts and ends games that are already played, with the steps that concern ratings."""

    def __init__(self, table):
        self.table, self.results = table, Results(table.database, ratings.STEPS, lambda: table.now)
        self.held = []

    async def start(self, games):
        self.table.now += SECOND
        blank = {
            "status": Status.RUNNING,
            "moves": (),
            "outcome": None,
            "started_at": self.table.now,
        }
        started = await self.results.save([g._replace(id=next(GAME_IDS), **blank) for g in games])
        return [
            open_game._replace(
                status=game.status, moves=game.moves, outcome=game.outcome, revision=1
            )
            for open_game, game in zip(started, games, strict=True)
        ]

    async def end(self, games):
        self.table.now += SECOND
        await self.results.save([game._replace(finished_at=self.table.now) for game in games])

    async def play(self, games):
        await self.end(await self.start(games))

    async def cheat(self, games, day, last, rng):
        def is_held(game):
            won = game.outcome and game.outcome.winner and game.player(game.outcome.winner).id
            stalled = game.outcome and loser(game) in ("staller", "canceller")
            return game.level and (stalled or won == "hoarder")

        known_wins = [game_of("staller", THE_BOT.id, KNOWN_WIN, level) for level in LEVELS]
        if day % 7 == 0:  # so that each allowance renews just after the staller has spent it
            await self.play(known_wins)
        games = await self.start([left_when_lost(game) for game in games])
        self.held += filter(is_held, games)
        await self.end([game for game in games if not is_held(game)])
        await self.play(list(extra_games(rng)))
        await forget(self.table.service, Person("launderer's second", ""))
        if day % 7 == 6 or last:
            called_off = [
                game_of("canceller", THE_BOT.id, Position(THREE), level)._replace(
                    status=Status.CANCELLED
                )
                for level in LEVELS
            ]
            await self.play((known_wins + called_off) * SAME_LEVEL.limit)
            await self.end([game for game in self.held if last or loser(game) != THE_BOT.id])
            self.held = [game for game in self.held if loser(game) == THE_BOT.id]


async def places(days, skills, cheating, rng):
    with installation() as tinkertoe:
        async with opened(tinkertoe) as database:
            season = Season(Table(database))
            for day, games in enumerate(days):
                if cheating:
                    await season.cheat(games, day, day == len(days) - 1, rng)
                else:
                    await season.play(games)
                season.table.now += DAY
            standings = await load_standings(database, skills, [Ladder(EVERYWHERE)])
    figures = {name: standing.displayed for (name, _), standing in standings.items()}
    return {name: 1 + sum(f > figures[name] for f in figures.values()) for name in skills}


def main():
    asked = options(__doc__, seeds=[1, 2, 3, 4, 5], days=60)
    with installation() as tinkertoe:
        train(tinkertoe, "3x3", 1)
        brain = stored_brain(tinkertoe, THREE)
    for seed in asked.seeds:
        rng = np.random.default_rng(seed)
        skills = {f"player {n}": s for n, s in enumerate(rng.random(PLAYERS - len(CHEATS)))}
        skills |= dict.fromkeys(CHEATS, 0.5)
        days = [list(honest_day(skills, brain, day, rng)) for day in range(asked.days)]
        honest, cheated = (asyncio.run(places(days, skills, c, rng)) for c in (False, True))
        skill_ranks = np.argsort(np.argsort([-skill for skill in skills.values()]))
        correlation = np.corrcoef(skill_ranks, list(cheated.values()))[0, 1]
        gains = {name: honest[name] - cheated[name] for name in CHEATS}
        report(seed=seed, rank_correlation=float(correlation), **gains)


if __name__ == "__main__":
    main()
