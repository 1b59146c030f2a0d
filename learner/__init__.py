"""Rules, features and LMS training. Nothing here knows of Discord, databases or files.

>>> player = train("3x3", games=500, against=fixed_player, seed=0)
>>> evaluate("3x3", player, random_player, games=200, seed=0).won > 0.7
True
"""

from learner import legacy
from learner.board import BOARDS, IllegalMoveError, Outcome, Position, Rules, Side, rules_named
from learner.brain import Brain
from learner.classic import DivergedError, Features
from learner.classic import features as line_features
from learner.levels import Level
from learner.library import (
    CurvePoint,
    LinearPlayer,
    evaluate,
    learning_curve,
    play,
    train,
    train_brain,
)
from learner.match import Player, Score
from learner.notation import parse_position
from learner.opponents import blocker, fixed_player, random_player
from learner.variants import Variant, variant_of

legacy.restore()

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
