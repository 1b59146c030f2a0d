"""A server's settings, the end of its seasons, and its weekly recap."""

from bot.context import Feature
from bot.features.settings.store import RecapState
from bot.integrity.formats import TableFormat, one_of
from bot.locales.translator import LANGUAGES

FEATURE = Feature(
    tables={
        "recaps": TableFormat(
            decoders={"state": RecapState, "locale": one_of(*LANGUAGES)},
            fallbacks={"state": RecapState.WAITING.value, "locale": "en"},
        ),
        "season_ends": TableFormat(
            decoders={"locale": one_of(*LANGUAGES)}, fallbacks={"locale": "en"}
        ),
    }
)
