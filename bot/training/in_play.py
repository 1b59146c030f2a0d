"""The weights in play, kept in memory and refreshed from the database."""

import asyncio
from collections.abc import Iterable
from typing import Any

from bot.db.database import Reader
from bot.training.checkpoints import (
    CandidateMetadata,
    ChampionMetadata,
    ClassicMetadata,
    OpponentMetadata,
    ResponseMetadata,
)
from bot.training.curves import Point
from bot.training.store import (
    Kind,
    Stored,
    blank,
    kinds_of,
    load_weights,
    newest_versions,
    peek_metadata,
)
from learner.agents.agent import Agent
from learner.agents.epsilon_greedy import Adjust
from learner.agents.even import FIRST_STRENGTH
from learner.agents.levels import Brain, Level
from learner.agents.linear import LinearPlayer
from learner.game.rules import BOARDS, Rules
from learner.ntuple.network import Network
from learner.variants import variant_for

CLASSIC_LEARNED_AFTER = 200


class WeightsInPlay:
    def __init__(self, boards: Iterable[Rules] = BOARDS.values()) -> None:
        self.boards = list(boards)
        self._refreshing = asyncio.Lock()
        self._weights: dict[tuple[Rules, Kind], Stored[Any]] = {
            (rules, kind): blank(rules, kind)
            for rules in self.boards
            for kind in kinds_of(rules)
            if kind is not Kind.CANDIDATE
        }

    async def refresh(self, reader: Reader) -> None:
        async with self._refreshing:
            versions = await newest_versions(reader)
            for (rules, kind), stored in self._weights.items():
                if versions.get((rules.name, kind), 0) != stored.version:
                    self._weights[rules, kind] = await load_weights(reader, rules, kind)

    def classic(self, rules: Rules) -> Stored[ClassicMetadata]:
        return self._weights[rules, Kind.CLASSIC]

    def champion(self, rules: Rules) -> Stored[ChampionMetadata]:
        return self._weights[rules, Kind.CHAMPION]

    def response(self, rules: Rules) -> Stored[ResponseMetadata] | None:
        return self._weights.get((rules, Kind.RESPONSE))

    def people(self, rules: Rules) -> Stored[OpponentMetadata]:
        return self._weights[rules, Kind.OPPONENT_MODEL]

    def network(self, rules: Rules) -> Network:
        return variant_for(rules).network(self.champion(rules).vector)

    def brain(self, rules: Rules) -> Brain:
        variant, response = variant_for(rules), self.response(rules)
        return Brain(
            variant,
            self.classic(rules).vector,
            self.network(rules),
            variant.network(response.vector) if response else None,
            variant.opponent_model(self.people(rules).vector),
        )

    def player(
        self,
        rules: Rules,
        level: Level,
        strength: int = FIRST_STRENGTH,
        adjust: Adjust | None = None,
    ) -> Agent:
        """A level's agent. `classic` also plays boards that have no `Brain`."""
        if level is Level.CLASSIC:
            return LinearPlayer(self.classic(rules).vector)
        return self.brain(rules).player(level, strength, adjust=adjust)

    async def curve(self, reader: Reader, rules: Rules, level: Level) -> list[Point]:
        """What training recorded. It ends at the weights in play, also after a rollback."""
        if level is Level.CLASSIC:
            return self.classic(rules).metadata.curve
        champion = self.champion(rules).metadata
        recorded = (await peek_metadata(reader, rules, Kind.CANDIDATE, CandidateMetadata)).curve
        points = [point for point in recorded if point.games <= champion.trained]
        if champion.won and champion.trained not in (point.games for point in points):
            points.append(Point(champion.trained, champion.won))
        return points

    def still_learning(self, rules: Rules, level: Level) -> bool:
        """Whether a level is still weak. Only training counts, as people can teach anything."""
        if level is Level.CLASSIC:
            return self.classic(rules).metadata.trained < CLASSIC_LEARNED_AFTER
        return not self.champion(rules).metadata.is_strong

    def version(self, rules: Rules, kind: Kind) -> int:
        return self._weights[rules, kind].version
