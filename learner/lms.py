"""The linear model V(b) = w·x and the least mean squares (LMS) step."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
# A game's pattern weights, in the precision that it chooses.
Weights = NDArray[Any]
Indices = NDArray[np.int32]


def lms_step(weights: Vector, features: Vector, target: float, rate: float) -> None:
    """w ← w + η·(target − w·x)·x / |x|², in place: normalised LMS.

    Dividing by |x|² makes η the share of the error that one step removes, on any board.
    """
    error = target - float(weights @ features)
    weights += rate * error / (float(features @ features) or 1.0) * features


def plain_lms_step(weights: Vector, features: Vector, target: float, rate: float) -> None:
    """w ← w + η·(target − w·x)·x, as in the book. It overshoots once η·|x|² is over 1."""
    weights += rate * (target - float(weights @ features)) * features


def lms_step_sparse(weights: Vector, active: Indices, errors: Vector, rates: Vector) -> None:
    """The same rule for features that are 1 at `active` and 0 elsewhere, one example a row."""
    np.add.at(weights, active, rates * errors[:, None])
