"""Games that `master` lost: every process leaves them, and says so."""

import json

from bot.db.database import join_numbers
from bot.db.schema import connect, migrate, migrations, open_database
from bot.features.brain.lessons import game_lines
from bot.games.game import Game, Status
from bot.locales.translator import Translator
from bot.players.person import THE_BOT
from bot.players.servers import load_servers
from bot.training import lost_lines
from bot.training.in_play import WeightsInPlay
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Position, Side
from tests.support.table import ANN, BEN, Table, sqlite_only

THREE = BOARDS["3x3"]
FORK, OTHER_FORK = (4, 1, 0, 8, 6, 3, 2), (4, 0, 8, 1, 2, 5, 6)


async def beat(table, moves=FORK, level=Level.MASTER):
    table.now += 1
    outcome = Position(THREE, moves).outcome
    game = Game(f"won{table.now}", THREE, level, ANN, THE_BOT, Status.FINISHED, moves, outcome)
    return (await table.context.results.save([game._replace(finished_at=table.now)]))[0]


async def replies(table, games=12):
    starts = [await table.start(BEN, level=Level.MASTER, side=Side.X) for _ in range(games)]
    return [await table.move(game, 4) for game in starts]


async def edges_played(table):
    return sum(game.moves[1] % 2 for game in await replies(table))


async def test_it_leaves_the_line_at_once_for_everyone_until_the_board_is_reset(table):
    other = Table(table.database)
    other._ids = iter(range(100, 200))
    await beat(table, level=Level.HARD)
    assert await edges_played(table)
    await beat(table)
    assert not await edges_played(table)
    await other.in_play.refresh(table.database)
    assert not await edges_played(other)
    async with table.database.transaction() as transaction:
        await lost_lines.forget_lost_lines(transaction, THREE)
    await other.in_play.refresh(table.database)
    assert await edges_played(other)


@sqlite_only
async def test_it_says_so_after_the_loss_and_on_the_move_that_leaves(table):
    tr = Translator()
    assert not any(game_lines(tr, game) for game in await replies(table))
    assert game_lines(tr, await beat(table, level=Level.HARD)) == []
    assert game_lines(tr, await beat(table)) == ["I won’t repeat this line."]
    games = await replies(table)
    said = [game for game in games if game_lines(tr, game) == ["Avoiding an earlier loss."]]
    assert 0 < len(said) < len(games)
    assert game_lines(tr, await table.move(said[0], 1)) == []


async def test_only_the_latest_are_kept(table, monkeypatch):
    monkeypatch.setattr(lost_lines, "MOST_LINES", 1)
    await beat(table)
    await beat(table, OTHER_FORK)
    assert table.in_play.brain(THREE).lost_lines.lines == (THREE.canonical(OTHER_FORK),)


async def test_an_upgrade_finds_the_lost_games_and_the_servers_that_chose_no_level(settings):
    # The columns of format 2 that have no default.
    columns = (
        "id, board, level, starter, rated, still_learning, server, route, channel, message, "
        "locale, move_time, shown, started_at, x, x_name, o, o_name, status, result, ended, "
        "finished_at, moves, deadline, revision"
    )
    games = [
        ("lost", "master", "ann", "bot", FORK),
        ("again", "master", "ann", "bot", FORK),
        ("won", "master", "bot", "ann", OTHER_FORK),
        ("hard", "hard", "ann", "bot", OTHER_FORK),
    ]
    async with connect(settings) as older:
        await migrate(older, migrations()[:2])
        async with older.transaction() as transaction:
            await transaction.execute_many(
                f"INSERT INTO games ({columns}) VALUES ($1, '3x3', $2, 'x', 1, 0, 0, 0, 0, 0, "
                "'en', 0, 0, 0, $3, '', $4, '', 'finished', 'x', 'line', 1, $5, 0, 0)",
                [(*game, join_numbers(moves)) for *game, moves in games],
            )
            await transaction.execute_many(
                "INSERT INTO servers (id, board, level) VALUES ($1, $2, $3)",
                [(1, "3x3", "medium"), (2, "4x4", "medium"), (3, "3x3", "hard")],
            )
            await transaction.execute("INSERT INTO drills VALUES ('4x4', '0 1')")
    async with open_database(settings) as database:
        assert await lost_lines.count_drills(database) == {"4x4": 1}
        await (in_play := WeightsInPlay([THREE])).refresh(database)
        assert in_play.brain(THREE).lost_lines.lines == (FORK,)
        servers = await load_servers(database, [1, 2, 3])
        assert [server.level for server in servers] == ["even", "medium", "hard"]


def test_the_engine_leaves_an_imported_loss(tinkertoe):
    game = {"id": "1", "board": "3x3", "level": "master", "x": "ben", "o": "bot", "moves": FORK}
    game |= {"result": "x", "ended": "line", "finished_at": "2026-01-01T10:00:00Z"}
    tinkertoe("import", "-", stdin=json.dumps(game))
    assert tinkertoe("engine", "--level", "master", "--all", stdin="4\n").stdout == "0 2 6 8\n"
