"""What Discord's documentation says that it does, which a simple stand-in would not."""

import asyncio

from tests.support.channels import CATEGORY, FORUM, STAGE, TEXT, VOICE, hidden_channel
from tests.support.gateway import until
from tests.support.people import MANAGE_SERVER, Channel, User, answer_to, duel
from tests.support.standin import CHANNEL, DEFERRED_UPDATE, GUILD, THINKING
from tests.support.table import X_WINS

DOWNLOAD = "Download my data"


async def test_routine_reconnects_do_not_keep_a_game_alive(bot, standin, tinkertoe):
    board = await duel(User(standin, "Ann"), User(standin), [0, 1])
    await tinkertoe.run_down_clocks(left=0.002)
    await standin.gateway.ask_to_reconnect()
    await until(lambda: "Ann ran out of time" in board.text)


async def test_a_board_whose_message_was_just_posted_is_updated_after_a_kill(
    bot, standin, tinkertoe
):
    ann = User(standin)
    board = await ann.command("play", first="me")
    await ann.click(board, 4)
    await bot.kill()
    await bot.start()

    def timed_out():
        tinkertoe.query("UPDATE games SET deadline = 1")
        return "ran out of time" in board.text

    await until(timed_out)


async def test_boards_out_of_reach_have_no_result_and_cost_one_refusal(bot, standin, tinkertoe):
    standin.bot_permissions = 0
    for _ in range(2):
        await duel(User(standin), User(standin), [0, 1])
        standin.expire_tokens()
        await tinkertoe.run_down_clocks()
        await until(lambda: not tinkertoe.query("SELECT 1 FROM games WHERE status = 'running'"))
    assert standin.refusals["edit"] == 1
    assert tinkertoe.query("SELECT DISTINCT status FROM games") == [("abandoned",)]


async def test_uploads_are_deferred_and_rejected_messages_explained(bot, standin):
    ann = User(standin)
    menu = await ann.command("privacy")
    asked = [await ann.send_command("winrate"), await ann.send_click(menu, menu.button(DOWNLOAD))]
    chart, file = await asyncio.gather(*map(answer_to, asked))
    assert chart.files and file.files and file.private
    assert {pending.first_answer for pending in asked} <= {THINKING, DEFERRED_UPDATE}
    for route, code, command in (
        ("/callback", 240000, "help"),
        ("/@original", 400001, "winrate"),
        ("/@original", 50045, "winrate"),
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


async def test_a_slow_challenge_still_pings_once(launch, standin):
    await launch(constants={"bot.chat.exchange.DEFER_AFTER": 0}).start()
    ann, ben = User(standin), User(standin)
    pending = await ann.send_command("play", opponent=ben)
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


async def test_old_boards_lead_on(bot, standin, tinkertoe):
    ann = User(standin)
    old = await ann.command("play", first="me")
    new = await ann.command("resume")
    await until(lambda: f"/{new.channel}/{new.id}" in old.text)
    assert not old.buttons
    await tinkertoe.run_down_clocks()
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
