"""What the bot remembers of each person: one small row for each board that they have played."""

import json
import logging
from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import NamedTuple

from bot.db.database import Reader, Transaction
from bot.games.game import STRENGTH_CHANGE, Game
from bot.training.in_play import WeightsInPlay
from learner.agents.even import StrengthEstimate
from learner.agents.levels import Level
from learner.agents.ratings import RATINGS
from learner.game.rules import Side
from learner.people.player_model import SCHEME, PlayerModel
from learner.variants import variant_of

log = logging.getLogger(__name__)


class MemoryKey(NamedTuple):
    player: str
    board: str


class StoredMemory(NamedTuple):
    """Still packed, which takes a tenth of the room. A stranger's has no text."""

    text: str = ""
    skill_text: str = ""

    @property
    def skill(self) -> StrengthEstimate:
        try:
            return StrengthEstimate(*map(float, json.loads(self.skill_text or "[]")))
        except (ValueError, TypeError) as error:
            log.warning("a damaged strength of a player is started afresh: %s", error)
            return StrengthEstimate()

    def unpack(self) -> PlayerModel:
        try:
            return PlayerModel.from_bytes(b64decode(self.text)) if self.text else PlayerModel()
        except ValueError as error:
            # A few games will rebuild it, which is better than refusing every move.
            log.warning("a damaged memory of a player is started afresh: %s", error)
            return PlayerModel()


async def load_memories(reader: Reader, keys: Sequence[MemoryKey]) -> list[StoredMemory]:
    rows = await reader.fetch(
        "SELECT player, board, memory, skill FROM memories "
        "WHERE player = ANY($1) AND board = ANY($2) AND scheme = $3",
        list({key.player for key in keys}),
        list({key.board for key in keys}),
        SCHEME,
    )
    found = {(player, board): StoredMemory(*texts) for player, board, *texts in rows}
    return [found.get(key, StoredMemory()) for key in keys]


async def remember_games(
    in_play: WeightsInPlay, transaction: Transaction, games: list[Game], now: int
) -> list[Game]:
    """Learns what must count from the very next game. The rest waits in the training queue.

    It must follow `enrol_players`, whose row locks keep other processes from these memories.
    """
    await in_play.lost_lines.add(transaction, games, now)
    if not (keys := list({key for game in games for key in _seats(game).values()})):
        return games
    stored = dict(zip(keys, await load_memories(transaction, keys), strict=True))
    memories = {key: stored[key].unpack() for key in keys}
    skills = {key: stored[key].skill for key in keys}
    for game in games:
        for side, key in _seats(game).items():
            brain = in_play.brain(game.rules)
            memories[key].learn(brain.value, brain.response, game.position, side.other)
    games = [_estimate_skills(game, skills) for game in games]
    await transaction.execute_many(
        "INSERT INTO memories (player, board, scheme, memory, skill) VALUES ($1, $2, $3, $4, $5) "
        "ON CONFLICT (player, board) DO UPDATE SET scheme = $3, memory = $4, skill = $5",
        (
            (*key, SCHEME, b64encode(memories[key].to_bytes()).decode(), json.dumps(skills[key]))
            for key in keys
        ),
    )
    return games


def _seats(game: Game) -> dict[Side, MemoryKey]:
    """The people whom a game tells something about."""
    return {
        side: MemoryKey(person.id, game.rules.name)
        for side, person in game.people()
        if variant_of(game.rules) and game.has_moved(side)
    }


def _estimate_skills(game: Game, skills: dict[MemoryKey, StrengthEstimate]) -> Game:
    """Updates `skills` from a game against any level or person. One against `even` tells of it."""
    assert game.outcome
    seats = _seats(game)
    before = {side: skills[key] for side, key in seats.items()}
    for side, key in seats.items():
        opponent: float | None = game.strength
        if opponent is None and game.level:
            ratings = RATINGS[game.rules.name]
            opponent = ratings.strength_like(game.level, trained=not game.still_learning)
        elif side.other in before:
            opponent = before[side.other].estimate
        if opponent is None:
            continue
        skills[key] = before[side].after(game.outcome.value_for(side), opponent)
        if game.level is Level.EVEN:
            game = game.annotated(STRENGTH_CHANGE, [before[side].strength, skills[key].strength])
    return game
