"""A pupil's record: its games, its tests and its milestones. It names no person."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from bot.ratings.glicko import Rating
from bot.runtime.clock import DAY, WEEK
from learner.pupil.lessons import KINDS, Lesson

# The simulated player who wins if it can, blocks if it must, and otherwise moves at random.
BEGINNER = "beginner"
# Whom it is tested against, the weakest first. All but the beginner are levels.
RIVALS = "easy", BEGINNER, "medium", "hard"
# The score at which it has caught up with a rival.
LEVEL_SCORE = 0.5
# A milestone is this, or the name of a rival, or the name of a skill.
UNBEATABLE = "unbeatable"

# The most games between two tests, and the fewest while a backlog is being learned.
LONGEST_GAP, BACKLOG_GAP = 40, 20
# The tests that are kept of each kind.
MOST_TESTS = 32


class Match(NamedTuple):
    """A test against a rival, after so many `games`, the last of which ended `at` that time."""

    games: int
    at: int
    won: float
    drawn: float
    lost: float

    @property
    def score(self) -> float:
        return self.won + self.drawn / 2

    @property
    def is_level(self) -> bool:
        """It goes by the whole percent that people are shown."""
        return round(self.score, 2) >= LEVEL_SCORE


class Skill(NamedTuple):
    """Shares of right answers: the pupil's, a guesser's, and what counts as learned."""

    right: float
    guessing: float
    goal: float

    @property
    def is_learned(self) -> bool:
        return self.right >= self.goal


class SkillTest(NamedTuple):
    """Each skill's share of right answers, at an earlier time."""

    games: int
    at: int
    right: Mapping[str, float]


class Milestone(NamedTuple):
    """When it first got there."""

    games: int
    at: int


class LostGame(NamedTuple):
    """A game that it lost: which of its games that was, its moves, and the lesson on its card."""

    number: int
    moves: Sequence[int]
    lesson: Lesson


class OwnResults(NamedTuple):
    won: int = 0
    drawn: int = 0
    lost: int = 0


class PupilRecord(NamedTuple):
    games: int = 0
    practice_games: int = 0
    # The last game's id, if its players can be credited with a milestone, and its end.
    last_game: str = ""
    last_at: int = 0
    # These two are of the stored weights. Lines are counted only where all can be tried.
    skills: Mapping[str, Skill] = {}
    lines_that_beat_it: int | None = None
    skill_tests: Sequence[SkillTest] = ()
    # By rival.
    matches: Mapping[str, Sequence[Match]] = {}
    # It can forget, so `learned` says which of them hold.
    milestones: Mapping[str, Milestone] = {}
    # Of those in public.
    last_loss: LostGame | None = None
    # The end of its first game, which tells it from a pupil that was started afresh.
    first_at: int = 0
    # From its own games with people.
    rating: Rating = Rating()
    results: OwnResults = OwnResults()

    def learned(self) -> list[str]:
        """The milestones that hold now. A rival's holds until a match says otherwise."""
        names = [name for name, skill in self.skills.items() if skill.is_learned]
        for rival in RIVALS:
            matches = self.matches.get(rival)
            if matches[-1].is_level if matches else rival in self.milestones:
                names.append(rival)
        if self.lines_that_beat_it == 0:
            names.append(UNBEATABLE)
        return names

    def is_match_due(self, rival: str, in_backlog: bool = False) -> bool:
        """Tests come further apart as it grows, since each game changes less."""
        matches = self.matches.get(rival)
        tested = matches[-1].games if matches else 0
        if in_backlog:
            return self.games - tested >= max(BACKLOG_GAP, 4 * tested)
        return self.games - tested >= min(max(1, tested // 5), LONGEST_GAP)

    def with_match(self, rival: str, match: Match) -> "PupilRecord":
        matches = with_test(self.matches.get(rival, ()), match)
        return self._replace(matches={**self.matches, rival: matches})

    def to_json(self) -> str:
        return json.dumps(self._asdict(), separators=(",", ":"))


Test = TypeVar("Test", Match, SkillTest)


def with_test(tests: Sequence[Test], new: Test) -> list[Test]:
    """Adds a test. A full list drops the one that a logarithmic axis will miss least.

    The last test of each recent day stays, to tell what a week has changed.
    """
    kept = [test for test in tests if test.games < new.games]
    kept.append(new)
    if len(kept) > MOST_TESTS:
        spare = []
        for index in range(1, len(kept) - 1):
            before, test, after = kept[index - 1 : index + 2]
            is_recent = after.at > new.at - WEEK - DAY
            if not is_recent or test.at // DAY == after.at // DAY:
                spare.append((after.games / (before.games + 1), index))
        del kept[min(spare, default=(0, 1))[1]]
    return kept


def a_week_ago(tests: Sequence[Test], now: int) -> Test | None:
    """The test that was its latest then, if it had taken one."""
    earlier = [test for test in tests if test.games and test.at <= now - WEEK]
    return earlier[-1] if earlier else None


def record_from_json(text: str) -> PupilRecord:
    """Raises ValueError, TypeError or KeyError if it is damaged."""
    stored = dict(json.loads(text))
    if "curve" in stored:
        stored = _from_format_4(stored)
    lines, loss = stored["lines_that_beat_it"], stored["last_loss"]
    record = PupilRecord(
        games=_count(stored["games"]),
        practice_games=_count(stored["practice_games"]),
        last_game=str(stored["last_game"]),
        last_at=_count(stored["last_at"]),
        skills={name: Skill(*map(_share, skill)) for name, skill in dict(stored["skills"]).items()},
        lines_that_beat_it=None if lines is None else _count(lines),
        skill_tests=[_skill_test(*test) for test in stored["skill_tests"]],
        matches={
            rival: [_match(*match) for match in matches]
            for rival, matches in dict(stored["matches"]).items()
        },
        milestones={
            name: Milestone(*map(_count, when)) for name, when in dict(stored["milestones"]).items()
        },
        last_loss=None if loss is None else _loss(*loss),
        first_at=_count(stored["first_at"]),
        rating=Rating(*map(float, stored["rating"])),
        results=OwnResults(*map(_count, stored["results"])),
    )
    if unknown := record.matches.keys() - RIVALS:
        raise ValueError(f"{min(unknown)!r} is no rival")
    return record


def _from_format_4(stored: dict[str, Any]) -> dict[str, Any]:
    """Its one curve was against the beginner, and had no dates."""
    matches = [(games, stored["last_at"], *shares) for games, *shares in stored["curve"]]
    new_parts = {"matches": {BEGINNER: matches} if matches else {}, "last_game": ""}
    return PupilRecord()._asdict() | stored | new_parts


def _match(games: object, at: object, *shares: float) -> Match:
    return Match(_count(games), _count(at), *map(_share, shares))


def _skill_test(games: object, at: object, right: Mapping[str, float]) -> SkillTest:
    shares = {name: _share(share) for name, share in dict(right).items()}
    return SkillTest(_count(games), _count(at), shares)


def _loss(number: object, moves: Sequence[object], lesson: Sequence[Any]) -> LostGame:
    return LostGame(_count(number), tuple(map(_count, moves)), _lesson(lesson, len(moves)))


def _lesson(stored: Sequence[Any], game_length: int) -> Lesson:
    kind, ply, old, new = stored
    if kind not in KINDS or ply >= game_length:
        raise ValueError(f"{stored!r} is no lesson of this game")
    return Lesson(kind, _count(ply), _count(old), tuple(map(_count, new)))


def _count(value: object) -> int:
    if not isinstance(value, int) or value < 0:
        raise ValueError(f"{value!r} is not a count")
    return value


def _share(value: float) -> float:
    if not 0 <= value <= 1:
        raise ValueError(f"{value!r} is not a share")
    return value
