"""What passing days do to standings: idle ratings get less sure, and old gains leave the week."""

from bot.db.database import Writer
from bot.db.key_values import load_value, save_value
from bot.players.person import Record
from bot.players.store import load_records, lock_players
from bot.ratings import store
from bot.ratings.history import load_weeks
from bot.ratings.standings import Standings, Week, first_day_of_week
from bot.runtime.clock import DAY

AT_ONCE = 200
AGED_TO = "ratings aged to"


async def age_standings(database: Writer, now: int) -> bool:
    """Brings some standings up to today. Says whether there may be more."""
    today = now // DAY
    if int(await load_value(database, AGED_TO) or 0) > today:  # by a clock that was wrong
        async with database.transaction() as transaction:
            await store.age_afresh(transaction, now)
            await save_value(transaction, AGED_TO, str(today))
    idle = await store.due_to_age(database, today, AT_ONCE)
    if idle:
        await _age(database, idle, now)
    stale = await store.with_stale_weeks(database, today, AT_ONCE)
    if stale:
        await _add_up_weeks(database, stale, today)
    return AT_ONCE in (len(idle), len(stale))


async def _age(database: Writer, due: Standings, now: int) -> None:
    today = now // DAY
    people = list({player for player, _ in due})
    async with database.transaction() as transaction:
        await lock_players(transaction, people)
        records = await load_records(transaction, ((p, ladder.server) for p, ladder in due))
        before = await store.load_standings(transaction, people, {ladder for _, ladder in due})
        still_open = await store.open_standings(transaction, people, now)
        after: Standings = {}
        for player, ladder in due.keys() & before.keys():
            standing = before[player, ladder]
            if (player, ladder) in still_open:
                record = records.get((player, ladder.server), Record())
                after[player, ladder] = standing.on_day(today).listed(record.listed)
            else:
                after[player, ladder] = standing._replace(ages=False)
        await store.save_standings(transaction, before, after)
        await save_value(transaction, AGED_TO, str(today))


async def _add_up_weeks(database: Writer, due: Standings, today: int) -> None:
    people = list({player for player, _ in due})
    async with database.transaction() as transaction:
        await lock_players(transaction, people)
        before = await store.load_standings(transaction, people, {ladder for _, ladder in due})
        weeks = await load_weeks(transaction, people, since=first_day_of_week(today) * DAY)
        after = {
            key: before[key]._replace(week=weeks.get(key, Week()))
            for key in due.keys() & before.keys()
        }
        await store.save_standings(transaction, before, after)
        await save_value(transaction, AGED_TO, str(today))
