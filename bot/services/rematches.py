"""Playing again: the same players, with sides swapped."""

from contextlib import suppress
from hashlib import blake2b
from typing import NamedTuple

from bot.domain.game import BOT, DELETED, OPEN_SEAT, Game, Person, Series, Status
from bot.errors import RefusedError
from bot.services.duels import accept
from bot.services.playing import GameService, NewGame, OutOfDateError, seat_of
from learner.board import Side
from learner.brain import Level

NEXT_LEVEL = {
    Level.EASY: Level.MEDIUM,
    Level.CLASSIC: Level.MEDIUM,
    Level.MEDIUM: Level.HARD,
    Level.HARD: Level.MASTER,
}
MOST_FOLLOWED = 30


class Rematch(NamedTuple):
    game: Game
    is_new: bool


def can_be_replayed(game: Game) -> bool:
    seats = {game.x.id, game.o.id}
    return game.finished_at is not None and seats.isdisjoint((DELETED, OPEN_SEAT))


def next_level(game: Game) -> Level | None:
    """What a person who has beaten the bot can try."""
    won = game.outcome and game.outcome.winner and game.player(game.outcome.winner).id != BOT
    return NEXT_LEVEL.get(game.level) if won and game.level else None


def _sequel_id(game: Game) -> str:
    """It follows from the old id, so that presses at the same moment make one rematch."""
    return blake2b(game.id.encode(), digest_size=10).hexdigest()


async def rematch(
    service: GameService, game_id: str, request: NewGame, harder: bool = False
) -> Rematch:
    """Between people, the first to ask makes a challenge, and the second accepts it.

    `request` says who asks and where. Its id is used only at the end of a very long series.
    """
    request = request._replace(began=service.clock())
    person, old = request.person, await service.load(game_id)
    level = (next_level(old) if harder else None) or old.level
    seat_of(old, person)
    if old.finished_at is None:
        raise RefusedError("refused.still_playing")
    # The button may be on the board of an earlier game of the series.
    key = request.id
    for _ in range(MOST_FOLLOWED):
        sequel = await service.find(_sequel_id(old))
        if sequel is None:
            key = _sequel_id(old)
            break
        if sequel.finished_at is None:
            return await _join(service, sequel, person)
        old = sequel
    if not can_be_replayed(old):
        raise OutOfDateError(await service.load(game_id))
    side, place = seat_of(old, person), request.place
    request = request._replace(
        id=key,
        place=place if level else place._replace(message=0, locale=old.place.locale),
        opponent=old.player(side.other),
        rules=old.rules,
        level=level,
        side=side.other,
        series=Series() if level else Series(old.score(Side.O), old.score(Side.X), old.draws),
    )
    try:
        return Rematch(await service.start(request), is_new=True)
    except OutOfDateError as made:
        return await _join(service, made.game, person)


async def _join(service: GameService, game: Game, person: Person) -> Rematch:
    if game.status is Status.OFFERED and game.player(game.starter).id != person.id:
        with suppress(OutOfDateError):
            await accept(service, game.id, person)
    return Rematch(await service.load(game.id), is_new=False)
