"""Games as JSON, for `export` and `import`."""

import json
import re
from datetime import UTC, datetime
from enum import StrEnum
from typing import TypeVar

from bot.games.eligibility import Counting, Eligibility, NoGain, PlayerResult
from bot.games.game import Game, Json, Status, game_to_json
from bot.games.timeouts import outcome_on_time
from bot.players.person import (
    BOT,
    DELETED,
    LONGEST_NAME,
    NOT_PEOPLE,
    THE_BOT,
    Person,
    clean_name,
    composed,
)
from bot.ratings.glicko import Rating, bounded
from bot.runtime.clock import DAY, SECOND, from_datetime
from learner.agents.even import FIRST_STRENGTH, FULL_STRENGTH
from learner.agents.levels import Level
from learner.game.notation import parse_game
from learner.game.rules import BOARDS, Outcome, Position, Rules, Side, Termination, rules_named

KEYS = ("id", "board", "level", "x", "o", "moves", "result", "ended", "finished_at")
LONGEST_GAME = 3650 * DAY
# A float above this has lost its last digits, as Discord ids do in a spreadsheet.
LARGEST_EXACT = 2**53

Choice = TypeVar("Choice", bound=StrEnum)


def exported(game: Game) -> Json:
    """With what else the rankings depend on, where `game_from_json` would assume otherwise."""
    end = game.finished_at or 0
    extras = {
        "x_name": _public_name(game.x),
        "o_name": _public_name(game.o),
        "finished_ms": end % SECOND,
        "lasted_ms": min(max(end - game.started_at, 0), LONGEST_GAME),
        "still_learning": game.still_learning,
        "hurried": game.hurried,
    }
    given = {key: value for key, value in extras.items() if value}
    if game.strength is not None:
        given["strength"] = game.strength
    if _can_be_rated(game.rules, game.level) and not game.rated:
        given["rated"] = False
    return game_to_json(game) | given | _verdict(game.eligibility)


def _public_name(person: Person) -> str:
    """Never a nickname, which belongs to one server."""
    return "" if person.id in (*NOT_PEOPLE, person.account) else person.account


def _can_be_rated(rules: Rules, level: Level | None) -> bool:
    return rules.name in BOARDS and (level is None or level.rated)


def game_from_json(value: object) -> Game:
    """Raises `ValueError` with the cause unless this is a game that could have been played."""
    if not isinstance(value, dict):
        raise ValueError("expected a JSON object for each game")
    data = {key.strip().lower(): item for key, item in value.items()}
    if missing := [key for key in KEYS if key not in data]:
        raise ValueError(f"missing {', '.join(missing)}")
    rules = rules_named(_word(data["board"]))
    x, o = (_person(data, side) for side in Side)
    if x.id == o.id != DELETED:
        raise ValueError("x and o are the same player")
    level = _level(_choice(data, "level", Level), against_bot=THE_BOT in (x, o))
    if rules.name not in BOARDS and level is not Level.CLASSIC:
        raise ValueError(f"only the classic level plays on {rules.name}")
    final = _final_position(rules, data["moves"])
    finished_at = _moment(_text(data, "finished_at")) + _amount(data, "finished_ms", SECOND - 1)
    return Game(
        id=_text(data, "id"),
        rules=rules,
        level=level,
        x=x,
        o=o,
        status=Status.FINISHED,
        moves=final.moves,
        outcome=_outcome(_word(data["result"]), _word(data["ended"]), final),
        rated=_flag(data, "rated", default=True) and _can_be_rated(rules, level),
        still_learning=_flag(data, "still_learning"),
        hurried=_flag(data, "hurried"),
        strength=_strength(data, level),
        set_up=_set_up(data, level, final),
        started_at=finished_at - _amount(data, "lasted_ms", LONGEST_GAME),
        finished_at=finished_at,
        eligibility=_eligibility(data),
    )


def _word(value: object) -> str:
    """One of our own words, however it is spaced or capitalised."""
    if isinstance(value, list | dict):
        return "?"
    return (value if isinstance(value, str) else json.dumps(value)).strip().lower()


def _whole(value: object) -> int | None:
    """4, 4.0 and "4" are one number."""
    if isinstance(value, str) and re.fullmatch(r"\s*[0-9]{1,15}\s*", value):
        return int(value)
    if isinstance(value, float) and value.is_integer() and abs(value) < LARGEST_EXACT:
        return int(value)
    return value if type(value) is int else None


def _composed(value: object) -> str:
    return composed(value) if isinstance(value, str) else ""


def _text(data: Json, key: str) -> str:
    value = data[key]
    if not isinstance(value, str) and (number := _whole(value)) is not None:
        value = str(number)
    if isinstance(value, float):
        raise ValueError(f"{key} is the rounded number {value}; save that column as text")
    text = _composed(value).replace("\N{NO-BREAK SPACE}", " ")
    if not text or clean_name(text) != text:
        raise ValueError(f"{key} must be text of 1 to {LONGEST_NAME} printable characters")
    return text


def _flag(data: Json, key: str, default: bool = False) -> bool:
    meanings = {"true": True, "1": True, "false": False, "0": False, "null": default, "": default}
    if (word := _word(data.get(key))) not in meanings:
        raise ValueError(f"{key} must be true or false")
    return meanings[word]


def _choice(data: Json, key: str, choices: type[Choice]) -> Choice | None:
    if (word := _word(data.get(key))) in ("null", ""):
        return None
    if word not in list(choices):
        raise ValueError(f"{key} must be one of {', '.join(choices)}")
    return choices(word)


def _amount(data: Json, key: str, most: int) -> int:
    number = _whole(data.get(key) or 0)
    if number is None or not 0 <= number <= most:
        raise ValueError(f"{key} must be a whole number from 0 to {most}")
    return number


def _final_position(rules: Rules, moves: object) -> Position:
    # A spreadsheet turns "4453" into a number.
    if isinstance(moves, str) or (rules.gravity and type(moves) is int):
        return parse_game(rules, str(moves))
    numbers = list(map(_whole, moves)) if isinstance(moves, list) else [None]
    if None in numbers:
        raise ValueError('moves must be a list of whole numbers, or text such as "3 3 4"')
    return Position.from_numbers(rules, [number or 0 for number in numbers])


def _person(data: Json, side: Side) -> Person:
    key = _text(data, side)
    # Someone may have played the bot in a terminal under the name "Bot".
    if key.lower() in NOT_PEOPLE and (key.lower(), data[side.other]) != (BOT, BOT):
        key = key.lower()
    if key == BOT:
        return THE_BOT
    given = data.get(f"{side}_name") if key != DELETED else None
    name = clean_name(_composed(given)) or key
    return Person(key, name, name)


def _level(level: Level | None, against_bot: bool) -> Level | None:
    if level and not against_bot:
        raise ValueError(f'level must be null, unless x or o is "{BOT}"')
    if against_bot and not level:
        raise ValueError(f"level must be one of {', '.join(Level)} against the bot")
    return level


def _strength(data: Json, level: Level | None) -> int | None:
    if data.get("strength") in (None, ""):
        return FIRST_STRENGTH if level is Level.EVEN else None
    if level is not Level.EVEN:
        raise ValueError("only the level even has a strength")
    return _amount(data, "strength", FULL_STRENGTH)


def _set_up(data: Json, level: Level | None, final: Position) -> int:
    moves = _amount(data, "set_up", len(final.moves))
    if moves and level is not Level.PUPIL:
        raise ValueError("only a game at the level pupil can be set up")
    return moves


def _outcome(result: str, ended: str, final: Position) -> Outcome:
    if result not in ("x", "o", "draw"):
        raise ValueError("result must be x, o or draw")
    if ended not in list(Termination):
        raise ValueError(f"ended must be one of {', '.join(Termination)}")
    claimed = Outcome(None if result == "draw" else Side(result), Termination(ended))
    if final.outcome and claimed != final.outcome:
        winner, termination = final.outcome
        raise ValueError(f"the moves give result {winner or 'draw'}, ended {termination}")
    drawn_on_time = claimed == Outcome(None, Termination.TIMEOUT)
    if not final.outcome and drawn_on_time:
        if outcome_on_time(final).winner:
            raise ValueError("a line could still be made, so running out of time is no draw")
    elif not final.outcome and (claimed.played_out or not claimed.winner):
        raise ValueError(
            "the moves do not end the game, so one side must have resigned or timed out"
        )
    return claimed


def _moment(text: str) -> int:
    try:
        moment = datetime.fromisoformat(text.upper().removesuffix(" UTC"))
    except ValueError:
        moment = None
    if moment is None or not re.match(r"(19[89]|2[01]\d)\d-", text):
        raise ValueError("finished_at must be a time like 2026-12-25T10:00:00Z")
    return from_datetime(moment if moment.tzinfo else moment.replace(tzinfo=UTC))


def _verdict(eligibility: Eligibility) -> Json:
    """What another installation needs to reach the same global ratings."""
    if not eligibility.judged:
        return {}
    keys: Json = {"counting": Counting.RATED if eligibility.counts else eligibility.counting}
    for side in Side:
        if no_gain := eligibility.of(side).no_gain:
            keys[f"{side}_no_gain"] = no_gain
        if faced := eligibility.of(side).faced:
            keys[f"{side}_faced"] = [list(rating[:2]) for rating in faced]
    return keys


def _eligibility(data: Json) -> Eligibility:
    """Without `counting`, the game is judged afresh."""
    if not (counting := _choice(data, "counting", Counting)):
        return Eligibility()
    x, o = (_player_result(data, side) for side in Side)
    return Eligibility(counting, judged=True, x=x, o=o)


def _player_result(data: Json, side: Side) -> PlayerResult:
    try:
        faced = tuple(
            bounded(Rating(round(float(value)), round(float(deviation))))
            for value, deviation in data.get(f"{side}_faced") or ()
        )
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{side}_faced must be a list of [rating, deviation]") from None
    return PlayerResult(no_gain=_choice(data, f"{side}_no_gain", NoGain), faced=faced)
