from collections import Counter

import pytest

from bot.features.puzzles.service import SittingOutError, puzzles_in
from bot.features.puzzles.store import DailyPuzzle, State, offer_puzzle
from bot.features.puzzles.text import boast, daily_notes, task_lines
from bot.locales.translator import Translator
from bot.runtime.clock import DAY, SECOND
from learner.analysis import puzzles as inventing
from learner.analysis.puzzles import Puzzle, solutions
from learner.game.rules import BOARDS, Position
from tests.support.positions import look
from tests.support.table import ANN, forget, sqlite_only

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
    assert "already here" in "".join(daily_notes(VOICE, solved, table.now))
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
    text = "".join(boast(VOICE, ANN, await puzzles.share(ANN.id, progress.daily.day)))
    assert "Ann solved it" in text and "column" not in text
    assert not await puzzles.share(ANN.id, progress.daily.day)


def test_a_vanishing_puzzle_gives_the_rules():
    puzzle = Puzzle(Position(BOARDS["vanishing"], [0, 1]), 3)
    assert "keep 3 marks" in "".join(task_lines(VOICE, puzzle))


async def test_a_wrong_move_ends_the_streak_and_is_shown_the_winning_line(table, puzzles):
    await solve(puzzles, await puzzles.progress(ANN.id))
    table.now += DAY
    failed = await puzzles.answer(ANN.id, table.now // DAY, 0, OPEN_THREE.position.cell_for(6))
    assert (failed.attempt.state, failed.attempt.streak, len(failed.line)) == (State.FAILED, 0, 3)
    start = OPEN_THREE.position
    assert Position(start.rules, [*start.moves, *failed.line]).outcome.winner is start.turn


@sqlite_only
async def test_neither_a_later_days_puzzle_nor_an_extra_one_repeats_the_days(table, monkeypatch):
    monkeypatch.setattr(inventing, "BOARDS", {"3x3": BOARDS["3x3"]})
    puzzles, dailies = puzzles_in(table.context), []
    for _ in range(30):
        table.now += DAY
        dailies.append((await puzzles.today()).puzzle)
    assert len({look(puzzle.position) for puzzle in dailies}) == 30
    table.now += DAY
    extras = [await puzzles.extra(ANN.id, BOARDS["3x3"], 3) for _ in range(100)]
    counts = Counter(look(puzzle.position) for puzzle in extras)
    likeliest = max(extras, key=lambda puzzle: counts[look(puzzle.position)])
    table.now += DAY
    await offer_puzzle(table.database, DailyPuzzle(table.now // DAY, likeliest, False))
    extras = [await puzzles.extra(ANN.id, BOARDS["3x3"], 3) for _ in range(100)]
    assert look(likeliest.position) not in {look(puzzle.position) for puzzle in extras}


async def test_deleting_ones_data_does_not_earn_a_second_attempt(table, puzzles):
    day = table.now // DAY
    await puzzles.answer(ANN.id, day, 0, OPEN_THREE.position.cell_for(6))
    await forget(table.service, ANN)
    table.now += SECOND
    with pytest.raises(SittingOutError):
        await puzzles.progress(ANN.id)
    table.now += DAY
    with pytest.raises(SittingOutError):
        await puzzles.answer(ANN.id, day, 0, solutions(OPEN_THREE)[0])
    assert (await solve(puzzles, await puzzles.progress(ANN.id))).attempt.streak == 1


async def test_a_click_in_flight_does_not_bring_back_someone_who_deleted_their_data(
    table, puzzles, monkeypatch
):
    click, try_move = right_click(await puzzles.progress(ANN.id)), puzzles.try_move

    async def overtaken(*arguments):
        await forget(table.service, ANN)
        return await try_move(*arguments)

    monkeypatch.setattr(puzzles, "try_move", overtaken)
    with pytest.raises(SittingOutError):
        await puzzles.answer(*click)
    assert await table.database.fetch("SELECT * FROM attempts") == []
