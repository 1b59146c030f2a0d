"""The pupil's skills: fixed test positions, in each of which some moves are plainly wrong."""

from functools import cache
from statistics import fmean
from typing import NamedTuple

import numpy as np

from learner.analysis.tactics import Chance, Skill, chances_at
from learner.game.match import random_player
from learner.game.rules import Position, Rules
from learner.pupil.agent import PupilAgent

# In the order in which they are shown.
SKILLS = {
    Skill.WIN: "win",
    Skill.ROW: "block_row",
    Skill.COLUMN: "block_column",
    Skill.DIAGONAL: "block_diagonal",
    Skill.FORK: "fork",
    Skill.GIFT: "under",
}
# The positions for each skill, if so many games can find them.
QUESTIONS, MOST_GAMES = 100, 600
# A skill is learned while no more than this share of a guesser's mistakes is left.
MISTAKES_LEFT = 0.15


class SkillResult(NamedTuple):
    """The share of a skill's positions that the pupil gets right, and that guessing would."""

    right: float
    guessing: float

    @property
    def goal(self) -> float:
        return 1 - MISTAKES_LEFT * (1 - self.guessing)

    @property
    def learned(self) -> bool:
        return self.right >= self.goal


def skills_of(pupil: PupilAgent) -> dict[str, SkillResult]:
    """Moves of equal value count as a guess among them."""
    results = {}
    for name, questions in questions_for(pupil.rules).items():
        right = fmean(_share_right(q, pupil.candidates(q.position)) for q in questions)
        guessing = fmean(_share_right(q, q.position.legal_moves()) for q in questions)
        results[name] = SkillResult(right, guessing)
    return results


def _share_right(question: Chance, cells: list[int]) -> float:
    return 1 - sum(map(question.missed_by, cells)) / len(cells)


@cache
def questions_for(rules: Rules) -> dict[str, list[Chance]]:
    """The same in every process. They come from random games, at most one a game for each skill."""
    rng = np.random.default_rng(0)
    skills = [skill for skill in SKILLS if rules.gravity or skill is not Skill.GIFT]
    found: dict[Skill, dict[str, Chance]] = {skill: {} for skill in skills}
    for _ in range(MOST_GAMES):
        wanted = {skill for skill in skills if len(found[skill]) < QUESTIONS}
        position = Position(rules)
        while wanted and not position.outcome:
            # Only these two skills are found on a quiet board, and looking for them is slow.
            if position.urgent_cells() or wanted & {Skill.FORK, Skill.GIFT}:
                for chance in chances_at(position):
                    if chance.skill in wanted and position.canonical() not in found[chance.skill]:
                        found[chance.skill][position.canonical()] = chance
                        wanted.remove(chance.skill)
            position = position.play(random_player(position, rng))
    return {SKILLS[skill]: list(each.values()) for skill, each in found.items() if each}
