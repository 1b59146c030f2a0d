"""The weights in play, kept in memory and refreshed from the database."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from bot.db.database import Reader
from bot.training.checkpoints import ClassicMetadata, ResponseMetadata, SafeMetadata
from bot.training.lost_lines import LostLinesInPlay
from bot.training.store import Kind, Stored, blank, load_weights, newest_versions
from learner.brain import Brain, Level
from learner.game.rules import BOARDS, Rules
from learner.variants import variant_of

CLASSIC_LEARNED_AFTER = 200


class WeightsInPlay:
    def __init__(self, boards: Iterable[Rules] = BOARDS.values()) -> None:
        self.boards = list(boards)
        self.lost_lines = LostLinesInPlay(self.boards)
        self._refreshing = asyncio.Lock()
        self._weights: dict[tuple[Rules, Kind], Stored[Any]] = {
            (rules, kind): blank(rules, kind)
            for rules in self.boards
            for kind in (Kind.CLASSIC, Kind.SAFE, Kind.APPEAL, Kind.HABITS)
            if kind is Kind.CLASSIC or variant_of(rules)
        }

    async def refresh(self, reader: Reader) -> None:
        async with self._refreshing:
            versions = await newest_versions(reader)
            for (rules, kind), stored in self._weights.items():
                if versions.get((rules.name, kind), 0) != stored.version:
                    self._weights[rules, kind] = await load_weights(reader, rules, kind)
            await self.lost_lines.refresh(reader)

    def classic(self, rules: Rules) -> Stored[ClassicMetadata]:
        return self._weights[rules, Kind.CLASSIC]

    def safe(self, rules: Rules) -> Stored[SafeMetadata]:
        return self._weights[rules, Kind.SAFE]

    def appeal(self, rules: Rules) -> Stored[ResponseMetadata]:
        return self._weights[rules, Kind.APPEAL]

    def brain(self, rules: Rules) -> Brain:
        classic = self.classic(rules).vector
        if not variant_of(rules):
            return replace(Brain.blank(rules), classic=classic)
        kinds = Kind.SAFE, Kind.APPEAL, Kind.HABITS
        safe, appeal, habits = (self._weights[rules, kind].vector for kind in kinds)
        return Brain(classic, safe, appeal, habits, self.lost_lines.by_board[rules])

    def still_learning(self, rules: Rules, level: Level) -> bool:
        """Only training counts, since people can teach `classic` anything."""
        if level is Level.CLASSIC:
            return self.classic(rules).metadata.trained < CLASSIC_LEARNED_AFTER
        return not self.safe(rules).metadata.is_strong

    def version(self, rules: Rules, kind: Kind) -> int:
        return self._weights[rules, kind].version
