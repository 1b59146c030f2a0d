"""How games look in Discord, and where a finished one leads."""

import io
import re

from PIL import Image

from bot.chat.boards import board_layout
from bot.chat.layouts import Accent, ButtonId
from bot.features.play.picture import NAMES, draw_tile
from learner.game.rules import BOARDS, Position
from tests.support.discord_rules import walk
from tests.support.gateway import until
from tests.support.people import MANAGE_SERVER, User, duel
from tests.support.table import DRAW, X_WINS

RED_WINS = [0] * 6 + [1, 1, 2, 2, 3]


def word_count(message):
    """Figures count too, but not the rare news of the pupil."""
    words = re.sub("🎓.*", "", message.text).split()
    return sum(any(map(str.isalnum, word)) and "<" not in word for word in words)


async def test_connect_four_is_drawn_in_emojis_that_are_uploaded_once(bot, standin, tinkertoe):
    ann, ben, application = User(standin, "Ann"), User(standin, "Ben"), standin.application
    await until(lambda: len(application.emojis) == len(NAMES))
    await bot.kill()
    await bot.start()
    board = await duel(ann, ben, RED_WINS[:6], board="connect4")
    labels = [[button["label"] for button in row] for row in board.rows[:2]]
    assert labels == [list("1234"), list("567")] and board.free == [1, 2, 3, 4, 5, 6]
    assert board.board[::7] == "oxoxox" and board.grid[0].startswith("<:yellow_last")
    for turn, column in enumerate(RED_WINS[6:]):
        await (ann, ben)[turn % 2].click(board, column)
    assert "Ann wins" in board.text and board.grid[-1].count("<:red_won") == 4
    assert re.findall("<:(\\w+)_v", board.grid[-1]).index("red_won_last") == 3 and not board.cells
    assert application.emoji_uploads == len(NAMES)
    assert (await tinkertoe.exported())[0]["moves"] == RED_WINS


async def test_without_its_emojis_the_board_is_drawn_in_ordinary_ones(launch, standin):
    standin.application.refuses_emojis = True
    bot = await launch().start()
    await until(lambda: "ordinary ones stand in" in bot.log)
    board = await duel(User(standin), User(standin), RED_WINS, board="connect4")
    assert board.grid[-1] == "❤️❤️❤️❤️🔹🔹🔹" and board.grid[0] == "🟨" + "🔹" * 6
    assert "3️⃣🔽5️⃣" in board.text


def test_the_tiles_differ_without_their_colours():
    def shape(name):
        grey = Image.open(io.BytesIO(draw_tile(name))).convert("L").resize((22, 22))
        return grey.point(lambda value: value // 64).tobytes()

    assert len(set(map(shape, NAMES))) == len(NAMES)


async def test_a_game_has_few_words_and_an_accent_that_tells_its_state(bot, standin):
    ann, ben = User(standin, "Ann"), User(standin, "Ben")
    for name in BOARDS:
        for level in ("easy", "even"):
            board = await ann.command("play", board=name, level=level)
            while board.free:
                most = 32 if "Cancel" in board.labels else 23  # the first board names the stakes
                assert word_count(board) <= most and board.accent == Accent.PLAIN, board.text
                await ann.click(board, board.free[0])
            ending = {"Ann wins": Accent.GOOD, "Tinkertoe wins": Accent.BAD, "draw": Accent.QUIET}
            assert word_count(board) <= 55, board.text  # it may explain the rating
            assert [board.accent] == [c for words, c in ending.items() if words in board.text[:40]]
    assert re.search(r"even match, \d+% strength", board.text)
    assert (await ann.command("play", opponent=ben)).accent == Accent.GOLD


async def test_a_finished_game_leads_to_another_board_or_level(bot, standin):
    ann, ben = User(standin, "Ann"), User(standin, "Ben")
    board = await ann.command("play", level="hard", first="me")
    await ann.click(board, "Cancel")
    assert await ann.click(board, "Try Connect Four") is board
    assert len(board.board) == 42 and "hard" in board.text
    await ann.click(board, "Cancel")
    assert (await ben.choose(board, "classic")).private
    await ann.choose(board, "classic")
    assert len(board.board) == 42 and "classic" in board.text
    await ann.click(board, "Cancel")
    await ann.choose(board, "5x5")
    assert len(board.cells) == 25 and "classic" in board.text

    board = await duel(ann, ben, X_WINS)
    assert len(board.options) == len(BOARDS) - 1
    offer = await ann.choose(board, "4x4")

    async def is_pointed_to_it(label):
        note = await ben.click(board, label)
        assert note.private and "on 4x4 is already open" in note.text
        return str(offer.id) in note.text

    await until(lambda: is_pointed_to_it("Try Connect Four"))
    assert await is_pointed_to_it("Rematch")
    assert "4x4" in offer.text and "Accept" in offer.labels


async def test_the_menus_list_the_fixed_levels_from_the_weakest_up(bot, standin):
    board = await User(standin).play_out()
    (option,) = [o for o in standin.commands["play"]["options"] if o["name"] == "level"]
    for labels in board.options, [choice["name"] for choice in option["choices"]]:
        names = [label.partition(":")[0] for label in labels]
        assert names[-5:] == ["easy", "classic", "medium", "hard", "master"]


async def test_a_menu_is_cleared_after_a_choice_that_leaves_it_standing(bot, standin):
    ann, ben = User(standin, rights=MANAGE_SERVER), User(standin)
    for board, refused in ((await duel(ann, ben, X_WINS), False), (await ann.play_out(), True)):
        await ann.command("settings", cooldown=3600 * refused)
        before = board.data
        assert (await ann.choose(board, "4x4")).private == refused
        await until(lambda: board.data is not before)  # noqa: B023
        assert "4x4, four in a row" in board.options and not board.free


async def test_a_finished_game_and_help_lead_anyone_to_the_pupil(bot, standin):
    ann, ben = User(standin, "Ann"), User(standin, "Ben")
    secret = await ann.play_out(private=True)
    assert (await ann.click(secret, "Teach the pupil")).private
    first = await ann.play_out(board="5x5")
    assert "Try Connect Four" in first.labels
    for message, cells in ((first, 25), (await ben.command("help"), 9)):
        lesson = await ben.click(message, "Teach the pupil")
        assert lesson is not message and not lesson.private and len(lesson.cells) == cells
        assert "Ben" in lesson.text and "pupil, learning from you" in lesson.text
    while lesson.free:
        assert await ben.click(lesson, lesson.free[0]) is lesson
    assert "→" not in lesson.text and "Try Connect Four" in lesson.labels
    assert (await ben.click(lesson, "What I have learned")).accent != Accent.BAD


def test_a_board_to_study_shows_the_order_of_its_marks():
    def cells(board, moves):
        view = board_layout(Position(BOARDS[board], moves), ButtonId("a"), False, [], study=True)
        return [part for part in walk(view.to_components()) if "custom_id" in part]

    ages = (cell.get("emoji", {"name": "."})["name"][0] for cell in cells("vanishing", DRAW[:7]))
    assert "".join(ages) == ".11223.3."
    assert [cell["style"] for cell in cells("3x3", DRAW[:4])[:5]] == [1, 4, 1, 2, 3]


async def test_a_run_of_draws_gets_a_nudge(bot, standin):
    ann, ben = User(standin), User(standin)
    games = [await duel(ann, ben, moves) for moves in (DRAW, DRAW, DRAW, X_WINS, DRAW)]
    assert ["3 draws running" in game.text for game in games] == [False, False, True, False, False]


async def test_challenge_in_a_persons_menu_starts_a_duel(bot, standin):
    ann, ben = User(standin, "Ann"), User(standin, "Ben")
    assert "yourself" in (await ann.user_command("Challenge", ann)).text
    offer = await ann.user_command("Challenge", ben)
    assert offer.pings == {ben.id} and len((await ben.click(offer, "Accept")).free) == 9


async def test_help_is_short_and_links_every_command(bot, standin):
    ann, ids = User(standin), standin.application.command_ids

    async def linked():
        page = await ann.command("help")
        return "</play:" in page.text and page

    page = await until(linked)
    assert word_count(page) <= 110
    assert {name for name, key in ids.items() if f":{key}>" not in page.text} == {
        "help",
        "Challenge",
    }


async def test_a_report_is_on_the_board_last_played(bot, standin):
    ann = User(standin)
    assert "3x3" in (await ann.command("coach")).text
    await ann.play_out(board="4x4")
    board = await ann.command("play", board="vanishing")
    assert "4x4" in (await ann.command("coach")).text
    await ann.click(board, board.free[0])
    assert "Vanishing" in (await ann.command("coach")).text
