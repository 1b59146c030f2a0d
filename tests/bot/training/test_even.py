"""`even` as an opponent: its strength for each person, what is stored of it, and its rating."""

import json

import pytest

from bot.players.servers import change_server
from bot.ratings.rules import bot_rating
from bot.training.learners import catch_up_classic
from bot.training.memories import MemoryKey, load_memories
from learner.agents.even import StrengthEstimate
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Side
from tests.support.table import ANN, BEN, SERVER, X_WINS, forget, sqlite_only


async def strength_of(table, person, board="3x3"):
    (memory,) = await load_memories(table.database, [MemoryKey(person.id, board)])
    return memory.skill.strength


async def resigned(table, **options):
    game = await table.move(await table.start(side=Side.X, **options), 4)
    return await table.service.resign(game.id, ANN)


async def set_strength(table, strength):
    await table.duel(X_WINS)
    async with table.database.transaction() as transaction:
        await transaction.execute(
            "UPDATE memories SET skill = $1", json.dumps(StrengthEstimate(strength))
        )


async def test_it_is_the_default_until_a_server_sets_another(table):
    assert [(await table.start()).level for _ in "ab"] == [Level.EVEN] * 2
    await change_server(table.database, SERVER, lambda old: old._replace(level=Level.MEDIUM), 0)
    game = await table.start()
    assert (game.level, game.strength) == (Level.MEDIUM, None)


async def test_its_strength_is_settled_at_the_start_for_one_person_on_one_board(table):
    waiting = await table.start(side=Side.X)
    assert (await resigned(table)).strength == 20
    table.restart()
    assert (await table.move(waiting, 4)).strength == 20
    assert (await table.start()).strength == await strength_of(table, ANN) == 8
    assert (await table.start(BEN)).strength == 20
    assert (await table.start(rules=BOARDS["4x4"])).strength == 20
    await forget(table.service, ANN)
    assert await strength_of(table, ANN) == 20


@sqlite_only
async def test_duels_and_other_levels_count_by_how_surprising_they_were(table):
    await resigned(table, level=Level.MASTER)
    after_master = await strength_of(table, ANN)
    await resigned(table, level=Level.EASY, rules=BOARDS["4x4"])
    assert await strength_of(table, ANN, "4x4") < after_master < 20
    await table.duel(X_WINS, rules=BOARDS["vanishing"])
    assert [await strength_of(table, p, "vanishing") for p in (ANN, BEN)] == [32, 8]


@sqlite_only
@pytest.mark.parametrize(("strength", "sound"), [(0, range(8)), (70, [20]), (100, [20])])
async def test_it_plays_at_that_strength(table, training, strength, sound):
    await training.train_network(BOARDS["3x3"], 10_000)
    await table.in_play.refresh(table.database)
    await set_strength(table, strength)
    games = [await table.move(await table.start(side=Side.X), 4) for _ in range(20)]
    assert sum(game.moves[1] in (0, 2, 6, 8) for game in games) in sound


@sqlite_only
async def test_the_more_people_play_the_more_it_plays_like_them(table):
    for number in range(40):
        person = ANN._replace(id=f"{number}")
        await table.duel((1, 3, 0, 4, 2), x=person)
    await catch_up_classic(table.database)
    await table.in_play.refresh(table.database)
    openings = [(await table.start(side=Side.O)).moves[0] for _ in range(40)]
    assert sum(cell % 2 for cell in openings) > 28


@sqlite_only
async def test_a_loss_costs_less_the_stronger_it_played(table):
    costs = []
    for strength in (10, 90):
        await forget(table.service, ANN)
        table.now += 10**6
        await set_strength(table, strength)
        game = await resigned(table)
        change = game.eligibility.x.change
        costs.append((change.before - change.after, bot_rating(game, game.level).value))
    assert costs[0][0] > costs[1][0] and costs[0][1] < costs[1][1]


def test_the_engine_plays_at_the_strength_that_imported_games_show(tinkertoe):
    game = {"board": "3x3", "level": None, "x": "ann", "moves": X_WINS, "result": "x"}
    game |= {"ended": "line", "finished_at": "2026-01-01T10:00:00Z"}
    lines = (json.dumps(game | {"id": f"{n}", "o": "ben"}) for n in range(10))
    tinkertoe("import", "-", stdin="\n".join(lines))

    def blocks(opponent):
        flags = "--level", "even", "--seed", 1, "--opponent", opponent
        return tinkertoe("engine", *flags, stdin="xx..o....\n" * 200).stdout.count("2")

    assert blocks("ben") < 120 and blocks("ann") > 195
