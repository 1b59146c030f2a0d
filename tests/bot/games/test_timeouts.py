"""Running out of time loses only a game that could still be lost."""

import json

import pytest

from bot.features.transfer.json_format import exported, game_from_json
from bot.games.game import CHALLENGE_TIME, FORFEIT, Game, Status
from bot.games.text import headline
from bot.games.timeouts import outcome_on_time, with_forfeit
from bot.locales.translator import Translator
from bot.players.person import THE_BOT
from bot.players.servers import change_server
from bot.runtime.clock import SECOND
from learner import BOARDS, Level, Position, Side
from learner.game.rules import LONGEST_GAME, Termination
from tests.support.table import ANN, BEN, DRAW, MOVE_TIME, SERVER, sqlite_only


def can_win_somehow(position, side):
    """By trying every move to the end of the game."""
    if position.outcome:
        return position.outcome.winner is side
    return any(can_win_somehow(position.play(cell), side) for cell in position.legal_moves())


def late_positions(rules, rng, games):
    """Of games in which nobody ends the game while there is another move."""
    longest = LONGEST_GAME if rules.keep else rules.cells
    for _ in range(games):
        position = Position(rules)
        while not position.outcome:
            if longest - len(position.moves) <= 6:
                yield position
            afters = list(map(position.play, rng.permutation(position.legal_moves()).tolist()))
            position = next((after for after in afters if not after.outcome), afters[0])


@pytest.mark.parametrize("board", BOARDS)
def test_it_is_a_draw_exactly_when_no_way_of_playing_on_wins(board, rng):
    rules, verdicts = BOARDS[board], set()
    for position in late_positions(rules, rng, 40):
        other = position.turn.other
        can_win = can_win_somehow(position, other)
        assert outcome_on_time(position).winner is (other if can_win else None), position.moves
        verdicts.add(can_win)
    assert verdicts == {True, False}


@pytest.mark.parametrize("board", BOARDS)
def test_on_an_open_board_it_is_a_loss(board):
    position = Position.from_numbers(BOARDS[board], [0, 1])
    assert outcome_on_time(position) == (Side.O, Termination.TIMEOUT)


@sqlite_only
async def test_a_draw_on_time_is_stored_told_and_read_back_from_an_export(table):
    dead, alive = await table.duel(DRAW[:-1]), await table.duel(DRAW[:2])
    await table.wait(MOVE_TIME)
    dead, alive = [await table.service.load(game.id) for game in (dead, alive)]
    assert dead.outcome == (None, Termination.TIMEOUT) and alive.outcome.winner is Side.O
    assert headline(Translator(), dead) == "A draw: Ann ran out of time, but Ben could not win."
    assert game_from_json(json.loads(json.dumps(exported(dead)))).outcome == dead.outcome
    with pytest.raises(ValueError):
        game_from_json(json.loads(json.dumps(exported(alive) | {"result": "draw"})))


def test_a_deleted_board_that_could_not_be_lost_costs_nothing():
    game = Game("1", BOARDS["3x3"], Level.HARD, ANN, THE_BOT, Status.ABANDONED, DRAW[:-1])
    assert with_forfeit(game).annotation(FORFEIT) is None
    assert with_forfeit(game._replace(moves=(0, 4))).annotation(FORFEIT) == Side.X


async def test_a_challenge_outlasts_a_short_move_time_even_through_a_restart(table):
    quick = 10 * SECOND
    await change_server(table.database, SERVER, lambda s: s._replace(move_time=quick), table.now)
    offer = await table.start(opponent=BEN)
    table.restart()
    await table.wait(CHALLENGE_TIME - quick)
    assert (await table.service.load(offer.id)).status is Status.OFFERED
    assert (await table.duel([])).deadline == table.now + quick
    await table.wait(quick)
    assert (await table.service.load(offer.id)).status is Status.LAPSED
