"""What Discord's documentation says that it does, which a simple stand-in would not."""

import asyncio
import sqlite3
from contextlib import closing

from tests.support.channels import CATEGORY, FORUM, STAGE, TEXT, VOICE, hidden_channel
from tests.support.gateway import until
from tests.support.people import MANAGE_SERVER, Channel, User, answer_to, duel
from tests.support.standin import CHANNEL, GUILD, THINKING
from tests.support.table import X_WINS


async def test_routine_reconnects_do_not_keep_a_game_alive(launch, standin):
    await launch(MOVE_TIMEOUT=2).start()
    board = await duel(User(standin, "Ann"), User(standin), [0, 1])
    for _ in range(20):
        await standin.gateway.ask_to_reconnect()
        await asyncio.sleep(0.6)
        if not board.free:
            break
    assert "Ann ran out of time" in board.text and standin.gateway.resumes > 1


async def test_a_board_whose_message_was_just_posted_is_updated_after_a_kill(launch, standin):
    bot, ann = await launch(MOVE_TIMEOUT=1.5).start(), User(standin)
    board = await ann.command("play", first="me")
    await ann.click(board, 4)
    await bot.kill()
    await bot.start()
    await until(lambda: "ran out of time" in board.text)


async def test_boards_out_of_reach_have_no_result_and_cost_one_refusal(launch, standin, tinkertoe):
    await launch(MOVE_TIMEOUT=2).start()
    standin.bot_permissions = 0

    def ended():
        with closing(sqlite3.connect(tinkertoe.database)) as connection:
            return not connection.execute("SELECT 1 FROM games WHERE status = 'running'").fetchall()

    for _ in range(2):
        await duel(User(standin), User(standin), [0, 1])
        standin.expire_tokens()
        await until(ended)
    assert standin.refusals["send"] <= 1 == standin.refusals["edit"]
    assert await tinkertoe.exported() == []


async def test_slow_uploads_and_rejected_messages(bot, standin):
    ann = User(standin)
    standin.upload_seconds = 3.1
    menu = await ann.command("privacy")
    chart, file = await asyncio.gather(ann.command("brain"), ann.click(menu, "Download my data"))
    assert chart.files and file.files and file.private
    standin.upload_seconds = 0
    for route, code, command in (
        ("/callback", 240000, "stats"),
        ("/@original", 400001, "brain"),
        ("/@original", 50045, "brain"),
    ):
        standin.fail(route, 400, code, method="P")  # POST or PATCH
        note = await ann.command(command)
        assert note.private and "would not let me" in note.text


async def test_without_use_external_apps_a_challenge_is_withdrawn(bot, standin):
    standin.allows_external_apps = False
    ann, ben = User(standin, guest=True), User(standin, guest=True)
    challenge = await answer_to(pending := await ann.send_command("play", opponent=ben))
    await until(lambda: "Only you can see this" in challenge.text)
    assert not challenge.buttons
    await ben.press(challenge, f"ttt:accept:{pending.id}:0:0")
    assert "withdrawn" in challenge.text
    assert (await ann.play_out()).private


async def test_a_slow_challenge_still_pings_once(bot, standin, tinkertoe):
    ann, ben = User(standin), User(standin)
    await ann.command("help")
    with closing(sqlite3.connect(tinkertoe.database)) as other:
        # The second request waits behind the first, which waits for this lock.
        other.execute("BEGIN IMMEDIATE")
        await ann.send_command("play")
        await asyncio.sleep(0.05)
        pending = await ann.send_command("play", opponent=ben)
        await until(lambda: pending.first_answer)
    challenge = await answer_to(pending)
    assert pending.first_answer == THINKING and "Accept" in challenge.labels
    pings = await until(lambda: [m.pings for m in standin.messages.values() if m.pings])
    assert pings == [{ben.id}]


async def test_a_deleted_channel_drops_out_of_the_list(launch, standin):
    standin.gateway.channels = {55, 56, 57}
    bot, owner = await launch().start(), User(standin, rights=MANAGE_SERVER)
    for channel in (55, 56):
        await owner.command("settings", channel=Channel(channel))

    async def listed(text):
        return f"Channels: {text}\n" in (await owner.command("settings")).text

    await standin.gateway.delete_channel(GUILD, 55)
    await until(lambda: listed("<#56>"))
    await bot.kill()
    standin.gateway.channels = {57}
    await bot.start()
    await until(lambda: listed("all"))


async def test_old_boards_lead_on(launch, standin):
    await launch(MOVE_TIMEOUT=2).start()
    ann = User(standin)
    old = await ann.command("play", first="me")
    new = await ann.command("resume")
    await until(lambda: f"/{new.channel}/{new.id}" in old.text)
    assert not old.buttons
    await until(lambda: "Rematch" in new.labels)
    assert (await ann.click(new, "Rematch")).free


async def test_hidden_channels_and_partial_ones_do_not_stop_the_bot(launch, standin):
    gateway, ann = standin.gateway, User(standin, rights=MANAGE_SERVER)
    gateway.hidden_channels = dict(enumerate((TEXT, VOICE, CATEGORY, STAGE, FORUM), 50))
    bot = await launch().start()
    for event, channel, kind in (("CHANNEL_CREATE", 60, VOICE), ("CHANNEL_UPDATE", 54, FORUM)):
        await gateway.session_for(GUILD).dispatch(event, hidden_channel(GUILD, channel, kind))
    ann.channel_type = VOICE
    assert (await ann.command("play")).cells
    await ann.command("settings", channel=Channel(CHANNEL))
    standin.threads.open(CHANNEL, ann)
    assert (await ann.command("play")).cells and "Skipped" not in bot.log

    await gateway.session_for(GUILD).dispatch("GUILD_ROLE_CREATE", {"guild_id": str(GUILD)})
    standin.threads.open(50, ann)
    assert f"<#{CHANNEL}>" in (await ann.command("play")).text
    assert "Skipped a GUILD_ROLE_CREATE" in bot.log and len(gateway.logins) == 1


async def test_a_guest_game_stays_one_when_the_other_player_asks_for_a_rematch(bot, standin):
    ann, ben = User(standin, "Ann", guest=True), User(standin, "Ben", guest=True)
    await User(standin, rights=MANAGE_SERVER).command("settings", channel=Channel(55))
    offer = await ben.click(await duel(ann, ben, X_WINS), "Rematch")
    await ann.click(offer, "Accept")
    assert len((await ann.command("resume")).free) == 9
