"""The textbook's features: a bias and six counts of lines."""

from functools import lru_cache

from learner.game.rules import Rules

Counts = tuple[int, int, int, int, int, int, int]

# What each of the seven weights, w0 to w6, is the worth of.
MEANINGS = (
    "bias",
    "my lines one mark short",
    "their lines one mark short",
    "my lines begun",
    "their lines begun",
    "my whole lines",
    "their whole lines",
)

# Where a line of mine is counted. One of theirs is counted in the next place.
ONE_SHORT, BEGUN, WHOLE = 1, 3, 5
# Where a line is counted if it is empty or has marks of both sides.
NOWHERE = 7


def _feature(line: int, mine: int, theirs: int) -> int:
    my_part, their_part = line & mine, line & theirs
    if bool(my_part) == bool(their_part):
        return NOWHERE
    missing = (line ^ my_part ^ their_part).bit_count()
    place = BEGUN
    if missing == 0:
        place = WHOLE
    elif missing == 1:
        place = ONE_SHORT
    return place if my_part else place + 1


def _counts(tally: list[int]) -> Counts:
    x0, x1, x2, x3, x4, x5, x6, _ = tally
    return x0, x1, x2, x3, x4, x5, x6


@lru_cache(maxsize=8192)
def line_counts(rules: Rules, mine: int, theirs: int) -> Counts:
    """x0 = 1, then mine and theirs of: lines one mark short, lines begun, and whole lines."""
    tally = [1, 0, 0, 0, 0, 0, 0, 0]
    for line in rules.line_masks:
        tally[_feature(line, mine, theirs)] += 1
    return _counts(tally)


@lru_cache(maxsize=2048)
def counts_after_each(rules: Rules, mine: int, theirs: int, cells: tuple[int, ...]) -> list[Counts]:
    """`line_counts` with my mark on each of `cells`. Only the lines through a cell change."""
    now = line_counts(rules, mine, theirs)
    tallies = {cell: [*now, 0] for cell in cells}
    for mask, line in zip(rules.line_masks, rules.lines, strict=True):
        empty = mask & ~(mine | theirs)
        # Any one of its empty cells changes a line in the same way, so it tries the lowest.
        before = _feature(mask, mine, theirs)
        after = _feature(mask, mine | (empty & -empty), theirs)
        if before == after:
            continue
        for cell in line:
            if cell in tallies:
                tallies[cell][before] -= 1
                tallies[cell][after] += 1
    return [_counts(tally) for tally in tallies.values()]
