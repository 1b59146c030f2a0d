"""The least mean squares (LMS) rule, which trains every learner here. Start reading here.

A board b is described by features x, and valued by a linear function, V(b) = w·x. Given a training
value for b, each weight moves so as to shrink the squared error:

    wi ← wi + η · (Vtrain(b) − V(b)) · xi

The learners differ in their features, and in where Vtrain comes from. `textbook/classic.py` is the
simplest of them.
"""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
# A network's weights, in the precision that it chooses.
Weights = NDArray[Any]
Indices = NDArray[np.int32]
Number = TypeVar("Number", float, Vector)


def correction(target: Number, estimate: Number, rate: Number, norm: float = 1.0) -> Number:
    """η · (Vtrain − V): what a weight gains for each unit of its feature.

    With a `norm` of |x|², this is normalised LMS, and η is the share of the error that a step
    removes. Without, a step overshoots once η·|x|² is over 1.
    """
    return rate * (target - estimate) / norm


def lms_step(
    weights: Vector, x: Vector, target: float, rate: float, normalised: bool = True
) -> None:
    """Moves w·x toward the target, by changing the weights in place."""
    norm = (float(x @ x) or 1.0) if normalised else 1.0
    weights += correction(target, float(weights @ x), rate, norm) * x


def lms_step_sparse(weights: Vector, active: Indices, targets: Vector, rates: Vector) -> None:
    """The same for features that are 1 at `active` and 0 elsewhere, one example a row."""
    estimates = weights[active].sum(axis=1, keepdims=True)
    np.add.at(weights, active, correction(targets[:, None], estimates, rates))
