import asyncio
from unittest.mock import Mock

import numpy as np
import pytest

from bot.errors import RefusedError
from bot.features.events import rules as events
from bot.features.events import text as reports
from bot.features.events.rules import Event, EventTable, JobState, Total
from bot.features.events.scoring import score_games
from bot.features.events.service import scores_of, start_event
from bot.features.events.store import ended_events, latest_event, save_job_states
from bot.games.eligibility import Counting
from bot.games.game import Game, Status
from bot.locales.translator import LANGUAGES, Translator
from bot.players.person import THE_BOT, Person
from bot.players.servers import Shards
from bot.ratings.enrolment import set_removed
from bot.ratings.rules import bot_rating
from bot.runtime.clock import HOUR, SECOND
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Outcome, Side, Termination
from tests.support import contests
from tests.support.results import everything_stored
from tests.support.table import ANN, BEN, CAT, DRAW, HERE, SERVER, X_WINS, forget, sqlite_only

OTHER_WIN, THIRD_WIN = (4, 0, 3, 1, 5), (0, 1, 4, 2, 8)


async def begin(table, **details):
    event = Event(str(table.now), SERVER, 1, "Cup", table.now, table.now + HOUR, **details)
    await start_event(table.database, event)
    return event


async def points(table):
    """Each name with its points and games, from first to last."""
    scores = await scores_of(table.database, await latest_event(table.database, SERVER))
    assert [total.place for total in scores.top] == list(range(1, len(scores.top) + 1))
    return [(total.person.name, total.points, total.games) for total in scores.top]


def line(game):
    return " ".join(reports.game_lines(Translator(), game)).removeprefix("🏆 ")


async def beat(table, level, hurried=False, **options):
    game = await table.start(level=level, side=Side.X, rules=BOARDS["5x5"], **options)
    win = Outcome(Side.X, Termination.RESIGNED)
    game = game._replace(moves=(table.now % 25,), hurried=hurried)
    return await table.service.close(game, Status.FINISHED, win)


@sqlite_only
async def test_only_rated_games_of_its_server_board_and_time_count(table):
    early = await table.duel(X_WINS[:-1])
    await begin(table, board="3x3")
    assert line(await table.move(early, X_WINS[-1])) == "0 points · Cup · game began earlier"
    assert line(await table.duel(X_WINS, place=HERE._replace(server=SERVER + 1))) == ""
    assert line(await table.duel(X_WINS, rated=False)) == "0 points · Cup · unrated"
    assert line(await beat(table, Level.HARD)) == "0 points · Cup · another board"
    for level in Level.EASY, Level.PUPIL:
        assert (
            line(await table.play_out(level=level, rules=BOARDS["3x3"]))
            == "0 points · Cup · unrated"
        )
    assert await points(table) == []
    assert line(await table.duel(X_WINS, o=CAT)) == "Ann +2 points · Cup · 1st"
    assert (
        line(await table.duel(DRAW, x=BEN, o=CAT))
        == "Cup · Ben +1 point (2nd) · Cat +1 point (3rd)"
    )
    late = await table.duel(OTHER_WIN[:-1], x=BEN, o=CAT)
    assert line(late) == ""
    table.now += HOUR
    assert line(await table.move(late, OTHER_WIN[-1])) == "0 points · Cup · already over"
    assert await points(table) == [("Ann", 2, 1), ("Ben", 1, 2), ("Cat", 1, 3)]


@sqlite_only
async def test_a_friend_counts_twice_and_the_same_moves_once(table):
    await begin(table)
    await table.duel(X_WINS)
    mirrored = await table.duel([8 - cell for cell in X_WINS], o=CAT)
    assert (await points(table))[0] == ("Ann", 2, 1) and "same moves" in line(mirrored)
    await table.duel(OTHER_WIN)
    assert line(await table.duel(THIRD_WIN)) == "0 points · Cup · try another opponent"
    assert (await points(table))[0] == ("Ann", 4, 2)


@sqlite_only
async def test_a_duel_that_is_shown_as_unrated_does_not_score(table):
    for _ in range(10):
        await table.duel(DRAW)
    await begin(table)
    eleventh = await table.duel(X_WINS)
    assert eleventh.eligibility.counting is Counting.SAME_PERSON
    assert await points(table) == [] and "unrated" in line(eleventh)


@sqlite_only
async def test_the_bot_is_worth_its_rating_and_less_when_it_was_hurried(table, monkeypatch):
    monkeypatch.setattr(table.in_play, "still_learning", lambda *_: False)
    await begin(table)
    game, hurried = await beat(table, Level.HARD), await beat(table, Level.HARD, True, person=BEN)
    full, low = (
        2 * round((bot_rating(game._replace(still_learning=weak), Level.HARD).value - 1000) / 100)
        for weak in (False, True)
    )
    assert await points(table) == [("Ann", full, 1), ("Ben", max(low, 2), 1)] and full > max(low, 2)
    assert line(game) == f"+{full} points · Cup · 1st" and line(hurried).endswith("2nd")
    lost = await table.service.resign((await table.move(await table.start(side=Side.X), 4)).id, ANN)
    assert line(lost) == "0 points · Cup · a loss"


@sqlite_only
async def test_equal_points_go_to_fewer_games_and_then_to_whoever_got_there_first(table):
    await begin(table)
    for number, winner in enumerate((ANN, CAT, BEN)):
        await table.duel(X_WINS, winner, Person(str(number), "?"))
    await table.duel(X_WINS, Person("9", "Dan"), ANN)
    assert [name for name, _, _ in await points(table)][:4] == ["Cat", "Ben", "Dan", "Ann"]
    scores = await scores_of(table.database, await latest_event(table.database, SERVER))
    assert [total.person.name for total in scores.winners] == ["Cat", "Ben", "Dan"]
    assert [row.split(" · ")[2:] for row in reports.rows(Translator(), scores)] == [
        ["ahead by getting there first"],
        ["ahead by getting there first"],
        ["ahead by needing fewer games"],
        [],
    ]


@sqlite_only
async def test_a_draw_between_the_leaders_is_not_called_getting_there_first(table):
    event = await begin(table)
    await table.duel(DRAW)
    first, second = reports.rows(Translator(), await scores_of(table.database, event))
    assert "dead heat" in first and second.endswith("1 point")


@sqlite_only
async def test_a_game_that_cannot_score_says_so_from_its_start(table):
    await begin(table, board="4x4")
    assert line(await table.start(rules=BOARDS["3x3"])) == "0 points · Cup · another board"
    assert line(await table.start(rules=BOARDS["4x4"])) == ""


async def test_games_that_end_together_score_as_they_would_alone_in_few_statements(table):
    async def finish(games):
        """The statements that ending these games takes."""
        endings = [
            game._replace(moves=X_WINS, revision=game.revision + 1).closed(
                Status.FINISHED, table.now, Outcome(Side.X, Termination.LINE)
            )
            for game in games
        ]
        async with table.database.transaction() as transaction:
            spy = Mock(wraps=transaction)
            scored = await score_games(spy, endings, table.now)
        return [line(game) for game in scored], len(spy.mock_calls)

    games = []
    for number in range(1, 8):
        event = Event(str(number), number, 1, "Cup", table.now, table.now + HOUR)
        await start_event(table.database, event)
        await scores_of(table.database, event)
        games.append(await table.duel([], place=HERE._replace(server=number)))
    twin = await table.duel([], o=CAT, place=HERE._replace(server=7))
    (alone,), statements = await finish(games[:1])
    lines, together = await finish([*games[1:], twin])
    assert lines == [alone] * 6 + ["Ann 0 points · Cup · same moves again"]
    assert together == statements


@sqlite_only
async def test_a_game_takes_its_place_when_it_starts(table, monkeypatch):
    monkeypatch.setattr(events, "CARD_SIZE", 3)
    monkeypatch.setattr(events, "AGAINST_A_LEVEL", 2)
    await begin(table)
    await table.service.resign((await table.start(side=Side.O)).id, ANN)
    assert await points(table) == []
    games = [await table.move(await table.start(side=Side.X), 4) for _ in range(3)]
    await table.service.close(games[0], Status.ABANDONED)
    assert await points(table) == [("Ann", 0, 2)]
    await table.service.close(await table.duel([0, 1]), Status.CANCELLED)
    assert line(await table.duel(X_WINS, o=CAT)) == "Ann 0 points · Cup · no games left"
    assert ("Ann", 0, 3) in await points(table)


@sqlite_only
async def test_a_stronger_opponent_is_worth_more(table):
    for number in range(4):
        await table.duel(
            [X_WINS, OTHER_WIN, THIRD_WIN, DRAW][number], BEN, Person(str(number), "?")
        )
    await begin(table)
    await table.duel(X_WINS, o=BEN)
    await table.duel(X_WINS, x=CAT, o=Person("9", "New"))
    (ann, from_ben, _), (cat, from_a_newcomer, _), *_ = await points(table)
    assert (ann, cat) == ("Ann", "Cat") and from_ben > from_a_newcomer


@sqlite_only
async def test_deleting_ones_data_gives_nobody_a_new_card(table):
    await begin(table)
    await table.duel(X_WINS)
    await table.duel(OTHER_WIN)
    await forget(table.service, BEN)
    table.now += SECOND
    await table.duel(THIRD_WIN)
    await table.play_out(BEN)
    assert await points(table) == [("Ann", 4, 2)]


async def test_removed_people_neither_score_nor_give_points(table):
    await begin(table)
    await table.duel(X_WINS)
    await table.duel(X_WINS, x=BEN, o=CAT)
    await set_removed(table.database, BEN.id, SERVER, True)
    await table.duel(OTHER_WIN)
    assert sorted(await points(table)) == [("Ann", 0, 1), ("Cat", 0, 1)]


@sqlite_only
@pytest.mark.parametrize("order", ["remove, delete", "delete, remove", "delete, return, remove"])
async def test_points_from_a_removed_accomplice_stay_gone_whatever_they_delete(table, order):
    steps = {
        "remove": lambda: set_removed(table.database, BEN.id, SERVER, True),
        "delete": lambda: forget(table.service, BEN),
        "return": lambda: table.play_out(BEN),
    }
    await begin(table)
    await table.duel(X_WINS)
    for step in order.split(", "):
        table.now += SECOND
        await steps[step]()
    assert await points(table) == [("Ann", 0, 1)]
    assert "return" in order or BEN.id not in await everything_stored(table.database)
    table.now += SECOND
    assert "excluded" in line(await table.play_out(BEN))
    assert await points(table) == [("Ann", 0, 1)]
    await set_removed(table.database, BEN.id, SERVER, False)
    assert await points(table) == [("Ann", 2, 1)]


async def test_a_server_runs_one_event_at_a_time(table):
    first = Event("1", SERVER, 1, "Cup", table.now, table.now + HOUR)
    starts = (start_event(table.database, first._replace(id=key)) for key in "123")
    failures = await asyncio.gather(*starts, return_exceptions=True)
    assert sum(isinstance(failure, RefusedError) for failure in failures) == 2


async def test_an_ended_event_goes_to_its_own_shard_until_it_is_wound_up(table):
    event, database, own, other = await begin(table), table.database, Shards(2, [1]), Shards(2, [0])
    await table.duel(X_WINS)
    assert await ended_events(database, own, event.ends_at) == []
    table.now += HOUR + SECOND
    await begin(table)
    assert await ended_events(database, other, table.now) == []
    await save_job_states(database, event := event._replace(handover=JobState.FAILED))
    assert await ended_events(database, own, table.now) == [event.id]
    assert (await scores_of(database, event)).winners[0].person.name == "Ann"
    await save_job_states(database, event._replace(announcement=JobState.DONE))
    assert await ended_events(database, own, table.now) == []
    table.now += HOUR
    await begin(table)
    assert not await database.fetch("SELECT 1 FROM event_games UNION SELECT 1 FROM event_totals")


async def test_a_final_result_stands_whoever_leaves_afterwards(table):
    event, tr = await begin(table), Translator()
    await table.duel(X_WINS)
    await table.duel(DRAW, BEN, CAT)
    table.now += HOUR
    announced = reports.rows(tr, await scores_of(table.database, event, final=True))
    await set_removed(table.database, CAT.id, SERVER, True)
    assert reports.rows(tr, await scores_of(table.database, event)) == announced
    await forget(table.service, ANN)
    scores = await scores_of(table.database, event, BEN.id, final=True)
    assert "(deleted player) wins" in reports.verdict(tr, scores) and scores.own.place == 3
    assert reports.rows(tr, scores) == ["🥇 (deleted player) · 2 points", *announced[1:]]
    assert ANN.id not in await everything_stored(table.database)


@pytest.mark.parametrize("rules", BOARDS.values(), ids=BOARDS)
def test_the_small_print_is_true_of_stronger_levels_and_of_who_starts(rules):
    def worth(level, side):
        game = Game("", rules, level, ANN, ANN, Status.RUNNING).seated(side, THE_BOT)
        return events.draw_points(bot_rating(game, level).value)

    ladder = [[worth(level, s) for s in Side] for level in (Level.MEDIUM, Level.HARD, Level.MASTER)]
    assert all(starting >= second for starting, second in ladder)
    assert all(list(side) == sorted(side) for side in zip(*ladder, strict=True))
    assert "when I start" in reports.small_print(Translator())


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_longest_table_fits_a_message(language):
    event = Event("1", SERVER, 1, "*" * 64, 0, 10**13, role=10**19)
    totals = [Total(n, Person(str(10**19 + n), "*" * 32, "_" * 32), 780, 30) for n in range(1, 12)]
    scores = EventTable(event, totals[:10], totals[10])
    tr = Translator(language, markdown=True)
    lines = [*reports.invitation(tr, event, Level.EASY, [10**19] * 50), *reports.rows(tr, scores)]
    lines.append(reports.small_print(tr))
    assert len("\n".join([*lines, reports.own_place(tr, scores)])) <= 4000


def test_skill_wins_events_and_hours_and_friends_do_not():
    by_points, by_wins = contests.winners(contests.Model(np.random.default_rng(1)), 6)
    assert sum(by_points[player] for player in range(contests.BEST)) >= 5
    cheats = [player for players in contests.CHEATS.values() for player in players]
    assert sum(by_points[player] for player in cheats) == 0
    assert sum(by_wins[player] for player in cheats) >= 5


@sqlite_only
async def test_a_win_over_someone_who_is_removed_meanwhile_is_not_shown_as_points(table):
    await begin(table)
    game = await table.duel(X_WINS[:-1])
    await set_removed(table.database, BEN.id, SERVER, True)
    assert line(await table.move(game, X_WINS[-1])) == "Ann 0 points · Cup · excluded player"
