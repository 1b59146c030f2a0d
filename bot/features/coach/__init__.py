"""The coach: a person's blind spots, and practice on their own mistakes."""

from bot.context import Feature
from bot.integrity.formats import TableFormat, position_of

FEATURE = Feature(tables={"practice": TableFormat(row_decoder=position_of)})
