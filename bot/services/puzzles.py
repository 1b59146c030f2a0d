"""The daily puzzle: one for everyone, one attempt each, and streaks."""

import asyncio
from typing import NamedTuple

import numpy as np

from bot.errors import RefusedError
from bot.runtime.clock import DAY, Clock
from bot.runtime.workers import SharedRunner
from bot.storage import puzzles as store
from bot.storage.database import Database
from bot.storage.games import latest_games
from bot.storage.puzzles import Attempt, DailyPuzzle, State
from learner.board import BOARDS, Position
from learner.puzzles import Puzzle, best_defence, first_missed_win, invent_puzzle, solutions

GAMES_SEARCHED = 200
DAYS_BEFORE_REUSE = 365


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
        self._run = solver.on_behalf_of("")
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
        missed = await self._run(first_missed_win, games, [old.puzzle.position for old in earlier])
        puzzle = missed or await self._run(invent_puzzle, np.random.default_rng(day))
        return DailyPuzzle(day, puzzle, from_people=missed is not None)

    async def progress(self, player: str) -> Progress:
        daily = await self.today()
        attempt = await store.load_attempt(self._database, player)
        if attempt.day != daily.day:
            unbroken = attempt.day == daily.day - 1 and attempt.state is State.SOLVED
            attempt = attempt._replace(
                day=daily.day, moves=(), state=State.OPEN, streak=attempt.streak if unbroken else 0
            )
        progress = Progress(daily, attempt)
        if attempt.state is State.FAILED:
            return progress._replace(right=tuple(await self._run(solutions, progress.remaining)))
        return progress

    async def answer(self, player: str, day: int, step: int, cell: int) -> Progress:
        """`step` is the number of moves that the player saw; a repeated click changes nothing."""
        progress = await self.progress(player)
        attempt, puzzle = progress.attempt, progress.remaining
        if day != attempt.day:
            raise RefusedError("refused.old_puzzle")
        if attempt.state is not State.OPEN or step != len(attempt.moves):
            return progress
        if cell not in puzzle.position.legal_moves():
            raise RefusedError("refused.cell_taken")
        if cell not in await self._run(solutions, puzzle):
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
            attempt = attempt._replace(
                moves=(*attempt.moves, cell, await self._run(best_defence, after))
            )
        await store.save_attempt(self._database, player, attempt)
        return await self.progress(player)
