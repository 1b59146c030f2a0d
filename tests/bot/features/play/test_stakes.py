"""Nothing costs a player in silence: the card says beforehand what can lower a rating."""

from bot.chat.game_message import game_view
from bot.games.eligibility import Counting, Eligibility
from bot.games.game import Game, Status
from bot.players.person import THE_BOT
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Outcome, Side, Termination
from tests.support.discord_rules import walk
from tests.support.gateway import until
from tests.support.people import User, duel
from tests.support.standin import GUILD
from tests.support.table import ANN, BEN, X_WINS

AGAINST_MASTER = Game("id", BOARDS["3x3"], Level.MASTER, ANN, THE_BOT, Status.RUNNING)


def text_of(game):
    parts = walk(game_view(game, features=()).to_components())
    return "\n".join(part["content"] for part in parts if "content" in part)


def counted(game, counting):
    return game._replace(eligibility=Eligibility(counting))


def test_a_rated_game_names_its_stakes_while_someone_can_still_back_out():
    between_people = AGAINST_MASTER._replace(level=None, o=BEN)
    for game, told in (
        (AGAINST_MASTER, True),
        (AGAINST_MASTER._replace(moves=(0, 1)), False),
        (between_people._replace(status=Status.OFFERED), True),
        (between_people._replace(moves=(0,)), True),
        (between_people._replace(moves=(0, 1)), False),
        (counted(between_people, Counting.SAME_PERSON), False),
        (AGAINST_MASTER._replace(rated=False), False),
    ):
        assert ("losing, leaving or a draw can lower your rating" in text_of(game)) == told


def test_the_clock_says_what_it_costs():
    moved = AGAINST_MASTER._replace(moves=(0, 1))
    assert "loss" not in text_of(AGAINST_MASTER)
    assert "loss" not in text_of(moved._replace(moves=(0, 1, 2, 3), set_up=1, rated=False))
    assert "or risk a rated loss" in text_of(counted(moved, Counting.RATED))
    for unrated in moved._replace(rated=False), counted(moved, Counting.SAME_LEVEL):
        assert "or risk a loss" in text_of(unrated) and "unrated" in text_of(unrated)


def test_a_game_that_counts_only_globally_is_not_called_unrated():
    text = text_of(counted(AGAINST_MASTER._replace(moves=(0, 1)), Counting.NOT_HERE))
    assert "rated loss" in text and "unrated" not in text


def test_a_win_over_a_level_that_was_not_at_its_best_says_so():
    won = AGAINST_MASTER._replace(moves=X_WINS)
    won = won.closed(Status.FINISHED, 1, Outcome(Side.X, Termination.LINE))
    assert "still learning" not in text_of(won)
    text = text_of(won._replace(still_learning=True, hurried=True))
    assert "still learning" in text and "too busy" in text


async def test_a_new_game_mentions_the_one_that_is_running(bot, standin, tinkertoe):
    ann, ben = User(standin, "Ann"), User(standin, "Ben")
    left = await ann.command("play", first="me")
    assert "running" not in left.text
    await ann.click(left, 4)
    mention, link = "⚠️ Ann has another game running", f"/{GUILD}/{left.channel}/{left.id}"

    board = await ann.command("play", first="me")
    assert mention in board.text and link in board.text
    await ann.click(board, 4)
    assert mention not in board.text
    question = await ann.click(board, "Resign")
    assert "rated loss" in question.text
    await ann.click(question, "Yes, resign")
    await ann.click(board, "Rematch")
    assert mention in board.text
    assert "Ann has 2 other games" in (await duel(ben, ann, [])).text

    await ben.command("play")
    assert "⚠️" not in (await ben.command("play")).text  # leaving those costs him nothing


async def test_only_its_player_is_reminded_of_a_game_that_others_cannot_see(bot, standin):
    def reminders():
        return [each for each in standin.messages.values() if "game running" in each.text]

    for options, guild in ({"private": True}, GUILD), ({}, None):
        user = User(standin, guild=guild)
        await user.click(await user.command("play", first="me", **options), 4)
        user.guild = GUILD
        earlier = len(reminders())
        board = await user.command("play")
        await until(lambda: len(reminders()) > earlier)  # noqa: B023
        assert not board.private and all(reminder.private for reminder in reminders())


async def test_leaving_is_a_rated_loss_that_says_nothing_about_strength(bot, standin, tinkertoe):
    ann = User(standin, "Ann")
    left = await ann.command("play", first="me")
    terms = left.text.splitlines()[2]
    await ann.click(left, 4)
    await tinkertoe.run_down_clocks()
    await until(lambda: "Ann ran out of time" in left.text)
    assert "→" in left.text
    assert "% strength" in terms and terms in (await ann.command("play")).text
