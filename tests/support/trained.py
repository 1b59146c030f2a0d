"""Weights that the tests share. Do not train them further."""

from dataclasses import replace
from functools import cache

import numpy as np

from learner import Brain, train_brain


@cache
def trained(board="3x3", games=20_000):
    return train_brain(board, games, seed=1)


def noise(variant, seed=0, spread=0.03):
    """A network with one favourite move everywhere, and no sense."""
    blank = variant.network().weights
    weights = np.random.default_rng(seed).normal(0, spread, len(blank))
    return variant.network(weights.astype(blank.dtype))


def noisy(board, seed=0, spread=0.03):
    blank = Brain.blank(board)
    return replace(blank, value=noise(blank.variant, seed, spread))
