"""How much has been played lately."""

from bot.storage.database import Reader


async def count_finished(reader: Reader, since: int, until: int) -> int:
    ((count,),) = await reader.fetch(
        "SELECT COUNT(*) FROM games "
        "WHERE finished_at >= $1 AND finished_at < $2 AND status = 'finished'",
        since,
        until,
    )
    return int(count)
