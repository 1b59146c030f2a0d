import re

import pytest

from bot.features.puzzles.service import SittingOutError, puzzles_in
from bot.features.puzzles.store import DailyPuzzle, State, offer_puzzle
from bot.features.puzzles.text import boast, daily_notes, solution
from bot.locales.translator import Translator
from bot.players.servers import KEPT_AFTER_REMOVAL, Shards, note_membership, purge_removed_servers
from bot.runtime.clock import DAY, SECOND
from learner.analysis import puzzles as inventing
from learner.analysis.puzzles import Puzzle, explain, solutions
from learner.game.rules import BOARDS, Position
from tests.support.positions import look
from tests.support.table import ANN, BEN, SERVER, forget, sqlite_only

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


@sqlite_only
async def test_a_puzzle_begun_before_midnight_counts_for_the_day_it_began(table, puzzles):
    await solve(puzzles, await puzzles.progress(ANN.id))
    table.now += 2 * DAY - table.now % DAY - 30 * SECOND
    begun = await puzzles.progress(ANN.id)
    table.now += 40 * SECOND
    solved = await solve(puzzles, begun)
    assert solved.daily == begun.daily and solved.attempt.streak == 2
    assert "already here" in "".join(daily_notes(VOICE, solved, table.now))
    assert (await solve(puzzles, await puzzles.progress(ANN.id))).attempt.streak == 3


@sqlite_only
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


@sqlite_only
async def test_a_wrong_move_ends_the_streak_and_is_remembered(table, puzzles):
    await solve(puzzles, await puzzles.progress(ANN.id))
    table.now += DAY
    await puzzles.answer(ANN.id, table.now // DAY, 0, wrong := OPEN_THREE.position.cell_for(6))
    failed = await puzzles.progress(ANN.id)
    assert (failed.stage, failed.attempt.streak) == ((OPEN_THREE, State.FAILED, wrong), 0)
    # Earlier releases did not store the move.
    earlier = failed._replace(attempt=failed.attempt._replace(moves=()))
    assert earlier.stage == (OPEN_THREE, State.FAILED, None)
    assert "3. " in solution(VOICE, OPEN_THREE, None, explain(OPEN_THREE, None)).text


def test_a_move_that_loses_is_called_so():
    puzzle = Puzzle(Position(BOARDS["3x3"], [0, 3, 1, 4]), 1)
    assert solution(VOICE, puzzle, 8, explain(puzzle, 8)).text.splitlines()[:2] == [
        "### That move loses",
        "You played bottom right. That lets the opponent win at once. 🅾️ answers middle right.",
    ]


async def test_a_servers_streak_outlasts_a_deletion_and_goes_with_the_server(table, puzzles):
    async def streak(server=SERVER):
        lines = await table.context.recap_lines(VOICE, server, table.now - 7 * DAY, table.now)
        return [int(days) for line in lines for days in re.findall(r"(\d+) day", line)]

    for person, solves in ((ANN, True), (ANN, False), (ANN, True), (BEN, True), (ANN, True)):
        table.now += DAY
        progress = await puzzles.progress(person.id)
        while progress.attempt.state is State.OPEN:
            _, day, step, cell = right_click(progress)
            cell = cell if solves else OPEN_THREE.position.cell_for(6)
            progress = await puzzles.answer(person.id, day, step, cell, SERVER)
    await forget(table.service, BEN)
    assert (await streak(), await streak(SERVER + 1)) == ([3], [])
    table.now += DAY
    assert await streak() == [3]
    table.now += DAY
    assert await streak() == []
    await note_membership(table.database, Shards(), (), table.now)
    await purge_removed_servers(table.database, table.now + KEPT_AFTER_REMOVAL)
    assert await table.database.fetch("SELECT * FROM puzzle_days") == []


@sqlite_only
async def test_no_puzzle_soon_returns_and_no_extra_one_is_the_days(table, monkeypatch):
    monkeypatch.setattr(inventing, "BOARDS", {"3x3": BOARDS["3x3"]})
    puzzles, dailies = puzzles_in(table.context), []
    for _ in range(20):
        table.now += DAY
        dailies.append((await puzzles.today()).puzzle)
    assert len({look(puzzle.position) for puzzle in dailies}) == 20
    table.now += DAY
    # 3x3 has so few wins in three that this one would be served.
    today = Puzzle(Position(BOARDS["3x3"], [4, 1]), 3)
    await offer_puzzle(table.database, DailyPuzzle(table.now // DAY, today, False))
    extras = [await puzzles.extra("keen", BOARDS["3x3"], 3) for _ in range(25)]
    assert len({look(puzzle.position) for puzzle in [today, *extras]}) == 26


@sqlite_only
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
