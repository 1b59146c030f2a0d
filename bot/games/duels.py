"""Challenges between people, and rematches: the same players, with sides swapped."""

from contextlib import suppress
from hashlib import blake2b
from typing import NamedTuple

from bot.errors import RefusedError
from bot.games.game import Game, Place, Series, Status
from bot.games.service import GameService, NewGame, OutOfDateError, seat_of
from bot.games.store import games_since
from bot.players.deletions import refuse_if_erasing
from bot.players.person import BOT, DELETED, OPEN_SEAT, Person
from bot.runtime.clock import HOUR
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Rules, Side

# After a challenge that came to nothing, the same person's next ones ping nobody for this long.
QUIET = HOUR
# So many rematches are followed from an old game's button.
MOST_FOLLOWED = 30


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
    """Only its challenger can make it `WITHDRAWN`, and only its target `DECLINED`."""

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


class Rematch(NamedTuple):
    game: Game
    is_new: bool
    as_asked: bool = True  # if not, one on another board came first


def can_be_replayed(game: Game) -> bool:
    seats = {game.x.id, game.o.id}
    return game.finished_at is not None and seats.isdisjoint((DELETED, OPEN_SEAT))


def next_level(game: Game) -> Level | None:
    """What a person who has beaten the bot can try."""
    won = game.outcome and game.outcome.winner and game.player(game.outcome.winner).id != BOT
    return game.level.harder if won and game.level else None


def next_board(game: Game) -> Rules:
    """Where draws are rare: Connect Four, or from there the vanishing board."""
    return BOARDS["vanishing" if game.rules.gravity else "connect4"]


def _sequel_id(game: Game) -> str:
    """It follows from the old id, so that presses at the same moment make one rematch."""
    return blake2b(game.id.encode(), digest_size=10).hexdigest()


async def rematch(
    service: GameService, game_id: str, request: NewGame, harder: bool = False
) -> Rematch:
    """Between people, the first to ask makes a challenge, and the second accepts it.

    `request` says who asks and where, and may name another board or level. Its id is used only at
    the end of a very long series.
    """
    began, person, old = service.clock(), request.person, await service.load(game_id)
    request = request._replace(rules=request.rules or old.rules, began=began)
    level = old.level and ((next_level(old) if harder else request.level) or old.level)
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
            return await _join(service, sequel, request)
        old = sequel
    if not can_be_replayed(old):
        raise OutOfDateError(await service.load(game_id))
    side, place = seat_of(old, person), request.place._replace(server=old.place.server)
    # Between people, a rematch that was never played uses up nobody's turn to begin.
    swap = level or old.status in (Status.FINISHED, Status.ABANDONED)
    wins = old.score(Side.X), old.score(Side.O)
    request = request._replace(
        id=key,
        place=place if level else place._replace(message=0, locale=old.place.locale),
        opponent=old.player(side.other),
        level=level,
        side=side.other if swap else side,
        series=Series() if level else Series(*(wins[::-1] if swap else wins), old.draws),
    )
    try:
        return Rematch(await service.start(request), is_new=True)
    except OutOfDateError as made:
        return await _join(service, made.game, request)


async def _join(service: GameService, game: Game, request: NewGame) -> Rematch:
    """Asking for one board does not accept a challenge on another."""
    person, agreed = request.person, request.rules == game.rules
    if agreed and game.status is Status.OFFERED and game.player(game.starter).id != person.id:
        with suppress(OutOfDateError):
            await accept(service, game.id, person)
    return Rematch(await service.load(game.id), is_new=False, as_asked=agreed)
