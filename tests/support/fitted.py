"""Real people's games, and a simulated player that is fitted to them. It is not a person."""

import json
from collections import Counter, defaultdict
from pathlib import Path

from learner.game.rules import Position
from learner.game.zobrist import keys_after
from tests.support.exact import per_board

# How often the people in the study took a win, and made a block, on 3x3.
TAKES_WIN, BLOCKS = 0.86, 0.91


def real_games(directory, rules):
    """The final position of each game in `people-<board>.jsonl`."""
    lines = Path(directory, f"people-{rules.name}.jsonl").read_text().splitlines()
    return [Position(rules, json.loads(line)["moves"]) for line in lines]


def moves_of(finals):
    """Each position in these games, with the move that was made there."""
    for final in finals:
        yield from zip(final.history(), final.moves, strict=False)


@per_board
def replies(position):
    """The key of the board that each move leads to."""
    cells = position.legal_moves()
    return dict(zip(cells, keys_after(position, cells), strict=True))


@per_board
def situation(position):
    """A number that a position shares with its mirror images."""
    if not position.moves:
        return 0
    *earlier, last = position.moves
    return keys_after(Position(position.rules, earlier), [last])[0]


def fitted_player(finals):
    """Makes each move as often as people did, plus one imagined person who is a little careless."""
    made = defaultdict(Counter)
    for position, cell in moves_of(finals):
        made[situation(position)][replies(position)[cell]] += 1

    def chances(position):
        keys, counts = replies(position), made[situation(position)]
        images, total = Counter(keys.values()), counts.total() + 1
        imagined = _careless(position)
        return {c: (counts[key] / images[key] + imagined[c]) / total for c, key in keys.items()}

    return per_board(chances)


def _careless(position):
    urgent = position.winning_cells() or position.threats()
    quiet = position.free & ~urgent
    noticed = TAKES_WIN if position.winning_cells() else BLOCKS
    noticed = 0 if not urgent else noticed if quiet else 1
    return {
        cell: noticed / urgent.bit_count()
        if urgent >> cell & 1
        else (1 - noticed) / quiet.bit_count()
        for cell in position.legal_moves()
    }
