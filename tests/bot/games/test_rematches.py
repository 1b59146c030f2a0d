"""A game that is tried again, from a board that was set up."""

import asyncio

import pytest

from bot.errors import RefusedError
from bot.games.game import Game, Status
from bot.games.rematches import rematch, try_again
from bot.games.service import NewGame, Reply
from bot.players.person import EVERYWHERE, THE_BOT
from bot.players.store import load_record
from bot.pupil.player import PupilPlayer
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Side
from tests.support.table import ANN, BEN, HERE, MOVE_TIME, X_WINS, sqlite_only


@pytest.fixture
def replies(monkeypatch):
    """The moves that the pupil will make."""
    cells = []

    async def reply(self, game):
        return Reply(cells.pop(0))

    monkeypatch.setattr(PupilPlayer, "reply", reply)
    return cells


@pytest.fixture
async def lost(table, replies):
    """The pupil had O, and failed to block at its second move."""
    replies += X_WINS[1::2]
    game = await table.start(level=Level.PUPIL, side=Side.X)
    for cell in X_WINS[::2]:
        game = await table.move(game, cell)
    return game


async def again(table, lost, ply=3, person=ANN):
    table.now += 1
    game, _ = await try_again(table.service, lost, ply, NewGame("spare", person, HERE))
    table.receipts.note(game)
    return game


@pytest.mark.parametrize("set_up", range(4))
def test_a_move_that_was_set_up_is_nobodys_own(set_up):
    start = Game("id", BOARDS["3x3"], Level.PUPIL, ANN, THE_BOT, Status.RUNNING, set_up=set_up)
    for length in range(set_up, 6):
        game = start._replace(moves=X_WINS[:length])
        movers = {(Side.X, Side.O)[ply % 2] for ply in range(set_up, length)}
        assert set(filter(game.has_moved, Side)) == movers


async def test_the_pupil_moves_again_from_that_board_on_the_same_side(table, lost, replies):
    replies.append(2)
    game = await again(table, lost)
    assert (game.moves, game.x, game.level, game.is_rated) == ((0, 3, 1, 2), ANN, "pupil", False)
    table.restart()
    assert (await table.service.load(game.id)).set_up == 3


@sqlite_only
async def test_only_its_player_can_try_and_only_once_at_a_time(table, lost, replies):
    with pytest.raises(RefusedError, match="not_your_game"):
        await again(table, lost, person=BEN)
    replies += [2] * 4
    first, second = await asyncio.gather(again(table, lost), again(table, lost))
    assert first.id == second.id == (await again(table, lost)).id
    swapped, is_new = await rematch(table.service, lost.id, NewGame("spare", ANN, HERE))
    assert is_new and swapped.o == ANN and not swapped.set_up
    await table.service.resign(first.id, ANN)
    assert (await again(table, lost)).id not in (first.id, swapped.id)


@sqlite_only
async def test_leaving_before_a_move_of_ones_own_costs_nothing(table, lost, replies):
    replies += [2, 2]
    game = await again(table, lost)
    assert (await table.service.resign(game.id, ANN, only_if_free=True)).status is Status.CANCELLED
    game = await again(table, lost)
    await table.wait(MOVE_TIME)
    assert (await table.service.load(game.id)).status is Status.UNPLAYED


@sqlite_only
async def test_winning_it_again_and_again_adds_nothing_to_a_record(table, lost, replies):
    before = await load_record(table.database, ANN.id, EVERYWHERE)
    for blunder in (5, 6, 7):
        replies.append(blunder)
        assert (await table.move(await again(table, lost), 2)).outcome.winner is Side.X
    after = await load_record(table.database, ANN.id, EVERYWHERE)
    assert (after.won, after.streak) == (before.won, before.streak) == (1, 1)


@sqlite_only
async def test_the_new_move_may_win_at_once(table, replies):
    replies += [3, 4, 8, 5]
    game = await table.start(level=Level.PUPIL, side=Side.X)
    for cell in (0, 1, 6, 2):
        game = await table.move(game, cell)
    won = await again(table, game, ply=5)
    assert won.outcome.winner is Side.O and await table.service.load(won.id) == won
    assert (await load_record(table.database, ANN.id, EVERYWHERE)).lost == 0
