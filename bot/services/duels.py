"""Challenges between people."""

from bot.domain.game import DELETED, OPEN_SEAT, Game, Person, Place, Status
from bot.errors import RefusedError
from bot.runtime.clock import HOUR
from bot.services.playing import GameService, OutOfDateError
from bot.storage.games import games_since

# After a challenge that came to nothing, the same person's next ones ping nobody for this long.
QUIET = HOUR


def _require_offered(game: Game, person: Person) -> None:
    if game.status is Status.OFFERED:
        return
    if game.side_of(person.id) or game.finished_at is not None:
        raise OutOfDateError(game)
    raise RefusedError("refused.challenge_gone")


async def accept(
    service: GameService, game_id: str, person: Person, at: Place | None = None
) -> Game:
    async def take_seat(game: Game) -> Game:
        _require_offered(game, person)
        seat = game.starter.other
        if person.id == game.player(game.starter).id:
            raise RefusedError("refused.own_challenge")
        if game.player(seat).id not in (person.id, OPEN_SEAT):
            raise RefusedError("refused.not_your_challenge")
        await service.require_room(person, game.place.server)
        if at:
            game = game.at(at)
            if at.locale == game.place.starter_locale:
                game = game._replace(place=game.place._replace(locale=at.locale))
        return game.seated(seat, person)._replace(status=Status.RUNNING)

    return await service.change(game_id, take_seat)


async def decline(service: GameService, game_id: str, person: Person) -> Game:
    """The one who was challenged declines; the challenger withdraws."""

    async def turn_down(game: Game) -> Game:
        _require_offered(game, person)
        if (side := game.side_of(person.id)) is None:
            is_open = game.player(game.starter.other).id == OPEN_SEAT
            raise RefusedError("refused.open_to_all" if is_open else "refused.not_your_challenge")
        return game.closed(
            Status.WITHDRAWN if side is game.starter else Status.DECLINED, service.clock()
        )

    return await service.change(game_id, turn_down)


async def may_ping(service: GameService, challenge: Game) -> bool:
    """Whether the challenger has left its target alone since the two last played."""
    challenger = challenge.player(challenge.starter).id
    target = challenge.player(challenge.starter.other).id
    if challenge.status is not Status.OFFERED or target == OPEN_SEAT:
        return False
    # Someone who has deleted their data may well be this challenger.
    earlier = [
        game
        for game in await games_since(service.database, target, service.clock() - QUIET)
        if (game.started_at, game.id) < (challenge.started_at, challenge.id)
        and (game.side_of(challenger) or game.side_of(DELETED))
    ]
    latest = max(earlier, key=lambda game: (game.started_at, game.id), default=None)
    if latest is None or latest.player(latest.starter).id == target:
        return True
    return bool(latest.moves) or latest.status is Status.RUNNING
