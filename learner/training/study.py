"""LMS steps on the boards of people's games, with the target that self-play has:

    Vtrain(b) = −γ · (the value of the best reply; 1 if it wins, 0 if the board is full)

People choose the boards, but never a target. So a thrown game teaches nothing false.
"""

from learner.game.rules import Line, Position
from learner.ntuple.network import Network


def study(network: Network, game: Line, rate: float, gamma: float) -> None:
    """Takes a step for each move, last first, so that the ending reaches the opening."""
    history = Position(network.rules, game).history()
    for ply in reversed(range(len(game))):
        before, cell, after = history[ply], game[ply], history[ply + 1]
        # The weights are never asked about a win, a missed win or a missed block.
        if before.winning_cells() or cell not in network.worth_valuing(before):
            continue
        network.learn(before, cell, -gamma * _best_reply(network, after), rate)


def _best_reply(network: Network, position: Position) -> float:
    if position.winning_cells():
        return 1.0
    if not position.free:
        return 0.0
    return max(network.look_ahead(position, budget=0).values())
