"""Tic-tac-toe in which a player's fourth mark removes their first. Best play wins for X."""

from learner.game.rules import Rules
from learner.ntuple.square import lines_and_pairs
from learner.people.opponent_model import THREE_IN_A_ROW
from learner.training.verification import EveryState
from learner.variants.square import SquareVariant
from learner.variants.variant import Epsilons

VARIANT = SquareVariant(
    name="vanishing",
    order=4,
    rules=Rules(3, 3, keep=3),
    shapes=lines_and_pairs,
    margin=0.01,
    verifier=EveryState,
    round_games=100_000,
    epsilons=Epsilons(easy=0.33),
    slip_rates=THREE_IN_A_ROW,
)
