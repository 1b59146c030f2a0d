"""Logs go to stderr, one line an event, with every secret blanked out."""

import logging
import re

from bot.runtime.config import Settings

QUIET_SECONDS = 10


def without_web_page(text: str) -> str:
    """A proxy in front of Discord answers with a whole page, which discord.py puts in its error."""
    return re.sub(r"(?is)(\(error code: 0\)):\s*<.*", r"\1, with a web page", text)


class Redacting(logging.Formatter):
    """Blanks out the bot's token, interactions' tokens, and the database's login."""

    def __init__(self, token: str) -> None:
        super().__init__("%(asctime)s %(levelname)-7s %(message)s", "%Y-%m-%d %H:%M:%S")
        self._token = token

    def formatMessage(self, record: logging.LogRecord) -> str:
        return without_web_page(super().formatMessage(record))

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
