"""Games that `master` loses to a solver, and whether they could be won again."""

from learner import Level, Position, Side
from learner.game.match import pick
from learner.search.square_prover import SquareProver


def find_losses(brain, count, rng, most_games=10**9):
    """Different games in which a solver beats `master`. It is safe, and otherwise sets traps."""
    rules, master, prover = brain.variant.rules, brain.player(Level.MASTER), SquareProver()

    def is_lost(position):
        return all(prover.can_win(position.play(cell)) for cell in position.options())

    def solver(position):
        after = {cell: position.play(cell) for cell in position.options()}
        if position.winning_cells():
            return pick(list(after), rng)
        if prover.can_win(position):
            return pick([cell for cell in after if is_lost(after[cell])], rng)
        safe = [cell for cell in after if not prover.can_win(after[cell])]
        traps = [cell for cell in safe if may_blunder(after[cell])]
        return pick(traps or safe or list(after), rng)

    def may_blunder(position):
        if position.outcome:
            return False
        return any(prover.can_win(position.play(cell)) for cell in master.candidates(position))

    losses, games = {}, 0
    while len(losses) < count and games < most_games:
        position, side = Position(rules), list(Side)[games % 2]
        while not position.outcome:
            cell = master(position, rng) if position.turn is side else solver(position)
            position = position.play(cell)
        games += 1
        if position.outcome.winner is side.other:
            losses[rules.canonical(position.moves)] = position.moves
    return list(losses.values()), games


def losers_turns(rules, line):
    history = Position(rules, line).history()
    return [(history[ply], line[ply]) for ply in range(len(line) % 2, len(line), 2)]


def can_win_again(brain, line):
    """Whether `master` might make each of its moves again."""
    master = brain.player(Level.MASTER)
    turns = losers_turns(brain.variant.rules, line)
    return all(cell in master.candidates(position) for position, cell in turns)


def can_blunder_again(brain, line, prover):
    """Whether it might throw away the game on any of the line's boards, however it got there."""
    master = brain.player(Level.MASTER)
    for position, _ in losers_turns(brain.variant.rules, line):
        losing = {cell for cell in position.options() if prover.can_win(position.play(cell))}
        if losing != set(position.options()) and losing & set(master.candidates(position)):
            return True
    return False
