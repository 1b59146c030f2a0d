"""Shares of games won, computed over the whole game tree rather than sampled. For small boards."""

from functools import cache

from learner.game.rules import Position, Side
from learner.search.solver import Solver

HABIT = 4


def evenly(cells):
    return dict.fromkeys(cells, 1 / len(cells))


def per_board(function):
    """Works out a function of a position once for each board, whatever the order of its marks."""
    known = {}

    def cached(position):
        if (board := (position.rules.cells, position.mine, position.theirs)) not in known:
            known[board] = function(position)
        return known[board]

    return cached


def blocker(likes=None):
    """Wins or blocks; or else is `HABIT` times as fond of cells on `likes` sides of the board."""

    def chances(position):
        size = position.rules.size
        weights = {
            cell: HABIT if likes == sum(i in (0, size - 1) for i in divmod(cell, size)) else 1
            for cell in position.options()
        }
        return {cell: weight / sum(weights.values()) for cell, weight in weights.items()}

    return chances


PEOPLE = {"blocker": blocker(), "corners": blocker(likes=2), "edges": blocker(likes=1)}


def minimax(rules):
    solver = Solver(rules, 10**9)

    def chances(position):
        values = {cell: solver.move_value(position, cell) for cell in position.legal_moves()}
        return evenly([cell for cell, value in values.items() if value == max(values.values())])

    return per_board(chances)


def master(brain, adjust=None):
    return brain.player("master", budget=0, adjust=adjust).chances


def sampler(chances):
    def play(position, rng):
        roll = rng.random()
        for cell, chance in chances(position).items():
            if (roll := roll - chance) < 0:
                return cell
        return cell

    return play


@cache
def _images(rules):
    """For each symmetry, the image of every set of cells."""
    tables = []
    for image in rules.symmetries:
        table = [0]
        for cell in range(rules.cells):
            table += [mask | 1 << image[cell] for mask in table]
        tables.append(table)
    return tables


def _key(position):
    return min(
        table[position.mine] << 16 | table[position.theirs] for table in _images(position.rules)
    )


@per_board
def _children(position):
    """The key and the position that each move leads to."""
    children = {cell: position.play(cell) for cell in position.legal_moves()}
    return {cell: (_key(child), child) for cell, child in children.items()}


def share_won(rules, player, opponent):
    """On 3x3, the mean of playing X and O. Both players must treat mirror images alike."""

    def value(key, position, side, known):
        if position.outcome:
            return position.outcome.winner is side
        if key not in known:
            chances = (player if position.turn is side else opponent)(position)
            children = _children(position)
            known[key] = sum(p * value(*children[c], side, known) for c, p in chances.items() if p)
        return known[key]

    return sum(value(0, Position(rules), side, {}) for side in Side) / 2


def losing_positions(rules, candidates):
    """Over every move that `candidates` might make, as X and O. Shares no code with verifiers."""
    found = 0
    for side in Side:
        seen, waiting = set(), [Position(rules)]
        while waiting:
            position = waiting.pop()
            if position.outcome:
                found += position.outcome.winner is side.other
            elif (
                not all(line & position.marks(side) for line in rules.line_masks)
                and (key := _key(position)) not in seen
            ):
                seen.add(key)
                waiting += map(
                    position.play,
                    candidates(position) if position.turn is side else position.legal_moves(),
                )
    return found
