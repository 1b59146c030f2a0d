"""/settings, in Discord."""

from bot.db.database import write
from tests.support.channels import SEND_MESSAGES
from tests.support.faults import opened
from tests.support.gateway import until
from tests.support.people import MANAGE_SERVER, Channel, User, duel
from tests.support.standin import CHANNEL, OTHER_GUILD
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
    assert "Send Messages" in (await owner.command("settings")).text
    standin.bot_permissions |= SEND_MESSAGES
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
    kept, question, second = [await owner.command("settings", new_season=True) for _ in range(3)]
    assert question.private and "End season 1?" in question.text
    assert "goes on" in (await owner.click(kept, "Cancel")).text
    assert "Manage Server" in (await ann.click(question, "Yes, end the season")).text
    assert "Season: **1**" in (await owner.command("settings")).text
    for asked in (question, second):
        assert not (await owner.click(asked, "Yes, end the season")).buttons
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
        await bot.start()
        await until(lambda: database.fetch("SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM season_ends)"))
    assert len(announcements()) == 2 and "Season 3" in announcements()[1]
