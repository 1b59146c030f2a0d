"""A server's weekly post: who improved, who played, and what the other features have to tell."""

from itertools import takewhile

from bot.chat.client import Client
from bot.chat.layouts import Accent, card
from bot.context import Context
from bot.features.settings import store
from bot.features.settings.store import Recap, RecapState
from bot.games.deadlines import Delivery
from bot.locales.translator import Translator
from bot.ratings.history import load_gains
from bot.ratings.standings import Ladder
from bot.ratings.text import sharing
from bot.runtime.clock import DAY, MINUTE, SECOND, WEEK

FIRST_MONDAY = 4 * DAY
TRY_AGAIN_AFTER = 20 * SECOND
# Discord drops a repeat of a message for "a few minutes".
NONCE_LIFE = 2 * MINUTE


def end_of_week(now: int) -> int:
    """The next midnight before a Monday, in UTC."""
    return now - (now - FIRST_MONDAY) % WEEK + WEEK


async def recap_of(tr: Translator, context: Context, server: int, until: int) -> list[str]:
    """Nothing, after an empty week."""
    database, since, lines = context.database, until - WEEK, []
    gains = await load_gains(database, Ladder(server), since, until)
    if best := list(takewhile(lambda entry: entry.place == 1, gains)):
        names = tr.bold(sharing(tr, [entry.person for entry in best]))
        lines.append(tr("recap.improved", name=names, gain=best[0].figure))
    people, games = await store.most_active(database, server, since, until)
    if people:
        lines.append(tr("recap.active", name=tr.bold(sharing(tr, people)), count=games))
    lines += await context.recap_lines(tr, server, since, until)
    days = tr.days(since, until - DAY)
    return lines and [tr.heading(tr("recap.title")), tr.small(days), *lines]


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
