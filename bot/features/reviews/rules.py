"""A finished game's remark: the most personal thing that is true of it."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from bot.games.game import Game
from learner.board import Side
from learner.chances import BLOCKS, Skill, is_forked, threat_direction
from learner.turning_points import Alertness, alertness, losing_slip


class Topic(StrEnum):
    """These are stored, so a value never changes."""

    DODGED_FORK = "dodged_fork"
    MENDED_ROW = "mended_row"
    MENDED_COLUMN = "mended_column"
    MENDED_DIAGONAL = "mended_diagonal"
    SAME_MISTAKE = "same_mistake"
    MISSED_ROW = "missed_row"
    MISSED_COLUMN = "missed_column"
    MISSED_DIAGONAL = "missed_diagonal"
    MISSED_WIN = "missed_win"
    GIFT = "gift"
    FORK = "fork"
    NEW_LINE = "new_line"
    BLOCKED_ALL = "blocked_all"
    NO_THREATS = "no_threats"
    NO_MOVES = "no_moves"
    LENGTH = "length"


class Remark(NamedTuple):
    """It is about `side`, if about anyone. `number` is a move, counted from 1, or a count."""

    topic: Topic | None = None
    side: Side = Side.X
    number: int = 0

    def to_text(self) -> str:
        return f"{self.topic} {self.side} {self.number}" if self.topic else ""

    @classmethod
    def from_text(cls, text: str) -> "Remark":
        if not text:
            return cls()
        topic, side, number = text.split()
        return cls(Topic(topic), Side(side), int(number))


# Longer draws are nearly always new, so there it is not worth a remark. The migration has it too.
LONGEST_SHORT_DRAW = 9
MENDED = {
    Skill.ROW: Topic.MENDED_ROW,
    Skill.COLUMN: Topic.MENDED_COLUMN,
    Skill.DIAGONAL: Topic.MENDED_DIAGONAL,
}
MISSED = {
    Skill.ROW: Topic.MISSED_ROW,
    Skill.COLUMN: Topic.MISSED_COLUMN,
    Skill.DIAGONAL: Topic.MISSED_DIAGONAL,
    Skill.WIN: Topic.MISSED_WIN,
    Skill.GIFT: Topic.GIFT,
}


class Loss(NamedTuple):
    """`moves` end with the one that lost. Without a `skill`, nothing is left to say of it."""

    at: int
    skill: Skill | None = None
    moves: tuple[int, ...] = ()


def is_short_draw(game: Game) -> bool:
    drawn = game.outcome is not None and game.outcome.winner is None
    return drawn and len(game.moves) <= LONGEST_SHORT_DRAW


class Story:
    """What happened in a finished game. It is worked out only as far as the remark needs."""

    def __init__(self, game: Game) -> None:
        assert game.outcome
        self._game = game
        self._outcome = game.outcome
        self._history = game.position.history()
        self._slip = losing_slip(self._history)

    def remark(self, last_losses: Mapping[Side, Loss], new_line: bool) -> Remark:
        return next(self._remarks(last_losses, new_line))

    def last_loss_after(self, side: Side, before: Loss | None, remark: Remark) -> Loss | None:
        """Getting it right is praised once."""
        if self._outcome.winner is side.other:
            at = self._game.finished_at or 0
            if self._slip is None:
                return Loss(at)
            return Loss(at, self._slip.skill, self._spelling(self._slip.ply + 1))
        praised = remark.side is side and remark.topic in (Topic.DODGED_FORK, *MENDED.values())
        return Loss(before.at) if before and praised else before

    def _remarks(self, last_losses: Mapping[Side, Loss], new_line: bool) -> Iterator[Remark]:
        """The best first. The last is true of any game."""
        game, slip, winner = self._game, self._slip, self._outcome.winner
        if not game.moves:
            yield Remark(Topic.NO_MOVES)
        for side, loss in last_losses.items():
            yield from self._since(loss, side)
        if slip and winner and slip.skill is Skill.FORK:
            yield Remark(Topic.FORK, winner, len(game.moves) - 2)
        elif slip and winner:
            yield Remark(MISSED[slip.skill], winner.other, slip.ply + 1)
        if winner is game.turn.other and is_forked(self._history[-1]):
            yield Remark(Topic.FORK, winner, len(game.moves))  # the loser saw it, and gave up
        for side, seen in self._alertness.items():
            if seen.passed_up and side is not winner:
                yield Remark(Topic.MISSED_WIN, side, seen.passed_up[-1] + 1)
        if new_line and game.eligibility.teachers:
            yield Remark(Topic.NEW_LINE)
        blocks = {side: self._flawless_blocks(side) for side, _ in game.people()}
        if any(blocks.values()):
            best = max(blocks, key=lambda side: len(blocks[side]))
            yield Remark(Topic.BLOCKED_ALL, best, len(blocks[best]))
        if self._outcome.played_out and not winner and not any(map(any, self._alertness.values())):
            yield Remark(Topic.NO_THREATS)
        yield Remark(Topic.LENGTH, number=len(game.moves))

    def _since(self, loss: Loss, side: Side) -> Iterator[Remark]:
        """What this game shows beside the person's last loss."""
        plies = len(loss.moves)
        if loss.skill is None or not self._outcome.played_out:
            return
        if self._outcome.winner is side.other:
            if self._slip and self._spelling(self._slip.ply + 1) == loss.moves:
                yield Remark(Topic.SAME_MISTAKE, side, plies)
        elif loss.skill in BLOCKS:
            blocked = (threat_direction(self._history[ply]) for ply in self._flawless_blocks(side))
            if loss.skill in blocked:
                yield Remark(MENDED[loss.skill], side)
        elif (
            loss.skill is Skill.FORK
            and (side is Side.X) == (plies % 2 == 1)
            and self._spelling(plies - 1) == self._game.rules.canonical(loss.moves[:-1])
            and self._spelling(plies) != loss.moves
            and not self._alertness[side].unblocked
        ):
            yield Remark(Topic.DODGED_FORK, side, plies)

    def _flawless_blocks(self, side: Side) -> list[int]:
        """The plies of its blocks, if it left no threat open. Giving up may leave one."""
        seen, final = self._alertness[side], self._history[-1]
        left_open = not final.outcome and (final.threats() or final.winning_cells())
        lost_on_board = final.outcome and final.outcome.winner is side.other
        return [] if seen.unblocked or left_open or lost_on_board else seen.blocked

    def _spelling(self, plies: int) -> tuple[int, ...]:
        return self._game.rules.canonical(self._game.moves[:plies])

    @cached_property
    def _alertness(self) -> dict[Side, Alertness]:
        return {side: alertness(self._history, side) for side in Side}
