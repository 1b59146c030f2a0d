"""A small key-value store that the processes of one bot share."""

from bot.db.database import Reader, Transaction, Writer


async def load_value(reader: Reader, name: str) -> str | None:
    rows = await reader.fetch("SELECT value FROM shared_facts WHERE name = $1", name)
    return str(rows[0][0]) if rows else None


async def save_value(transaction: Transaction, name: str, value: str) -> None:
    await transaction.execute(
        "INSERT INTO shared_facts VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2",
        name,
        value,
    )


async def take_turn(database: Writer, name: str, now: int, spacing: int) -> bool:
    """True at most once in `spacing`, over all processes. A clock set back does not block it."""
    async with database.transaction() as transaction:
        await transaction.wait_for_turn(name)
        if abs(now - int(await load_value(transaction, name) or 0)) < spacing:
            return False
        await save_value(transaction, name, str(now))
        return True
