"""Each game is learned once, by its own server's pupil, and all that is said of it is true."""

import asyncio
import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from bot.db.schema import open_database
from bot.games.game import Place
from bot.locales.translator import Translator
from bot.players.person import BOT, Person
from bot.players.servers import KEPT_AFTER_REMOVAL, Shards, note_membership, purge_removed_servers
from bot.pupil import store
from bot.pupil.notes import MILESTONES, lesson_ply
from bot.pupil.record import BEGINNER, MOST_TESTS, RIVALS, Match, SkillTest
from bot.pupil.standing import load_standing
from bot.pupil.store import PupilKey
from bot.pupil.text import game_lines
from bot.runtime.clock import MINUTE
from bot.runtime.config import Settings
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Position, Side
from learner.pupil.encoding import encode
from learner.pupil.learning import Pupil
from learner.pupil.skills import skills_of
from tests.support.results import DRAWS, LOSSES, WINS, everything_stored, record, standing
from tests.support.table import ANN, BEN, CAT, SERVER, X_WINS, Table, forget, sqlite_only

THREE, CONNECT4 = BOARDS["3x3"], BOARDS["connect4"]
KEY, TR = PupilKey(SERVER, "3x3"), Translator()
SOME = [*WINS[:4], *LOSSES[:3], *DRAWS[:1]]
SAMPLES = Path(__file__).parents[2] / "samples"


async def stored(table, key=KEY):
    return (await store.load_pupil(table.database, key)).unpack()


async def has_learned(table, games, side=None):
    expected = Pupil.blank(THREE)
    for game in games:
        expected = expected.after(game.moves, side)
    return encode(await stored(table)) == encode(expected)


async def test_it_learns_each_game_of_its_own_server_and_none_in_the_click(table):
    games = [await table.play_out(level=Level.EASY), await table.duel(X_WINS)]
    await table.service.resign((await table.start()).id, ANN)
    await table.duel(X_WINS, place=Place(SERVER + 1))
    assert await has_learned(table, [])
    await table.context.catch_up(SERVER)
    assert await has_learned(table, games) and (await stored(table)).practice_games
    assert await store.pupils_with_work(table.database) == [PupilKey(SERVER + 1, "3x3")]


async def test_processes_that_race_or_die_learn_each_waiting_game_once(table, monkeypatch):
    async def die(*_):
        raise SystemError

    await record(table, ANN, SOME, level=Level.PUPIL, rated=False)
    with monkeypatch.context() as patch, pytest.raises(SystemError):
        patch.setattr(store, "trim_teachers", die)  # the last thing before the commit
        await table.context.catch_up(SERVER)
    assert await has_learned(table, [])
    await asyncio.gather(*(Table(table.database).context.pupils.catch_up(SERVER) for _ in range(3)))
    assert await has_learned(table, SOME, Side.O)
    assert (await store.load_record(table.database, KEY)).results == (3, 1, 4)
    assert list((await store.load_teachers(table.database, KEY)).values()) == [4]


@sqlite_only
async def test_a_backlog_is_tested_sparsely_and_at_its_end(table):
    await record(table, ANN, (SOME * 9)[:70])
    await table.context.catch_up(SERVER)
    matches = (await store.load_record(table.database, KEY)).matches[BEGINNER]
    assert [match.games for match in matches] == [0, 20, 70]
    assert matches[0].score < 0.3 and matches[-1].is_level


@sqlite_only
@pytest.mark.parametrize("rules", [THREE, CONNECT4], ids=["3x3", "connect4"])
async def test_what_a_card_says_is_true_of_the_stored_weights(table, rules):
    key, announced, losses = PupilKey(SERVER, rules.name), [], 0
    for _ in range(4):
        game = await table.play_out(level=Level.PUPIL, rules=rules)
        assert game_lines(TR, game) == ["I am studying this game…"]
        await table.context.pupils.learn_live(key, [game.id])
        pupil, game = await stored(table, key), await table.service.load(game.id)
        lines, milestones = game_lines(TR, game), game.annotation(MILESTONES) or []

        if game.outcome.value_for(game.side_of(BOT)) < 0:
            losses += 1
            said = re.search(r"At move (\d+), I would now play (.*), not (.*)", lines[0])
            board = Position(rules, game.moves[: lesson_ply(game)])
            assert int(said[1]) == len(board.moves) + 1 and board.turn is game.side_of(BOT)
            named = [cell for cell in board.legal_moves() if TR.cell(rules, cell) in said[2]]
            assert sorted(named) == pupil.candidates(board)
            assert said[3].startswith(TR.cell(rules, game.moves[len(board.moves)]))
        else:
            assert lesson_ply(game) is None and ("practice" in lines[0]) == (not milestones)

        skills = skills_of(pupil.compiled())
        learned = {name for name, skill in skills.items() if skill.learned}
        assert skills.keys() & set(milestones) == learned - set(announced)
        assert all(TR(f"milestone.{name}") in "".join(lines) for name in milestones)
        assert skills.keys() & set((await table.context.pupils.record(key)).learned()) == learned
        announced += milestones
    assert losses and announced and len(announced) == len(set(announced))


@sqlite_only
async def test_it_meets_only_trained_levels_and_credits_the_last_players(table, training):
    await record(table, CAT, [*WINS[:6], *LOSSES[:6]])
    await table.context.catch_up(SERVER)
    assert set((await store.load_record(table.database, KEY)).matches) == {BEGINNER}
    await training.train_network(THREE, 20_000)
    last = await table.duel(X_WINS)
    await table.context.catch_up(SERVER)
    assert set((await store.load_record(table.database, KEY)).matches) == set(RIVALS)
    line = game_lines(TR, await table.service.load(last.id))[0]
    assert "Ann & Ben" in line and "A match for “" in line
    await forget(table.service, BEN)
    assert "Ben" not in game_lines(TR, await table.service.load(last.id))[0]


@sqlite_only
async def test_that_nothing_can_beat_it_is_said_once_and_points_to_another_board(table):
    said = []
    for start in range(0, 60, 15):
        await record(table, CAT, WINS[start : start + 14])
        game = await table.duel(LOSSES[start].moves)
        await table.context.catch_up(SERVER)
        said += game_lines(TR, await table.service.load(game.id))
    (index,) = [index for index, line in enumerate(said) if "Nothing can beat it" in line]
    assert said[index + 1] == "It has more to learn at Connect Four."


@sqlite_only
async def test_a_milestone_is_not_told_again_after_a_restore_but_is_by_a_fresh_pupil(table):
    async def told():
        game = await table.duel(X_WINS)
        await table.context.catch_up(SERVER)
        return (await table.service.load(game.id)).annotation(MILESTONES)

    first = await told()
    packed = await store.load_pupil(table.database, KEY)
    earlier = packed._replace(record=packed.record._replace(milestones={}))
    async with table.database.transaction() as transaction:
        await store.save_pupil(transaction, KEY, earlier, False)
    assert first and not set(first) & set(await told() or ())
    await store.start_afresh(table.database, KEY, table.now)
    assert await told() == first


async def test_it_has_a_rating_from_its_own_games_and_moves_nobodys(table):
    await table.duel(X_WINS, BEN, CAT)
    await record(table, ANN, WINS[:1], level=Level.PUPIL, rated=False, set_up=3)
    await table.context.catch_up(SERVER)
    assert await load_standing(table.database, SERVER, None) is None
    game = await table.start(level=Level.PUPIL, side=Side.X)
    await table.service.resign((await table.move(game, 0)).id, ANN)
    await table.context.catch_up(SERVER)
    its = await load_standing(table.database, SERVER, None)
    assert (its.won, its.drawn, its.lost) == (1, 0, 0) and its.rating.value > 1600
    assert await load_standing(table.database, SERVER, CONNECT4) is None
    assert not await standing(table, ANN)


async def test_teachers_rank_by_lessons_until_they_or_the_server_go(table):
    await record(table, ANN, LOSSES[:3], level=Level.PUPIL, rated=False)
    await record(table, ANN, WINS[:2])
    await record(table, BEN, WINS[2:4], level=Level.PUPIL, rated=False)
    await record(table, CAT, WINS[4:5], level=Level.PUPIL, rated=False)
    await record(table, ANN, WINS[5:6], level=Level.PUPIL, rated=False, set_up=3)
    await forget(table.service, CAT)
    await table.context.catch_up(SERVER)
    teachers = await store.load_teachers(table.database, KEY)
    assert [(person.name, count) for person, count in teachers.items()] == [("Ben", 2), ("Ann", 0)]
    assert CAT.id not in await everything_stored(table.database)
    await store.start_afresh(table.database, PupilKey(SERVER, "4x4"), table.now)
    await note_membership(table.database, Shards(), (), table.now)
    await purge_removed_servers(table.database, table.now + KEPT_AFTER_REMOVAL)
    for name in "pupils", "pupil_teachers", "pupil_starts":
        assert not await table.database.fetch(f"SELECT * FROM {name}")


async def test_a_rebuilt_pupil_has_the_games_since_it_started_afresh(table):
    await record(table, ANN, WINS[5:8], level=Level.PUPIL, rated=False)
    await table.context.catch_up(SERVER)
    await store.start_afresh(table.database, KEY, table.now)
    await record(table, ANN, SOME[:5], level=Level.PUPIL, rated=False)
    await table.context.catch_up(SERVER)
    await record(table, ANN, SOME[5:], level=Level.PUPIL, rated=False)
    async with table.database.transaction() as transaction:
        await store.rebuild(transaction, KEY)
    await table.context.catch_up(SERVER)
    assert await has_learned(table, SOME, Side.O)
    assert list((await store.load_teachers(table.database, KEY)).values()) == [4]


@sqlite_only
async def test_the_largest_record_and_its_teachers_leave_120_kb_for_the_weights(table):
    await table.duel(X_WINS)
    await table.context.catch_up(SERVER)
    packed = await store.load_pupil(table.database, KEY)
    right = dict.fromkeys([*packed.record.skills, "under"], 0.1234)
    full = packed.record._replace(
        matches=dict.fromkeys(
            RIVALS, [Match(10**6, table.now, 0.9133, 0.0133, 0.0734)] * MOST_TESTS
        ),
        skill_tests=[SkillTest(10**6, table.now, right)] * MOST_TESTS,
    )
    async with table.database.transaction() as transaction:
        await store.save_pupil(transaction, KEY, packed._replace(record=full, weights=b""), False)
        await transaction.execute_many(
            "INSERT INTO pupil_teachers VALUES ($1, $2, '3x3', 1, $3, 0)",
            ((str(10**18 + number), SERVER, table.now - MINUTE) for number in range(1000)),
        )
        await store.trim_teachers(transaction, KEY)
    assert ANN.id in [person.id for person in await store.load_teachers(table.database, KEY)]
    size = "SELECT SUM(payload) FROM dbstat WHERE name LIKE '%pupil%'"
    assert 15_000 < (await table.database.fetch(size))[0][0] < 30_000


@sqlite_only
async def test_the_recap_tells_of_its_own_week_and_names_the_next_goal(table):
    began = table.now
    await record(table, Person("1", "Dot"), SOME)
    await table.context.catch_up(SERVER)
    ended = table.now + 1
    news, goal = await table.context.recap_lines(TR, SERVER, began, ended)
    assert "8 games of 3x3" in news and "Blocks" in news and "Next goal" in goal
    assert await table.context.recap_lines(TR, SERVER, ended, ended + MINUTE) == []


async def test_a_pupil_of_format_4_keeps_its_record_and_goes_on(tmp_path):
    settings = Settings(tmp_path)
    shutil.copy(SAMPLES / "format-4.db", settings.database_file)
    with closing(sqlite3.connect(settings.database_file)) as file:
        rows = file.execute("SELECT board, record FROM pupils WHERE server = ?", [SERVER])
        old = json.loads(dict(rows)["3x3"])
    async with open_database(settings) as database:
        table = Table(database)
        before = await stored(table)
        await table.context.catch_up(SERVER)
        assert encode(await stored(table)) == encode(before)
        kept = await store.load_record(database, KEY)
        assert all(list(kept.milestones[name]) == at for name, at in old["milestones"].items())
        curve = [[m.games, m.won, m.drawn, m.lost] for m in kept.matches[BEGINNER]]
        assert curve[:-1] == old["curve"][:-1] and curve[-1][0] == kept.games == old["games"]
        assert kept.matches["hard"] and not kept.last_game
        teachers = await store.load_teachers(database, PupilKey(SERVER, "4x4"))
        assert [(person.name, n) for person, n in teachers.items()] == [("Ben", 1), ("Cat", 0)]

        await record(table, BEN, WINS[20:21])
        await table.context.catch_up(SERVER)
        assert encode(await stored(table)) == encode(before.after(WINS[20].moves))
