"""Rules, features and LMS training. Nothing here knows of Discord, databases or files.

>>> player = train("3x3", games=500, against=fixed_player, seed=0)
>>> evaluate("3x3", player, random_player, games=200, seed=0).won > 0.7
True
"""

from learner.api import CurvePoint, LinearPlayer, evaluate, learning_curve, play, train, train_brain
from learner.brain import Brain
from learner.game.match import Player, Score, blocker, random_player
from learner.game.notation import parse_position
from learner.game.rules import BOARDS, IllegalMoveError, Outcome, Position, Rules, Side, rules_named
from learner.levels import Level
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
