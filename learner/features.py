"""The textbook's features: a bias and six counts of lines."""

from functools import lru_cache

from learner.board import Rules

Counts = tuple[int, int, int, int, int, int, int]


@lru_cache(maxsize=8192)
def line_counts(rules: Rules, mine: int, theirs: int) -> Counts:
    """x0 = 1, then mine and theirs of: lines one mark short, lines begun, and whole lines."""
    counts = [1, 0, 0, 0, 0, 0, 0]
    length = rules.line
    for line in rules.line_masks:
        my_part, their_part = line & mine, line & theirs
        if bool(my_part) == bool(their_part):
            continue
        missing = length - (my_part or their_part).bit_count()
        feature = 5 if missing == 0 else 1 if missing == 1 else 3
        counts[feature if my_part else feature + 1] += 1
    x0, x1, x2, x3, x4, x5, x6 = counts
    return x0, x1, x2, x3, x4, x5, x6
