"""What the bot remembers of each person: one small row for each board that they have played.

Their strength moves as a game is stored, since its card tells of it. Their player model learns
afterwards, from the queue.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from bot.db.database import Reader, Transaction, Writer
from bot.games.game import STRENGTH_CHANGE, Game
from bot.runtime.workers import Runner, run_here
from bot.training.in_play import WeightsInPlay
from bot.training.network_runner import NetworkRunner
from bot.training.queue import BATCH, Learner, QueuedGame, dequeue, load_queue
from bot.training.store import OvertakenError
from learner.agents.even import StrengthEstimate
from learner.agents.levels import Level
from learner.agents.ratings import RATINGS
from learner.game.rules import Rules, Side
from learner.ntuple.network import Network
from learner.people.player_model import SCHEME, PlayerModel
from learner.variants import variant_of


class MemoryKey(NamedTuple):
    player: str
    board: str


class StoredMemory(NamedTuple):
    """A person's player model and strength, still packed. A stranger's are empty."""

    text: str = ""
    skill_text: str = ""

    @property
    def skill(self) -> StrengthEstimate:
        return unpack_strength(self.skill_text)

    def unpack(self) -> PlayerModel:
        return unpack_model(self.text)


def unpack_strength(text: str) -> StrengthEstimate:
    if not text:
        return StrengthEstimate()
    return StrengthEstimate(*map(float, json.loads(text)))


def unpack_model(text: str) -> PlayerModel:
    if not text:
        return PlayerModel()
    return PlayerModel.from_bytes(b64decode(text, validate=True))


def pack_model(model: PlayerModel) -> str:
    return b64encode(model.to_bytes()).decode()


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


def _seats(game: Game) -> dict[Side, MemoryKey]:
    """The people whom a game tells something about."""
    if game.set_up or not variant_of(game.rules):
        return {}
    return {
        side: MemoryKey(person.id, game.rules.name)
        for side, person in game.people()
        if game.has_moved(side)
    }


async def _memories_of(reader: Reader, games: Sequence[Game]) -> dict[MemoryKey, StoredMemory]:
    keys = sorted({key for game in games for key in _seats(game).values()})
    if not keys:
        return {}
    return dict(zip(keys, await load_memories(reader, keys), strict=True))


async def estimate_strengths(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    """A step that must follow `enrol_players`, whose row locks keep other processes away."""
    memories = await _memories_of(transaction, games)
    strengths = {key: memory.skill for key, memory in memories.items()}
    games = [_update_strengths(strengths, game) for game in games]
    await transaction.execute_many(
        "INSERT INTO memories (player, board, scheme, memory, skill) VALUES ($1, $2, $3, '', $4) "
        "ON CONFLICT (player, board) DO UPDATE SET skill = $4",
        [(*key, SCHEME, json.dumps(strength)) for key, strength in strengths.items()],
    )
    return games


def _update_strengths(strengths: dict[MemoryKey, StrengthEstimate], game: Game) -> Game:
    """Returns the game, which tells of the change if it was against `even`."""
    assert game.outcome
    if game.was_left:
        return game
    seats = _seats(game)
    before = {side: strengths[key] for side, key in seats.items()}
    for side, key in seats.items():
        opponent = _strength_faced(game, before.get(side.other))
        if opponent is None:
            continue
        after = before[side].after(game.outcome.value_for(side), opponent)
        strengths[key] = after
        if game.level is Level.EVEN:
            game = game.annotated(STRENGTH_CHANGE, [before[side].strength, after.strength])
    return game


def _strength_faced(game: Game, other_person: StrengthEstimate | None) -> float | None:
    if game.strength is not None:
        return game.strength
    if game.level:
        return RATINGS[game.rules.name].strength_like(game.level, trained=not game.still_learning)
    return other_person.estimate if other_person else None


async def teach_player_models(
    database: Writer, in_play: WeightsInPlay, run: Runner = run_here
) -> int:
    """Learns from one batch of each board's queue, and returns the largest batch's size."""
    largest = 0
    for rules in filter(variant_of, in_play.boards):
        waiting = await load_queue(database, Learner.PLAYER_MODEL, BATCH, rules.name)
        if waiting:
            # If another process was first, the next batch starts from its result.
            with suppress(OvertakenError):
                await _teach(database, in_play, run, rules, waiting)
        largest = max(largest, len(waiting))
    return largest


async def _teach(
    database: Writer, in_play: WeightsInPlay, run: Runner, rules: Rules, waiting: list[QueuedGame]
) -> None:
    games = [queued.game for queued in waiting]
    loaded = await _memories_of(database, games)
    packed = {key: memory.text for key, memory in loaded.items()}
    response = in_play.brain(rules).response
    learned = await NetworkRunner(run, in_play)(rules, _learn_games, packed, waiting, response)
    async with database.transaction() as transaction:
        await transaction.wait_for_turn("player models")
        stored = await _memories_of(transaction, games)
        unchanged = all(stored[key].text == text for key, text in packed.items())
        if not (unchanged and await dequeue(transaction, Learner.PLAYER_MODEL, games)):
            raise OvertakenError
        # It inserts nothing, so it cannot bring back someone who has just deleted their data.
        await transaction.execute_many(
            "UPDATE memories SET memory = $3 WHERE player = $1 AND board = $2",
            [(*key, text) for key, text in learned.items()],
        )


async def relearn(transaction: Transaction, key: MemoryKey) -> None:
    """Empties a person's player model, and queues their latest games for it."""
    await transaction.execute(
        "UPDATE memories SET memory = '' WHERE player = $1 AND board = $2", *key
    )
    await transaction.execute(
        """
        INSERT INTO learning_queue
        SELECT $3, id, server, board, finished_at, 0, CASE x WHEN $1 THEN 'x' ELSE 'o' END
        FROM games WHERE board = $2 AND status = 'finished'
            AND (x = $1 AND x <> 'bot' OR o = $1 AND o <> 'bot')
        ORDER BY finished_at DESC LIMIT $4
        ON CONFLICT (learner, game) DO UPDATE
            SET teachers = learning_queue.teachers || excluded.teachers""",
        *key,
        Learner.PLAYER_MODEL,
        BATCH,
    )


def _learn_games(
    packed: dict[MemoryKey, str],
    waiting: list[QueuedGame],
    response: Network | None,
    network: Network,
) -> dict[MemoryKey, str]:
    models = {key: unpack_model(text) for key, text in packed.items()}
    for game, teachers, _ in waiting:
        for side, key in _seats(game).items():
            if side in teachers:
                models[key].learn(network, response, game.position, side.other)
    return {key: pack_model(model) for key, model in models.items()}
