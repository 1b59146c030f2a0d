"""The pupil's skills: fixed test positions, in each of which some moves are plainly wrong."""

from functools import cache
from typing import NamedTuple

import numpy as np

from learner.analysis.tactics import Chance, Skill, chances_at
from learner.game.match import pick
from learner.game.rules import Position, Rules, cells_of
from learner.lms import Weights
from learner.pupil.features import NOTHING, features_for, is_small

# In the order in which they are shown.
SKILLS = {
    Skill.WIN: "win",
    Skill.ROW: "block_row",
    Skill.COLUMN: "block_column",
    Skill.DIAGONAL: "block_diagonal",
    Skill.FORK: "fork",
    Skill.GIFT: "under",
}
# The positions for each skill. A small board has few, and most must be left to learn from.
QUESTIONS, FEW_QUESTIONS = 40, 10
MOST_GAMES = 400
# No question comes from a game's first moves. There are few such boards, and it needs them all.
OPENING = 4
# A skill is learned once no more than this share of a guesser's mistakes is left.
MARK = 0.15
# Values this close are equal.
TIE = 1e-9


class Exam(NamedTuple):
    """For each position and each of its moves: the features that follow, and if it is wrong."""

    positions: list[Position]
    active: np.ndarray
    wrong: np.ndarray
    legal: np.ndarray

    def share_right(self, weights: Weights) -> float:
        """Moves of equal value count as a guess among them."""
        values = np.where(self.legal, weights[self.active].sum(axis=2, dtype=float), -np.inf)
        return self._share_right(values >= values.max(axis=1, keepdims=True) - TIE)

    def passed(self, weights: Weights) -> bool:
        return 1 - self.share_right(weights) <= MARK * (1 - self._share_right(self.legal))

    def _share_right(self, chosen: np.ndarray) -> float:
        return float(1 - np.mean((chosen & self.wrong).sum(axis=1) / chosen.sum(axis=1)))


@cache
def exams_for(rules: Rules) -> dict[str, Exam]:
    """The same in every process. They come from random games, which nobody learns from."""
    rng, wanted = np.random.default_rng(0), FEW_QUESTIONS if is_small(rules) else QUESTIONS
    found: dict[Skill, dict[str, Chance]] = {skill: {} for skill in SKILLS}
    if not rules.gravity:
        del found[Skill.GIFT]
    for _ in range(MOST_GAMES):
        position, asked = Position(rules), set()
        while not position.outcome and any(len(each) < wanted for each in found.values()):
            for chance in chances_at(position) if len(position.moves) > OPENING else ():
                if chance.skill not in asked and len(found[chance.skill]) < wanted:
                    found[chance.skill][position.canonical()] = chance
                    asked.add(chance.skill)
            position = position.play(pick(position.legal_moves(), rng))
    return {SKILLS[skill]: _exam([*each.values()]) for skill, each in found.items() if each}


def _exam(chances: list[Chance]) -> Exam:
    positions = [chance.position for chance in chances]
    rules, most = positions[0].rules, max(position.free.bit_count() for position in positions)
    rows = [features_for(rules).active([*map(p.play, p.legal_moves())]) for p in positions]
    active = np.full((len(rows), most, rows[0].shape[1]), NOTHING, np.int16)
    wrong, legal = np.zeros((2, len(rows), most), bool)
    for number, (chance, row) in enumerate(zip(chances, rows, strict=True)):
        active[number, : len(row)], legal[number, : len(row)] = row, True
        wrong[number, : len(row)] = [*map(chance.missed_by, cells_of(chance.position.free))]
    return Exam(positions, active, wrong, legal)


@cache
def held_out(rules: Rules) -> set[tuple[int, int]]:
    """The marks of every test position and of its mirror images, for learning to pass over."""
    return {
        (image.mine, image.theirs)
        for exam in exams_for(rules).values()
        for position in exam.positions
        for symmetry in rules.symmetries
        for image in [Position(rules, [symmetry[cell] for cell in position.moves])]
    }
