"""What a front end is handed."""

from typing import NamedTuple

from bot.learning.in_play import WeightsInPlay
from bot.learning.scoreboard import Scoreboard
from bot.runtime.clock import Clock
from bot.runtime.turns import Turns
from bot.runtime.workers import SharedRunner
from bot.services.download import Downloads
from bot.services.playing import GameService
from bot.services.puzzles import Puzzles
from bot.services.results import Results
from bot.storage.database import Database


class Services(NamedTuple):
    database: Database
    clock: Clock
    games: GameService
    results: Results
    puzzles: Puzzles
    downloads: Downloads
    in_play: WeightsInPlay
    scoreboard: Scoreboard
    reading: Turns
    erasing: Turns
    solver: SharedRunner
    painter: SharedRunner
