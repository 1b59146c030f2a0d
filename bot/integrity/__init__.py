"""Damaged rows: finding them, and setting them aside so that they stop nobody else.

No store guards its own reads. A bad value raises where it is read, and that fault has the whole
database inspected.
"""

# What code raises when it is handed a value that makes no sense.
DECODING_ERRORS = (
    ValueError,
    TypeError,
    LookupError,
    ArithmeticError,
    AttributeError,
    RecursionError,
)
