"""A smoothed curve claims nothing that was not measured."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.pictures.curves import smooth


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.dictionaries(st.integers(0, 800), st.integers(0, 400), min_size=2, max_size=8))
def test_it_meets_every_point_and_stays_between_neighbours(heights):
    spots = sorted(heights.items())
    line = smooth(spots)
    for (x0, y0), (x1, y1) in pairwise(spots):
        between = [y for x, y in line if x0 <= x <= x1]
        assert len(between) > 2 and (between[0], between[-1]) == pytest.approx((y0, y1))
        assert (min(between), max(between)) == pytest.approx(sorted((y0, y1)))
