"""What a game and a test do to a pupil's record. These take a while, and can run in a worker."""

import math
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from bot.games.game import Game
from bot.players.person import BOT
from bot.ratings.glicko import Rating, rate
from learner.agents.agent import Agent
from learner.agents.evaluation import score_against
from learner.agents.levels import Level
from learner.game.match import blocker, evaluate
from learner.pupil.learning import Pupil
from learner.pupil.lessons import lesson_of
from learner.pupil.skills import exams_for

# A game's annotations: the names of the milestones that it earned, and its `Lesson`, or [].
MILESTONES, LESSON = "milestones", "lesson"
# A point of the curve is this close, 19 times in 20.
TEST_ERROR, MATCH_GAMES = 0.04, 300

Point = tuple[int, float, float, float]
# By game, what to annotate it with.
Notes = dict[str, dict[str, Any]]


class PupilRecord(NamedTuple):
    """It names no person."""

    games: int = 0
    last_game: str = ""
    last_at: int = 0
    # Games seen, and the shares that it then won, drew and lost against the blocker.
    curve: Sequence[Point] = ()
    # The games that it had seen when it reached each, and the time.
    milestones: Mapping[str, tuple[int, int]] = {}
    # From its own games with people.
    rating: Sequence[float] = Rating()
    results: Sequence[int] = (0, 0, 0)

    def games_to_test(self, tests_ahead: int = 1) -> int:
        """Tests come further apart as it grows, since each game changes less."""
        tested = self.curve[-1][0] if self.curve else 0
        return tested + tests_ahead * max(3, tested // 6) - self.games

    def reaching(self, names: Sequence[str]) -> "PupilRecord":
        reached = dict.fromkeys(names, (self.games, self.last_at))
        return self._replace(milestones={**self.milestones, **reached})

    def rated(self, opponent: Rating, result: int) -> "PupilRecord":
        rating = rate(Rating(*self.rating), [(opponent, (result + 1) / 2)])
        results = [n + (result == kind) for n, kind in zip(self.results, (1, 0, -1), strict=True)]
        return self._replace(rating=rating, results=results)


class Schooling(NamedTuple):
    pupil: Pupil
    record: PupilRecord = PupilRecord()


def teach(
    schooling: Schooling, games: Sequence[Game], ratings: Mapping[str, Rating]
) -> tuple[Schooling, Notes]:
    """`ratings` are people's, by their id."""
    (pupil, record), notes = schooling, Notes()
    for game in games:
        assert game.outcome and game.finished_at is not None
        before, pupil = pupil, pupil.after(game.moves)
        side = game.side_of(BOT) if game.level is Level.PUPIL else None
        if side:
            opponent = ratings.get(game.player(side.other).id, Rating())
            record = record.rated(opponent, game.outcome.value_for(side))
        exams = exams_for(game.rules).items()
        new = [n for n, exam in exams if n not in record.milestones and exam.passed(pupil.weights)]
        record = record._replace(games=pupil.games, last_game=game.id, last_at=game.finished_at)
        record = record.reaching(new)
        # Nobody is shown an imported game.
        if game.revision:
            lesson = lesson_of(before, pupil, game.position, side)
            notes[game.id] = {LESSON: lesson or []} | ({MILESTONES: new} if new else {})
    return Schooling(pupil, record), notes


def curve_point(pupil: Pupil) -> Point:
    won, drawn, lost = score_against(pupil.rules, pupil, blocker, TEST_ERROR)
    return pupil.games, round(won, 6), round(drawn, 6), round(lost, 6)


def examine(schooling: Schooling, rivals: Mapping[str, Agent]) -> tuple[Schooling, Notes]:
    """Adds to its curve, and plays the levels that it has yet to pass, the weakest first."""
    pupil, record = schooling
    curve = [*(record.curve or [curve_point(Pupil.blank(pupil.rules))]), curve_point(pupil)]
    passed = list(takewhile(lambda level: _beats(pupil, rivals[level]), rivals))
    notes = {record.last_game: {MILESTONES: passed}} if passed else {}
    return Schooling(pupil, record._replace(curve=curve).reaching(passed)), notes


def _beats(pupil: Pupil, rival: Agent) -> bool:
    """By two standard deviations, in a match that is played only if a short one goes well."""
    rng = np.random.default_rng(pupil.games)
    won, _, lost = evaluate(pupil.rules, pupil, rival, MATCH_GAMES // 10, rng)
    if won < lost:
        return False
    won, _, lost = evaluate(pupil.rules, pupil, rival, MATCH_GAMES, rng)
    return won - lost > 2 * math.sqrt((won + lost) / MATCH_GAMES)
