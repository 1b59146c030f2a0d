"""Logs go to stderr, one line an event, with every secret blanked out."""

import logging
import re

from bot.config import Settings


class _Redacting(logging.Formatter):
    def __init__(self, token: str) -> None:
        super().__init__("%(asctime)s %(levelname)-7s %(message)s", "%Y-%m-%d %H:%M:%S")
        self._token = token

    def format(self, record: logging.LogRecord) -> str:
        text = super().format(record)
        text = re.sub(r"(/(?:webhooks|interactions)/\d+/)[^/\s']+", r"\1[token]", text)
        text = re.sub(r"(postgres(?:ql)?://)\S*@", r"\1[login]@", text)
        return text.replace(self._token, "[token]") if self._token else text


def start_logging(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Redacting(settings.token))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("bot").setLevel(logging.INFO)
