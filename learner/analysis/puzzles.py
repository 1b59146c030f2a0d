"""“Win in N” puzzles, each proved by the solver."""

from collections.abc import Collection, Iterable
from functools import cache
from typing import NamedTuple

from numpy.random import Generator

from learner.analysis.practice import spelling, turned
from learner.analysis.tactics import QUICK, Tactics, turns_of
from learner.game.match import blocker, pick, play_game, random_player
from learner.game.rules import BOARDS, Position, Rules, Side

# The moves to win in the day's puzzle.
SHORTEST, LONGEST = 2, QUICK
# The games that are played, and the positions visited, before an easier puzzle will do.
MOST_GAMES, SEARCH_BUDGET = 60, 40_000
# A win in three on 25 cells visits fewer positions than this, whatever is played.
ANSWER_BUDGET = 1_000_000


class Puzzle(NamedTuple):
    position: Position
    moves_to_win: int


class Explanation(NamedTuple):
    """The `line` that wins, and the `reply` to a wrong move, which `loses_in` so many, or 0."""

    line: list[int]
    reply: int | None = None
    loses_in: int = 0


def first_missed_win(games: Iterable[tuple[Position, Side]], used: list[Position]) -> Puzzle | None:
    """A position in which one of these sides could have forced a quick win, and let it go."""
    seen, tactics_on = set(map(_look, used)), cache(Tactics)
    for final, side in games:
        tactics = tactics_on(final.rules)
        for position, cell in turns_of(final, side):
            moves = 0 if _look(position) in seen else tactics.soonest_win(position)
            if moves >= SHORTEST and tactics.move_wins(position, cell) is False:
                # Without the moves that have vanished, whose repetition could end it in a draw.
                return Puzzle(Position(final.rules, position.lasting_moves), moves)
    return None


def invent_puzzle(rng: Generator, used: Collection[Position] = ()) -> Puzzle:
    """For a day when no person has missed a win."""
    while True:
        rules = list(BOARDS.values())[pick(range(len(BOARDS)), rng)]
        puzzle = puzzle_on(rules, pick(range(SHORTEST, LONGEST + 1), rng), rng, used)
        if puzzle.moves_to_win >= SHORTEST:
            return puzzle


def hardest(rules: Rules) -> int:
    """The most moves to win. Where marks fall or vanish, there are fewer to try."""
    return LONGEST + 1 if rules.gravity or rules.keep else LONGEST


def puzzle_on(
    rules: Rules, moves_to_win: int, rng: Generator, used: Collection[Position] = ()
) -> Puzzle:
    """A win in exactly this many moves that most moves miss, or a shorter one if none turns up."""
    seen, tactics = set(map(_look, used)), Tactics(rules, SEARCH_BUDGET, SEARCH_BUDGET)
    players = dict.fromkeys(Side, blocker if moves_to_win > 1 else random_player)
    for _ in range(MOST_GAMES):
        history = play_game(Position(rules), players, rng)[0].history()[2:-1]
        for index in rng.permutation(len(history)):
            puzzle = Puzzle(turned(rules, spelling(history[index]), rng), moves_to_win)
            if _is_a_test(puzzle, tactics) and _look(puzzle.position) not in seen:
                return puzzle
    return puzzle_on(rules, max(moves_to_win - 1, 1), rng, used)


def _is_a_test(puzzle: Puzzle, tactics: Tactics) -> bool:
    position, moves_to_win = puzzle
    return (
        (moves_to_win == 1 or not position.threats())
        and tactics.soonest_win(position, moves_to_win) == moves_to_win
        and 2 * len(solutions(puzzle)) <= len(position.legal_moves())
    )


def _look(position: Position) -> tuple[Rules, str]:
    return position.rules, position.canonical()


def _exhaustive(rules: Rules) -> Tactics:
    return Tactics(rules, ANSWER_BUDGET, ANSWER_BUDGET)


def solutions(puzzle: Puzzle) -> list[int]:
    return _exhaustive(puzzle.position.rules).winning_moves(*puzzle)


def best_reply(after: Position) -> int:
    """To any move in a puzzle, right or wrong."""
    return _exhaustive(after.rules).best_move(after, after.options(), hardest(after.rules) - 1)


def explain(puzzle: Puzzle, wrong: int | None) -> Explanation:
    if wrong is None or (after := puzzle.position.play(wrong)).outcome:
        return Explanation(winning_line(puzzle))
    loses_in = _exhaustive(after.rules).soonest_win(after, hardest(after.rules) - 1)
    return Explanation(winning_line(puzzle), best_reply(after), loses_in)


def winning_line(puzzle: Puzzle) -> list[int]:
    """The moves of a solution, with the best defence between them."""
    cell = solutions(puzzle)[0]
    if (after := puzzle.position.play(cell)).outcome:
        return [cell]
    reply = best_reply(after)
    return [cell, reply, *winning_line(Puzzle(after.play(reply), puzzle.moves_to_win - 1))]
