"""Challenges between people, and rematches."""

from contextlib import suppress
from hashlib import blake2b

from bot.errors import RefusedError
from bot.game import DELETED, OPEN_SEAT, Game, Person, Place, Status
from bot.games import GameService, NewGame, OutOfDateError, seat_of


def _require_offered(game: Game, person: Person) -> None:
    if game.status is Status.OFFERED:
        return
    if game.side_of(person.id):
        raise OutOfDateError(game)
    raise RefusedError("refused.challenge_gone")


async def accept(service: GameService, game_id: str, person: Person) -> Game:
    async def take_seat(game: Game) -> Game:
        _require_offered(game, person)
        seat = game.starter.other
        if person.id == game.player(game.starter).id:
            raise RefusedError("refused.own_challenge")
        if game.player(seat).id not in (person.id, OPEN_SEAT):
            raise RefusedError("refused.not_your_challenge")
        await service.require_room(person, game.place.server)
        return game.seated(seat, person)._replace(status=Status.RUNNING)

    return await service.change(game_id, take_seat)


async def decline(service: GameService, game_id: str, person: Person) -> Game:
    """The one who was challenged declines; the challenger withdraws."""

    async def turn_down(game: Game) -> Game:
        _require_offered(game, person)
        if (side := game.side_of(person.id)) is None:
            raise RefusedError("refused.not_your_challenge")
        return game.closed(
            Status.WITHDRAWN if side is game.starter else Status.DECLINED, service.clock()
        )

    return await service.change(game_id, turn_down)


async def rematch(
    service: GameService, game_id: str, person: Person, place: Place
) -> tuple[Game, bool]:
    """The same players, sides swapped; and whether this call made the game.

    Between people, the first to ask makes a challenge, and the second accepts it.
    """
    old = await service.load(game_id)
    side = seat_of(old, person)
    opponent = old.player(side.other)
    if old.status is not Status.FINISHED or opponent.id == DELETED:
        raise RefusedError("refused.no_rematch")
    # The id follows from the old game's, so that presses at the same moment make one rematch.
    key = blake2b(old.id.encode(), digest_size=10).hexdigest()
    try:
        request = NewGame(key, person, place, opponent, old.rules, old.level, side.other)
        if (game := await service.find(key)) is None:
            return await service.start(request), True
    except OutOfDateError as made:
        game = made.game
    if game.finished_at is not None:
        raise RefusedError("refused.no_rematch")
    if game.status is Status.OFFERED and game.player(game.starter).id != person.id:
        with suppress(OutOfDateError):
            await accept(service, key, person)
    return await service.load(key), False
