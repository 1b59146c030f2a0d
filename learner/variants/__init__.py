"""The games, one to a module. A module here that sets `VARIANT` is offered everywhere."""

from importlib import import_module
from pkgutil import iter_modules

from learner.definition import Variant
from learner.registry import VARIANTS, register, variant_for, variant_of

__all__ = ["VARIANTS", "Variant", "register", "variant_for", "variant_of"]

_modules = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
for _variant in sorted((module.VARIANT for module in _modules), key=lambda variant: variant.order):
    register(_variant)
