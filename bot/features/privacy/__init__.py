"""A person's data: downloading it, deleting it, and choosing who sees it."""

from bot.context import Feature
from bot.features.privacy.service import tidy_deletions

FEATURE = Feature(tidy=lambda context: tidy_deletions(context.games))
