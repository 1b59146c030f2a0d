"""The game that follows a finished one: a rematch, or the same game tried again."""

from contextlib import suppress
from hashlib import blake2b
from typing import NamedTuple

from bot.errors import RefusedError
from bot.games.duels import accept
from bot.games.game import Game, Series, Status
from bot.games.service import GameService, NewGame, OutOfDateError, seat_of
from bot.players.person import BOT, DELETED, OPEN_SEAT
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Rules, Side

# So many later games are followed from an old game's button.
MOST_FOLLOWED = 30


class NextGame(NamedTuple):
    """What a button led to: a new game, or one that an earlier press had already made."""

    game: Game
    is_new: bool


def can_be_replayed(game: Game) -> bool:
    seats = {game.x.id, game.o.id}
    return game.finished_at is not None and seats.isdisjoint((DELETED, OPEN_SEAT))


def next_level(game: Game) -> Level | None:
    """The level for a person to try, if they have beaten the bot."""
    if game.level is None or game.outcome is None or game.outcome.winner is None:
        return None
    return None if game.player(game.outcome.winner).id == BOT else game.level.harder


def next_board(game: Game) -> Rules:
    """A board where draws are rare: Connect Four, or from there the vanishing board."""
    return BOARDS["vanishing" if game.rules.gravity else "connect4"]


async def rematch(service: GameService, game_id: str, request: NewGame) -> NextGame:
    """Starts a game between the same players, with their sides swapped.

    Between people, the first to ask makes a challenge, and the second accepts it. `request` says
    who asks and where, and may name another board or level.
    """
    began = service.clock()
    pressed = await service.load(game_id)
    seat_of(pressed, request.person)
    if pressed.finished_at is None:
        raise RefusedError("refused.still_playing")
    request = request._replace(
        rules=request.rules or pressed.rules, level=request.level or pressed.level, began=began
    )
    last, next_id = await _end_of_chain(service, pressed, link="")
    if last.finished_at is None:
        return await _join(service, last, request)
    if not can_be_replayed(last):
        raise OutOfDateError(await service.load(game_id))
    request = _rematch_of(last, request._replace(id=next_id or request.id))
    try:
        return NextGame(await service.start(request), is_new=True)
    except OutOfDateError as made_meanwhile:
        return await _join(service, made_meanwhile.game, request)


def _rematch_of(last: Game, request: NewGame) -> NewGame:
    side = seat_of(last, request.person)
    place = request.place._replace(server=last.place.server)
    if last.level:
        return request._replace(place=place, side=side.other)
    request = request._replace(
        place=place._replace(message=0, locale=last.place.locale), opponent=last.player(side.other)
    )
    x_wins, o_wins = last.score(Side.X), last.score(Side.O)
    if last.status in (Status.FINISHED, Status.ABANDONED):
        return request._replace(side=side.other, series=Series(o_wins, x_wins, last.draws))
    # A rematch that was never played uses up nobody's turn to begin.
    return request._replace(side=side, series=Series(x_wins, o_wins, last.draws))


async def _join(service: GameService, game: Game, request: NewGame) -> NextGame:
    """Accepts the other player's rematch, unless it is on another board than was asked for."""
    is_theirs = game.player(game.starter).id != request.person.id
    if game.status is Status.OFFERED and is_theirs and game.rules == request.rules:
        with suppress(OutOfDateError):
            await accept(service, game.id, request.person)
    return NextGame(await service.load(game.id), is_new=False)


async def try_again(service: GameService, lost: Game, ply: int, request: NewGame) -> NextGame:
    """Starts a game on the same sides, from the board that the bot faced after `ply` moves."""
    side = seat_of(lost, request.person)
    last, next_id = await _end_of_chain(service, lost, link="/again")
    if last.finished_at is None:
        return NextGame(last, is_new=False)
    request = request._replace(
        id=next_id or request.id,
        place=request.place._replace(server=lost.place.server, message=0),
        rules=lost.rules,
        level=lost.level,
        side=side,
        set_up=lost.moves[:ply],
        played_before=lost.moves[ply],
    )
    try:
        return NextGame(await service.start(request), is_new=True)
    except OutOfDateError as made_meanwhile:
        return NextGame(made_meanwhile.game, is_new=False)


async def _end_of_chain(service: GameService, game: Game, link: str) -> tuple[Game, str | None]:
    """The last game that has followed from this one, and the id for the next, if there is room.

    Each id is a hash of the one before. So presses at the same moment make one game, and the
    button under an early game of a series leads on to its latest.
    """
    for _ in range(MOST_FOLLOWED):
        if game.finished_at is None:
            break
        next_id = blake2b((game.id + link).encode(), digest_size=10).hexdigest()
        following = await service.find(next_id)
        if following is None:
            return game, next_id
        game = following
    return game, None
