"""Games that `master` loses to a solver, and whether they could be won again."""

from collections import deque

from learner import Level, Position
from learner.search.square_prover import SquareProver


def find_losses(brain, count):
    """The first lines that beat `master`, when every sound move is tried against it."""
    master, prover, start = (
        brain.player(Level.MASTER),
        SquareProver(),
        Position(brain.variant.rules),
    )
    waiting, seen, losses = deque([start, *map(start.play, start.options())]), set(), []
    while waiting and len(losses) < count:
        position = waiting.popleft()
        key = position.canonical()
        if position.outcome or key in seen:
            continue
        seen.add(key)
        if prover.can_win(position):
            continue
        for after in map(position.play, master.candidates(position)):
            if prover.can_win(after):
                losses.append(_played_out(after, master, prover))
            elif not after.outcome:
                waiting += map(after.play, after.options())
    return losses[:count]


def _played_out(position, master, prover):
    while not position.winning_cells():
        position = next(
            after
            for after in map(position.play, position.options())
            if _losing_moves(after, prover) == set(after.options())
        )
        position = position.play(master.candidates(position)[0])
    return position.play(position.options()[0]).moves


def _losing_moves(position, prover):
    return {cell for cell in position.options() if prover.can_win(position.play(cell))}


def _losers_turns(rules, line):
    history = Position(rules, line).history()
    return [(history[ply], line[ply]) for ply in range(len(line) % 2, len(line), 2)]


def _images(rules, line):
    return [[image[cell] for cell in line] for image in rules.symmetries]


def can_win_again(brain, line):
    """Whether `master` might make each of its moves again, in the line or in a mirror image."""
    master, rules = brain.player(Level.MASTER), brain.variant.rules
    return any(
        all(cell in master.candidates(position) for position, cell in _losers_turns(rules, image))
        for image in _images(rules, line)
    )


def can_blunder_again(brain, line, prover):
    """Whether it might throw the game away on any of the line's boards, however it got there."""
    master, rules = brain.player(Level.MASTER), brain.variant.rules
    for image in _images(rules, line):
        for position, _ in _losers_turns(rules, image):
            blunders = (prover.can_win(position.play(c)) for c in master.candidates(position))
            if any(blunders) and _losing_moves(position, prover) != set(position.options()):
                return True
    return False
