"""Each game is learned once, by its own server's pupil, and all that is said of it is true."""

import asyncio
import re
from functools import reduce

import numpy as np
import pytest

from bot.games.game import Place
from bot.locales.translator import LANGUAGES, Translator
from bot.players.person import BOT, Person
from bot.players.servers import KEPT_AFTER_REMOVAL, Shards, note_membership, purge_removed_servers
from bot.pupil import service, store
from bot.pupil.report import report_card
from bot.pupil.rules import MILESTONES
from bot.pupil.store import PupilKey
from bot.pupil.text import game_lines
from bot.runtime.clock import MINUTE
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Side
from learner.pupil.learning import MOST_MOVES, Pupil
from learner.pupil.skills import exams_for
from tests.support.results import DRAWS, LOSSES, WINS, everything_stored, record, standing
from tests.support.table import ANN, BEN, CAT, SERVER, X_WINS, Table, forget, sqlite_only

THREE, CONNECT4 = BOARDS["3x3"], BOARDS["connect4"]
KEY, TR = PupilKey(SERVER, "3x3"), Translator()
SOME = [*WINS[:4], *LOSSES[:3], *DRAWS[:1]]


@pytest.fixture(autouse=True)
def short_tests(monkeypatch):
    monkeypatch.setattr("bot.pupil.rules.TEST_ERROR", 0.5)


async def stored(table, key=KEY):
    return await store.load_schooling(table.database, key)


async def has_learned(table, finals):
    expected = reduce(Pupil.after, (final.moves for final in finals), Pupil.blank(THREE))
    pupil, _ = await stored(table)
    return pupil.games == len(finals) and np.array_equal(pupil.weights, expected.weights)


async def test_it_learns_each_game_of_its_own_server_as_it_ends(table):
    games = [await table.play_out(level=level) for level in (Level.PUPIL, Level.EASY)]
    games.append(await table.duel(X_WINS))
    await table.service.resign((await table.start()).id, ANN)
    await table.duel(X_WINS, place=Place(SERVER + 1))
    assert await has_learned(table, games)
    assert len(await table.database.fetch("SELECT 1 FROM pupils")) == 2


async def test_processes_that_race_or_die_learn_each_waiting_game_once(table, monkeypatch):
    await record(table, ANN, SOME)
    assert (await table.context.pupils.progress(SERVER, THREE)).waiting == len(SOME)

    async def die(*_):
        raise SystemError

    with monkeypatch.context() as patch, pytest.raises(SystemError):
        patch.setattr(service, "_annotate_late", die)
        await table.context.catch_up(SERVER)
    assert await has_learned(table, [])
    await asyncio.gather(*(Table(table.database).context.catch_up(SERVER) for _ in range(3)))
    assert await has_learned(table, SOME)
    progress = await table.context.pupils.progress(SERVER, THREE)
    assert [games for games, *_ in progress.curve] == [0, 3, 6, 8] and progress.waiting == 0
    assert progress.curve[0][3] > 0.6 > progress.curve[-1][3]


async def test_a_long_queue_is_cut_to_its_latest_games(table, monkeypatch):
    monkeypatch.setattr(store, "LONGEST_QUEUE", 2)
    await record(table, ANN, SOME)
    await table.context.catch_up(SERVER)
    assert await has_learned(table, SOME[-2:])


@sqlite_only
async def test_a_busy_bot_learns_later_and_then_owes_the_card(table, monkeypatch):
    monkeypatch.setattr(service, "BUSY_GAMES", 1)
    games = [await table.play_out(level=Level.PUPIL) for _ in range(2)]
    assert game_lines(TR, games[0]) and not game_lines(TR, games[1])
    (news,) = await service.work_on(table.context, KEY)
    assert game_lines(TR, news) and news.revision == games[1].revision + 1
    assert await table.service.load(news.id) == news and await has_learned(table, games)


@sqlite_only
@pytest.mark.parametrize("rules", [THREE, CONNECT4], ids=["3x3", "connect4"])
async def test_what_a_card_says_is_true_of_the_stored_weights(table, rules):
    key, kinds, reached = PupilKey(SERVER, rules.name), set(), set()
    for _ in range(25):
        before, _ = await stored(table, key)
        game = await table.play_out(level=Level.PUPIL, rules=rules)
        await table.context.catch_up(SERVER)
        (after, _), (*milestone, line) = await stored(table, key), game_lines(TR, game)
        history = game.position.history()[:-1]
        own = [position for position in history if position.turn is game.side_of(BOT)]
        assert all(game.moves[len(p.moves)] in before.candidates(p) for p in own)
        if said := re.fullmatch(r"At move (\d+), I would (now|no longer) play (.*)\.", line):
            position, (name, _, purpose) = history[int(said[1]) - 1], said[3].partition(", and ")
            (cell,) = (c for c in position.legal_moves() if TR.cell(rules, c) == name)
            old, new = before.candidates(position), after.candidates(position)
            assert position in own and old != new
            assert new == [cell] if said[2] == "now" else cell in old and cell not in new
            assert bool(position.winning_cells() >> cell & 1) or purpose != "win"
            assert bool(position.threats() >> cell & 1) or purpose != "block"
            kinds.add(purpose)
        else:
            assert line == "I found no new move in this game."
            assert all(set(before.candidates(p)) <= set(after.candidates(p)) or
                       len(after.candidates(p)) > 1 for p in own)  # fmt: skip
            kinds.add("none")
        passed = {name for name, exam in exams_for(rules).items() if exam.passed(after.weights)}
        assert set(game.annotation(MILESTONES) or ()) == passed - reached
        assert bool(milestone) == bool(passed - reached)
        assert all(TR(f"milestone.{name}") in milestone[0] for name in passed - reached)
        reached |= passed
    assert reached and {"none", "block", ""} <= kinds


@sqlite_only
async def test_it_passes_only_a_trained_level_and_credits_the_players(table, training):
    await record(table, CAT, [*WINS[:6], *LOSSES[:6]])
    await table.context.catch_up(SERVER)
    assert "easy" not in (await stored(table)).record.milestones
    await training.train_network(THREE, 20_000)
    *_, last = [await table.duel(final.moves) for final in WINS[10:13]]
    await table.context.catch_up(SERVER)
    (line,) = game_lines(TR, await table.service.load(last.id))
    assert "Ann & Ben" in line and "easy" in line and "hard" not in line
    await forget(table.service, BEN)
    assert "Ben" not in game_lines(TR, await table.service.load(last.id))[0]


async def test_it_has_a_rating_from_its_own_games_and_moves_nobodys(table):
    await table.duel(X_WINS, BEN, CAT)
    assert await service.guests(table.database, SERVER, None) == []
    game = await table.start(level=Level.PUPIL, side=Side.X)
    await table.service.resign((await table.move(game, 0)).id, ANN)
    (guest,) = await service.guests(table.database, SERVER, None)
    assert guest[3:] == (1, 0, 0) and guest.rating.value > 1600
    assert await service.guests(table.database, SERVER, CONNECT4) == [] and not await standing(
        table, ANN
    )


async def test_its_teachers_are_counted_until_they_or_the_server_go(table):
    await record(table, ANN, WINS[:2], opponent=BEN)
    await record(table, BEN, WINS[2:3])
    await table.context.catch_up(SERVER)
    for language in LANGUAGES:
        report = await report_card(Translator(language), table.database, KEY, "", None, True)
        assert "Ben (3), Ann (2)" in report.text and "{" not in report.text
    await forget(table.service, BEN)
    assert BEN.id not in await everything_stored(table.database)
    assert list((await store.load_teachers(table.database, KEY)).values()) == [2]
    await record(table, ANN, WINS[3:4])
    await note_membership(table.database, Shards(), (), table.now)
    await purge_removed_servers(table.database, table.now + KEPT_AFTER_REMOVAL)
    for name in "pupils", "pupil_teachers":
        assert not await table.database.fetch(f"SELECT * FROM {name}")


@sqlite_only
async def test_the_largest_pupil_takes_under_50_kb(table):
    key, rng = PupilKey(SERVER, "connect4"), np.random.default_rng(0)
    await table.duel((38, 31, 39, 32, 40, 33, 41), rules=CONNECT4)
    pupil, record = await stored(table, key)
    replay = tuple(bytes(rng.integers(42, size=8).tolist()) for _ in range(MOST_MOVES // 8))
    full = Pupil(CONNECT4, pupil.weights, pupil.latest, 10**6, replay)
    record = record._replace(curve=[(10**6, 0.9133, 0.0133, 0.0733)] * 80)
    async with table.database.transaction() as transaction:
        await store.save_schooling(transaction, key, store.Schooling(full, record))
        await transaction.execute_many(
            "INSERT INTO pupil_teachers VALUES ($1, $2, 'connect4', 1, $3)",
            ((str(10**18 + number), SERVER, table.now - MINUTE) for number in range(1000)),
        )
        await store.trim_teachers(transaction, key)
    assert ANN.id in [person.id for person in await store.load_teachers(table.database, key)]
    size = "SELECT SUM(payload) FROM dbstat WHERE name LIKE '%pupil%'"
    assert 30_000 < (await table.database.fetch(size))[0][0] < 50_000


@sqlite_only
async def test_the_recap_tells_only_of_its_own_week(table):
    began = table.now
    await record(table, Person("1", "Dot"), SOME)
    await table.context.catch_up(SERVER)
    (line,) = await table.context.recap_lines(TR, SERVER, began, ended := table.now + 1)
    assert "8 games of 3x3" in line and "Blocks" in line
    assert await table.context.recap_lines(TR, SERVER, ended, ended + MINUTE) == []


@sqlite_only
async def test_weights_for_other_features_do_not_stop_a_game(table):
    await table.duel(X_WINS)
    async with table.database.transaction() as transaction:
        await transaction.execute("UPDATE pupils SET weights = $1, test_due = 1", b"1234")
    await table.context.catch_up(SERVER)
    assert await has_learned(table, [await table.play_out(level=Level.PUPIL)])
