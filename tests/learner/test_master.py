"""From nothing to unbeatable, and on to beating people."""

from functools import cache, partial

import pytest

from learner import habits, train_brain
from learner.audit import Auditor
from learner.brain import Brain, Level
from learner.game.match import blocker, evaluate, pick, play_match
from learner.game.notation import parse_position
from learner.game.rules import BOARDS, Position, Side
from learner.measure import MOST_POINTS, extend_curve
from learner.patterns import blank_weights
from learner.schedule import REHEARSALS_PER_GAME, rounds
from learner.search.negamax import NODES, Search
from learner.training import rehearse, train_round
from tests.support.positions import can_be_beaten, every_position

THREE, FIVE, VANISHING = BOARDS["3x3"], BOARDS["5x5"], BOARDS["vanishing"]


@cache
def trained(rules, games):
    return train_brain(rules, games, seed=1)


@pytest.mark.parametrize("side", Side)
def test_no_line_beats_master_and_zeroing_its_weights_makes_it_lose(side):
    assert not can_be_beaten(THREE, partial(trained(THREE, 20_000).candidates, Level.MASTER), side)
    assert can_be_beaten(THREE, partial(Brain.blank(THREE).candidates, Level.MASTER), side)


@pytest.mark.parametrize("name", ["4x4", "vanishing"])
def test_blank_weights_lose_and_fail_the_audit(name, rng):
    rules = BOARDS[name]
    assert evaluate(rules, Brain.blank(rules).player(Level.MASTER), blocker, 200, rng).lost > 0
    assert Auditor(rules).audit(blank_weights(rules)).holes > 0


def test_4x4_passes_its_audit_and_then_never_loses(rng):
    rules = BOARDS["4x4"]
    assert (
        evaluate(rules, trained(rules, 150_000).player(Level.MASTER), blocker, 3000, rng).lost == 0
    )


def test_on_vanishing_master_converts_the_forced_win_against_every_defence():
    brain = trained(VANISHING, 60_000)
    assert set(brain.candidates(Level.MASTER, Position(VANISHING))) == {1, 3, 5, 7}
    waiting = [Position(VANISHING)]
    while waiting:
        position = waiting.pop()
        if position.outcome:
            assert position.outcome.winner is Side.X
        else:
            ours = position.turn is Side.X
            waiting += map(
                position.play,
                brain.candidates(Level.MASTER, position) if ours else position.legal_moves(),
            )


def likes_corners(position, rng):
    return pick([c for c in position.options() for _ in range(5 if c in (0, 2, 6, 8) else 1)], rng)


@pytest.mark.parametrize(("person", "least"), [(blocker, 0.55), (likes_corners, 0.5)])
def test_watching_people_lifts_its_wins_above_minimaxs(person, least, rng):
    before = trained(THREE, 20_000)
    people, appeal = habits.blank_habits(), blank_weights(THREE)
    for side, final, _ in play_match(THREE, before.player(Level.MASTER), person, 500, rng):
        for position, cell in zip(final.history(), final.moves, strict=False):
            if position.turn is not side:
                habits.observe(people, position, cell)
    rehearse(THREE, before.safe, appeal, people, 500 * REHEARSALS_PER_GAME, rng)
    after = Brain(before.classic, before.safe, appeal)
    scores = [
        evaluate(THREE, brain.player(Level.MASTER), person, 4000, rng) for brain in (before, after)
    ]
    assert scores[1].won > least > scores[0].won and scores[1].lost == 0
    corner, edge = (
        habits.move_chances(people, Position.after(THREE, [4]))[cell] for cell in (0, 1)
    )
    assert (corner > 2 * edge) == (person is likes_corners)


def test_medium_wins_and_blocks_but_can_be_forked_and_easy_loses_half(rng):
    brain = trained(THREE, 20_000)
    assert brain.candidates(Level.MEDIUM, parse_position(THREE, "xx.oo....")) == [2]
    assert brain.candidates(Level.MEDIUM, parse_position(THREE, "x..oo...x")) == [5]
    assert can_be_beaten(THREE, partial(brain.candidates, Level.MEDIUM), Side.O)
    assert 0.42 < evaluate(THREE, brain.player(Level.EASY), blocker, 2000, rng).lost < 0.58


@pytest.mark.parametrize("level", Level)
def test_every_choice_is_among_the_candidates(level, rng):
    brain = trained(THREE, 20_000)
    for position in every_position(THREE).values():
        if not position.outcome:
            assert brain.choose(level, position, rng) in brain.candidates(level, position)


def test_the_5x5_search_sees_a_chain_of_threats_and_keeps_to_its_nodes(rng):
    position = Position.after(FIVE, [11, 0, 12, 4])
    assert Search(blank_weights(FIVE)).move_values(position) == {13: 2}
    for _, final, _ in play_match(FIVE, blocker, blocker, 10, rng):
        for position in final.history()[:-1]:
            search = Search(blank_weights(FIVE))
            assert search.move_values(position) and -100 < search.nodes_left <= NODES


@pytest.mark.parametrize("games", [1, 7, 20_000, 123_456, 10**8])
def test_rounds_add_up(games):
    assert sum(rounds(THREE, 0, games)) == games and len(list(rounds(THREE, 0, games))) < 40


def test_a_round_plays_exactly_its_games(rng):
    played = []
    train_round(
        THREE,
        blank_weights(THREE),
        0,
        4321,
        rng,
        lost_games=[(0, 1, 4, 8, 6, 3, 2)],
        progress=played.append,
    )
    assert sum(played) == 4321


def test_a_curve_stays_bounded_and_keeps_its_ends():
    curve = []
    for games in range(0, 10**6, 1000):
        curve = extend_curve(curve, (games, {}))
    assert len(curve) == MOST_POINTS and [curve[i][0] for i in (0, 1, -1)] == [0, 1000, 999_000]
