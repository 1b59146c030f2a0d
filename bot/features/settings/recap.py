"""A server's weekly post: who improved, who played, and what the other features have to tell."""

from functools import partial

from bot.chat.client import Client
from bot.chat.layouts import Accent, card
from bot.context import Context
from bot.db.database import Reader
from bot.features.settings import store
from bot.features.settings.store import Recap, RecapState
from bot.games.deadlines import Delivery
from bot.locales.translator import Translator
from bot.players.store import load_people
from bot.ratings.history import load_past_week
from bot.ratings.standings import Group, Ladder
from bot.ratings.text import sharing
from bot.runtime.clock import DAY, MINUTE, WEEK

FIRST_MONDAY = 4 * DAY
STARTED_AT_ONCE = 10
# Discord drops a repeat of a message for "a few minutes".
NONCE_LIFE = 2 * MINUTE


def end_of_week(now: int) -> int:
    """The next midnight before a Monday, in UTC."""
    return now - (now - FIRST_MONDAY) % WEEK + WEEK


async def _most_improved(
    tr: Translator, reader: Reader, server: int, since: int, until: int
) -> list[str]:
    """The leaders of each group on the week's table. Those of its top group have the title."""
    weeks = await load_past_week(reader, Ladder(server), since, until)
    lines: list[str] = []
    for group in (Group.REGULAR, Group.COMEBACK, Group.NEWCOMER):
        gains = {player: week.gain for player, week in weeks.items() if week.group is group}
        most = max(gains.values(), default=0)
        if most > 0:
            leaders = sorted(player for player, gain in gains.items() if gain == most)
            people = await load_people(reader, leaders, server)
            key = f"recap.{group.name.lower()}" if lines else "recap.improved"
            lines.append(tr(key, name=tr.bold(sharing(tr, list(people.values()))), gain=most))
    return lines


async def recap_of(tr: Translator, context: Context, server: int, until: int) -> list[str]:
    """The lines about the week that ends at `until`. There are none after an empty week."""
    database, since = context.database, until - WEEK
    lines = await _most_improved(tr, database, server, since, until)
    people, games = await store.most_active(database, server, since, until)
    if people:
        lines.append(tr("recap.active", name=tr.bold(sharing(tr, people)), count=games))
    lines += await context.recap_lines(tr, server, since, until)
    if not lines:
        return []
    return [tr.heading(tr("recap.title")), tr.small(tr.days(since, until - DAY)), *lines]


async def post_recaps(client: Client) -> None:
    """Posts each recap that is due in a task of its own, so that none waits for another."""
    if not client.is_connected():
        return
    context, retries = client.context, client.display.retries
    due = await store.due_recaps(context.database, client.own_shards, context.clock())
    started = retries.keys()
    waiting = [server for server in due if ("recap", server) not in started]
    for server in waiting[:STARTED_AT_ONCE]:
        retries.start(("recap", server), partial(post_recap, client, server), at_once=True)


async def post_recap(client: Client, server: int) -> Delivery:
    database, now = client.context.database, client.context.clock()
    recap = await store.load_recap(database, server)
    if recap is None or recap.due_at > now:
        return Delivery.GONE
    name = f"recap {server} {recap.week_ends}"
    # A process died while it was sending this, too long ago for Discord to know a repeat.
    may_be_posted = recap.state is RecapState.SENDING and now - recap.due_at > NONCE_LIFE
    delivery = Delivery.SHOWN
    if not may_be_posted and not database.ledger.was_announced(name):
        delivery = await _send(client, recap)
    if delivery is Delivery.SHOWN:
        database.ledger.note_announced(name)
    if delivery.is_final:
        recap = recap._replace(week_ends=end_of_week(now), due_at=end_of_week(now))
    await store.save_progress(database, recap._replace(state=RecapState.WAITING))
    return delivery


async def _send(client: Client, recap: Recap) -> Delivery:
    context, tr = client.context, Translator(recap.locale, markdown=True)
    lines = await recap_of(tr, context, recap.server, recap.week_ends)
    sending = recap._replace(due_at=context.clock(), state=RecapState.SENDING)
    if not lines or not await store.save_progress(context.database, sending):
        return Delivery.GONE
    nonce = f"{recap.server}/{recap.week_ends // WEEK}"[-25:]
    return await client.display.post(recap.channel, card(*lines, accent=Accent.GOLD), nonce)
