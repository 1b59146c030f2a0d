"""Positions for tests: all of a small board's, or ones that hypothesis draws."""

from functools import cache

import numpy as np
from hypothesis import strategies as st

from learner.game.rules import BOARDS, Position, Rules
from learner.variants import VARIANTS

PATTERN_BOARDS = {variant.name: rules for rules, variant in VARIANTS.items() if variant.verifier}

named_rules = st.sampled_from(list(BOARDS.values()))
square_rules = st.integers(3, 9).flatmap(
    lambda size: st.builds(Rules, st.just(size), st.integers(2, size))
)
any_rules = named_rules | square_rules


@st.composite
def positions(draw, rules=named_rules, over=True):
    position = Position(draw(rules))
    for choice in draw(st.lists(st.integers(0, 80), max_size=30)):
        if legal := position.legal_moves():
            after = position.play(legal[choice % len(legal)])
            position = after if over or not after.outcome else position
    return position


@cache
def every_position(rules):
    found, waiting = {}, [Position(rules)]
    while waiting:
        if str(position := waiting.pop()) not in found:
            found[str(position)] = position
            waiting += map(position.play, position.legal_moves())
    return found


def can_be_beaten(rules, moves_of, side):
    """Tries every line against every move of `moves_of`. Shares no code with audits."""
    seen, waiting = set(), [Position(rules)]
    while waiting:
        position = waiting.pop()
        if position.outcome and position.outcome.winner is side.other:
            return True
        if not position.outcome and (position.mine, position.theirs) not in seen:
            seen.add((position.mine, position.theirs))
            waiting += map(
                position.play,
                moves_of(position) if position.turn is side else position.legal_moves(),
            )
    return False


def look(position):
    """The same for every turn and mirror image."""
    grid = np.array(list(str(position))).reshape(position.rules.rows, -1)
    turns = [grid] if position.rules.gravity else [np.rot90(grid, n) for n in range(4)]
    return position.rules, min(str(image) for turn in turns for image in (turn, np.fliplr(turn)))
