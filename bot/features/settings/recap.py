"""A server's weekly post: who improved, who played, and what the other features have to tell."""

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
from bot.runtime.clock import DAY, MINUTE, SECOND, WEEK

FIRST_MONDAY = 4 * DAY
TRY_AGAIN_AFTER = 20 * SECOND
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
    if client.is_connected():
        context = client.context
        for recap in await store.due_recaps(context.database, client.own_shards, context.clock()):
            await _post(client, recap)


async def _post(client: Client, recap: Recap) -> None:
    context, delivery = client.context, Delivery.SHOWN
    tr, now = Translator(recap.locale, markdown=True), context.clock()
    # A process died while it was sending this, too long ago for Discord to know a repeat.
    may_be_posted = recap.state is RecapState.SENDING and now - recap.due_at > NONCE_LIFE
    lines = await recap_of(tr, context, recap.server, recap.week_ends)
    if lines and not may_be_posted:
        sending = recap._replace(due_at=now, state=RecapState.SENDING)
        if not await store.save_progress(context.database, sending):
            return
        nonce = f"{recap.server}/{recap.week_ends // WEEK}"[-25:]
        delivery = await client.display.post(recap.channel, card(*lines, accent=Accent.GOLD), nonce)
    state = RecapState.REFUSED if delivery is Delivery.GONE else RecapState.WAITING
    after = recap._replace(due_at=context.clock() + TRY_AGAIN_AFTER, state=state)
    if delivery.is_final:
        after = after._replace(week_ends=end_of_week(now), due_at=end_of_week(now))
    await store.save_progress(context.database, after)
