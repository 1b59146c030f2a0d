"""The services, for either front end."""

from functools import partial

import numpy as np
from numpy.random import Generator

from bot.learning import lessons
from bot.learning.in_play import WeightsInPlay
from bot.learning.opponent import Opponent
from bot.learning.remote_search import Searcher
from bot.learning.scoreboard import Scoreboard
from bot.runtime.clock import Clock, wall_clock
from bot.runtime.turns import Turns
from bot.runtime.workers import Runner, SharedRunner, run_here, run_in_thread
from bot.services import events, memories, ratings, remarks, servers
from bot.services.bundle import Services
from bot.services.download import Downloads
from bot.services.playing import GameService
from bot.services.puzzles import Puzzles
from bot.services.results import Results, Step, any_change, begun, finished
from bot.storage.database import Database


def build_results(database: Database, in_play: WeightsInPlay, clock: Clock = wall_clock) -> Results:
    """All that follows from a game, in order, within the transaction that stores it."""
    steps = (
        Step(begun, servers.note_play),
        *ratings.STEPS,
        Step(finished, remarks.add_remarks),
        Step(finished, partial(memories.remember_games, in_play)),
        Step(any_change, events.score_games),
        Step(finished, lessons.queue_games),
    )
    return Results(database.brief, steps, clock)


def build_services(
    database: Database,
    in_play: WeightsInPlay,
    move_time: int,
    *,
    clock: Clock = wall_clock,
    rng: Generator | None = None,
    search: Runner = run_here,
    solve: Runner = run_here,
    paint: Runner = run_here,
    measure: Runner = run_here,
    pack: Runner = run_in_thread,
) -> Services:
    """Heavy work runs in this process, unless it is given workers."""
    rng = rng or np.random.default_rng()
    results, solver = build_results(database, in_play, clock), SharedRunner(solve)
    opponent = Opponent(database.brief, in_play, Searcher(search, rng), rng)
    return Services(
        database=database,
        clock=clock,
        games=GameService(database, results, opponent, move_time, clock),
        results=results,
        puzzles=Puzzles(database, solver, clock),
        downloads=Downloads(database.location, pack),
        in_play=in_play,
        scoreboard=Scoreboard(in_play, measure),
        reading=Turns(),
        erasing=Turns(),
        solver=solver,
        painter=SharedRunner(paint),
    )
