import numpy as np
import pytest

from bot.features.privacy.service import forget
from bot.features.puzzles.service import Progress, puzzles_in
from bot.features.puzzles.store import Attempt, DailyPuzzle, State, offer_puzzle
from bot.features.puzzles.text import boast, puzzle_lines
from bot.features.reviews.picture import numbered_marks
from bot.features.reviews.text import review
from bot.games.game import Game, Status
from bot.locales.translator import Translator
from bot.runtime.clock import DAY, SECOND
from learner.board import BOARDS, Position, Side
from learner.match import play_game
from learner.opponents import blocker
from learner.puzzles import Puzzle, solutions
from learner.review import review_game
from tests.support.table import ANN, BEN

VOICE = Translator(markdown=True)
OPEN_THREE = Puzzle(Position.from_numbers(BOARDS["connect4"], [3, 3, 2, 2]), 2)


def right_click(progress):
    step = len(progress.attempt.moves)
    return ANN.id, progress.daily.day, step, solutions(progress.remaining)[0]


async def solve(puzzles, progress):
    while progress.attempt.state is State.OPEN:
        click = right_click(progress)
        progress = await puzzles.answer(*click)
        assert await puzzles.answer(*click) == progress
    return progress


@pytest.fixture
async def puzzles(table):
    """With a puzzle on Connect Four for each of the next days."""
    for day in range(table.now // DAY, table.now // DAY + 6):
        await offer_puzzle(table.database, DailyPuzzle(day, OPEN_THREE, from_people=False))
    return puzzles_in(table.context)


async def test_puzzle_streaks_grow_by_the_day_and_break_on_a_gap(table, puzzles):
    streaks = []
    for gap in (1, 1, 2):
        table.now += gap * DAY
        attempt = (await solve(puzzles, await puzzles.progress(ANN.id))).attempt
        streaks.append((attempt.streak, attempt.best_streak))
    assert streaks == [(1, 1), (2, 2), (1, 2)]


async def test_a_puzzle_begun_before_midnight_counts_for_the_day_it_began(table, puzzles):
    await solve(puzzles, await puzzles.progress(ANN.id))
    table.now += 2 * DAY - table.now % DAY - 30 * SECOND
    begun = await puzzles.progress(ANN.id)
    table.now += 40 * SECOND
    solved = await solve(puzzles, begun)
    assert solved.daily == begun.daily and solved.attempt.streak == 2
    assert "already here" in "".join(puzzle_lines(VOICE, solved, table.now))
    assert (await solve(puzzles, await puzzles.progress(ANN.id))).attempt.streak == 3


async def test_a_button_of_a_closed_puzzle_leads_to_todays(table, puzzles):
    click = right_click(await puzzles.progress(ANN.id))
    table.now += DAY
    solved = await solve(puzzles, await puzzles.progress(ANN.id))
    assert await puzzles.answer(*click) == solved
    table.now += 2 * DAY
    fresh = await puzzles.answer(*click)
    assert fresh.daily.day == table.now // DAY and fresh.attempt.moves == ()


async def test_only_a_solved_puzzle_is_shared_and_only_once(puzzles):
    progress = await puzzles.progress(ANN.id)
    assert not await puzzles.share(ANN.id, progress.daily.day)
    await solve(puzzles, progress)
    text = boast(VOICE, ANN, await puzzles.share(ANN.id, progress.daily.day))
    assert "Ann solved it" in text and "column" not in text
    assert not await puzzles.share(ANN.id, progress.daily.day)


def test_a_vanishing_puzzle_gives_the_rules():
    daily = DailyPuzzle(1, Puzzle(Position.after(BOARDS["vanishing"], [0, 1]), 3), False)
    assert "oldest" in "".join(puzzle_lines(VOICE, Progress(daily, Attempt(1)), 0))


def reviewed(final, reader=None):
    game = Game("game", final.rules, None, ANN, BEN, Status.FINISHED, final.moves, final.outcome)
    return review(VOICE, game, review_game(final, budget=400), reader)


@pytest.mark.parametrize("board", BOARDS)
def test_a_review_draws_only_boards_that_the_game_had(board):
    rng, rules = np.random.default_rng(3), BOARDS[board]
    for _ in range(4):
        final, _ = play_game(Position(rules), dict.fromkeys(Side, blocker), rng)
        report = reviewed(final)
        for diagram in report.draw.args[1]:
            assert diagram.position in final.history()
            marks = numbered_marks(diagram.position)
            assert len(marks) <= rules.memory and marks.keys().isdisjoint(diagram.right)
            assert all(final.moves[number - 1] == cell for cell, number in marks.items())
    assert report.draw().startswith(b"\x89PNG")


def test_a_review_lists_no_cells():
    text = reviewed(Position.after(BOARDS["3x3"], [4, 1, 0, 8, 6, 3, 2])).text
    assert "Better: any corner." in text
    text = reviewed(Position.from_numbers(BOARDS["connect4"], [3, 3, 2, 2, 4, 1, 5])).text
    assert "probably" in text and "any green tick" in text and "estimate" in text


async def test_a_click_in_flight_does_not_bring_back_someone_who_deleted_their_data(
    table, puzzles, monkeypatch
):
    click, today = right_click(await puzzles.progress(ANN.id)), puzzles.today

    async def overtaken():
        monkeypatch.undo()
        await forget(table.service, ANN)
        return await today()

    monkeypatch.setattr(puzzles, "today", overtaken)
    await puzzles.answer(*click)
    assert await table.database.fetch("SELECT * FROM attempts") == []
    table.now += SECOND
    assert (await puzzles.answer(*click)).attempt.moves
