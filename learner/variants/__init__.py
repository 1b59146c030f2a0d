"""The games, one to a module. A module here that sets `VARIANT` is offered everywhere."""

from importlib import import_module
from pkgutil import iter_modules

from learner.game.rules import BOARDS, Board, Rules, rules_named
from learner.variants.variant import Variant as Variant

VARIANTS: dict[Rules, Variant] = {}


def register(variant: Variant) -> None:
    if variant.name in BOARDS or variant.rules in VARIANTS:
        raise ValueError(f"a game with the name or the rules of {variant.name} is already defined")
    BOARDS[variant.name] = variant.rules
    VARIANTS[variant.rules] = variant


def variant_of(board: Board) -> Variant | None:
    """The board's game. None for one of the user's own making, which only `classic` plays."""
    return VARIANTS.get(rules_named(board))


def variant_for(board: Board) -> Variant:
    """The same, where there must be one."""
    if variant := variant_of(board):
        return variant
    name = rules_named(board).name
    raise ValueError(f"only classic plays {name}; the other levels play {', '.join(BOARDS)}")


# A stray file, such as `connect4 copy.py`, is no module.
_names = [module.name for module in iter_modules(__path__) if module.name.isidentifier()]
_modules = [import_module(f"{__name__}.{name}") for name in _names]
_found = [module.VARIANT for module in _modules if hasattr(module, "VARIANT")]
for _variant in sorted(_found, key=lambda variant: variant.order):
    register(_variant)
