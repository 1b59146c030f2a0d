"""A finished game's remark: the most personal thing that is true of it, or silence.

It is chosen within a click, so it rests only on the quick, proved part of the analysis.
"""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from bot.games.game import Game
from learner.analysis.tactics import (
    BLOCKS,
    Skill,
    Tactics,
    is_forked,
    losing_slip,
    urgent_skill,
)
from learner.game.rules import Position, Rules, Side

ANNOTATION = "remark"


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
    BLOCKED_ALL = "blocked_all"


class Remark(NamedTuple):
    """What to say under a game, about `side`. `number` is a move, counted from 1, or a count."""

    topic: Topic | None = None
    side: Side = Side.X
    number: int = 0

    def added_to(self, game: Game) -> Game:
        if self.topic is None:
            return game
        return game.annotated(ANNOTATION, f"{self.topic} {self.side} {self.number}")

    @classmethod
    def of(cls, game: Game) -> "Remark":
        """Some topics that earlier releases stored are no longer worth saying."""
        topic, *rest = (game.annotation(ANNOTATION) or "").split(" ")
        if topic not in list(Topic):
            return cls()
        side, number = rest
        return cls(Topic(topic), Side(side), int(number))


# Fewer blocks than this happen in nearly every draw.
MANY_BLOCKS = 3
# The lines of the board that a proof may read: a few milliseconds, and only for a repeated game.
PROOF_BUDGET = 8_000
MENDED = {skill: Topic(f"mended_{skill}") for skill in BLOCKS}
MISSED = {skill: Topic(f"missed_{skill}") for skill in (*BLOCKS, Skill.WIN)}
MISSED[Skill.GIFT] = Topic.GIFT


class Loss(NamedTuple):
    """A person's last loss, up to the move that lost. With no `skill`, there is nothing to say."""

    at: int
    skill: Skill | None = None
    moves: tuple[int, ...] = ()


@lru_cache(maxsize=1024)
def _was_avoidable(rules: Rules, moves: tuple[int, ...]) -> bool:
    """Whether the last move is proved to lose quickly, where another did not."""
    tactics = Tactics(rules, PROOF_BUDGET // len(rules.lines))
    before = Position(rules, moves[:-1])
    allowed = tactics.soonest_win(before.play(moves[-1]))
    return bool(allowed and tactics.escapes(before, allowed))


@lru_cache(maxsize=1024)
def _was_sound(rules: Rules, moves: tuple[int, ...]) -> bool:
    """Whether the last move is proved not to lose."""
    tactics = Tactics(rules, PROOF_BUDGET // len(rules.lines))
    return tactics.can_win(Position(rules, moves), rules.cells) is False


class Story:
    """What happened in a finished game. It is worked out only as far as the remark needs."""

    def __init__(self, game: Game) -> None:
        assert game.outcome
        self._game = game
        self._outcome = game.outcome
        history = game.position.history()
        slip = losing_slip(history)
        self._slip = slip if slip and slip.ply >= game.set_up else None
        self._turns = list(zip(history, game.moves, strict=False))[game.set_up :]

    def remark(self, last_losses: Mapping[Side, Loss]) -> Remark:
        return next(self._remarks(last_losses), Remark())

    def last_loss_after(self, side: Side, before: Loss | None, remark: Remark) -> Loss | None:
        """What to remember of this person now. Getting it right is praised only once."""
        if self._outcome.winner is side.other:
            at = self._game.finished_at or 0
            if self._slip is None:
                return Loss(at)
            return Loss(at, self._slip.skill, self._spelling(self._slip.ply + 1))
        praised = remark.side is side and remark.topic in (Topic.DODGED_FORK, *MENDED.values())
        return Loss(before.at) if before and praised else before

    def _remarks(self, last_losses: Mapping[Side, Loss]) -> Iterator[Remark]:
        """All that could be said, the best first."""
        game, slip, winner = self._game, self._slip, self._outcome.winner
        for side, loss in last_losses.items():
            yield from self._since(loss, side)
        if slip and winner and slip.skill is Skill.FORK:
            yield Remark(Topic.FORK, winner, len(game.moves) - 2)
        elif slip and winner:
            yield Remark(MISSED[slip.skill], winner.other, slip.ply + 1)
        if winner is game.turn.other and self._turns and is_forked(game.position):
            yield Remark(Topic.FORK, winner, len(game.moves))  # the loser saw it, and gave up
        for position, cell in reversed(self._turns):
            passed_up = position.winning_cells() and position.overlooks(cell)
            if passed_up and position.turn is not winner:
                yield Remark(Topic.MISSED_WIN, position.turn, len(position.moves) + 1)
        if winner is None:
            for side, _ in game.people():
                blocks = self._blocks(side) or []
                if len(blocks) >= MANY_BLOCKS:
                    yield Remark(Topic.BLOCKED_ALL, side, len(blocks))

    def _since(self, loss: Loss, side: Side) -> Iterator[Remark]:
        """What this game shows beside the person's last loss."""
        rules, plies = self._game.rules, len(loss.moves)
        if loss.skill is None or not self._outcome.played_out:
            return
        if self._outcome.winner is side.other:
            again = self._slip and self._spelling(self._slip.ply + 1) == loss.moves
            if again and (loss.skill is not Skill.FORK or _was_avoidable(rules, loss.moves)):
                yield Remark(Topic.SAME_MISTAKE, side, plies)
        elif loss.skill in BLOCKS:
            if loss.skill in map(urgent_skill, self._blocks(side) or ()):
                yield Remark(MENDED[loss.skill], side)
        elif loss.skill is Skill.FORK and self._dodged(loss, side):
            yield Remark(Topic.DODGED_FORK, side, plies)

    def _dodged(self, loss: Loss, side: Side) -> bool:
        """Whether the person came to the same position, and this time made a sound move."""
        rules, plies = self._game.rules, len(loss.moves)
        side_then = Side.X if plies % 2 else Side.O
        return (
            side is side_then
            and self._spelling(plies - 1) == rules.canonical(loss.moves[:-1])
            and self._spelling(plies) != loss.moves
            and self._blocks(side) is not None
            and _was_sound(rules, self._spelling(plies))
        )

    def _blocks(self, side: Side) -> list[Position] | None:
        """Where it had to block. None if it left a threat open, as giving up may."""
        final = self._game.position
        own = [(position, cell) for position, cell in self._turns if position.turn is side]
        turns = [(p, cell) for p, cell in own if p.threats() and not p.winning_cells()]
        left_open = not final.outcome and final.urgent_cells()
        if left_open or any(position.threats() != 1 << cell for position, cell in turns):
            return None
        return [position for position, _ in turns]

    def _spelling(self, plies: int) -> tuple[int, ...]:
        return self._game.rules.canonical(self._game.moves[:plies])
