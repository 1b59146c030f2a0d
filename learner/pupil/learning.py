"""The pupil, and what one finished game does to it. Every weight starts at zero.

1. It studies the game, from both sides, whoever played it.
2. It practises: it plays on by itself, from the boards of that game and of earlier ones.
3. If it lost the game, it lowers the weights of the very boards that it left.
4. It checks that the lines that beat it lately do not beat it now.

`practice` has the equations of the first two, and `losses` those of the others.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from learner.game.rules import Line, Position, Rules, Side
from learner.lms import Weights
from learner.pupil import losses
from learner.pupil.agent import PupilAgent
from learner.pupil.features import features_for
from learner.pupil.practice import write_scripts

# η, the share of an error that a step removes. It stays high, and averaging removes the noise.
RATE = 0.6
# Its games of practice: after its first game, how many more after each later one, and the most.
FIRST_PRACTICE, MORE_PRACTICE, MOST_PRACTICE = 20, 2, 240
# It plays with the mean of its weights over about the last quarter of its games and practice.
AVERAGED = 0.25
# How much it remembers: the moves of games to practise from, and lost games to rerun.
MOST_MOVES, MOST_LOST_GAMES = 14_000, 20


@dataclass(frozen=True, eq=False)
class Pupil(PupilAgent):
    """A server's learner on one board. It never changes: `after` returns another."""

    # The weights that take the steps. `weights`, which play, are their running mean.
    latest: Weights
    games: int = 0
    practice_games: int = 0
    # The moves of the latest games that it has seen, and of those that it lost. No two are alike.
    replay: tuple[bytes, ...] = ()
    lost_games: tuple[bytes, ...] = ()

    @classmethod
    def blank(cls, rules: Rules) -> Pupil:
        size = len(features_for(rules).names)
        return cls(rules, np.zeros(size, np.float32), {}, np.zeros(size, np.float16))

    def after(self, moves: Line, side: Side | None = None) -> Pupil:
        """The pupil that has learned one more game. `side` is its own, if it played."""
        game = Position(self.rules, moves)
        lost = side is not None and game.outcome is not None and game.outcome.winner is side.other
        pupil = self._after_practice(game) if moves else self
        pupil = pupil._after_losses(game if lost else None)
        return replace(pupil, games=self.games + 1)

    def _after_practice(self, game: Position) -> Pupil:
        """Steps 1 and 2."""
        from learner.pupil.practice_kernel import learn

        replay = _with_newest(self.replay, game)
        while sum(map(len, replay)) > MOST_MOVES:
            replay = replay[1:]
        count = min(FIRST_PRACTICE + MORE_PRACTICE * self.games, MOST_PRACTICE)
        rng = np.random.default_rng([self.games, *game.moves])

        latest = self.latest.astype(np.float32)
        learn(self.rules, latest, write_scripts(self.rules, replay, count, rng), RATE)
        new_games, old_games = 1 + count, self.games + self.practice_games
        share = new_games / (new_games + AVERAGED * old_games)
        return replace(
            self,
            weights=self.weights + share * (latest - self.weights),
            # Half the precision is plenty for these, and takes half the room.
            latest=latest.astype(np.float16),
            practice_games=self.practice_games + count,
            replay=replay,
        )

    def _after_losses(self, new_loss: Position | None) -> Pupil:
        """Steps 3 and 4."""
        agent = replace(self, board_weights=losses.faded(self.board_weights)).compiled()
        lost_games = self.lost_games
        lines = [(Position(self.rules, moves), 0) for moves in lost_games]
        if new_loss:
            losses.start_over_if_hopeless(agent, new_loss)
            losses.learn_loss(agent, new_loss)
            lost_games = _with_newest(lost_games, new_loss)[-MOST_LOST_GAMES:]
            # The winner may try it again from any of the pupil's turns.
            turns = range(len(new_loss.moves) - 2, -1, -2)
            lines = [(new_loss, ply) for ply in (*turns, 0)] + lines
        losses.close_lines(agent, lines)
        board_weights = losses.newest(agent.board_weights)
        return replace(self, board_weights=board_weights, lost_games=lost_games)


def _with_newest(games: tuple[bytes, ...], game: Position) -> tuple[bytes, ...]:
    """A line that is played over and over takes one place."""
    newest = bytes(game.moves)
    return (*(earlier for earlier in games if earlier != newest), newest)
