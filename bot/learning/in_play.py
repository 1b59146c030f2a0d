"""The weights in play, kept in memory and refreshed from the database."""

from collections.abc import Iterable

import numpy as np

from bot.storage.database import Reader
from bot.storage.weights import Kind, Stored, blank, load_weights, newest_versions
from learner.board import BOARDS, Rules
from learner.brain import Brain, Level

IN_PLAY = (Kind.CLASSIC, Kind.SAFE, Kind.APPEAL)
CLASSIC_LEARNED_AFTER = 200


def kinds_of(rules: Rules, kinds: Iterable[Kind] = Kind) -> list[Kind]:
    """A board of the terminal's own making has only the classic learner."""
    return [kind for kind in kinds if kind is Kind.CLASSIC or rules.name in BOARDS]


def is_strong(safe: Stored) -> bool:
    return bool(safe.notes.get("holes") == 0)


class WeightsInPlay:
    def __init__(self, boards: Iterable[Rules] = BOARDS.values()) -> None:
        self._weights = {
            (rules, kind): blank(rules, kind)
            for rules in boards
            for kind in kinds_of(rules, IN_PLAY)
        }

    async def refresh(self, reader: Reader) -> None:
        versions = await newest_versions(reader)
        for (rules, kind), stored in self._weights.items():
            if versions.get((rules.name, kind), 0) != stored.version:
                self._weights[rules, kind] = await load_weights(reader, rules, kind)

    def brain(self, rules: Rules) -> Brain:
        stored = (self._weights.get((rules, kind)) for kind in IN_PLAY)
        return Brain(*(weights.vector if weights else np.empty(0) for weights in stored))

    def still_learning(self, rules: Rules, level: Level) -> bool:
        if level is not Level.CLASSIC:
            return not is_strong(self._weights[rules, Kind.SAFE])
        notes = self._weights[rules, Kind.CLASSIC].notes
        return bool(notes.get("trained", 0) + notes.get("lessons", 0) < CLASSIC_LEARNED_AFTER)

    def version(self, rules: Rules, kind: Kind) -> int:
        return self._weights[rules, kind].version
