"""A server's settings, the end of its seasons, and its weekly recap."""

from bot.context import Feature
from bot.features.settings.store import RecapState
from bot.integrity.formats import TableFormat
from bot.locales.translator import LANGUAGES

FEATURE = Feature(
    tables={
        "recaps": TableFormat(
            decoders={"state": RecapState, "locale": LANGUAGES.index},
            fallbacks={"state": RecapState.WAITING.value, "locale": "en"},
        ),
        "season_ends": TableFormat(
            decoders={"locale": LANGUAGES.index}, fallbacks={"locale": "en"}
        ),
    }
)
