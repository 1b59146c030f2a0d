"""The model of one person."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learner.agents.levels import Brain, Level
from learner.game.match import blocker, play_match, random_player
from learner.game.rules import BOARDS, Position, Side
from learner.game.zobrist import keys_after
from learner.people import opponent_model
from learner.people.best_response import train_best_response
from learner.people.player_model import MOST_BOARDS, PlayerModel, ReplyKind, UsualReply
from tests.support import exact, regulars
from tests.support.positions import can_be_beaten, positions
from tests.support.trained import noise
from tests.support.trained import trained as shared

THREE = BOARDS["3x3"]
START = Position(THREE)
CORNERS, EDGES, CENTRE = {0, 2, 6, 8}, {1, 3, 5, 7}, {4}
# The bot, as X, opens in the centre. An edge loses; a corner holds.
FALLS = Position(THREE, [4, 1, 0, 8, 6, 3, 2])
HOLDS = Position(THREE, [4, 0, 8, 2, 1, 7, 3, 5, 6])
DRAWN = Position(THREE, [0, 4, 1, 2, 6, 3, 5, 8, 7])


@cache
def trained():
    """Never loses, and knows that people take wins and block."""
    brain = shared()
    people, response = brain.variant.opponent_model(), brain.variant.network()
    people.vector[: opponent_model.CELL_KIND] = 1
    people.vector[opponent_model.SIZE :][: opponent_model.CELL_KIND] = 10_000  # examples
    train_best_response(response, brain.value, people, 20_000, np.random.default_rng(1))
    return replace(brain, response=response)


def learn(memory, brain, final, side):
    memory.learn(brain.value, brain.response, final, side)


def after(*finals, brain=None):
    memory = PlayerModel()
    for final in finals:
        learn(memory, brain or trained(), final, Side.X)
    return memory


def favourites(memory, position=START, brain=None):
    chances = exact.master(brain or trained(), memory.adjust)(position)
    return {cell for cell, chance in chances.items() if chance == max(chances.values())}


def test_it_returns_to_a_trap_that_works_and_drops_it_once_they_have_learned():
    assert favourites(PlayerModel()) == CORNERS
    assert favourites(after(FALLS, FALLS)) == CENTRE
    assert favourites(after(FALLS, HOLDS)) == CORNERS
    # One good day does not outweigh a habit, but three do, however old the habit.
    assert favourites(after(*[FALLS] * 50, HOLDS)) == CENTRE
    assert favourites(after(*[FALLS] * 50, *[HOLDS] * 3)) == CORNERS


@pytest.mark.parametrize("rules", BOARDS.values(), ids=BOARDS)
def test_on_every_board_it_opens_again_as_in_a_game_that_it_won_twice(rules, rng):
    brain, games = Brain.blank(rules), play_match(rules, blocker, random_player, 100, rng)
    won = next(final for side, final, outcome in games if outcome.winner is side is Side.X)
    images = {image[won.moves[0]] for image in rules.symmetries}
    assert favourites(after(won, won, brain=brain), Position(rules), brain) == images


def test_it_tries_what_they_have_not_met_even_before_it_knows_people():
    naive = shared()
    assert favourites(after(HOLDS, brain=naive), brain=naive) == CORNERS | EDGES


def test_an_opening_keeps_the_worth_of_the_traps_that_are_left_in_it():
    untried = trained().response.values(Position(THREE, DRAWN.moves[:2]), [8])[0]
    opening = UsualReply(*after(DRAWN).replies[keys_after(START, [0])[0]])
    assert opening.value >= untried > 0.2


def test_a_resignation_is_valued_by_the_board():
    at_once, forked = (Position(THREE, FALLS.moves[:plies]) for plies in (1, 5))
    assert not after(at_once).replies and not after(START).replies
    assert favourites(after(forked, forked)) == CENTRE


def test_one_game_hardly_changes_what_it_expects_of_them():
    general = trained().response.values(START, [4])[0]
    once, twice = (after(*[FALLS] * n).adjust(START, [4], [general])[0] for n in (1, 2))
    assert once - general < 0.2 * (1 - general) and twice - general > 0.4 * (1 - general)


def test_trust_follows_what_the_person_does():
    stubborn, unknown, quick = (
        after(FALLS, *next_game).trusts[ReplyKind.LOST_ONCE].value
        for next_game in ([FALLS], [], [HOLDS])
    )
    assert stubborn > unknown > quick


def test_it_threatens_someone_who_misses_blocks_even_on_boards_that_they_have_not_met():
    missed = [Position(THREE, line) for line in ([0, 4, 1, 8, 2], [0, 4, 2, 8, 1])]
    unmet, threat, quiet = Position(THREE, [4, 0]), 1, 8

    def edge(memory):
        with_threat, without = memory.adjust(unmet, [threat, quiet], [0.3, 0.3])
        return with_threat - without

    assert edge(after(*missed)) > 0.2 and edge(PlayerModel()) == 0
    # A best response that expects slips is too hopeful about someone who makes none.
    hopeful = replace(
        trained(), response=trained().variant.network(trained().response.weights + 0.01)
    )
    assert edge(after(DRAWN, brain=hopeful)) < 0


def test_it_wins_more_from_regulars_than_minimax_or_itself_without_a_memory(rng):
    seeds = [(1, number) for number in range(12)]
    wins = regulars.against_regulars(trained(), THREE, exact.PEOPLE["blocker"], seeds, rng)
    assert wins["every_trap"] >= wins["memory"] > 1.2 * max(wins["minimax"], wins["memory_off"])


@pytest.mark.parametrize("side", Side)
def test_nobody_can_teach_it_to_lose(side, rng):
    memory = PlayerModel()
    for its, final, _ in play_match(THREE, random_player, random_player, 300, rng):
        learn(memory, trained(), final, its)
    assert not can_be_beaten(THREE, partial(favourites, memory), side)


@settings(max_examples=30)
@given(positions(over=False))
def test_a_stranger_gets_the_very_same_moves(position):
    brain = Brain.blank(position.rules)
    brain = replace(brain, response=noise(brain.variant))
    moves = [
        brain.player(Level.MASTER, budget=0, adjust=adjust)(position, np.random.default_rng(1))
        for adjust in (None, PlayerModel().adjust)
    ]
    assert moves[0] == moves[1]


@settings(max_examples=30)
@given(positions(), st.sampled_from(Side))
def test_any_game_on_any_board_is_remembered_and_packed(final, side):
    memory, brain = PlayerModel(), Brain.blank(final.rules)
    for _ in range(2):
        learn(memory, brain, final, side)
    assert all(-1 <= value <= 1 for _, _, value, _, _ in memory.replies.values())
    unpacked = PlayerModel.from_bytes(memory.to_bytes())
    assert list(unpacked.replies) == list(memory.replies)
    assert unpacked.to_bytes() == memory.to_bytes()


def test_it_stays_bounded_and_keeps_the_latest(rng):
    rules, memory = BOARDS["4x4"], PlayerModel()
    brain = Brain.blank(rules)
    for _, final, _ in play_match(rules, blocker, blocker, 120, rng):
        learn(memory, brain, final, Side.X)
    assert len(memory.replies) == MOST_BOARDS and len(memory.to_bytes()) < 3200
    assert keys_after(final.history()[6], [final.moves[6]])[0] in memory.replies


@pytest.mark.parametrize("length", [0, 31, 33])
def test_a_cut_memory_is_refused(length):
    with pytest.raises(ValueError, match="bytes long"):
        PlayerModel.from_bytes(bytes(length))
