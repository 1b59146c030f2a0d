"""Tuples of cells for a game's n-tuple network. More fit better, but cost time."""

from itertools import combinations

from learner.game.rules import Rules


def unions(rules: Rules, count: int) -> list[set[int]]:
    """The cells of every `count` lines."""
    return [set().union(*lines) for lines in combinations(rules.lines, count)]


def lines_and_pairs(rules: Rules) -> list[set[int]]:
    return unions(rules, 1) + unions(rules, 2)


def lines_and_crossings(rules: Rules) -> list[set[int]]:
    """Each line, and each two lines that share a cell."""
    return [shape for shape in lines_and_pairs(rules) if len(shape) < 2 * rules.line]
