"""How long a review takes on each board, and how good its estimates are on Connect Four."""

import time

import numpy as np

from benchmarks.common import installation, options, report, stored_brain, train
from learner.board import BOARDS, Position, Side
from learner.match import play_game
from learner.opponents import blocker
from learner.review import CLEARLY_WORSE, review_game
from learner.variants import variant_for
from tests.support.discord_rules import SHARED_DATA


def time_reviews(rules, count, rng):
    seconds, proved = [], 0
    for _ in range(count + 1):
        final, _ = play_game(Position(rules), dict.fromkeys(Side, blocker), rng)
        started = time.process_time()
        review = review_game(final)
        seconds.append(time.process_time() - started)
        proved += any(mistake.proved for mistake in review.mistakes)
    report(
        board=rules.name,
        first_review_seconds=seconds[0],
        median_seconds=float(np.median(seconds[1:])),
        longest_seconds=max(seconds[1:]),
        with_a_proved_mistake=proved / len(seconds),
    )


def check_estimates(rules, safe):
    """On early positions of known value: how many of the moves that look like mistakes are."""
    looks_wrong, is_wrong = [], []
    for line in (SHARED_DATA / "connect4-positions.txt").read_text().splitlines():
        name, columns, results = line.split()
        if name in ("L1_R2", "L1_R3"):
            position = Position.from_numbers(rules, map(int, columns))
            cells = position.legal_moves()
            values = variant_for(rules).move_values(safe, position, cells)
            truths = np.array(["LDW".index(results[rules.number_of(cell)]) for cell in cells])
            looks_wrong += list(values.max() - values >= CLEARLY_WORSE)
            is_wrong += list(truths < truths.max())
    report(
        called_mistakes=int(sum(looks_wrong)),
        of_which_real=float(np.mean(is_wrong, where=looks_wrong)),
        among_all_moves=float(np.mean(is_wrong)),
    )


def main():
    chosen = options(__doc__, reviews=10, training=200_000, seed=1)
    for rules in BOARDS.values():
        time_reviews(rules, chosen.reviews, np.random.default_rng(chosen.seed))
    with installation() as tinkertoe:
        train(tinkertoe, "connect4", chosen.seed, chosen.training)
        check_estimates(BOARDS["connect4"], stored_brain(tinkertoe, BOARDS["connect4"]).safe)


if __name__ == "__main__":
    main()
