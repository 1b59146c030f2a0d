"""Games as lines of JSON, for `export` and `import`."""

import json
import re
from datetime import UTC, datetime
from typing import Any

from bot.domain.game import BOT, DELETED, LONGEST_NAME, THE_BOT, Game, Person, Status, clean_name
from bot.runtime.clock import from_datetime, to_datetime
from learner.board import BOARDS, Outcome, Position, Side, Termination, rules_named
from learner.brain import Level

KEYS = ("id", "board", "level", "x", "o", "moves", "result", "ended", "finished_at")


def game_to_json(game: Game) -> dict[str, object]:
    outcome, end = game.outcome, game.finished_at
    return {
        "id": game.id,
        "board": game.rules.name,
        "level": game.level,
        "x": game.x.id,
        "o": game.o.id,
        "moves": game.moves,
        "result": outcome and (outcome.winner or "draw"),
        "ended": outcome and outcome.termination,
        "finished_at": None if end is None else f"{to_datetime(end):%Y-%m-%dT%H:%M:%SZ}",
    }


def parse_game(line: str) -> Game:
    """Raises `ValueError` with the cause unless the line is a game that could have been played."""
    try:
        data = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"not JSON ({getattr(error, 'msg', 'too large')})") from None
    if not isinstance(data, dict):
        raise ValueError("expected one JSON object")
    if missing := [key for key in KEYS if key not in data]:
        raise ValueError(f"missing {', '.join(missing)}")
    rules = rules_named(_text(data, "board"))
    moves = data["moves"]
    if not isinstance(moves, list) or not all(type(cell) is int for cell in moves):
        raise ValueError("moves must be a list of cell numbers")
    x, o = (
        THE_BOT if name == BOT else Person(name, name, name)
        for name in (_text(data, s) for s in "xo")
    )
    level = _level(data, against_bot=THE_BOT in (x, o))
    if x == o and x.id != DELETED:
        raise ValueError("x and o are the same player")
    if rules.name not in BOARDS and level is not Level.CLASSIC:
        raise ValueError(f"only the classic level plays on {rules.name}")
    finished_at = _moment(_text(data, "finished_at"))
    return Game(
        id=_text(data, "id"),
        rules=rules,
        level=level,
        x=x,
        o=o,
        status=Status.FINISHED,
        moves=tuple(moves),
        outcome=_outcome(data, Position.after(rules, moves)),
        rated=rules.name in BOARDS and level is not Level.EASY,
        started_at=finished_at,
        finished_at=finished_at,
    )


def _text(data: dict[str, Any], key: str) -> str:
    value = str(data[key]) if type(data[key]) is int else data[key]
    if not isinstance(value, str) or not value.strip() or clean_name(value) != value:
        raise ValueError(f"{key} must be text of 1 to {LONGEST_NAME} printable characters")
    return value


def _level(data: dict[str, Any], against_bot: bool) -> Level | None:
    if not against_bot:
        if data["level"] is not None:
            raise ValueError("level must be null between two people")
        return None
    if data["level"] not in list(Level):
        raise ValueError(f"level must be one of {', '.join(Level)} against the bot")
    return Level(data["level"])


def _outcome(data: dict[str, Any], final: Position) -> Outcome:
    result, ended = data["result"], data["ended"]
    if result not in ("x", "o", "draw"):
        raise ValueError("result must be x, o or draw")
    if ended not in list(Termination):
        raise ValueError(f"ended must be one of {', '.join(Termination)}")
    claimed = Outcome(None if result == "draw" else Side(result), Termination(ended))
    if final.outcome and claimed != final.outcome:
        winner, termination = final.outcome
        raise ValueError(f"the moves give result {winner or 'draw'}, ended {termination}")
    if not final.outcome and (claimed.played_out or not claimed.winner):
        raise ValueError(
            "the moves do not end the game, so one side must have resigned or timed out"
        )
    return claimed


def _moment(text: str) -> int:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = None
    if moment is None or not re.match(r"(19[89]|2[01]\d)\d-", text):
        raise ValueError("finished_at must be a time like 2026-12-25T10:00:00Z")
    return from_datetime(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
