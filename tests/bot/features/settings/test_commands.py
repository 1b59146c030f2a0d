"""/settings, in Discord."""

from bot.db.database import write
from tests.support.channels import SEND_MESSAGES, TEXT
from tests.support.faults import opened
from tests.support.gateway import until
from tests.support.people import MANAGE_SERVER, Channel, User, duel
from tests.support.standin import CHANNEL, GUILD, OTHER_GUILD
from tests.support.table import X_WINS


async def test_settings_are_for_managers_and_stay_on_their_server(bot, standin):
    owner, ann = User(standin, rights=MANAGE_SERVER), User(standin)
    for user in (ann, User(standin, rights=MANAGE_SERVER, guest=True)):
        assert "Manage Server" in (await user.command("settings", board="5x5")).text
    summary = await owner.command(
        "settings", channel=Channel(55), board="4x4", level="easy", cooldown=60, move_time=30
    )
    assert summary.private and "30 s" in summary.text
    pointer = await ann.command("play")
    assert pointer.private and "<#55>" in pointer.text
    ann.channel = 55
    board = await ann.command("play")
    assert len(board.cells) == 16 and "easy · unrated" in board.text
    assert "cooldown" in (await ann.command("play")).text
    ann.guild, ann.channel = OTHER_GUILD, CHANNEL
    assert len((await ann.command("play")).cells) == 9
    kept = await owner.command("settings", channel=Channel(55))
    assert kept.text == summary.text.replace("<#55>", "all")
    await owner.command("settings", channel=Channel(55), cooldown=0)
    cleared = (await owner.command("settings", all_channels=True)).text
    assert "Channels: all" in cleared and "**0 s**" in cleared and "**4x4" in cleared
    assert "each player last played" in (await owner.command("settings", board="last")).text


async def test_a_recap_is_off_until_it_has_a_channel_and_pings_nobody(bot, standin, tinkertoe):
    owner, ann = User(standin, rights=MANAGE_SERVER), User(standin, "@everyone")
    assert "recap: **off**" in (await owner.command("settings")).text
    assert f"recap: <#{CHANNEL}>" in (await owner.command("settings", recap=Channel(CHANNEL))).text
    await duel(ann, owner, X_WINS)

    async def end_the_week():
        async with opened(tinkertoe) as database:
            await write(database, "UPDATE recaps SET due_at = 0")
            await until(lambda: database.fetch("SELECT 1 FROM recaps WHERE due_at >= week_ends"))

    await end_the_week()
    text = (await owner.command("settings")).text
    assert "**Send Messages**" in text and "not posted" in text
    standin.bot_permissions |= SEND_MESSAGES
    assert "⚠️" not in (await owner.command("settings")).text
    await bot.kill()
    await bot.start()
    await end_the_week()
    (post,) = (message for message in standin.messages.values() if message.caller is None)
    assert "Most improved: **@everyone**" in post.text and not post.pings
    assert "recap: **off**" in (await owner.command("settings", no_recap=True)).text


async def test_a_new_season_is_asked_about_and_then_announced_once(bot, standin, tinkertoe):
    def announcements():
        return [
            m.text for m in standin.messages.values() if "has begun" in m.text and not m.private
        ]

    owner, ann = User(standin, rights=MANAGE_SERVER), User(standin, "Ann")
    await duel(ann, User(standin), X_WINS)
    kept, question, second, third = [
        await owner.command("settings", new_season=True, cooldown=7) for _ in range(4)
    ]
    assert question.private and "End season 1?" in question.text
    assert "**7 s**" in question.text
    await owner.click(kept, "Cancel")
    assert "Season 1 goes on" in kept.text and "**7 s**" in kept.text
    assert "Manage Server" in (await ann.click(question, "Yes, end the season")).text
    assert "Season: **1**" in (await owner.command("settings")).text
    for asked in (question, second):
        assert not (await owner.click(asked, "Yes, end the season")).buttons
    await owner.click(third, "Cancel")
    assert "Season 1 has ended" in question.text and "Season: **2**" in question.text
    assert "had already ended" in second.text and third.text == second.text
    (news,) = await until(announcements)
    assert "Season 2" in news and "Ann" in news

    # It is killed between ending the season and telling the channel.
    standin.bot_permissions |= SEND_MESSAGES
    standin.fail("/webhooks/", 500, times=9)
    await owner.click(await owner.command("settings", new_season=True), "Yes, end the season")
    await bot.kill()
    standin.fail("/channels/", 503, done=True)
    async with opened(tinkertoe) as database:
        async with database.transaction() as transaction:
            await transaction.execute("UPDATE season_ends SET ended_at = 0")
        (owed,) = await database.fetch("SELECT * FROM season_ends")
        none_owed = "SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM season_ends)"
        await bot.start()
        await until(lambda: database.fetch(none_owed))
        # A restore brings back the debt.
        any_post = standin.fail("/channels/", 403, method="POST")
        await write(database, "INSERT INTO season_ends VALUES ($1, $2, $3, $4, $5)", *owed)
        await until(lambda: database.fetch(none_owed))
        assert any_post.times == 1
    assert len(announcements()) == 2 and "Season 3" in announcements()[1]


async def test_it_lists_who_is_removed_and_refuses_what_would_do_nothing(bot, standin):
    owner = User(standin, rights=MANAGE_SERVER)
    ann, ben, cat = (User(standin, name) for name in ("Ann", "Ben", "Cat"))
    await duel(ann, ben, X_WINS)
    for user in ann, ben, cat:
        await owner.command("settings", remove_player=user)
    await ben.click(await ben.click(await ben.command("privacy"), "Delete my data"), "Yes, delete")
    before = (await owner.command("settings")).text
    assert f"rankings: Ann, <@{cat.id}>, 1 person whose id I do not keep" in before

    for options, cause in (
        ({"remove_player": ann}, "already removed"),
        ({"remove_player": User(standin, bot=True)}, "A bot"),
        ({"restore_player": owner}, "not removed"),
        ({"remove_player": owner, "restore_player": owner}, "undo each other"),
        ({"recap": Channel(CHANNEL), "no_recap": True}, "undo each other"),
    ):
        assert cause in (await owner.command("settings", cooldown=9, **options)).text
    assert (await owner.command("settings")).text == before
    for user in ann, ben, cat:
        last = await owner.command("settings", restore_player=user)
    assert "Cat is back" in last.text and "rankings: **nobody**" in last.text


async def test_it_says_which_channels_are_gone_or_hidden(launch, standin):
    standin.gateway.channels |= {CHANNEL, 55}
    standin.gateway.hidden_channels[56] = TEXT
    standin.bot_permissions |= SEND_MESSAGES
    await launch().start()
    owner = User(standin, rights=MANAGE_SERVER)
    assert "⚠️" not in (await owner.command("settings", recap=Channel(55))).text
    await standin.gateway.delete_channel(GUILD, 55)
    text = (await owner.command("settings")).text
    assert "has been deleted" in text and "next" not in text
    text = (await owner.command("settings", recap=Channel(56), channel=Channel(56))).text
    assert "member with: **View Channel" in text and "Without **View Channel** in <#56>" in text


async def test_a_recap_that_keeps_failing_holds_up_no_other(bot, standin, tinkertoe):
    standin.bot_permissions |= SEND_MESSAGES
    for guild in GUILD, OTHER_GUILD:
        owner, ann = User(standin, guild=guild, rights=MANAGE_SERVER), User(standin, guild=guild)
        owner.channel = ann.channel = guild + 1
        await owner.command("settings", recap=Channel(guild + 1))
        await duel(ann, owner, X_WINS)
    standin.fail(f"/channels/{GUILD + 1}/", 429, retry_after=600, times=9)
    async with opened(tinkertoe) as database:
        await write(database, "UPDATE recaps SET due_at = CAST(server <> $1 AS INTEGER)", GUILD)

    def posts():
        return [message for message in standin.messages.values() if message.caller is None]

    (post,) = await until(posts, seconds=15)
    assert post.guild == OTHER_GUILD
