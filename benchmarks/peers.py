"""Beside OpenSpiel, which the `peers` extra installs: its MCTS on 5x5, and its Q-learner on 3x3."""

import time
from collections import Counter
from functools import partial

import numpy as np
import pyspiel
from open_spiel.python import rl_environment
from open_spiel.python.algorithms.tabular_qlearner import QLearner

from benchmarks.common import installation, options, report, stored_brain, train
from learner.board import BOARDS, Side
from learner.brain import Level
from learner.match import play_match
from learner.patterns import blank_weights
from learner.schedule import next_round
from learner.training import train_round
from tests.support.positions import can_be_beaten

SIMULATIONS = 10_000
CHECK_EVERY, MOST_GAMES = 2000, 1_000_000


def timed(player, seconds):
    def play(position, rng):
        started = time.process_time()
        cell = player(position, rng)
        seconds.append(time.process_time() - started)
        return cell

    return play


def state_of(game, position):
    state = game.new_initial_state()
    for cell in position.moves:
        state.apply_action(cell)
    return state


def against_mcts(seed, games):
    rules, game = BOARDS["5x5"], pyspiel.load_game("mnk", {"m": 5, "n": 5, "k": 4})
    # The C++ search, with the settings of OpenSpiel's example: one rollout, and its solver on.
    mcts = pyspiel.MCTSBot(
        game, pyspiel.RandomRolloutEvaluator(1, seed), 2.0, SIMULATIONS, 1000, True, seed, False
    )
    with installation() as tinkertoe:
        train(tinkertoe, "5x5", seed)
        master = stored_brain(tinkertoe, rules).player(Level.MASTER)
        audit = tinkertoe("weights", "--board", "5x5").stdout.splitlines()[0]
    ours, theirs = [], []
    opponent = timed(lambda position, _: mcts.step(state_of(game, position)), theirs)
    match = play_match(rules, timed(master, ours), opponent, games, np.random.default_rng(seed))
    results = Counter(outcome.value_for(side) for side, _, outcome in match)
    report(
        seed=seed,
        won=results[1],
        drawn=results[0],
        lost=results[-1],
        master_ms=1000 * np.mean(ours),
        mcts_ms=1000 * np.mean(theirs),
        mcts_slower_by=np.mean(theirs) / np.mean(ours),
        audit=audit,
    )


def q_learning(seed):
    """Games and seconds until no line beats it. The checks are not timed."""
    np.random.seed(seed)
    environment = rl_environment.Environment("tic_tac_toe")
    agents = [QLearner(player, num_actions=9) for player in (0, 1)]

    def greedy_moves(position):
        environment.reset()
        environment.set_state(state_of(environment.game, position))
        step = environment.get_time_step()
        return np.flatnonzero(
            agents[len(position.moves) % 2].step(step, is_evaluation=True).probs
        ).tolist()

    seconds = 0
    for games in range(CHECK_EVERY, MOST_GAMES, CHECK_EVERY):
        started = time.process_time()
        for _ in range(CHECK_EVERY):
            step = environment.reset()
            while not step.last():
                step = environment.step(
                    [agents[step.observations["current_player"]].step(step).action]
                )
            for agent in agents:
                agent.step(step)
        seconds += time.process_time() - started
        if not any(map(partial(can_be_beaten, BOARDS["3x3"], greedy_moves), Side)):
            return games, seconds
    raise AssertionError("the Q-learner still loses")


def self_play(seed):
    """The same for Tinkertoe, with its audits timed too."""
    rules, rng, games = BOARDS["3x3"], np.random.default_rng(seed), 0
    draft, started = blank_weights(rules), time.process_time()
    while True:
        size = next_round(rules, games)
        holes = train_round(rules, draft, games, size, rng).audit.holes
        games += size
        if not holes:
            return games, time.process_time() - started


def beside_q_learning(seed):
    (their_games, their_seconds), (games, seconds) = q_learning(seed), self_play(seed)
    report(
        seed=seed,
        q_games=their_games,
        q_seconds=their_seconds,
        games=games,
        seconds=seconds,
        games_a_second_ratio=games / seconds / (their_games / their_seconds),
        sooner=their_seconds / seconds,
    )


def main():
    asked = options(__doc__, runs=["q", "mcts"], seeds=[1, 2, 3, 4, 5], games=200)
    if "q" in asked.runs:
        report(seconds_to_load_or_compile_the_kernels=self_play(0)[1])
        for seed in asked.seeds:
            beside_q_learning(seed)
    for seed in asked.seeds if "mcts" in asked.runs else ():
        against_mcts(seed, asked.games)


if __name__ == "__main__":
    main()
