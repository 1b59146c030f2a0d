"""Rules, features and LMS training. Nothing here knows of Discord, databases or files.

Start with `lms.py`, and then `textbook/classic.py`. Each package imports only those below it:

    analysis, pupil    reviews, the coach and puzzles; the learner that only people teach
    agents             the levels
    variants           a module for each game
    training, people   self-play; models of people
    search             negamax, tree search and the solver
    ntuple, textbook   n-tuple networks; Mitchell's learner
    game               the rules

>>> player = train("3x3", games=500, against=fixed_player, seed=0)
>>> evaluate("3x3", player, random_player, games=200, seed=0).won > 0.7
True
"""

from learner.agents.levels import Brain, Level
from learner.agents.linear import LinearPlayer
from learner.api import CurvePoint, evaluate, learning_curve, play, train, train_brain
from learner.game.match import Player, Score, blocker, random_player
from learner.game.notation import parse_position
from learner.game.rules import BOARDS, IllegalMoveError, Outcome, Position, Rules, Side, rules_named
from learner.textbook.classic import DivergedError, Features
from learner.textbook.classic import features as line_features
from learner.textbook.opponents import fixed_player
from learner.variants import Variant, variant_of

__all__ = [
    "BOARDS",
    "Brain",
    "CurvePoint",
    "DivergedError",
    "Features",
    "IllegalMoveError",
    "Level",
    "LinearPlayer",
    "Outcome",
    "Player",
    "Position",
    "Rules",
    "Score",
    "Side",
    "Variant",
    "blocker",
    "evaluate",
    "fixed_player",
    "learning_curve",
    "line_features",
    "parse_position",
    "play",
    "random_player",
    "rules_named",
    "train",
    "train_brain",
    "variant_of",
]
