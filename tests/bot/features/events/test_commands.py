"""Events, in Discord."""

import re
from functools import partial

from bot.db.database import write
from bot.players.store import set_do_not_disturb
from tests.support.channels import ATTACH_FILES, SEND_IN_THREADS, SEND_MESSAGES, VIEW_CHANNEL
from tests.support.faults import opened
from tests.support.gateway import until
from tests.support.people import MANAGE_SERVER, Channel, Role, User, duel
from tests.support.roles import ADMIN, BOOSTER, CHAMPION, HELPER, MANAGE_ROLES, MODERATOR, OWNER
from tests.support.standin import CHANNEL, GUILD, OTHER_GUILD
from tests.support.table import DRAW, X_WINS

POSTING = VIEW_CHANNEL | SEND_MESSAGES | ATTACH_FILES


def moderator(standin, guild=GUILD):
    user = User(standin, "Mod", guild, rights=MANAGE_SERVER | MANAGE_ROLES)
    standin.roles.held[guild, user.id].add(MODERATOR)
    return user


def announcements(standin):
    return [message for message in standin.messages.values() if message.caller is None]


async def hold_event(manager, winner, loser, **options):
    started = await manager.command("event start", name="Cup", length="1h", **options)
    await duel(winner, loser, X_WINS)
    await manager.command("event end")
    return started


async def test_winners_are_announced_once_and_the_role_moves(bot, standin, tinkertoe):
    await standin.roles.grant(GUILD, POSTING | SEND_IN_THREADS | MANAGE_ROLES)
    mod, ann, ben, cat = moderator(standin), *(User(standin, n) for n in ("Ann", "Ben", "小明"))
    async with opened(tinkertoe) as database:
        await set_do_not_disturb(database, str(cat.id), wanted=True, began=0)
    name = "@everyone **Cup**"
    started = await mod.command("event start", name=name, length="7d", role=Role(CHAMPION))
    assert not started.private and not started.pings and "⚠️" not in started.text
    assert "Ann +2 points · @everyone" in (await duel(ann, ben, X_WINS)).text
    await duel(cat, ben, DRAW)
    assert "Ben · 3rd · 1 point · 2/30" in (await ben.command("event show")).text
    assert "Ann wins" in (await mod.command("event end")).text
    (first,) = await until(lambda: announcements(standin))
    assert first.pings == {ann.id, ben.id} and "Ann wins" in first.text
    assert "小明" in first.text and first.pictures[0].png.startswith(b"\x89PNG")
    assert standin.roles.holders(CHAMPION) == {ann.id}

    # In a thread that is archived by then, and with a proxy that fails after Discord has posted.
    thread = standin.threads.open(CHANNEL, mod)
    standin.fail(f"/channels/{thread}/messages", 502, done=True)
    await hold_event(mod, ben, ann, role=Role(CHAMPION))
    standin.threads.archived.add(thread)
    await until(lambda: len(announcements(standin)) == 2)
    assert standin.roles.holders(CHAMPION) == {ben.id}

    standin.roles.departed.add(ben.id)
    await hold_event(mod, cat, ann, role=Role(CHAMPION))
    await until(lambda: len(announcements(standin)) == 3)
    assert "could not" not in announcements(standin)[2].text
    assert cat.id in standin.roles.holders(CHAMPION)
    standin.fail("/roles/", 503)
    await cat.click(await cat.click(await cat.command("privacy"), "Delete my data"), "Yes, delete")
    await until(lambda: cat.id not in standin.roles.holders(CHAMPION))
    assert len(announcements(standin)) == 3


async def test_it_names_what_is_missing_and_is_not_refused_again_and_again(bot, standin):
    mod, ann, ben = moderator(standin), User(standin, "Ann"), User(standin, "Ben")
    standin.bot_overwrite = MANAGE_ROLES  # in a channel, this is only Manage Permissions
    started = await hold_event(mod, ann, ben, role=Role(CHAMPION))
    assert "Send Messages, Attach Files, Manage Roles" in started.text
    assert int(re.search(r"permissions=(\d+)", started.text)[1]) == POSTING | MANAGE_ROLES

    async def gave_up():
        return "could not post" in (shown := await ben.command("event show")).text and shown

    shown = await until(gave_up)
    assert "Ann wins" in shown.text and "could not pass" in shown.text and shown.files
    assert standin.refusals.total() == 3 and not announcements(standin)

    standin.bot_permissions = VIEW_CHANNEL | SEND_MESSAGES
    assert "need: **Attach Files**" in (await hold_event(mod, ann, ben)).text
    (plain,) = await until(lambda: announcements(standin))
    assert plain.pings == {ann.id} and not plain.files

    async def refusal(user, **options):
        answer = await user.command("event start", **{"name": "Cup", "length": "1h"} | options)
        return answer.private and answer.text

    assert "Manage Server" in await refusal(ann)
    assert "Manage Server" in (await ann.command("event end")).text
    assert "No event is running" in (await mod.command("event end")).text
    assert "such as 90m" in await refusal(mod, length="soon")
    for blank in (" ", "\u200b", "\u3164\u2800\ufe0f"):
        assert "needs a name" in await refusal(mod, name=blank)
    for role in (GUILD, BOOSTER):
        assert "Nobody can give" in await refusal(mod, role=Role(role))
    for role in (MODERATOR, ADMIN):
        assert "could give yourself" in await refusal(mod, role=Role(role))
    standin.roles.held[GUILD, mod.id] = {HELPER}
    assert "could give yourself" in await refusal(mod, role=Role(CHAMPION))
    assert "be a member" in await refusal(moderator(standin, 5 << 22), role=Role(CHAMPION))
    mod.id = OWNER
    started = await mod.command("event start", name="Cup", length="1h", role=Role(ADMIN))
    assert "my own role is above it" in started.text
    assert "already running" in await refusal(mod)


async def test_doing_as_the_invitation_says_scores_until_it_says_that_it_is_over(bot, standin):
    mod, ann = moderator(standin), User(standin, "Ann")
    await mod.command("settings", board="3x3", level="easy")
    started = await mod.command("event start", name="Cup", length="1h", board="4x4")
    command, *options = re.search("`/(.*)`", started.text)[1].split()
    typed = await ann.command(command, **dict(option.split(":") for option in options))
    for board in typed, await ann.click(started, "Play"):
        assert len(board.cells) == 16 and "0 points" not in board.text
    assert "0 points · Cup · another board" in (await ann.command("play")).text
    assert "Ann · 0 points · 2/30 games" in (await ann.command("event show")).text

    await mod.command("settings", channel=Channel(55))
    shown = await mod.command("event show")
    assert "level:even` in <#55>" in shown.text and not shown.buttons
    assert "none of your games has counted" in shown.text
    await mod.command("event end")
    await until(lambda: "Cup is over" in started.text)
    assert "/play" not in started.text and not started.buttons


async def test_a_manager_is_shown_what_stands_in_the_way_today(bot, standin):
    mod, ann = moderator(standin), User(standin)
    await mod.command("event start", name="Cup", length="1h", role=Role(CHAMPION))
    assert "Manage Roles" in (await mod.command("event show")).text
    assert "⚠️" not in (await ann.command("event show")).text
    await standin.roles.grant(GUILD, POSTING | MANAGE_ROLES)
    text = (await mod.command("event show")).text
    assert "⚠️" not in text and "The winner gets" in text
    deleted = {"guild_id": str(GUILD), "role_id": str(CHAMPION)}
    await standin.gateway.session_for(GUILD).dispatch("GUILD_ROLE_DELETE", deleted)
    text = (await ann.command("event show")).text
    assert "has been deleted" in text and "The winner gets" not in text


async def set_events(tinkertoe, columns):
    async with opened(tinkertoe) as database:
        await write(database, f"UPDATE events SET {columns}, due_at = 0")


async def all_wound_up(tinkertoe):
    async with opened(tinkertoe) as database:
        query = "SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM events WHERE due_at >= 0)"
        await until(lambda: database.fetch(query))


async def test_events_end_after_a_restart_on_any_shard_and_none_waits_for_another(
    launch, standin, tinkertoe
):
    standin.shards, standin.login_concurrency, standin.bot_permissions = 2, 2, POSTING
    launch = partial(launch, constants={"bot.chat.logins.SPACING": 0})
    bot, winners = await launch().start(), []
    for guild in (GUILD, OTHER_GUILD):
        mod = moderator(standin, guild)
        ann, ben = User(standin, guild=guild), User(standin, guild=guild)
        mod.channel = ann.channel = ben.channel = guild + 1
        await mod.command("event start", name="Cup", length="1h")
        await duel(ann, ben, X_WINS)
        winners.append((guild, {ann.id}))
    await bot.kill()
    await set_events(tinkertoe, "ends_at = started_at + 1")
    standin.fail(f"/channels/{GUILD + 1}/", 503, times=1000)
    await launch().start()
    (first,) = await until(lambda: announcements(standin))
    assert first.guild == OTHER_GUILD
    standin.heal()
    await all_wound_up(tinkertoe)
    assert sorted((m.guild, m.pings) for m in announcements(standin)) == winners


async def test_after_a_restore_the_end_is_not_announced_again_and_the_role_stays(
    bot, standin, tinkertoe
):
    await standin.roles.grant(GUILD, POSTING | MANAGE_ROLES)
    mod, ann, ben = moderator(standin), User(standin, "Ann"), User(standin, "Ben")
    started = await hold_event(mod, ann, ben, role=Role(CHAMPION))
    await until(lambda: announcements(standin) and "is over" in started.text)
    # In the older copy, Ben leads and nothing has been done yet.
    async with opened(tinkertoe) as database:
        await write(database, "UPDATE event_totals SET place = 0, points = 3 - points")
    any_post = standin.fail("/channels/", 403, method="POST")
    await set_events(tinkertoe, "handover = 'waiting', announcement = 'waiting', message = 0")
    await all_wound_up(tinkertoe)
    assert any_post.times == 1 and standin.roles.holders(CHAMPION) == {ann.id}

    # In another copy, Ann leads, and is not yet known to hold the role.
    standin.heal()
    async with opened(tinkertoe) as database:
        await write(database, "UPDATE event_totals SET points = 3 - points")
        await write(database, "DELETE FROM role_holders")
    await set_events(tinkertoe, "handover = 'waiting'")
    await all_wound_up(tinkertoe)
    await hold_event(mod, ben, ann, role=Role(CHAMPION))
    await until(lambda: standin.roles.holders(CHAMPION) == {ben.id})
