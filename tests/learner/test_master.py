"""From nothing to unbeatable, and on to beating people."""

from dataclasses import replace

import pytest

from learner import variant_of
from learner.agents.levels import Brain, Level
from learner.game.match import blocker, evaluate, pick, play_match
from learner.game.notation import parse_position
from learner.game.rules import BOARDS, Position, Side
from learner.people.best_response import train_best_response
from learner.search.negamax import NODES, negamax
from tests.support.positions import can_be_beaten, every_position
from tests.support.trained import trained

THREE, FIVE, VANISHING = BOARDS["3x3"], BOARDS["5x5"], BOARDS["vanishing"]


@pytest.mark.parametrize("side", Side)
def test_no_line_beats_master_and_zeroing_its_weights_makes_it_lose(side):
    assert not can_be_beaten(THREE, trained().player(Level.MASTER).candidates, side)
    assert can_be_beaten(THREE, Brain.blank(THREE).player(Level.MASTER).candidates, side)


@pytest.mark.parametrize("name", ["4x4", "vanishing"])
def test_blank_weights_lose_and_have_counterexamples(name, rng):
    rules, variant = BOARDS[name], variant_of(name)
    assert evaluate(rules, Brain.blank(rules).player(Level.MASTER), blocker, 200, rng).lost > 0
    assert variant.verifier().verify(variant.network()).found > 0


def test_on_vanishing_master_converts_the_forced_win_against_every_defence():
    brain = trained(VANISHING, 60_000)
    assert set(brain.player(Level.MASTER).candidates(Position(VANISHING))) == {1, 3, 5, 7}
    waiting = [Position(VANISHING)]
    while waiting:
        position = waiting.pop()
        if position.outcome:
            assert position.outcome.winner is Side.X
        else:
            ours = position.turn is Side.X
            waiting += map(
                position.play,
                brain.player(Level.MASTER).candidates(position) if ours else position.legal_moves(),
            )


def likes_corners(position, rng):
    return pick([c for c in position.options() for _ in range(5 if c in (0, 2, 6, 8) else 1)], rng)


@pytest.mark.parametrize(("person", "least"), [(blocker, 0.55), (likes_corners, 0.5)])
def test_watching_people_lifts_its_wins_above_minimaxs(person, least, rng):
    before = trained()
    people, response = before.variant.opponent_model(), before.variant.network()
    for side, final, _ in play_match(THREE, before.player(Level.MASTER), person, 500, rng):
        for position, cell in zip(final.history(), final.moves, strict=False):
            if position.turn is not side:
                people.observe(position, cell)
    train_best_response(response, before.value, people, 25_000, rng)
    after = replace(before, response=response)
    scores = [
        evaluate(THREE, brain.player(Level.MASTER), person, 2000, rng) for brain in (before, after)
    ]
    assert scores[1].won > least > scores[0].won and scores[1].lost == 0
    corner, edge = (people.chances(Position(THREE, [4]))[cell] for cell in (0, 1))
    assert (corner > 2 * edge) == (person is likes_corners)


def test_medium_wins_and_blocks_but_can_be_forked_and_easy_loses_half(rng):
    brain = trained()
    assert brain.player(Level.MEDIUM).candidates(parse_position(THREE, "xx.oo....")) == [2]
    assert brain.player(Level.MEDIUM).candidates(parse_position(THREE, "x..oo...x")) == [5]
    assert can_be_beaten(THREE, brain.player(Level.MEDIUM).candidates, Side.O)
    assert 0.42 < evaluate(THREE, brain.player(Level.EASY), blocker, 2000, rng).lost < 0.58


@pytest.mark.parametrize("level", sorted(set(Level) - {Level.PUPIL}))
def test_every_choice_is_among_the_candidates(level, rng):
    brain = trained()
    for position in list(every_position(THREE).values())[::7]:
        if not position.outcome:
            assert brain.player(level)(position, rng) in brain.player(level).candidates(position)


def test_the_5x5_search_sees_a_chain_of_threats_and_keeps_to_its_nodes(rng, monkeypatch):
    blank, play = variant_of(FIVE).network(), Position.play
    assert negamax(blank, Position(FIVE, [11, 0, 12, 4]), 1) == {13: 2}
    finals = [final for _, final, _ in play_match(FIVE, blocker, blocker, 6, rng)]
    positions, nodes = [position for final in finals for position in final.history()[:-1]], []
    monkeypatch.setattr(Position, "play", lambda *move: nodes.append(0) or play(*move))
    for position in positions:
        nodes.clear()
        # A threat and its forced reply are one node.
        assert negamax(blank, position, 1) and len(nodes) < 2 * NODES + 100
