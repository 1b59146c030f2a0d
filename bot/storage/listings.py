"""Who is shown on the ladders: joining the global ranking, and removal from a server's."""

from collections.abc import Mapping

from bot.domain.game import EVERYWHERE, Person
from bot.storage.allowances import rename_allowances
from bot.storage.database import Transaction, Writer
from bot.storage.deletions import Trace, alias_of, hold_people, is_deleted
from bot.storage.players import Arrival, enrol, load_record, lock_players
from bot.storage.standings import save_standings, standings_of


async def _show(transaction: Transaction, player: str, server: int, wanted: bool) -> None:
    await lock_players(transaction, [player])
    await transaction.execute(
        "UPDATE players SET listed = $3 WHERE id = $1 AND server = $2", player, server, int(wanted)
    )
    before = await standings_of(transaction, player)
    after = {key: old.listed(wanted) for key, old in before.items() if key[1].server == server}
    await save_standings(transaction, before, after)


async def join_global(database: Writer, person: Person, wanted: bool, began: int) -> None:
    async with database.transaction() as transaction:
        if not await is_deleted(transaction, person.id, began):
            if wanted:
                await enrol(transaction, [Arrival(person, EVERYWHERE)])
            await _show(transaction, person.id, EVERYWHERE, wanted)


async def set_removed(database: Writer, player: str, server: int, removed: bool) -> None:
    """Someone with no record there is known only by an alias, so this stores no id or name."""
    async with database.transaction() as transaction:
        await hold_people(transaction, [player])
        if await load_record(transaction, player, server):
            await _show(transaction, player, server, not removed)
        else:
            await transaction.execute(
                "INSERT INTO removals VALUES ($1, $2) ON CONFLICT DO NOTHING"
                if removed
                else "DELETE FROM removals WHERE alias = $1 AND server = $2",
                await alias_of(transaction, player),
                server,
            )


async def restore_guards(
    transaction: Transaction, traces: Mapping[str, Trace], arrivals: list[Arrival]
) -> None:
    """Gives people who have just been enrolled what was kept under their alias."""
    for person, server, *_ in arrivals:
        if (trace := traces.get(person.id)) is None:
            continue
        if server == EVERYWHERE:
            await rename_allowances(transaction, trace.alias, person.id)
        elif server in trace.removed_from:
            await _show(transaction, person.id, server, False)
            await transaction.execute(
                "DELETE FROM removals WHERE alias = $1 AND server = $2", trace.alias, server
            )
