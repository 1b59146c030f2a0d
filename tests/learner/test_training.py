"""The parts of training and search whose loss the rest would cover for."""

from dataclasses import replace

import numpy as np
import pytest

from learner import BOARDS, Brain, Level, Position, Rules, blocker, variant_of
from learner.audit import EveryState, adversary_for
from learner.definition import Adversary, Audit, Practice
from learner.game.match import play_match
from learner.habits import blank_habits
from learner.pattern_variant import PatternVariant
from learner.patterns import active_slots, blank_weights, move_values
from learner.search.negamax import WIDTH, Search
from learner.search.solver import Solver
from tests.support.small_game import WIDE, defined

THREE, FIVE = BOARDS["3x3"], BOARDS["5x5"]


class Blind(Adversary):
    """Finds nothing, so that no repair does a drill's work."""

    @staticmethod
    def check_limits(variant):
        pass

    def audit(self, safe):
        return Audit(0, [])


# Its one pattern is so large that practice on other lines teaches nothing about this one.
UNAUDITED = replace(
    WIDE,
    name="unaudited",
    rules=Rules(4, 4, columns=5),
    shapes=lambda _: [{5 * row + column for row in range(4) for column in (1, 2, 3)}],
    adversary=Blind,
)
# O's fourth move, 16, lets X play 7 and threaten both ends of the row.
LOST_GAME = (6, 0, 8, 19, 11, 4, 13, 16, 7, 5, 9)


@pytest.mark.parametrize("drill", ["lost_games", "findings"])
def test_a_drill_teaches_that_the_losing_move_loses(drill):
    def value_after(**drills):
        draft = UNAUDITED.blank_weights()
        UNAUDITED.train_round(draft, Practice(0, 1000, draft, **drills), np.random.default_rng(0))
        before = Position.after(UNAUDITED.rules, LOST_GAME[:7])
        return UNAUDITED.move_values(draft, before, [LOST_GAME[7]])[0]

    with defined(UNAUDITED):
        assert value_after(**{drill: [LOST_GAME] * 20}) < -0.5 < -0.1 < value_after()


def test_training_against_an_opponent_meets_that_opponent(rng):
    met = []

    def opponent(position, rng):
        met.append(position)
        return blocker(position, rng)

    draft = blank_weights(THREE)
    variant_of(THREE).train_round(draft, Practice(0, 100, draft, opponent=opponent), rng)
    assert len(met) > 200


def test_weights_with_more_holes_than_those_in_play_do_not_pass():
    def verdict(holes_in_play):
        draft = blank_weights(THREE)
        practice = Practice(0, 20, draft, holes_in_play)
        return variant_of(THREE).train_round(draft, practice, np.random.default_rng(0))

    first = verdict(None)
    assert first.passed and not first.strong
    assert verdict(first.holes).passed and not verdict(first.holes - 1).passed
    assert adversary_for(THREE).audit(first.candidate).holes == first.holes


def test_a_round_offers_its_best_weights_and_not_its_last(rng):
    audited = []

    class EverWorse(Blind):
        def audit(self, safe):
            audited.append(safe.copy())
            return Audit(len(audited), [(0, 1)])

    with defined(replace(WIDE, adversary=EverWorse)) as variant:
        draft = variant.blank_weights()
        verdict = variant.train_round(draft, Practice(0, 200, draft), rng)
    assert len(audited) > 2 and verdict.holes == 1
    assert np.array_equal(verdict.candidate, audited[0])


def test_weights_that_have_trained_long_take_smaller_steps():
    def change(trained):
        draft = variant.blank_weights()
        variant.train_round(draft, Practice(trained, 1, draft), np.random.default_rng(0))
        return np.abs(draft).sum()

    with defined(replace(WIDE, adversary=Blind)) as variant:
        assert 0 < change(10**6) < change(0) / 3


def test_rehearsal_plays_only_admitted_moves():
    variant, start = variant_of(THREE), Position(THREE)
    safe, appeal = blank_weights(THREE), blank_weights(THREE)
    safe[np.setdiff1d(active_slots(start, [4]), active_slots(start, [0, 1]))] = 1
    assert variant.admitted_moves(safe, start) == [4]
    free = appeal.copy()
    for weights, admitting in ((appeal, safe), (free, blank_weights(THREE))):
        variant.rehearse(admitting, weights, blank_habits(), 1, np.random.default_rng(0))
    assert not np.array_equal(appeal, free)


def test_a_win_that_goes_in_circles_is_a_hole():
    """These values never give a win away, but see no reason to hurry."""
    variant = variant_of(BOARDS["vanishing"])
    solver = Solver(variant.rules, budget=0)

    class Unhurried(PatternVariant):
        def move_values(self, weights, position, cells):
            return np.array([solver.move_value(position, cell) for cell in cells])

    assert EveryState(Unhurried(**vars(variant))).audit(None).holes > 0


def test_the_search_follows_the_learned_values(rng):
    """Nothing is forced in the first three moves, so the values alone decide."""
    weights = rng.normal(0, 0.02, len(blank_weights(FIVE)))

    def searched(position, depth):
        cells = position.legal_moves()
        ranked = sorted(zip(move_values(weights, position, cells), cells, strict=True))
        if not depth:
            return {cell: value for value, cell in ranked[-1:]}
        return {
            cell: (value - max(searched(position.play(cell), depth - 1).values())) / 2
            for value, cell in ranked[-WIDTH:]
        }

    assert Search(weights).move_values(Position(FIVE)) == pytest.approx(searched(Position(FIVE), 2))


def test_only_master_searches_and_only_with_effort():
    variant, position = variant_of(FIVE), Position.after(FIVE, [11, 0, 12, 4])
    blank = variant.blank_weights()
    assert variant.admitted_moves(blank, position) == [13]
    assert variant.admitted_moves(blank, position, effort=0) == position.legal_moves()
    assert variant.admitted_moves(blank, position, Level.HARD) == position.legal_moves()


def test_an_audit_of_openings_still_follows_a_lost_game_to_its_end(rng):
    blank = Brain.blank(FIVE)
    games = play_match(FIVE, blank.player(Level.MEDIUM), blocker, 40, rng)
    lost = [
        final.moves
        for side, final, outcome in games
        if outcome.winner is side.other and len(final.moves) > 14
    ]
    findings = adversary_for(FIVE, lost).audit(blank.safe).findings
    assert any(line[:8] == game[:8] for line in findings for game in lost)


def test_hard_takes_care_more_often_than_medium_and_less_than_master(rng):
    brain, start = Brain.blank(THREE), Position(THREE)
    medium, hard, master = (
        np.mean([brain.shortlist(level, start, rng).careful for _ in range(300)])
        for level in (Level.MEDIUM, Level.HARD, Level.MASTER)
    )
    assert medium + 0.15 < hard < master - 0.1
