"""What the bot remembers of each person: when it is written, read and erased."""

import json

import pytest

from bot.training import opponent
from bot.training.memories import MemoryKey, load_memories, teach_player_models
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Rules, Side
from tests.support.table import ANN, BEN, CAT, Table, forget

# X opens in the centre, and O's edge loses.
FALLS = (4, 1, 0, 8, 6, 3, 2)


async def learn(table):
    await teach_player_models(table.database, table.in_play)


async def memory_of(table, person, board="3x3"):
    await learn(table)
    return (await load_memories(table.database, [MemoryKey(person.id, board)]))[0].unpack()


async def remembered(table):
    return {player for (player,) in await table.database.fetch("SELECT player FROM memories")}


async def openings(table, person, games=5):
    await learn(table)
    starts = [await table.start(person, level=Level.MASTER, side=Side.O) for _ in range(games)]
    return {game.moves[0] for game in starts}


async def test_it_sets_the_trap_that_worked_on_you_and_not_on_others(table):
    await table.duel(FALLS, CAT, BEN)
    assert await openings(table, BEN) == {4}
    assert len(await openings(table, ANN)) > 1


async def test_a_new_game_sees_what_another_process_learned_or_erased(table):
    other = Table(table.database)
    other._ids, other.now = iter(range(100, 200)), table.now + 1000
    assert await openings(table, BEN) != {4}
    await other.duel(FALLS, CAT, BEN)
    assert await openings(table, BEN) == {4}
    assert await remembered(table) == {BEN.id, CAT.id}
    await forget(other.service, BEN)
    assert await remembered(table) == {CAT.id}
    table.now = other.now + 1000
    assert await openings(table, BEN) != {4}


@pytest.mark.parametrize("board", BOARDS)
async def test_a_game_on_any_board_is_remembered_and_reads_its_memory_once(
    table, board, monkeypatch
):
    reads = []

    async def counted(reader, keys):
        reads.extend(keys)
        return await load_memories(reader, keys)

    monkeypatch.setattr(opponent, "load_memories", counted)
    table.restart()
    await table.play_out(rules=BOARDS[board], level=Level.MASTER, side=Side.O)
    assert (await memory_of(table, ANN, board)).replies
    assert reads == [(ANN.id, board)]


async def test_a_board_of_ones_own_is_not_remembered(table):
    await table.duel((0, 4, 1, 5, 2), rules=Rules(4, 3))
    assert await remembered(table) == set()


async def test_someone_who_deletes_their_data_while_the_worker_learns_stays_deleted(table):
    async def deleting_meanwhile(job, *arguments):
        await forget(table.service, BEN)
        return job(*arguments)

    await table.duel(FALLS, CAT, BEN)
    await teach_player_models(table.database, table.in_play, deleting_meanwhile)
    assert (await memory_of(table, CAT)).replies
    assert await remembered(table) == {CAT.id}


async def test_a_game_that_two_processes_take_is_learned_once(table):
    async def overtaken(job, *arguments):
        await learn(table)
        return job(*arguments)

    await table.duel(FALLS, CAT, BEN)
    await teach_player_models(table.database, table.in_play, overtaken)
    twice_taken = await memory_of(table, BEN)
    await table.duel(FALLS, CAT, ANN)
    assert twice_taken == await memory_of(table, ANN)


def test_the_engine_plays_as_against_someone_whose_games_were_imported(tinkertoe):
    game = {"id": "1", "board": "3x3", "level": "master", "x": "bot", "o": "ben", "moves": FALLS}
    game |= {"result": "x", "ended": "line", "finished_at": "2026-01-01T10:00:00Z"}
    tinkertoe("import", "-", stdin=json.dumps(game))

    def answers(*flags):
        return tinkertoe(
            "engine", "--level", "master", "--seed", 1, *flags, stdin=".........\n" * 20
        ).stdout

    stranger = answers()
    assert answers("--opponent", "nobody") == stranger
    assert answers("--opponent", "ben").count("4") >= 18 > stranger.count("4")


def test_the_engine_plays_a_board_of_ones_own_at_the_classic_level_only(tinkertoe):
    answer = tinkertoe("engine", "--board", "7x7-5", stdin="0 48 1 47\n").stdout
    assert int(answer) in set(range(2, 47))
    refusal = tinkertoe("engine", "--board", "7x7-5", "--level", "master", status=2).stderr
    assert "classic level only" in refusal


def test_the_engine_answers_with_columns_where_marks_fall(tinkertoe):
    stacked, full = "2 0 2 0 2\n", "3 3 3 3 3 3\n"
    assert tinkertoe("engine", "--board", "connect4", stdin=stacked).stdout == "2\n"
    assert tinkertoe("engine", "--board", "connect4", "--all", stdin=full).stdout == "0 1 2 4 5 6\n"
