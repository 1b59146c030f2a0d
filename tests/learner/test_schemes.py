"""If this fails, stored weights would be misread: make a new scheme, and migrate."""

import numpy as np
import pytest

from learner import BOARDS, Position, variant_of


def test_what_connect_fours_weights_mean_has_not_changed():
    rules = BOARDS["connect4"]
    variant, position = variant_of(rules), Position.from_numbers(rules, [3, 3, 4, 2, 2, 0, 6])
    found = {}
    for scheme, blank, values in (
        (variant.scheme, variant.blank_weights(), variant.move_values),
        (variant.appeal_scheme, variant.blank_appeal(), variant.appeal_values),
    ):
        weights = (np.sin(np.arange(len(blank))) / 50).astype(blank.dtype)
        found[scheme] = len(blank), float(values(weights, position, position.legal_moves()).sum())
    assert found == {
        "connect4-1": (1992804, pytest.approx(-5.90221, abs=1e-4)),
        "connect4-lines-1": (11836, pytest.approx(-0.48945, abs=1e-4)),
    }
