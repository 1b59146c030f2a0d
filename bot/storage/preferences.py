"""Who wants no challenges and no pings."""

from bot.storage.database import Reader, Writer
from bot.storage.deletions import is_deleted


async def is_do_not_disturb(reader: Reader, player: str) -> bool:
    return bool(await reader.fetch("SELECT 1 FROM do_not_disturb WHERE player = $1", player))


async def set_do_not_disturb(database: Writer, player: str, wanted: bool, began: int) -> None:
    async with database.transaction() as transaction:
        if await is_deleted(transaction, player, began):
            return
        await transaction.execute(
            "INSERT INTO do_not_disturb VALUES ($1) ON CONFLICT DO NOTHING"
            if wanted
            else "DELETE FROM do_not_disturb WHERE player = $1",
            player,
        )
