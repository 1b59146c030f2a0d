"""What a player meets around a game: colours, leaving, playing again, and being left in peace."""

from tests.support.gateway import until
from tests.support.people import MANAGE_SERVER, Channel, User, duel
from tests.support.table import DRAW, X_WINS


def public(standin):
    return [m for m in standin.messages.values() if not m.private and not m.deleted]


async def test_colours_resigning_and_cancelling(bot, standin, tinkertoe):
    ann, ben = User(standin, "Ann"), User(standin, "Ben", guild=None)
    board = await duel(ann, User(standin), [0, 1, 2, 3, 8])
    styles = [cell["style"] for cell in board.cells]
    assert styles[0] == styles[2] == styles[8] != styles[1] == styles[3] != styles[4]

    board = await ben.command("play", first="opponent")
    assert "Resign" not in board.labels and await ben.click(board, "Cancel") is board
    assert "does not count" in board.text and await tinkertoe.exported() == []

    # In a DM after a restart, only the token of the Resign click can reach the board.
    await ben.click(board, "Rematch")
    await ben.click(board, board.free[0])
    await bot.kill()
    await bot.start()
    question = await ben.click(board, "Resign")
    assert question.private and board.free
    await ben.click(question, "Yes, resign")
    assert "Ben resigned" in board.text and not board.free and not question.buttons


async def test_after_one_move_of_a_duel_neither_button_does_the_others_job(bot, standin):
    ann, ben = User(standin, "Ann"), User(standin, "Ben")
    board = await duel(ann, ben, [0])
    for user, label, advice in ((ann, "Cancel", "can resign"), (ben, "Resign", "can cancel")):
        note = await user.click(board, label)
        assert note.private and advice in note.text and not note.buttons and board.free
    question = await ann.click(board, "Resign")
    await ann.click(question, "No, play on")
    assert board.free and not question.buttons
    await ben.click(board, "Cancel")
    assert "does not count" in board.text


async def test_a_rematch_that_is_never_played_changes_nothing(bot, standin):
    ann, ben = User(standin, "Ann"), User(standin, "Ben")
    first = await duel(ann, ben, X_WINS)
    await ann.click(await ann.choose(first, "4x4"), "Withdraw")
    for labels in (["Decline"], ["Accept", "Cancel"], ["Accept"]):
        offer = await ann.click(first, "Rematch")
        assert "🇽 Ben **0–1** 🅾️ Ann" in offer.text and "3x3" in offer.text
        for label in labels:
            await ben.click(offer, label)


async def test_games_in_a_row_leave_one_message_and_a_win_offers_the_next_level(bot, standin):
    ann = User(standin, "Ann")
    board, games = await ann.play_out(level="easy"), 1
    while games < 3 or "Next level: medium" not in board.labels:
        assert ("Next level: medium" in board.labels) == ("Ann wins" in board.text)
        stale = board.button(0)
        assert await ann.click(board, "Rematch") is board
        assert (await ann.press(board, stale)).private and board.free
        while board.free:
            await ann.click(board, board.free[0])
        games += 1
    await ann.click(board, "Next level: medium")
    assert "· medium" in board.text and public(standin) == [board]


async def test_a_series_keeps_its_score_and_an_old_rematch_button_goes_on_with_it(bot, standin):
    ann, ben = User(standin, "Ann"), User(standin, "Ben")
    first = await duel(ann, ben, X_WINS)
    for players, moves, before, after in (
        ((ben, ann), DRAW, "Ben **0–1** 🅾️ Ann", "Ben **0–1** 🅾️ Ann · 1 draw"),
        ((ann, ben), X_WINS, "Ann **1–0** 🅾️ Ben · 1 draw", "Ann **2–0** 🅾️ Ben · 1 draw"),
    ):
        board = await ann.click(first, "Rematch")
        await ben.click(board, "Accept")
        assert before in board.text
        for turn, cell in enumerate(moves):
            await players[turn % 2].click(board, cell)
        assert after in board.text

    menu = await ben.command("privacy")
    await ben.click(menu, "Delete my data")
    await ben.click(menu, "Yes, delete")
    await ann.click(board, "Rematch")
    assert "Rematch" not in board.labels and "Ben" not in board.text


async def test_private_games_and_reports_outside_the_game_channels(bot, standin):
    owner, ann = User(standin, rights=MANAGE_SERVER), User(standin)
    board = await ann.play_out(private=True)
    await ann.click(board, "Rematch")
    assert board.private and board.free and (await ann.command("resume")).private
    await until(lambda: not board.buttons)
    await owner.command("settings", channel=Channel(55))
    for report in ("leaderboard", "stats", "brain"):
        assert (await ann.command(report)).private
    assert not public(standin)
    ann.channel = 55
    assert not (await ann.command("stats")).private
    for options, cause in (({"level": "master"}, "level"), ({"private": True}, "private")):
        note = await ann.command("play", opponent=owner, **options)
        assert note.private and cause in note.text and not note.buttons


async def test_pings_are_few_and_can_be_turned_off(bot, standin):
    ann, ben, cat = (User(standin) for _ in range(3))
    board = await duel(ann, ben, X_WINS)
    await ann.command("play", opponent=cat), await ann.command("play", opponent=cat)
    assert [m.pings for m in standin.messages.values() if m.pings] == [{ben.id}, {cat.id}]
    menu = await ben.command("privacy")
    await ben.click(menu, "Turn off challenges and pings")
    for note in (await ann.command("play", opponent=ben), await ann.click(board, "Rematch")):
        assert note.private and "turned off" in note.text
    await ben.click(menu, "Turn on challenges and pings")
    assert (await ann.click(board, "Rematch")).pings == {ben.id}


async def test_between_two_languages_the_servers_is_used(bot, standin):
    german, english = User(standin, locale="de"), User(standin)
    german.server_locale = "fr"
    for other, cancel in ((english, "Annuler"), (User(standin, locale="de"), "Abbrechen")):
        challenge = await german.command("play", opponent=other)
        await other.click(challenge, "Accepter")
        assert challenge.labels[-1] == cancel
