"""The coach, on stored games. The people here are simulated."""

import json
import shutil
from pathlib import Path

from bot.features.coach import service as coaching
from bot.features.coach.store import load_tries
from bot.features.coach.text import advice_lines, verdict_lines
from bot.locales.translator import LANGUAGES, Translator
from bot.runtime.workers import run_here
from bot.training.network_runner import NetworkRunner
from learner.analysis import verdicts
from learner.analysis.coach import Count, Finding
from learner.analysis.practice import spelling
from learner.analysis.tactics import Skill
from learner.analysis.verdicts import Verdict, judge
from learner.game.notation import parse_game
from learner.game.rules import BOARDS, Position
from tests.support.careless import CARELESS, EVEN, Careless, as_stored, games_of, planted
from tests.support.table import BEN, X_WINS, forget, sqlite_only

SMALL = BOARDS["3x3"]
SAMPLE = Path(__file__).parents[3] / "samples" / "format-1.db"


async def store(table, name, player, count, rng, rules=SMALL, first=0):
    games = as_stored(games_of(player, rules, count, rng), name, first)
    await table.context.results.save(list(games))


def runner(table):
    return NetworkRunner(run_here, table.context.in_play)


async def advice_for(table, name, rules=SMALL):
    return await coaching.advise(table.database, runner(table), name, rules)


async def practise(table, correct, name=BEN.id):
    table.now += 1
    position, left = await coaching.next_exercise(table.database, run_here, name, SMALL)
    cell = next(c for c in position.legal_moves() if bool(judge(position, c).fault) != correct)
    await coaching.answer(table.database, run_here, name, position, cell, table.now)
    return position, left


async def test_a_blind_spot_stands_beside_everyone_else_and_then_mends(table, rng):
    await store(table, "pat", planted(Skill.DIAGONAL), 60, rng)
    await store(table, "pat", Careless(CARELESS), 3, rng, BOARDS["4x4"], first=100)
    alone = await advice_for(table, "pat")
    assert alone.games == 60 and not any(finding.others for finding in alone.findings)
    for name in ("ann", "zoe"):
        await store(table, name, Careless(EVEN), 30, rng)
    advice = await advice_for(table, "pat")
    (spot,) = [finding for finding in advice.findings if finding.blind_spot]
    assert spot.skill is Skill.DIAGONAL and spot.own.rate > 2 * spot.others.rate
    text = "\n".join(advice_lines(Translator(), advice, "Pat"))
    assert f"blind spot\nDiagonals you didn't block: {spot.own.missed} of {spot.own.of}" in text
    assert f"Everyone else: {spot.others.missed} of {spot.others.of}" in text
    assert len(text.splitlines()) == 3
    await store(table, "pat", Careless(EVEN), 60, rng, first=200)
    mended = await advice_for(table, "pat")
    text = "\n".join(advice_lines(Translator(), mended, "Pat"))
    assert "You have improved\nDiagonals" in text and "No blind spot" in text
    for language in LANGUAGES:
        assert "coach." not in "".join(advice_lines(Translator(language), mended, "Pat"))


@sqlite_only
async def test_it_reads_a_bounded_number_of_games_and_no_one_person_is_everyone(
    table, rng, monkeypatch
):
    monkeypatch.setattr(coaching, "OWN_GAMES", 20)
    monkeypatch.setattr(coaching, "CROWD_GAMES", 20)
    await store(table, "keen", Careless(dict.fromkeys(EVEN, 1)), 50, rng)
    await store(table, "zoe", Careless(EVEN), 10, rng)
    await store(table, "pat", Careless(EVEN), 30, rng)
    given = []

    def assess(own, others, network):
        given.extend([len(own), len(others)])
        return []

    monkeypatch.setattr(coaching, "assess", assess)
    await advice_for(table, "pat")
    assert given == [20, 20]


async def test_practice_goes_on_until_every_mistake_is_put_right(table, rng):
    await store(table, BEN.id, Careless(CARELESS), 8, rng)
    failed, total = await practise(table, correct=False)
    assert total > 3
    seen = [await practise(table, correct=True) for _ in range(total)]
    assert [left for _, left in seen] == list(range(total, 0, -1))
    assert len({spelling(position) for position, _ in seen}) == total
    assert spelling(seen[coaching.PAUSE][0]) == spelling(failed)
    again = [await practise(table, correct=True) for _ in range(total)]
    assert {left for _, left in again} == {0}
    assert len({spelling(position) for position, _ in again}) == total


@sqlite_only
async def test_a_mistake_made_again_is_practised_again_from_other_sides(table):
    await table.duel(X_WINS)
    lefts = [(await practise(table, correct=True))[1] for _ in range(3)]
    await table.duel(X_WINS)
    tries = [await practise(table, correct=False) for _ in range(20)]
    assert lefts == [2, 1, 0] and tries[0][1] == 2
    assert len({position for position, _ in tries}) > 2


async def test_an_old_practice_button_does_not_bring_a_deleted_person_back(table):
    await table.duel(X_WINS)
    position, _ = await practise(table, correct=False)
    assert await load_tries(table.database, BEN.id, SMALL)
    await forget(table.service, BEN)
    cell = position.legal_moves()[0]
    await coaching.answer(table.database, run_here, BEN.id, position, cell, table.now)
    assert not await load_tries(table.database, BEN.id, SMALL)
    assert await coaching.next_exercise(table.database, run_here, BEN.id, SMALL) is None


def test_a_verdict_says_why():
    def said(moves, cell):
        position = Position(SMALL, moves)
        return verdict_lines(Translator(), position, judge(position, cell))

    assert said([0, 4, 8], 1) == ["Right!", "It avoids the fork: two threats at once."]
    assert "You played top right. That allows a fork" in said([0, 4, 8], 2)[1]
    assert said([4, 1, 0], 8)[::2] == [
        "Right!",
        "Every move loses here against best play, so all you can do is hold out.",
    ]


@sqlite_only
async def test_a_move_that_avoids_the_fault_is_not_failed_on_an_estimate(table, monkeypatch):
    monkeypatch.setattr(verdicts, "BUDGET", 500)
    await table.duel(X_WINS)
    position = parse_game(BOARDS["connect4"], "443")
    for column in (1, 4):
        cell = position.cell_for(column)
        tried = await coaching.answer(table.database, run_here, BEN.id, position, cell, table.now)
        (stored,) = (await load_tries(table.database, BEN.id, position.rules)).values()
        assert tried.verdict is Verdict.UNSURE and stored.correct
        heading, why, *_ = verdict_lines(Translator(), position, tried)
        assert "cannot be sure" in heading and "avoids the fork" in why


@sqlite_only
async def test_the_moves_that_were_set_up_are_not_practised(table):
    await table.duel(X_WINS)
    async with table.database.transaction() as transaction:
        await transaction.execute("UPDATE games SET set_up = 2")
    assert (await practise(table, correct=True))[1] == 1


def test_the_worst_comes_first_and_it_says_how_many_more_games_it_needs():
    def said(games, *findings):
        return advice_lines(Translator(), coaching.Advice(SMALL, games, findings, True), "Pat")

    wins = Finding(Skill.WIN, Count(5, 6), None, blind_spot=False)
    forks = Finding(Skill.FORK, Count(5, 7), None, blind_spot=True)
    heading, first, second, _ = said(12, wins, forks)
    assert "worst first" in heading and "Wins" in first and "Forks" in second
    assert said(12, wins)[0].startswith("Play 8 more games")
    assert said(20, wins)[0] == "No blind spot stands out"


def test_the_command_reads_imported_games(tinkertoe, rng):
    games = games_of(planted(Skill.COLUMN), SMALL, 60, rng)
    lines = (
        {"id": game.id, "board": "3x3", "level": "medium", "x": game.x.id, "o": game.o.id}
        | {"moves": game.moves, "result": game.outcome.winner or "draw"}
        | {"ended": game.outcome.termination, "finished_at": "2026-01-01T10:00:00Z"}
        for game in as_stored(games, "1234")
    )
    tinkertoe("import", "-", stdin="\n".join(map(json.dumps, lines)))
    found = json.loads(tinkertoe("coach", "1234", "--json").stdout)
    (spot,) = found["blind_spots"]
    assert (found["games"], spot["kind"]) == (60, "column") and spot["of"] > spot["missed"] > 9
    assert "no finished games" in tinkertoe("coach", "1234", "--board", "4x4").stdout


def test_the_command_reads_games_that_the_first_format_stored(tinkertoe):
    tinkertoe.data.mkdir()
    shutil.copy(SAMPLE, tinkertoe.database)
    text = tinkertoe("coach", BEN.id, "--board", "3x3").stdout
    assert "Rows you didn't block: 1 of" in text and "more games" in text and ": 0 of" not in text
