"""Learning from a loss, with a weight for the very board, as MENACE has a box for each.

One game hardly moves the weights that all boards share. So each board that it left in a lost game
gets a weight of its own, by an LMS step at the rate 1 that only ever lowers. The last comes first:

    Vtrain(b) = LOST                             for its last move that had a way out
              = ½ · Vtrain(its next board)       for those before, where LOST counts as −1
                + ½ · V(its best move there)

A *way out* is another move that is not known to lose. So a `LOST` board is proved lost, and no
practice can lift it again. The earlier weights are only doubts, and they fade.

Then it *reruns* the winner's moves against its new self, and learns from each rerun that it loses.
"""

from collections.abc import Sequence

from learner.agents.agent import Agent
from learner.analysis.tactics import turns_of
from learner.game.rules import Position
from learner.game.zobrist import keys_after
from learner.lms import correction
from learner.pupil.agent import PupilAgent

# Far below any value that the shared weights give.
LOST = -100.0
# With each game, a doubt keeps this share of its weight, until it is too small to matter.
FADING, FAINTEST = 0.9, 0.005
MOST_BOARDS = 3000
# The most reruns that it learns from after one game.
MOST_RERUNS = 200


def faded(board_weights: dict[int, float]) -> dict[int, float]:
    """A copy, one game later."""
    kept = {}
    for key, weight in board_weights.items():
        if _is_proof(weight):
            kept[key] = weight
        elif weight < -FAINTEST:
            kept[key] = FADING * weight
    return kept


def newest(board_weights: dict[int, float]) -> dict[int, float]:
    """As many as there is room to keep."""
    return dict(list(board_weights.items())[-MOST_BOARDS:])


def learn_loss(agent: PupilAgent, game: Position) -> bool:
    """Lowers the agent's board weights in place. Returns whether that proved a new board lost."""
    turns = turns_of(game, game.turn)
    while turns and not _has_way_out(agent, *turns[-1]):
        turns.pop()
    if not turns:
        return False

    position, cell = turns.pop()
    is_news = not _is_known_lost(agent, position, cell)
    _lower(agent, position, cell, LOST)
    while blunders := [c for c in agent.candidates(position) if loses_at_once(position, c)]:
        _lower(agent, position, blunders[0], LOST)

    target = -1.0
    while turns:
        best_value = max(agent.move_values(position).values())
        target = (target + max(-1.0, min(best_value, 1.0))) / 2
        position, cell = turns.pop()
        _lower(agent, position, cell, target)
    return is_news


def start_over_if_hopeless(agent: PupilAgent, game: Position) -> None:
    """If all its defences have been beaten, it forgets that, and so tries each in turn again.

    That happens where the first player wins by force, and a person knows how.
    """
    turns = turns_of(game, game.turn)
    if not any(_has_way_out(agent, position, cell) for position, cell in turns):
        for position, _ in turns:
            for key in keys_after(position, position.legal_moves()):
                agent.board_weights.pop(key, None)


def close_lines(agent: PupilAgent, lines: Sequence[tuple[Position, int]]) -> None:
    """Reruns lost games, each from a ply, until none wins again unless it wins by force.

    Closing one line can open another, so it goes round until a whole round teaches it nothing.
    """
    reruns, has_learned = 0, True
    while has_learned:
        has_learned = False
        for game, ply in lines:
            while reruns < MOST_RERUNS:
                lost_again = rerun(agent, game, ply)
                if lost_again is None or not learn_loss(agent, lost_again):
                    break
                reruns, has_learned = reruns + 1, True


def rerun(agent: Agent, game: Position, ply: int) -> Position | None:
    """A game that the agent could lose if the winner made the same moves from `ply` on, or None.

    The winner also takes any win that is offered.
    """
    loser, number_of = game.turn, game.rules.number_of
    waiting = [Position(game.rules, game.moves[:ply])]
    while waiting:
        position = waiting.pop()
        if position.outcome:
            if position.outcome.winner is loser.other:
                return position
        elif position.turn is loser:
            waiting += map(position.play, agent.candidates(position))
        elif position.winning_cells():
            return position.play(position.options()[0])
        elif len(position.moves) < len(game.moves):
            number = number_of(game.moves[len(position.moves)])
            waiting += [position.play(c) for c in position.legal_moves() if number_of(c) == number]
    return None


def loses_at_once(position: Position, cell: int) -> bool:
    after = position.play(cell)
    return not after.outcome and bool(after.winning_cells())


def _has_way_out(agent: PupilAgent, position: Position, played: int) -> bool:
    """A mirror image of the move that it played is no other move."""
    cells = position.options()
    played_key, *keys = keys_after(position, [played, *cells])
    return any(
        key != played_key
        and not _is_known_lost(agent, position, cell)
        and not loses_at_once(position, cell)
        for cell, key in zip(cells, keys, strict=True)
    )


def _is_known_lost(agent: PupilAgent, position: Position, cell: int) -> bool:
    (key,) = keys_after(position, [cell])
    return _is_proof(agent.board_weights.get(key, 0.0))


def _is_proof(weight: float) -> bool:
    return weight < LOST / 2


def _lower(agent: PupilAgent, position: Position, cell: int, target: float) -> None:
    step = correction(target, agent.move_values(position)[cell], rate=1.0)
    if step < 0:
        (key,) = keys_after(position, [cell])
        # Taking it out first makes it the newest.
        agent.board_weights[key] = agent.board_weights.pop(key, 0.0) + step
