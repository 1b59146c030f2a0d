"""The daily puzzle: one for everyone, one attempt each, and streaks."""

import asyncio
from functools import cache
from typing import NamedTuple

import numpy as np

from bot.context import Context
from bot.db.database import Database
from bot.errors import RefusedError
from bot.features.puzzles import store
from bot.features.puzzles.store import Attempt, DailyPuzzle, State
from bot.games.store import latest_games
from bot.players.deletions import is_deleted
from bot.runtime.clock import DAY, Clock
from bot.runtime.workers import SharedRunner
from learner.board import BOARDS, Position
from learner.puzzles import Puzzle, best_defence, first_missed_win, invent_puzzle, solutions

GAMES_SEARCHED = 200
DAYS_BEFORE_REUSE = 365
EVERYONE = ""


class Progress(NamedTuple):
    """After a wrong move, `right` has the cells that would have won."""

    daily: DailyPuzzle
    attempt: Attempt
    right: tuple[int, ...] = ()

    @property
    def remaining(self) -> Puzzle:
        start, moves_to_win = self.daily.puzzle
        position = Position.after(start.rules, start.moves + self.attempt.moves)
        return Puzzle(position, moves_to_win - len(self.attempt.moves) // 2)


class Puzzles:
    def __init__(self, database: Database, solver: SharedRunner, clock: Clock) -> None:
        self._database = database
        self._solver = solver
        self._clock = clock
        self._choosing = asyncio.Lock()

    async def today(self) -> DailyPuzzle:
        day = self._clock() // DAY
        async with self._choosing:
            while not (stored := await store.load_puzzles(self._database, day, day)):
                await store.offer_puzzle(self._database, await self._choose(day))
        return stored[0]

    async def _choose(self, day: int) -> DailyPuzzle:
        earlier = await store.load_puzzles(self._database, day - DAYS_BEFORE_REUSE, day)
        games = [
            (game.position, side)
            for game in await latest_games(self._database, GAMES_SEARCHED)
            for side, _ in game.people()
            if game.rules.name in BOARDS
        ]
        solve = self._solver.on_behalf_of(EVERYONE)
        missed = await solve(first_missed_win, games, [old.puzzle.position for old in earlier])
        puzzle = missed or await solve(invent_puzzle, np.random.default_rng(day))
        return DailyPuzzle(day, puzzle, from_people=missed is not None)

    async def progress(self, player: str, day: int | None = None) -> Progress:
        """On today's puzzle, or on yesterday's if that is `day` and they have not moved on."""
        daily = await self.today()
        attempt = await store.load_attempt(self._database, player)
        if day == daily.day - 1 and attempt.day <= day:
            daily = next(iter(await store.load_puzzles(self._database, day, day)), daily)
        progress = Progress(daily, attempt.on(daily.day))
        if progress.attempt.state is State.FAILED:
            right = await self._solver.on_behalf_of(player)(solutions, progress.remaining)
            return progress._replace(right=tuple(right))
        return progress

    async def answer(self, player: str, day: int, step: int, cell: int) -> Progress:
        """`step` is the number of moves that the player saw; a stale click changes nothing."""
        asked_at, solve = self._clock(), self._solver.on_behalf_of(player)
        progress = await self.progress(player, day)
        attempt, puzzle = progress.attempt, progress.remaining
        if (day, step, State.OPEN) != (attempt.day, len(attempt.moves), attempt.state):
            return progress
        if cell not in puzzle.position.legal_moves():
            raise RefusedError("refused.cell_taken")
        if cell not in await solve(solutions, puzzle):
            attempt = attempt._replace(state=State.FAILED, streak=0)
        elif (after := puzzle.position.play(cell)).outcome:
            streak = attempt.streak + 1
            attempt = attempt._replace(
                moves=(*attempt.moves, cell),
                state=State.SOLVED,
                streak=streak,
                best_streak=max(streak, attempt.best_streak),
            )
        else:
            defence = await solve(best_defence, after)
            attempt = attempt._replace(moves=(*attempt.moves, cell, defence))
        await self._save(player, attempt, asked_at)
        return await self.progress(player, day)

    async def share(self, player: str, day: int) -> Progress | None:
        """That day's solved puzzle, the first time that they ask to share it."""
        asked_at = self._clock()
        progress = await self.progress(player, day)
        attempt = progress.attempt
        if attempt.day != day or attempt.state is not State.SOLVED or attempt.shared:
            return None
        saved = await self._save(player, attempt._replace(shared=True), asked_at)
        return progress if saved else None

    async def _save(self, player: str, attempt: Attempt, asked_at: int) -> bool:
        async with self._database.transaction() as transaction:
            if await is_deleted(transaction, player, asked_at):
                return False
            return await store.save_attempt(transaction, player, attempt)


@cache
def puzzles_in(context: Context) -> Puzzles:
    return Puzzles(context.database, context.solver, context.clock)
