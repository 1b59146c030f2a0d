"""Failures that have a message for a person, rather than a traceback."""


class TinkertoeError(Exception):
    exit_status = 1


class UsageError(TinkertoeError):
    """Bad settings, arguments or input."""

    exit_status = 2


class StorageUnavailableError(TinkertoeError):
    """The database cannot be used just now. Trying again is safe."""


class BadDatabaseError(TinkertoeError):
    """The database is damaged, or is not one that this version can read."""


class DamagedError(BadDatabaseError):
    """An SQLite file is damaged, and a backup is the way out."""


class RefusedError(TinkertoeError):
    """A player asked for something that is not allowed. `key` names the reason's text."""

    def __init__(self, key: str, **details: object) -> None:
        super().__init__(key)
        self.key = key
        self.details = details
