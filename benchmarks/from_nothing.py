"""Lines of play that beat `master`, before the installed `train` and after it.

The search that counts them shares no code with the verifier that training uses.
"""

from benchmarks.common import TRAINING, installation, options, report, stored_brain, train
from learner import BOARDS, Brain, Level
from tests.support import exact


def lost_positions(rules, brain):
    return exact.losing_positions(rules, brain.player(Level.MASTER).candidates)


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
