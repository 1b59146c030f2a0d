"""A person's data: downloading it, deleting it, and choosing who sees it."""

from bot.context import Context, Feature
from bot.erasure.service import keep_in_step
from bot.erasure.store import drop_expired_tombstones


async def _tidy(context: Context) -> None:
    await keep_in_step(context.database)
    await drop_expired_tombstones(context.database, context.clock())


FEATURE = Feature(tidy=_tidy)
