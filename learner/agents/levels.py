"""The levels, and the agent that plays each. A new level is a name here, and a case in `player`."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from numbers import Real
from typing import Self

from learner.agents.agent import Agent
from learner.agents.epsilon_greedy import Adjust, EpsilonGreedyAgent
from learner.agents.even import FIRST_STRENGTH, FULL_STRENGTH, EvenAgent
from learner.agents.linear import LinearPlayer
from learner.game.rules import Board, Position
from learner.lms import Vector
from learner.ntuple.network import Network
from learner.people.opponent_model import OpponentModel
from learner.textbook.classic import initial_weights
from learner.variants import Variant, variant_for


class Level(StrEnum):
    """The levels, in the order of the menus."""

    EVEN = "even"
    PUPIL = "pupil"
    EASY = "easy"
    CLASSIC = "classic"
    MEDIUM = "medium"
    HARD = "hard"
    MASTER = "master"

    @property
    def rated(self) -> bool:
        """Whether a game against it can move a person's rating."""
        return self not in (Level.EASY, Level.PUPIL)

    @property
    def rank(self) -> int | None:
        """From the weakest up. None for a level whose strength changes."""
        ladder = Level.EASY, Level.CLASSIC, Level.MEDIUM, Level.HARD, Level.MASTER
        return ladder.index(self) if self in ladder else None

    @property
    def harder(self) -> Level | None:
        """The level to try after beating this one."""
        return {
            Level.EASY: Level.MEDIUM,
            Level.CLASSIC: Level.MEDIUM,
            Level.MEDIUM: Level.HARD,
            Level.HARD: Level.MASTER,
        }.get(self)


@dataclass(frozen=True, eq=False)
class Brain:
    """All that the levels have learned of one board."""

    variant: Variant
    classic: Vector
    value: Network
    response: Network | None
    opponent_model: OpponentModel

    @classmethod
    def blank(cls, board: Board) -> Self:
        game = variant_for(board)
        return cls(game, initial_weights(), game.network(), None, game.opponent_model())

    def player(
        self,
        level: Level | str,
        strength: float = FIRST_STRENGTH,
        *,
        budget: float = 1.0,
        adjust: Adjust | None = None,
    ) -> Agent:
        """A level's agent. `strength` is `even`'s; `budget` is a share of `master`'s search."""
        if not (isinstance(strength, Real) and 0 <= strength <= FULL_STRENGTH):
            raise ValueError(f"the strength must be from 0 to {FULL_STRENGTH}, not {strength!r}")
        greedy = partial(EpsilonGreedyAgent, self.value, self.response, adjust)
        epsilons = self.variant.epsilons
        match Level(level):
            case Level.CLASSIC:
                return LinearPlayer(self.classic, rules=self.variant.rules)
            case Level.EASY:
                return greedy(epsilon=epsilons.easy, random_moves=Position.legal_moves)
            case Level.MEDIUM:
                return greedy(epsilon=epsilons.medium)
            case Level.HARD:
                return greedy(epsilon=epsilons.hard)
            case Level.MASTER:
                return greedy(budget=budget)
            case Level.EVEN:
                master = greedy(budget=budget)
                return EvenAgent(self.value, self.opponent_model, strength, master)
        raise ValueError(f"{level} has weights of its own, which self-play does not train")
