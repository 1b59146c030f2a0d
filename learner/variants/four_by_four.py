"""Four in a row on 4x4. Best play draws, and so does most careful play."""

from learner.game.rules import Rules
from learner.ntuple.square import lines_and_pairs, unions
from learner.training.verification import EveryLine
from learner.variants.square import SquareVariant
from learner.variants.variant import Epsilons


def shapes(rules: Rules) -> list[set[int]]:
    """The smallest set that proved enough."""
    close_triples = [shape for shape in unions(rules, 3) if len(shape) <= 9]
    corner_block = {row * 4 + column for row in range(3) for column in range(3)}
    return [*lines_and_pairs(rules), *close_triples, corner_block]


VARIANT = SquareVariant(
    name="4x4",
    order=2,
    rules=Rules(4, 4),
    shapes=shapes,
    margin=0.15,
    verifier=EveryLine,
    round_games=100_000,
    epsilons=Epsilons(easy=0.88),
)
