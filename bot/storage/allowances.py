"""What people have spent of their allowances."""

from collections.abc import Collection, Mapping

from bot.domain.fairness import VERSUS, Account, Spent
from bot.storage.database import Reader, Transaction

# Spelled as in the index that it lets a query use.
IS_VERSUS = f"key LIKE '{VERSUS}%'"
# A query tries each of its players with each of its keys, so its cost is the square of this.
AT_ONCE = 60


async def load_spent(reader: Reader, accounts: Collection[Account]) -> dict[Account, Spent]:
    ordered, spent = sorted(accounts), {}
    for start in range(0, len(ordered), AT_ONCE):
        players, keys = (list(set(part)) for part in zip(*ordered[start:][:AT_ONCE], strict=True))
        for player, key, used, since in await reader.fetch(
            "SELECT * FROM allowances WHERE player = ANY($1) AND key = ANY($2)", players, keys
        ):
            spent[Account(player, key)] = Spent(used, since)
    return spent


async def save_spent(transaction: Transaction, changed: Mapping[Account, Spent]) -> None:
    await transaction.execute_many(
        "INSERT INTO allowances VALUES ($1, $2, $3, $4) "
        "ON CONFLICT (player, key) DO UPDATE SET used = $3, since = $4",
        ((*account, *spent) for account, spent in changed.items()),
    )


async def rename_allowances(transaction: Transaction, old: str, new: str) -> None:
    """From an id to its alias, or back: a person's own, and their opponents' against them."""
    await transaction.execute("UPDATE allowances SET player = $2 WHERE player = $1", old, new)
    await transaction.execute(
        f"UPDATE allowances SET key = $2 WHERE key = $1 AND {IS_VERSUS}", VERSUS + old, VERSUS + new
    )


async def delete_allowances(transaction: Transaction, aliases: list[str]) -> None:
    await transaction.execute("DELETE FROM allowances WHERE player = ANY($1)", aliases)
    await transaction.execute(
        f"DELETE FROM allowances WHERE key = ANY($1) AND {IS_VERSUS}",
        [VERSUS + alias for alias in aliases],
    )
