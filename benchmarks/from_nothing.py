"""Lines of play that beat `master`, before the installed `train` and after it.

The search that counts them shares no code with the audit that training uses.
"""

from functools import partial

from benchmarks.common import TRAINING, installation, options, report, stored_brain, train
from learner import BOARDS, Brain, Level
from tests.support import exact


def lost_positions(rules, brain):
    return exact.losing_positions(rules, partial(brain.candidates, Level.MASTER))


def main():
    asked = options(__doc__, boards=["3x3", "4x4"], seeds=[1])
    for board in asked.boards:
        rules = BOARDS[board]
        report(board=board, games=0, lost_positions=lost_positions(rules, Brain.blank(rules)))
        for seed in asked.seeds:
            with installation() as tinkertoe:
                train(tinkertoe, board, seed)
                lost = lost_positions(rules, stored_brain(tinkertoe, rules))
                report(board=board, games=TRAINING[board], seed=seed, lost_positions=lost)


if __name__ == "__main__":
    main()
