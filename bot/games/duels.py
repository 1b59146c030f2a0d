"""Challenges between people: accepting one, ending one, and whether it may ping."""

from bot.errors import RefusedError
from bot.games.game import Game, Place, Status
from bot.games.service import GameService, OutOfDateError
from bot.games.store import games_since
from bot.players.deletions import refuse_if_erasing
from bot.players.person import DELETED, OPEN_SEAT, Person
from bot.runtime.clock import HOUR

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
        await refuse_if_erasing(service.database, person.id)
        await service.require_room(person, game.place.server)
        if at:
            game = game.at(at)
            if at.locale == game.place.starter_locale:
                game = game._replace(place=game.place._replace(locale=at.locale))
        return game.seated(seat, person)._replace(status=Status.RUNNING)

    return await service.change(game_id, take_seat)


async def end_challenge(service: GameService, game_id: str, person: Person, ending: Status) -> Game:
    """Ends a challenge as `WITHDRAWN` by its challenger, or as `DECLINED` by its target."""

    async def turn_down(game: Game) -> Game:
        _require_offered(game, person)
        side = game.side_of(person.id)
        if ending is Status.WITHDRAWN and side is not game.starter:
            raise RefusedError("refused.not_the_challenger")
        if ending is Status.DECLINED and side is not game.starter.other:
            raise RefusedError("refused.own_challenge" if side else "refused.not_your_challenge")
        return game.closed(ending, service.clock())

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
