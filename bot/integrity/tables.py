"""The formats of the core's tables. A feature lists its own, in `Feature.tables`."""

import json

from bot.db.database import Transaction, split_numbers
from bot.games.eligibility import Eligibility
from bot.games.game import NO_ROUTE, Series, Status
from bot.games.store import GameRow, game_from
from bot.integrity.formats import Decoder, TableFormat, Values, one_of, or_empty
from bot.players.deletions import KEY
from bot.players.person import BOT, DELETED, EVERYWHERE
from bot.players.servers import ServerSettings
from bot.pupil import store as pupils
from bot.ratings.replay import rebuild_standing
from bot.ratings.standings import GROUP_STEP, Group, Ladder
from bot.runtime.clock import DAY, MINUTE
from bot.training import memories
from bot.training.queue import Learner
from bot.training.store import Kind, decode_weights
from learner.game.rules import BOARDS, Side, rules_named
from learner.people import player_model


def _json_object(text: str) -> None:
    if not isinstance(json.loads(text), dict):
        raise ValueError("not a JSON object")


def _game(values: Values) -> None:
    game = game_from([values[name] for name in GameRow._fields])
    is_open = game.status in (Status.OFFERED, Status.RUNNING)
    agreements = (
        is_open == (game.finished_at is None),
        (game.status is Status.FINISHED) == bool(values["result"] and game.outcome),
        bool(game.level) == bool(game.side_of(BOT)),
        not (game.position.outcome and is_open),
    )
    if not all(agreements):
        raise ValueError("its values contradict each other")


def _games(now: int) -> TableFormat:
    """A game is kept for as long as it is known what was played, and how that ended."""
    return TableFormat(
        decoders={
            "annotations": or_empty(_json_object),
            "series": lambda text: Series(*split_numbers(text)),
            "stakes": Eligibility.from_text,
            "starter": Side,
        },
        row_decoder=_game,
        fallbacks={
            **dict.fromkeys(("x", "o"), DELETED),
            **dict.fromkeys(("x_name", "o_name"), "?"),
            **dict.fromkeys(("channel", "message", "revision", "shown"), 0),
            **dict.fromkeys(("rated", "still_learning", "started_at"), 0),
            "deadline": now + DAY,
            "locale": "en",
            "move_time": 5 * MINUTE,
            "route": NO_ROUTE,
            "server": EVERYWHERE,
            "starter": Side.X.value,
        },
    )


def _weights(values: Values) -> None:
    rules, kind = rules_named(values["board"]), Kind(values["kind"])
    # Formats 2 and 3 kept the data of large weights in `weight_parts`.
    if values["data"]:
        columns = "version", "scheme", "checksum", "notes", "data"
        decode_weights(rules, kind, [values[name] for name in columns])


def _pupil(values: Values) -> None:
    columns = "board", "scheme", "record", "weights", "replay"
    pupils.decode_pupil(*(values[name] for name in columns))


def _shared_fact(values: Values) -> None:
    if values["name"] == KEY:
        bytes.fromhex(values["value"])
    elif not values["name"].startswith("commands of"):
        int(values["value"])


async def _rebuild_player_model(transaction: Transaction, key: Values) -> None:
    await memories.relearn(transaction, memories.MemoryKey(**key))


async def _rebuild_pupil(transaction: Transaction, key: Values) -> None:
    await pupils.rebuild(transaction, pupils.PupilKey(**key))


async def _rebuild_history(transaction: Transaction, key: Values) -> None:
    await transaction.execute(
        "INSERT INTO missing_histories SELECT id FROM players WHERE id = $1 ON CONFLICT DO NOTHING",
        key["player"],
    )


async def _rebuild_standing(transaction: Transaction, key: Values) -> None:
    await rebuild_standing(transaction, key["player"], Ladder.from_key(key["ladder"]))


def core_formats(now: int) -> dict[str, TableFormat]:
    ladder: dict[str, Decoder] = {"ladder": Ladder.from_key}
    ranked = ladder | {"score": lambda score: Group(score // GROUP_STEP), "week_group": Group}
    return {
        "damaged_rows": TableFormat({"row_key": _json_object}),
        # The ledger puts the true moment back. A later one would be a new deletion.
        "deletions": TableFormat(fallbacks={"deleted_at": 0}),
        "games": _games(now),
        "learning_queue": TableFormat(
            decoders={"learner": Learner, "teachers": lambda sides: set(map(Side, sides))},
            fallbacks={"finished_at": now, "live": 0, "teachers": ""},
            orphaned="NOT EXISTS (SELECT 1 FROM games WHERE id = game)",
        ),
        "memories": TableFormat(
            decoders={
                "memory": memories.unpack_model,
                "scheme": one_of(player_model.SCHEME),
                "skill": memories.unpack_strength,
            },
            fallbacks={"memory": "", "scheme": player_model.SCHEME},
            rebuild=_rebuild_player_model,
        ),
        "players": TableFormat(decoders={"last_side": Side}, fallbacks={"name": "?", "listed": 0}),
        "pupils": TableFormat(
            decoders={"board": one_of(*BOARDS)},
            row_decoder=_pupil,
            fallbacks={"test_due": 1},
            rebuild=_rebuild_pupil,
        ),
        "rating_history": TableFormat(ladder, rebuild=_rebuild_history),
        "score_counts": TableFormat(ranked),
        "servers": TableFormat(
            decoders={"channels": split_numbers},
            fallbacks={"board": "", "level": ServerSettings().level.value},
        ),
        "shared_facts": TableFormat(row_decoder=_shared_fact),
        "standings": TableFormat(ranked, rebuild=_rebuild_standing),
        "weights": TableFormat(row_decoder=_weights),
    }
