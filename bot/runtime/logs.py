"""Logs go to stderr, one line an event, with every secret blanked out."""

import logging
import re

from bot.runtime.config import Settings

QUIET_SECONDS = 10


class Redacting(logging.Formatter):
    def __init__(self, token: str) -> None:
        super().__init__("%(asctime)s %(levelname)-7s %(message)s", "%Y-%m-%d %H:%M:%S")
        self._token = token

    def format(self, record: logging.LogRecord) -> str:
        text = super().format(record)
        text = re.sub(r"(/(?:webhooks|interactions)/\d+/)[^/\s']+", r"\1[token]", text)
        text = re.sub(r"(postgres(?:ql)?://)\S*@", r"\1[login]@", text)
        return text.replace(self._token, "[token]") if self._token else text


class Unrepeated(logging.Filter):
    """During an outage every click fails in the same words. One line in a while says as much."""

    def __init__(self) -> None:
        super().__init__()
        self._since = 0.0
        self._said: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        if abs(record.created - self._since) > QUIET_SECONDS:
            self._since, self._said = record.created, set()
        message = record.getMessage()
        fresh = record.levelno != logging.WARNING or message not in self._said
        self._said.add(message)
        return fresh


def start_logging(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Redacting(settings.token))
    handler.addFilter(Unrepeated())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("bot").setLevel(logging.INFO)
