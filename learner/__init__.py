"""Rules, features and LMS training. Nothing here knows of Discord, databases or files."""

from learner.variants import Variant, variant_of

__all__ = ["Variant", "variant_of"]
