"""What follows a game against the pupil: its lesson tried out, and news that must stay."""

import asyncio

import numpy as np
import pytest

from bot.app.wiring import load_features
from bot.chat.game_message import game_view
from bot.games.game import Game, Status
from bot.players.person import THE_BOT
from bot.pupil.notes import LESSON, MILESTONES
from learner.agents.levels import Level
from learner.game.match import blocker
from learner.game.rules import BOARDS, Outcome, Position, Side, Termination
from learner.pupil.lessons import Lesson
from tests.support.discord_rules import walk
from tests.support.gateway import until
from tests.support.people import User, answer_to
from tests.support.table import ANN


async def beat_the_pupil(user, **options):
    """Returns the card once it has its lesson, and every board that the game went through."""
    rng = np.random.default_rng(0)
    while True:
        card = await user.command("play", board="connect4", level="pupil", first="me", **options)
        positions = [Position("connect4")]
        while card.free:
            cell = blocker(positions[-1], rng)
            positions.append(positions[-1].play(cell))
            await user.click(card, cell % 7)
            if card.board != str(positions[-1]):
                replies = map(positions[-1].play, positions[-1].legal_moves())
                positions += [reply for reply in replies if str(reply) == card.board]
        if positions[-1].outcome.winner is Side.X:
            await until(lambda: "Try it again" in card.labels)  # noqa: B023
            return card, positions


@pytest.mark.parametrize("private", [False, True])
async def test_one_press_shows_the_move_that_the_pupil_has_changed(bot, standin, private):
    ann, ben = User(standin, "Ann"), User(standin, "Ben")
    lost, positions = await beat_the_pupil(ann, private=private)
    assert "not your game" in (await ben.click(lost, "Try it again")).text

    presses = [await ann.send_click(lost, lost.button("Try it again")) for _ in range(2)]
    (again,) = [card for card in await asyncio.gather(*map(answer_to, presses)) if card.grid]
    assert again is not lost and again.private == private and "Ann wins" in lost.text
    ply = 42 - again.board.count(".") - 1
    before, played = positions[ply], positions[ply + 1].moves[-1]
    (now,) = [cell for cell in before.legal_moves() if str(before.play(cell)) == again.board]
    assert before.turn is Side.O and now != played and f"from move {ply + 1}" in again.text
    assert f"played column {played % 7 + 1} here. This time: column {now % 7 + 1}." in again.text
    assert "unrated" in again.text and "Resign" not in again.labels


@pytest.mark.parametrize("board", BOARDS)
def test_the_button_fits_under_every_board(board):
    lost = Game("id", BOARDS[board], Level.PUPIL, ANN, THE_BOT, Status.RUNNING)
    lost = lost.closed(Status.FINISHED, 1, Outcome(Side.X, Termination.LINE))
    parts = walk(
        game_view(
            lost.annotated(LESSON, Lesson(kind="other", ply=1, old=0, new=(1,))), load_features()
        ).to_components()
    )
    labels = {part.get("label") for part in parts}
    assert len(parts) <= 40 and {"Try it again", "Rematch", "Review"} <= labels
    assert board != "3x3" or "Try Connect Four" in labels


async def test_the_next_game_leaves_a_card_with_a_milestone_alone(bot, standin, tinkertoe):
    ann = User(standin, "Ann")
    card = await ann.play_out(level="easy")
    tinkertoe.query(f"""UPDATE games SET annotations = '{{"{MILESTONES}": ["easy"]}}'""")
    ending = card.board
    for press in ann.click(card, "Rematch"), ann.click(card, "Try Connect Four"):
        following = await press
        assert following is not card and not following.private and following.free
        await ann.click(following, "Cancel")
    assert (await ann.choose(card, "hard")) is not card and card.board == ending
