"""A game that only the tests know: three in a row on four by three. X can force a win."""

from contextlib import contextmanager

from learner.agents.ratings import RATINGS
from learner.game.rules import BOARDS, Rules
from learner.ntuple.square import lines_and_crossings
from learner.training.verification import EveryOpening
from learner.variants import VARIANTS, register
from learner.variants.square import SquareVariant
from learner.variants.variant import Epsilons

WIDE = SquareVariant(
    name="wide",
    order=99,
    rules=Rules(3, 3, columns=4),
    shapes=lines_and_crossings,
    margin=0.1,
    verifier=EveryOpening,
    round_games=10_000,
    epsilons=Epsilons(easy=0.5),
)


@contextmanager
def defined(variant):
    register(variant)
    RATINGS[variant.name] = RATINGS["3x3"]  # nobody is rated by them
    try:
        yield variant
    finally:
        del BOARDS[variant.name], VARIANTS[variant.rules], RATINGS[variant.name]
