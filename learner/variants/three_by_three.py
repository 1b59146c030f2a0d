"""Tic-tac-toe. Best play draws."""

from learner.game.rules import Rules
from learner.ntuple.square import lines_and_pairs
from learner.people.opponent_model import THREE_IN_A_ROW
from learner.training.verification import EveryLine
from learner.variants.square import SquareVariant
from learner.variants.variant import Epsilons

VARIANT = SquareVariant(
    name="3x3",
    order=1,
    rules=Rules(3, 3),
    shapes=lines_and_pairs,
    margin=0.3,
    verifier=EveryLine,
    round_games=10_000,
    epsilons=Epsilons(easy=0.5),
    slip_rates=THREE_IN_A_ROW,
)
