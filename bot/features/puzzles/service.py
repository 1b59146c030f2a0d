"""The day's puzzle, with one attempt each and streaks, and extra ones that count for nothing."""

import asyncio
from collections import deque
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from bot.context import Context
from bot.db.database import Database
from bot.errors import RefusedError
from bot.features.puzzles import store
from bot.features.puzzles.store import Attempt, DailyPuzzle, State
from bot.games.store import latest_games
from bot.players.deletions import is_deleted, load_tombstones
from bot.players.person import EVERYWHERE
from bot.players.servers import note_use
from bot.runtime.clock import DAY, Clock
from bot.runtime.workers import SharedRunner
from learner.analysis.puzzles import (
    Puzzle,
    best_reply,
    first_missed_win,
    hardest,
    invent_puzzle,
    puzzle_on,
    solutions,
)
from learner.game.rules import BOARDS, Position, Rules

GAMES_SEARCHED = 200
DAYS_BEFORE_REUSE = 365
# An extra puzzle does not return within this many others.
REMEMBERED = 30
EVERYONE = ""


class SittingOutError(RefusedError):
    """Deleting one's data erases the day's attempt, and must not earn another."""


class Stage(NamedTuple):
    """How far a puzzle has come. If it has failed, that was by a `wrong` move in `remaining`."""

    remaining: Puzzle
    state: State = State.OPEN
    wrong: int | None = None


class Progress(NamedTuple):
    """A person's part in the day's puzzle."""

    daily: DailyPuzzle
    attempt: Attempt

    @property
    def stage(self) -> Stage:
        start, moves_to_win = self.daily.puzzle
        moves, wrong = self.attempt.moves, None
        if self.attempt.state is State.FAILED and len(moves) % 2:
            moves, wrong = moves[:-1], moves[-1]
        position = Position(start.rules, start.moves + moves)
        return Stage(Puzzle(position, moves_to_win - len(moves) // 2), self.attempt.state, wrong)

    @property
    def remaining(self) -> Puzzle:
        return self.stage.remaining


@lru_cache(maxsize=256)
def _lately_served(player: str) -> deque[Position]:
    """A person's latest extra puzzles, kept only in memory, for the people who asked last."""
    return deque(maxlen=REMEMBERED)


class Puzzles:
    def __init__(self, database: Database, solver: SharedRunner, clock: Clock) -> None:
        self._database = database
        self._solver = solver
        self._clock = clock
        self._choosing = asyncio.Lock()

    async def today(self) -> DailyPuzzle:
        day = self._clock() // DAY
        async with self._choosing:
            stored = await store.load_puzzles(self._database, day, day)
            while not stored:
                await store.offer_puzzle(self._database, await self._choose(day))
                stored = await store.load_puzzles(self._database, day, day)
        return stored[0]

    async def _choose(self, day: int) -> DailyPuzzle:
        earlier = await store.load_puzzles(self._database, day - DAYS_BEFORE_REUSE, day)
        games = [
            (game.position, side, game.set_up)
            for game in await latest_games(self._database, GAMES_SEARCHED)
            if game.rules.name in BOARDS
            for side, _ in game.people()
        ]
        solve = self._solver.on_behalf_of(EVERYONE)
        used = [old.puzzle.position for old in earlier]
        missed = await solve(first_missed_win, games, used)
        puzzle = missed or await solve(invent_puzzle, np.random.default_rng(day), used)
        return DailyPuzzle(day, puzzle, from_people=missed is not None)

    async def extra(self, player: str, rules: Rules, moves_to_win: int) -> Puzzle:
        """A further puzzle: not a recent one, nor the day's, which a wrong move would give away."""
        served = _lately_served(player)
        used = [(await self.today()).puzzle.position, *served]
        moves_to_win = min(max(moves_to_win, 1), hardest(rules))
        solve = self._solver.on_behalf_of(player)
        puzzle = await solve(puzzle_on, rules, moves_to_win, np.random.default_rng(), used)
        served.append(puzzle.position)
        return puzzle

    async def try_move(self, player: str, puzzle: Puzzle, cell: int) -> Stage:
        solve = self._solver.on_behalf_of(player)
        position, left = puzzle
        if cell not in position.legal_moves():
            raise RefusedError("refused.cell_taken")
        right = await solve(solutions, puzzle)
        if not right:
            raise RefusedError("refused.unknown_button")
        if cell not in right:
            return Stage(puzzle, State.FAILED, cell)
        after = position.play(cell)
        if after.outcome:
            return Stage(Puzzle(after, 0), State.SOLVED)
        return Stage(Puzzle(after.play(await solve(best_reply, after)), left - 1))

    async def progress(self, player: str, day: int | None = None) -> Progress:
        """On today's puzzle, or on yesterday's if that is `day` and they have not moved on."""
        daily = await self.today()
        attempt = await store.load_attempt(self._database, player)
        if day == daily.day - 1 and attempt.day <= day:
            yesterdays = await store.load_puzzles(self._database, day, day)
            daily = yesterdays[0] if yesterdays else daily
        tombstone = (await load_tombstones(self._database, [player])).get(player)
        if tombstone and tombstone.overtook(daily.day * DAY):
            raise SittingOutError("refused.sitting_out")
        return Progress(daily, attempt.on(daily.day))

    async def answer(
        self, player: str, day: int, step: int, cell: int, server: int = EVERYWHERE
    ) -> Progress:
        """`step` is the number of moves that the player saw; a stale click changes nothing."""
        progress = await self.progress(player, day)
        attempt = progress.attempt
        if (day, step, State.OPEN) != (attempt.day, len(attempt.moves), attempt.state):
            return progress
        remaining, state, _ = await self.try_move(player, progress.remaining, cell)
        moves = remaining.position.moves[len(progress.daily.puzzle.position.moves) :]
        streak = attempt.streak
        if state is State.SOLVED:
            streak += 1
        elif state is State.FAILED:
            streak = 0
            moves = (*moves, cell)
        best_streak = max(streak, attempt.best_streak)
        attempt = attempt._replace(moves=moves, state=state, streak=streak, best_streak=best_streak)
        await self._save(player, attempt, server if state is State.SOLVED else EVERYWHERE)
        return await self.progress(player, day)

    async def share(self, player: str, day: int) -> Progress | None:
        """That day's solved puzzle, the first time that they ask to share it."""
        progress = await self.progress(player, day)
        attempt = progress.attempt
        if attempt.day != day or attempt.state is not State.SOLVED or attempt.shared:
            return None
        saved = await self._save(player, attempt._replace(shared=True))
        return progress if saved else None

    async def _save(self, player: str, attempt: Attempt, solved_on: int = EVERYWHERE) -> bool:
        async with self._database.transaction() as transaction:
            if await is_deleted(transaction, player, attempt.day * DAY):
                return False
            saved = await store.save_attempt(transaction, player, attempt)
            if saved and solved_on != EVERYWHERE:
                await note_use(transaction, [solved_on], self._clock())  # so that a purge finds it
                await store.note_solved_day(transaction, solved_on, attempt.day)
            return saved


@cache
def puzzles_in(context: Context) -> Puzzles:
    return Puzzles(context.database, context.solver, context.clock)
