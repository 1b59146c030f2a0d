import asyncio

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.errors import RefusedError
from bot.features.events import rules as events
from bot.features.events import text as reports
from bot.features.events.rules import (
    LONGEST,
    SHORTEST,
    UNITS,
    Event,
    EventTable,
    JobState,
    Total,
    parse_length,
)
from bot.features.events.service import claim_ended, scores_of, start_event
from bot.features.events.store import latest_event, save_job_states
from bot.features.privacy.service import forget
from bot.games.game import Status
from bot.locales.translator import LANGUAGES, Translator
from bot.pictures.canvas import writable
from bot.players.person import Person
from bot.players.servers import Shards
from bot.ratings.enrolment import set_removed
from bot.runtime.clock import DAY, HOUR, MINUTE, SECOND
from learner.board import BOARDS, Side
from learner.brain import Level
from tests.support import contests
from tests.support.table import ANN, BEN, CAT, DRAW, HERE, SERVER, X_WINS

OTHER_WIN, THIRD_WIN = (4, 0, 3, 1, 5), (0, 1, 4, 2, 8)


async def begin(table, **details):
    event = Event(str(table.now), SERVER, 1, "Cup", table.now, table.now + HOUR, **details)
    await start_event(table.database, event)
    return event


async def points(table):
    """Each name with its points and games, from first to last."""
    scores = await scores_of(table.database, await latest_event(table.database, SERVER))
    return [(total.name, total.points, total.games) for total in scores.table]


@given(st.lists(st.tuples(st.integers(0, 200), st.sampled_from([*UNITS])), max_size=3), st.data())
def test_a_length_is_the_sum_of_its_parts_if_that_is_in_range(parts, data):
    gap = data.draw(st.sampled_from(["", " ", "  "]))
    text = gap + gap.join(f"{count}{gap}{unit}" for count, unit in parts)
    length = sum(count * UNITS[unit] for count, unit in parts)
    if SHORTEST <= length <= LONGEST:
        assert parse_length(text) == parse_length(text.upper()) == length
    else:
        with pytest.raises(ValueError, match=r"length|too short"):
            parse_length(text)


@given(st.text("0123456789.,-+ \n\0emhdwsy٣²"))
def test_any_text_is_a_length_in_range_or_is_refused(text):
    try:
        length = parse_length(text)
    except ValueError:
        return
    assert SHORTEST <= length <= LONGEST and "-" not in text


def test_lengths_as_people_write_them():
    written = ["1m", "90 minutes", "1.5h", "1 day 12 hours", "2 weeks"]
    assert list(map(parse_length, written)) == [
        MINUTE,
        90 * MINUTE,
        90 * MINUTE,
        36 * HOUR,
        14 * DAY,
    ]
    for text in ("", "7", "30s", "0m", "-2h", "1 month", "91d", "1e3m", "9" * 5000 + "m"):
        with pytest.raises(ValueError, match=r"length|too short"):
            parse_length(text)


async def test_only_rated_games_of_its_server_board_and_time_count(table):
    early = await table.duel(X_WINS[:-1])
    await begin(table, board="3x3")
    await table.move(early, X_WINS[-1])
    await table.duel(X_WINS, place=HERE._replace(server=SERVER + 1))
    await table.duel(X_WINS, rated=False)
    await table.duel([0, 1], rules=BOARDS["4x4"])
    await table.play_out(level=Level.EASY)
    assert await points(table) == []
    await table.duel(X_WINS, o=CAT)
    await table.duel(DRAW, x=BEN, o=CAT)
    late = await table.duel(OTHER_WIN[:-1], x=BEN, o=CAT)
    table.now += HOUR
    await table.move(late, OTHER_WIN[-1])
    assert await points(table) == [("Ann", 2, 1), ("Ben", 1, 2), ("Cat", 1, 3)]


async def test_a_friend_counts_twice_and_the_same_moves_once(table):
    await begin(table)
    await table.duel(X_WINS)
    await table.duel([8 - cell for cell in X_WINS], o=CAT)
    assert (await points(table))[0] == ("Ann", 2, 1)
    await table.duel(OTHER_WIN)
    await table.duel(THIRD_WIN)
    assert (await points(table))[0] == ("Ann", 4, 2)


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
    await table.duel(X_WINS, o=CAT)
    assert ("Ann", 0, 3) in await points(table)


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


async def test_a_server_runs_one_event_at_a_time(table):
    first = Event("1", SERVER, 1, "Cup", table.now, table.now + HOUR)
    starts = (start_event(table.database, first._replace(id=key)) for key in "123")
    failures = await asyncio.gather(*starts, return_exceptions=True)
    assert sum(isinstance(failure, RefusedError) for failure in failures) == 2


async def test_an_ended_event_goes_to_its_own_shard_until_it_is_wound_up(table):
    event, database, own, other = await begin(table), table.database, Shards(2, [1]), Shards(2, [0])
    await table.duel(X_WINS)
    assert await claim_ended(database, own, table.now) == []
    table.now += HOUR + SECOND
    await begin(table)
    assert await claim_ended(database, other, table.now) == []
    claims = await asyncio.gather(*(claim_ended(database, own, table.now) for _ in range(3)))
    assert sorted(claims) == [[], [], [event]]
    await save_job_states(database, event := event._replace(handover=JobState.FAILED))
    assert await claim_ended(database, own, table.now + MINUTE) == [event]
    assert (await scores_of(database, event)).winners[0].name == "Ann"
    await save_job_states(database, event._replace(announcement=JobState.DONE))
    assert await claim_ended(database, own, table.now + 2 * MINUTE) == []


def test_a_picture_has_no_letters_that_its_font_lacks():
    names = ["Zoë Ψ Юля", "\U0001d400nn 🎮", "小明", "Ann 小明", "مريم", "🎮!"]
    assert [writable(name, "?") for name in names] == ["Zoë Ψ Юля", "Ann", "?", "?", "?", "?"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_longest_table_fits_a_message(language):
    event = Event("1", SERVER, 1, "*" * 64, 0, 10**13, role=10**19)
    scores = EventTable(event, [Total(str(10**19 + n), "*" * 32, 780, 30) for n in range(99)])
    tr = Translator(language, markdown=True)
    lines = reports.standings(tr, scores) + reports.own_place(tr, scores, str(10**19 + 98))
    assert len("\n".join(lines)) <= 2000


def test_skill_wins_events_and_hours_and_friends_do_not():
    by_points, by_wins = contests.winners(contests.Model(np.random.default_rng(1)), 20)
    assert sum(by_points[player] for player in range(contests.BEST)) >= 16
    cheats = [player for players in contests.CHEATS.values() for player in players]
    assert sum(by_points[player] for player in cheats) == 0
    assert sum(by_wins[player] for player in cheats) >= 16
