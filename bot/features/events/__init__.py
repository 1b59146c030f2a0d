"""Events: contests on one server, with a winner and perhaps a role."""

from bot.context import Feature
from bot.db.database import split_numbers
from bot.features.events.rules import JobState
from bot.features.events.scoring import score_games
from bot.features.events.text import game_lines
from bot.features.events.totals import rebuild_total
from bot.games.results import Step, any_change
from bot.integrity.formats import TableFormat, one_of
from bot.locales.translator import LANGUAGES

# A job that falls back to waiting is not done twice: the ledger knows what was announced.
EVENTS = TableFormat(
    decoders={
        "handover": JobState,
        "announcement": JobState,
        "podium": split_numbers,
        "locale": one_of(*LANGUAGES),
    },
    fallbacks={
        "handover": JobState.WAITING.value,
        "announcement": JobState.WAITING.value,
        "name": "?",
        "board": "",
        "locale": "en",
        **dict.fromkeys(("channel", "role", "started_at", "due_at"), 0),
    },
)

FEATURE = Feature(
    steps=[Step(any_change, score_games)],
    game_lines=game_lines,
    tables={
        "events": EVENTS,
        "event_games": TableFormat(fallbacks={"line": "", "scored_at": 0}),
        "event_totals": TableFormat(rebuild=rebuild_total),
    },
)
