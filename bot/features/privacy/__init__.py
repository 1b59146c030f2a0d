"""A person's data: downloading it, deleting it, and choosing who sees it."""

from bot.context import Feature
from bot.features.privacy.store import drop_expired_tombstones

FEATURE = Feature(tidy=lambda context: drop_expired_tombstones(context.database, context.clock()))
