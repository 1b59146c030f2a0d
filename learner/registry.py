"""The games that are defined."""

from learner.definition import Variant
from learner.game.rules import BOARDS, Rules

VARIANTS: dict[Rules, Variant] = {}


def register(variant: Variant) -> None:
    if variant.name in BOARDS or variant.rules in VARIANTS:
        raise ValueError(f"a game with the name or the rules of {variant.name} is already defined")
    BOARDS[variant.name] = variant.rules
    VARIANTS[variant.rules] = variant


def variant_of(rules: Rules) -> Variant | None:
    """None for a board of the user's own making, which only `classic` plays."""
    return VARIANTS.get(rules)


def variant_for(rules: Rules) -> Variant:
    """The same, where there must be one."""
    if variant := variant_of(rules):
        return variant
    raise ValueError(f"only classic plays {rules.name}; the other levels play {', '.join(BOARDS)}")
