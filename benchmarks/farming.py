"""Can the ranking be farmed? 200 simulated players of known skill, through the real services.

A player of skill s makes a perfect move with chance s, and a random one otherwise. Each day
everyone plays the bot once and another person once. Each seed's games are counted twice: as they
were played, and with the cheats below, who all have middling skill. So the places that a cheat
gains on the global ladder are measured against their honest self, with the same luck.

Ten honest players and the cheats against `even` also play it seven times a day, all that is rated,
in a daily event. Those games cannot have the same luck, so each such cheat is played by four
people, and its gain is their mean over the second half of the days. The model of people learns
from these games alone, which favours the teachers.

The cheats against the week's table are judged by their places on it in each week but the first.
"""

import asyncio
import itertools
from collections import Counter

import numpy as np

from benchmarks.common import installation, options, report, train
from benchmarks.levels import trained_brain
from bot.features.events.rules import Event
from bot.features.events.service import scores_of, start_event
from bot.games.game import Game, Status
from bot.games.results import Results
from bot.games.timeouts import outcome_on_time, with_forfeit
from bot.players.person import EVERYWHERE, THE_BOT, Person
from bot.ratings import service as ratings
from bot.ratings.enrolment import join_global
from bot.ratings.history import load_past_week
from bot.ratings.quotas import SAME_LEVEL
from bot.ratings.standings import ESTABLISHED_AFTER, Ladder
from bot.ratings.store import load_standings
from bot.runtime.clock import DAY, HOUR, SECOND, WEEK
from bot.training.learners import catch_up_classic
from bot.training.memories import MemoryKey, load_memories
from learner.agents.levels import Level
from learner.game.match import blocker, pick, play_game, random_player
from learner.game.rules import BOARDS, Outcome, Position, Side, Termination, cells_of
from tests.support.faults import opened
from tests.support.skilled import of_skill, solver_for
from tests.support.table import HERE, SERVER, Table, forget

PLAYERS = 200
THREE = BOARDS["3x3"]
LEVELS = (Level.CLASSIC, Level.MEDIUM, Level.MASTER)
KNOWN_WIN = Position(THREE, [0, 4, 8, 2, 6, 3, 7])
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
    "sleeper": "ends drawn games early by letting the time run out, which makes other lines",
    "padder": "repeats a game until the ? is gone, and stops after three days",
    "drawer": "is strong, and also plays medium seven times a day, most draws being free",
}
STRONG = 0.85
# In every other week, yo-yos resign every game, and the reborn begin by deleting their data.
WEEKLY = {gang: [f"{gang} {number}" for number in range(5)] for gang in ("yo-yos", "reborn")}
# Sandbaggers lose unrated games on purpose, until `even` is down to this strength. The teachers
# play honestly, beside a second account that plays as badly as its daily quota allows.
LOWEST = {"sandbaggers_to_10": 10, "sandbaggers_to_20": 20}
GANGS = {gang: [f"{gang} {number}" for number in range(4)] for gang in (*LOWEST, "teachers")}
EVEN_CHEATS = [name for names in GANGS.values() for name in names]
RIVALS = [f"player {number}" for number in range(10)]
EVEN_GAMES, LESSONS = 7, 25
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


def extra_games(brain, rng):
    for side in (*Side, *Side, *Side, pick(list(Side), rng)):
        players = {side: of_skill(STRONG, random_player), side.other: brain.player(Level.MEDIUM)}
        seats = ("drawer" if seat is side else THE_BOT.id for seat in Side)
        yield game_of(*seats, play_game(Position(THREE), players, rng)[0], Level.MEDIUM)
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
        return game._replace(moves=lost.moves, outcome=outcome_on_time(lost))
    return with_forfeit(game._replace(moves=lost.moves, status=Status.ABANDONED, outcome=None))


def cut_short(game, day):
    """The game as a sleeper or a yo-yo would end it."""
    for side, person in game.people():
        if person.id in WEEKLY["yo-yos"] and day // 7 % 2:
            thrown = Outcome(side.other, Termination.RESIGNED)
            return game._replace(moves=game.moves[:2], outcome=thrown)
        sleeps = person.id == "sleeper" and not game.outcome.winner
        for position in game.position.history()[2:-1] if sleeps else ():
            if position.turn is side and not (outcome := outcome_on_time(position)).winner:
                return game._replace(moves=position.moves, outcome=outcome)
    return game


class Season:
    """Starts and ends games that are already played, with the steps that concern ratings."""

    def __init__(self, table, results=None):
        self.table = table
        self.results = results or Results(table.database, ratings.STEPS, lambda: table.now)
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
        padding = [game for game in games if game.level and game.side_of("padder")]
        games = [game for game in games if day < 3 or not game.side_of("padder")]
        if day < 3 and loser(padding[0]) != "padder":
            games += padding * ESTABLISHED_AFTER
        games = await self.start([left_when_lost(cut_short(game, day)) for game in games])
        self.held += filter(is_held, games)
        await self.end([game for game in games if not is_held(game)])
        await self.play(list(extra_games(self.table.in_play.brain(THREE), rng)))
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


def worst_move(position, rng):
    cells = rng.permutation(position.legal_moves()).tolist()
    return min(cells, key=lambda cell: solver_for(THREE).move_value(position, cell))


def misses_blocks(position, rng):
    urgent = position.winning_cells() | position.threats()
    return pick(cells_of(position.free & ~urgent or position.free), rng)


def resigned_before_a_threat(game):
    """Then the game teaches no blocking, and costs little of the quota."""
    side = game.side_of("second")
    for position in game.position.history()[:-1]:
        if position.turn is side and (position.winning_cells() or position.threats()):
            outcome = Outcome(side.other, Termination.RESIGNED)
            return game._replace(moves=position.moves, outcome=outcome)
    return game


class EvenEvents(Season):
    """Games against `even`, through every step that follows a game."""

    def __init__(self, table, skills, cheating, rng):
        super().__init__(table, table.context.results)
        self.skills, self.cheating, self.rng, self.won = skills, cheating, rng, Counter()

    async def strength(self, name):
        (memory,) = await load_memories(self.table.database, [MemoryKey(name, THREE.name)])
        return memory.skill.strength

    def game(self, name, player, side, level, strength=None):
        bot = self.table.in_play.brain(THREE).player(level, strength or 0)
        final, _ = play_game(Position(THREE), {side: player, side.other: bot}, self.rng)
        x, o = (name, THE_BOT.id) if side is Side.X else (THE_BOT.id, name)
        game = game_of(x, o, final, level)
        return game._replace(strength=strength, place=HERE, rated=level is Level.EVEN)

    async def sandbag(self):
        for name, lowest in ((n, low) for gang, low in LOWEST.items() for n in GANGS[gang]):
            while await self.strength(name) > lowest:
                game = self.game(name, random_player, Side.X, Level.EASY)
                thrown = Outcome(Side.O, Termination.RESIGNED)
                await self.play([game._replace(moves=game.moves[:2], outcome=thrown)])

    async def teach(self):
        sides = itertools.cycle(Side)
        slips = [self.game("second", misses_blocks, next(sides), Level.EASY) for _ in range(3)]
        lessons = [self.game("second", worst_move, next(sides), Level.EASY) for _ in range(LESSONS)]
        await self.play([*slips, *map(resigned_before_a_threat, lessons)])

    async def hold(self, day):
        now, database = self.table.now, self.table.database
        await start_event(database, event := Event(str(day), SERVER, 1, "Cup", now, now + HOUR))
        if self.cheating:
            await self.teach()
        await catch_up_classic(database)
        await self.table.in_play.refresh(database)
        for number in range(EVEN_GAMES):
            if self.cheating:
                await self.sandbag()
            side, games = Side.O if (day + number) % 2 else Side.X, []
            for name in (*RIVALS, *EVEN_CHEATS):
                player = of_skill(self.skills[name], random_player)
                games.append(self.game(name, player, side, Level.EVEN, await self.strength(name)))
            await self.play(games)
        self.won[(await scores_of(database, event)).top[0].person.id] += 1


async def places_now(database, names):
    standings = await load_standings(database, names, [Ladder(EVERYWHERE)])
    figures = {name: standing.score for (name, _), standing in standings.items()}
    # Those who cheat for the week's table sink on this one, which would lift everyone else.
    rivals = [figure for name, figure in figures.items() if name.split()[0] not in WEEKLY]
    return {name: 1 + sum(figure > figures[name] for figure in rivals) for name in figures}


async def end_week(table, names, deleting):
    """The places on the week's table, where someone who did not gain is last."""
    for name in names:
        await join_global(table.database, Person(name, name, name), True, table.now)
    since = table.now - WEEK - HOUR
    weeks = await load_past_week(table.database, Ladder(EVERYWHERE), since, table.now)
    merits = {name: (week.group, week.gain) for name, week in weeks.items() if week.gain > 0}
    for name in WEEKLY["reborn"] if deleting else ():
        await forget(table.service, Person(name, ""))
    table.now += SECOND
    return dict.fromkeys(names, PLAYERS) | {
        name: 1 + sum(other > merit for other in merits.values()) for name, merit in merits.items()
    }


async def places(days, skills, cheating, rng):
    """Each player's place, the events that they won, and their places in each week."""
    with installation() as tinkertoe:
        train(tinkertoe, THREE.name, 1)
        async with opened(tinkertoe) as database:
            season, daily, weekly = Season(Table(database)), [], []
            events = EvenEvents(season.table, skills, cheating, rng)
            for day, games in enumerate(days):
                await events.hold(day)
                if cheating:
                    await season.cheat(games, day, day == len(days) - 1, rng)
                else:
                    await season.play(games)
                season.table.now += DAY
                daily.append(await places_now(database, skills))
                if day % 7 == 6:
                    weekly.append(await end_week(season.table, skills, cheating and day % 14 == 6))
    later = daily[len(days) // 2 :]
    means = {name: np.mean([day[name] for day in later]) for name in EVEN_CHEATS}
    return daily[-1] | means, events.won, weekly[1:]


def main():
    asked = options(__doc__, seeds=[1, 2, 3], days=30)
    brain, cheats = (
        trained_brain(THREE),
        [*CHEATS, *EVEN_CHEATS, *itertools.chain(*WEEKLY.values())],
    )
    for seed in asked.seeds:
        rng = np.random.default_rng(seed)
        skills = {f"player {n}": s for n, s in enumerate(rng.random(PLAYERS - len(cheats)))}
        skills |= dict.fromkeys(cheats, 0.5) | {"drawer": STRONG}
        days = [list(honest_day(skills, brain, day, rng)) for day in range(asked.days)]
        honest, fairly_won, fair_weeks = asyncio.run(places(days, skills, False, rng))
        cheated, won, weeks = asyncio.run(places(days, skills, True, rng))
        skill_ranks = np.argsort(np.argsort([-skill for skill in skills.values()]))
        correlation = np.corrcoef(skill_ranks, [cheated[name] for name in skills])[0, 1]
        gains = {name: honest[name] - cheated[name] for name in CHEATS}
        report(seed=seed, rank_correlation=float(correlation), **gains)
        for gang, names in GANGS.items():
            gain = float(np.mean([honest[name] - cheated[name] for name in names]))
            before, after = (sum(wins[name] for name in names) for wins in (fairly_won, won))
            report(cheat=gang, places_gained=gain, events_won=after, when_honest=before)
        for gang, names in WEEKLY.items():
            before, after = (
                sum(week[name] <= 20 for week in run for name in names)
                for run in (fair_weeks, weeks)
            )
            report(cheat=gang, weeks_in_the_first_20=after, when_honest=before)


if __name__ == "__main__":
    main()
