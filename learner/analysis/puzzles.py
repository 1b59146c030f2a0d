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


class Puzzle(NamedTuple):
    position: Position
    moves_to_win: int


class Explanation(NamedTuple):
    """The `line` that wins, and the `reply` to a wrong move, which `loses_in` so many, or 0."""

    line: list[int]
    reply: int | None = None
    loses_in: int = 0


def first_missed_win(
    games: Iterable[tuple[Position, Side, int]], used: list[Position]
) -> Puzzle | None:
    """A position in which a person could have forced a quick win, and let it go.

    A game is its last position, the person's side, and the number of moves that were set up.
    """
    seen = {_look(position) for position in used}
    tactics_on = cache(Tactics)  # each board has one budget, for all of its games
    for final, side, set_up in games:
        tactics = tactics_on(final.rules)
        for position, cell in turns_of(final, side, set_up):
            if _look(position) in seen:
                continue
            moves = tactics.soonest_win(position)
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
    seen = {_look(position) for position in used}
    tactics = Tactics(rules, SEARCH_BUDGET, SEARCH_BUDGET)
    players = dict.fromkeys(Side, blocker if moves_to_win > 1 else random_player)
    for _ in range(MOST_GAMES):
        final, _ = play_game(Position(rules), players, rng)
        history = final.history()[2:-1]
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


def solutions(puzzle: Puzzle) -> list[int]:
    position, moves_to_win = puzzle
    return Tactics.thorough(position.rules).winning_moves(position, moves_to_win)


def best_reply(after: Position) -> int:
    """The opponent's answer to any move in a puzzle, right or wrong."""
    return Tactics.thorough(after.rules).best_move(after, after.options(), hardest(after.rules) - 1)


def explain(puzzle: Puzzle, wrong: int | None) -> Explanation:
    line = winning_line(puzzle)
    if wrong is None:
        return Explanation(line)
    after = puzzle.position.play(wrong)
    if after.outcome:
        return Explanation(line)
    loses_in = Tactics.thorough(after.rules).soonest_win(after, hardest(after.rules) - 1)
    return Explanation(line, best_reply(after), loses_in)


def winning_line(puzzle: Puzzle) -> list[int]:
    """The moves of a solution, with the best defence between them."""
    cell = solutions(puzzle)[0]
    after = puzzle.position.play(cell)
    if after.outcome:
        return [cell]
    reply = best_reply(after)
    return [cell, reply, *winning_line(Puzzle(after.play(reply), puzzle.moves_to_win - 1))]
