"""What the first release promised. The figures here were made by its code."""

import re
import subprocess
import sys
import zlib
from importlib import import_module
from operator import attrgetter

import numpy as np
import pytest

from learner import BOARDS, Brain, Level, random_player
from learner.brain import EASY_CARE, MARGINS
from learner.experiment import run_experiment
from learner.match import play_match
from learner.measure import MINIMAX_WINS
from learner.patterns import blank_weights
from learner.schedule import ROUND_GAMES

NAMES = """
audit: Line SLACK MOST_FINDINGS OPENING_PLIES MOST_OPENING_FINDINGS Audit Auditor Auditor.audit
board: SMALLEST LARGEST REPETITIONS LONGEST_GAME IllegalMoveError Side Side.X Side.O Side.other
    Termination Termination.LINE Termination.FULL Termination.REPETITION Termination.RESIGNED
    Termination.TIMEOUT Outcome Outcome.value_for Outcome.played_out mask_of cells_of Rules
    Rules.name Rules.cells Rules.memory Rules.lines Rules.line_masks Rules.lines_through
    Rules.symmetries Rules.canonical Rules.completions BOARDS rules_named Position Position.after
    Position.turn Position.free Position.marks Position.mark_at Position.legal_moves
    Position.leaving Position.winning_cells Position.threats Position.options Position.winning_line
    Position.play Position.history
brain: Level Level.CLASSIC Level.EASY Level.MEDIUM Level.MASTER MARGINS APPEAL_TIE VARIETY
    MEDIUM_CARE EASY_CARE searches admitted_moves Brain Brain.candidates Brain.choose Brain.player
classic: SCHEME WIN RATE GIVING_UP RANDOM_OPENINGS SLIPS initial_weights features move_values
    best_moves performance_system critic generalizer experiment_generator train
experiment: EVALUATION_GAMES CHECKPOINTS Experiment run_experiment
features: Counts line_counts
habits: SCHEME TAKES_WIN BLOCKS CELL_KIND LINE_CONTEXT OPENING OPENING_SLOTS OPENING_PLIES LATER
    SIZE URGENT_PRIOR QUIET_PRIOR MEMORY LEAST_LIKING blank_habits cell_kinds diagonal_lines
    urgent_move quiet_features move_chances observe is_slip
kernels.audit: find_losses
kernels.core: Function kernel helper marks completions survey count_cells list_cells encode slot
    value lms_step keep_best
kernels.prover: TABLE_SIZE Prover Prover.can_win
kernels.rehearsal: ROUNDING move_chances rehearse
kernels.selfplay: DISCOUNT self_play
match: Player Score pick play_game play_match evaluate
measure: GAMES MOST_POINTS MINIMAX_WINS Point win_rates extend_curve
model: Vector Indices lms_step lms_step_sparse
notation: parse_position
opponents: HAND_MADE_WEIGHTS random_player fixed_player blocker SPARRING YARDSTICKS
patterns: SCHEME Patterns patterns_for blank_weights active_slots move_values
puzzles: SHORTEST LONGEST BUDGET ANSWER_BUDGET Puzzle missed_win first_missed_win invent_puzzle
    solutions best_defence
review: BUDGET_EACH BUDGET MOST_BETTER Mistake Review Review.turning_point review_game
schedule: ROUND_GAMES MOST_ROUNDS MATURE REHEARSALS_PER_GAME MOST_REHEARSALS rounds next_round
    classic_rounds
search: NODES DEPTH WIDTH CERTAIN Search Search.move_values
solver: OutOfBudgetError Solver Solver.can_win Solver.is_lost Solver.move_value Solver.likely_moves
training: FIRST_RATE LAST_RATE REPAIR_RATE REHEARSAL_RATE EXPLORE REPAIR_EXPLORE REHEARSAL_EXPLORE
    REPAIR_SHARE GAMES_PER_FINDING MOST_REPAIR_GAMES MOST_REPAIRS MOST_SLOW_REPAIRS FEW_HOLES BATCH
    LONGEST_PRACTICE Progress Round train_round rehearse
"""


def test_every_name_is_still_there():
    for entry in re.split(r"\n(?=\S)", NAMES.strip()):
        module, names = entry.split(":")
        attrgetter(*names.split())(import_module(f"learner.{module}"))


def test_the_tables_by_board_read_as_they_did():
    assert list(BOARDS)[:4] == ["3x3", "4x4", "5x5", "vanishing"]
    assert dict(MARGINS).items() >= {"3x3": 0.3, "4x4": 0.15, "vanishing": 0.01}.items()
    assert (EASY_CARE["4x4"], ROUND_GAMES["3x3"]) == (0.12, 10_000)
    assert MINIMAX_WINS["3x3"] == {"random": 0.873, "blocker": 0.470}


@pytest.mark.parametrize(
    ("name", "checksum"),
    [("3x3", 366637926), ("4x4", 1725454189), ("5x5", 2024436542), ("vanishing", 3136688189)],
)
def test_the_same_weights_give_the_same_moves(name, checksum):
    rules, rng, moves = BOARDS[name], np.random.default_rng(0), []
    size = len(blank_weights(rules))
    brain = Brain(rng.normal(0, 9, 7), rng.normal(0, 0.03, size), rng.normal(0, 0.03, size))
    for level in (Level.CLASSIC, Level.EASY, Level.MEDIUM, Level.MASTER):
        for _, final, _ in play_match(rules, brain.player(level), random_player, 12, rng):
            moves += final.moves
    assert zlib.crc32(bytes(moves)) == checksum


def test_the_same_seed_gives_the_same_experiment():
    curves, weights = run_experiment(300, seed=7)
    assert curves["random"][-1] == (300, (0.755, 0.162, 0.083))
    assert curves["fixed"][-1] == (300, (0.16, 0.211, 0.629))
    assert weights[:3] == pytest.approx([-3.357573839196, 26.208361638468, -56.854484319805])


def test_no_move_without_a_search_loads_the_compiler():
    script = """
import sys, numpy, learner
for rules in learner.BOARDS.values():
    brain, start = learner.Brain.blank(rules), learner.Position(rules)
    for level in learner.Level:
        brain.choose(level, start, numpy.random.default_rng(0), effort=0)
sys.exit("numba" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
