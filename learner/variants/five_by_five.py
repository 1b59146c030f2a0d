"""Four in a row on 5x5. Best play draws, but one slip in the opening loses."""

from learner.game.rules import Rules
from learner.ntuple.square import lines_and_crossings
from learner.search.negamax import negamax
from learner.training.verification import EveryOpening
from learner.variants.square import SquareVariant
from learner.variants.variant import Epsilons

VARIANT = SquareVariant(
    name="5x5",
    order=3,
    rules=Rules(5, 4),
    shapes=lines_and_crossings,
    margin=0.05,
    search=negamax,
    verifier=EveryOpening,
    round_games=100_000,
    epsilons=Epsilons(easy=0.6),
)
