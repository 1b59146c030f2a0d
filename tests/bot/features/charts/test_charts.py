"""A chart shows this server's games and the weights in play, in Discord and in the terminal."""

import json

import pytest

from bot.cli.arguments import build_parser
from bot.cli.charts import winrate
from bot.db.schema import connect, migrate, migrations
from bot.features.charts.service import load_chart
from bot.features.charts.store import Tally, load_history, total
from bot.features.charts.text import win_rate
from bot.locales.translator import Translator
from bot.players.servers import Shards, note_membership, purge_removed_servers
from bot.pupil.store import PupilKey, start_afresh
from bot.runtime.clock import DAY
from bot.training.steps import roll_back
from learner.agents.levels import Level
from learner.game.rules import BOARDS
from tests.support.gateway import until
from tests.support.people import User
from tests.support.results import DRAWS, LOSSES, WINS, record
from tests.support.table import ANN, BEN, HERE, SERVER, sqlite_only

THREE, ELSEWHERE = BOARDS["3x3"], 9 << 22


async def chart_of(table, level=None, server=SERVER):
    await table.in_play.refresh(table.database)
    return await load_chart(table.context, table.database, THREE, server, level)


async def results(table, server=SERVER, level=Level.MEDIUM):
    return total((await load_history(table.database, "3x3", server, level)).values())


async def test_results_belong_to_their_server_and_go_with_it(table):
    await record(table, ANN, WINS[:3] + DRAWS[:2], level=Level.EVEN)
    await record(table, ANN, LOSSES[:1], level=Level.HARD)
    await record(table, ANN, LOSSES[:2], opponent=BEN)
    await record(table, BEN, LOSSES[:4], place=HERE._replace(server=ELSEWHERE))
    await record(table, ANN, LOSSES[:1])
    assert await results(table) == (1, 0, 0) and await results(table, ELSEWHERE) == (4, 0, 0)
    assert await results(table, level=Level.EVEN) == (0, 2, 3)
    assert await results(table, 0) == (0, 0, 0) and await results(table, None) == (5, 0, 0)
    await note_membership(table.database, Shards(), {ELSEWHERE}, table.now)
    await purge_removed_servers(table.database, table.now + 30 * DAY)
    assert await results(table, None) == (4, 0, 0)


async def test_older_games_are_kept_by_the_day_and_none_is_dropped(table):
    first_day = table.now - table.now % DAY
    for _ in range(3):
        table.now += DAY
        await record(table, ANN, WINS[:3] + DRAWS[:1])
        await table.context.tidy()
    history = await load_history(table.database, "3x3", SERVER, Level.MEDIUM)
    assert history.pop(first_day + DAY) == (0, 1, 3)
    assert len(history) == 8 and total(history.values()) == (0, 2, 6)


async def test_games_from_before_the_upgrade_are_counted(settings):
    games = [
        (1, "bot", "ann", "x", DAY + 1),
        (1, "ann", "bot", "x", DAY + 99_000),
        (1, "ann", "bot", "draw", 9 * DAY + 61_000),
        (1, "ann", "ben", "o", 9 * DAY),
        (2, "deleted", "bot", "o", 9 * DAY),
    ]
    async with connect(settings) as database:
        await migrate(database, migrations()[:3])
        async with database.transaction() as transaction:
            await transaction.execute_many(
                "INSERT INTO games VALUES ($1, '3x3', 'hard', 'ann', 0, 0, $2, 0, 0, 0, 'en', 0, "
                "0, 0, $3, '', $4, '', 'finished', $5, 'line', $6, '', 0, 0"
                + ", '', '', 0, '', '', 0, '', '', 0, NULL, '')",
                [(str(number), *game) for number, game in enumerate(games)],
            )
        await migrate(database, migrations())
        first, second = [
            await load_history(database, "3x3", server, Level.HARD) for server in (1, 2)
        ]
    assert first == {DAY: Tally(1, 0, 1), 9 * DAY + 60_000: Tally(0, 1, 0)}
    assert second == {9 * DAY: Tally(1, 0, 0)}


@sqlite_only
async def test_a_level_is_shown_with_its_own_results_and_no_other_levels_curve(table):
    await record(table, ANN, WINS[:3] + LOSSES[:1], level=Level.EVEN)
    await record(table, ANN, LOSSES[:5], level=Level.MASTER)
    even, hard = [win_rate(Translator(), await chart_of(table, Level(n))) for n in ("even", "hard")]
    assert even.text.startswith("3x3, even: I have won 1 of 4 games here")
    assert hard.text.startswith("3x3, hard: nobody here has played this level yet")
    assert "9 more games wait" in hard.text
    assert "master" not in even.alt_text + hard.alt_text


@sqlite_only
async def test_the_results_are_those_of_whoever_the_chart_is_about(table):
    await record(table, ANN, WINS[:4], level=Level.EVEN)
    await record(table, ANN, WINS[4:7] + LOSSES[:1], level=Level.PUPIL, rated=False)
    await record(table, ANN, WINS[7:8], level=Level.PUPIL, rated=False, set_up=3)
    await table.context.catch_up(SERVER)
    assert (await chart_of(table, Level.MASTER)).history == {}
    assert (
        total((await chart_of(table)).history.values())
        == (1, 0, 3)
        == await results(table, level=Level.PUPIL)
    )
    await start_afresh(table.database, PupilKey(SERVER, "3x3"), table.now)
    assert (await chart_of(table, Level.PUPIL)).history == {}
    await record(table, ANN, WINS[8:9] + DRAWS[:1], level=Level.PUPIL, rated=False)
    await table.context.catch_up(SERVER)
    report = win_rate(Translator(), await chart_of(table))
    assert "after 2 games" in report.text and "0 won, 1 drawn, 1 lost" in report.alt_text


@sqlite_only
async def test_the_practice_curve_ends_at_the_weights_in_play(table, training):
    assert "not practised" in win_rate(Translator(), await chart_of(table)).text
    await training.train_network(THREE, 100)
    await training.train_classic(THREE, 30)
    early = await chart_of(table)
    await training.train_network(THREE, 3000)
    later, classic = await chart_of(table), await chart_of(table, Level.CLASSIC)
    assert later.level is Level.MASTER and [point.games for point in later.curve] == [0, 100, 3100]
    assert [point.games for point in classic.curve] == [0, 30]
    assert "0 games with people, and 3,100 of its own" in win_rate(Translator(), later).text
    await roll_back(table.database, THREE, None)
    assert (await chart_of(table)).curve == early.curve


@sqlite_only
async def test_the_terminal_gives_every_figure_as_json(
    table, training, settings, capsys, monkeypatch, tmp_path
):
    async def figures(options):
        await winrate(settings, build_parser().parse_args(["winrate", "--json", *options.split()]))
        return json.loads(capsys.readouterr().out)

    monkeypatch.chdir(tmp_path)
    await record(table, ANN, WINS[:3], level=Level.HARD)
    await table.context.catch_up(SERVER)
    everywhere, other = await figures(""), await figures(f"--server {ELSEWHERE} --level hard")
    keys = "board error search_left_out now self_play_alone games curves people pupil"
    now, (point,) = everywhere["now"], everywhere["curves"]["master"]
    assert list(everywhere) == keys.split() and set(everywhere["people"]) == set(Level)
    assert set(now) == set(Level) - {"even", "pupil"} and set(now["hard"]) == {"random", "beginner"}
    assert sum(now["easy"]["random"].values()) == pytest.approx(1)
    assert point["won"]["beginner"] == now["master"]["beginner"]["won"]
    assert everywhere["people"]["hard"] == {"won": 0, "drawn": 0, "lost": 3}
    assert other["people"] == {"hard": {"won": 0, "drawn": 0, "lost": 0}}
    taught, untaught = (await figures(f"--server {SERVER} --level pupil"))["pupil"], other["pupil"]
    assert (taught["games"], untaught["games"], everywhere["pupil"]["games"]) == (3, 0, 0)
    assert list(taught["curve"][-1]) == ["games", "won", "drawn", "lost"]
    assert taught["curve"][-1]["games"] == 3 and taught["skills"]["win"] > untaught["skills"]["win"]
    assert taught["practice_games"] > 0 == untaught["practice_games"]
    assert taught["rivals"] == {"easy": [], "medium": [], "hard": []}
    await training.train_network(THREE, 20_000)
    _, point = (await figures(f"--server {SERVER} --level pupil"))["pupil"]["rivals"]["medium"]
    assert list(point) == ["games", "won", "drawn", "lost"] and point["games"] == 3
    assert not list(tmp_path.glob("*.png"))


async def test_it_opens_on_practice_and_then_on_the_pupil_that_it_offers_to_play(
    bot, standin, tinkertoe
):
    ann, ben = User(standin), User(standin)
    chart = await ann.command("winrate")
    assert chart.text.startswith("**3x3, master") and chart.labels == ["Teach the pupil"]
    game = await ben.click(chart, "Teach the pupil")
    assert game is not chart and "pupil" in game.text.lower()
    await ben.resign(game)
    await until(lambda: tinkertoe.query("SELECT 1 FROM pupils WHERE test_due = 0"))

    chart = await ann.command("winrate")
    assert "1 game" in chart.text and "pupil" in chart.text and len(chart.words) <= 40
    assert "1 won, 0 drawn, 0 lost" in chart.pictures[0].alt_text
    private = await ben.click(chart, "The bot’s practice")
    assert private.private and "master" in private.text and "master" not in chart.text
    taught = chart.pictures[0].png
    assert await ann.click(chart, "The bot’s practice") is chart and "master" in chart.text
    assert chart.pictures[0].png != taught
    await ann.click(chart, "The pupil’s progress")
    assert [picture.png for picture in chart.pictures] == [taught]
    in_private = await User(standin, guild=None).command("winrate")
    assert "no games yet" in in_private.pictures[0].alt_text
