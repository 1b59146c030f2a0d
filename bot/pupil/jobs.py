"""What a worker does for a pupil. Each job is a pure function, and takes a fraction of a second."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from bot.games.game import Game
from bot.players.person import BOT
from bot.pupil.notes import LESSON, MILESTONES, PRACTICE, Notes
from bot.pupil.progress import next_rival
from bot.pupil.record import (
    BEGINNER,
    LostGame,
    Match,
    Milestone,
    OwnResults,
    PupilRecord,
    Skill,
    SkillTest,
    with_test,
)
from bot.pupil.store import PackedPupil
from bot.ratings.glicko import Rating, rate
from bot.training.queue import QueuedGame
from learner.agents.levels import Brain, Level
from learner.game.match import Player, blocker, play_game, random_player
from learner.game.rules import Position, Rules, Side
from learner.ntuple.network import Network
from learner.pupil.agent import PupilAgent
from learner.pupil.encoding import SCHEME, encode
from learner.pupil.learning import Pupil
from learner.pupil.lessons import lesson_of
from learner.pupil.matches import lines_that_beat, match
from learner.pupil.skills import skills_of

# One match can be off by ten points, and a long test by six.
LONG_TEST, CLEAR_SCORE = 3, 0.6
# From so many games on, it gains too slowly for one match to show that.
SLOW_GAINS = 60
# Shares are stored with so many digits.
DIGITS = 4

# How a pupil that knows nothing does, by board and rival.
_blank_matches: dict[tuple[Rules, str], Match] = {}


def learn(
    packed: PackedPupil, games: Sequence[QueuedGame], ratings: Mapping[str, Rating]
) -> tuple[PackedPupil, Notes]:
    """Learns games, and practises from them. `ratings` are its opponents', by their id."""
    pupil, record = packed.unpack(), packed.record
    notes: Notes = {}
    if not record.games:
        record = record._replace(first_at=games[0].game.finished_at or 0)
    for game, _, live in games:
        side, practised = _side_played(game), pupil.practice_games
        pupil = pupil.after(game.moves, side)
        record = record._replace(
            games=pupil.games,
            practice_games=pupil.practice_games,
            last_game=game.id if live and not game.was_left else "",
            last_at=max(record.last_at, game.finished_at or 0),
        )
        if side:
            opponent = ratings.get(game.player(side.other).id, Rating())
            record = _with_result(record, game, side, opponent)
            notes[game.id] = {PRACTICE: pupil.practice_games - practised}

    # Whatever is said of it must be true of the weights that are stored, so this comes last.
    for number, (game, _, _) in enumerate(games, packed.record.games + 1):
        side = _side_played(game)
        lesson = lesson_of(pupil, game.position, side) if side else None
        if lesson:
            notes[game.id][LESSON] = lesson
            if not game.place.private:
                record = record._replace(last_loss=LostGame(number, game.moves, lesson))
    record, reached = _with_milestones(_assessed(record, pupil.compiled()))
    if reached and record.last_game:
        notes.setdefault(record.last_game, {})[MILESTONES] = reached
    return PackedPupil(packed.rules, record, SCHEME, encode(pupil)), notes


def _side_played(game: Game) -> Side | None:
    return game.side_of(BOT) if game.level is Level.PUPIL else None


def _with_result(record: PupilRecord, game: Game, side: Side, opponent: Rating) -> PupilRecord:
    """A game from a set position is no fair result, and one that was left shows no strength."""
    assert game.outcome
    if game.set_up:
        return record
    value = game.outcome.value_for(side)
    won, drawn, lost = record.results
    results = OwnResults(won + (value > 0), drawn + (value == 0), lost + (value < 0))
    if game.was_left:
        return record._replace(results=results)
    rating = rate(record.rating, [(opponent, (value + 1) / 2)])
    return record._replace(results=results, rating=rating)


def _assessed(record: PupilRecord, agent: PupilAgent) -> PupilRecord:
    skills = {
        name: Skill(*_rounded([result.right, result.guessing, result.goal]))
        for name, result in skills_of(agent).items()
    }
    return record._replace(skills=skills, lines_that_beat_it=lines_that_beat(agent))


def assess(packed: PackedPupil) -> PupilRecord:
    """Its record with its skills, for a pupil that is blank or was stored without them."""
    return _assessed(packed.record, packed.unpack())


def _with_milestones(record: PupilRecord) -> tuple[PupilRecord, list[str]]:
    """Also returns those that it has reached for the first time."""
    reached = [name for name in record.learned() if name not in record.milestones]
    new = dict.fromkeys(reached, Milestone(record.games, record.last_at))
    return record._replace(milestones={**record.milestones, **new}), reached


def take_test(
    packed: PackedPupil, rival: str, network: Network | None = None
) -> tuple[PackedPupil, Notes]:
    """Plays a match against one rival. A level needs its `network`."""
    rules, record, agent = packed.rules, packed.record, packed.unpack().compiled()
    opponent: Player = blocker
    if network:
        opponent = replace(Brain.blank(rules), value=network).player(rival)
    if not record.skills:
        record = _assessed(record, agent)
    if not record.matches.get(rival):
        record = record.with_match(rival, _blank_match(rules, rival, opponent))
    if rival == BEGINNER:
        right = {name: skill.right for name, skill in record.skills.items()}
        skill_test = SkillTest(record.games, record.last_at, right)
        record = record._replace(skill_tests=with_test(record.skill_tests, skill_test))

    result = _test_against(rival, agent, opponent, record)
    record, reached = _with_milestones(record.with_match(rival, result))
    notes = {record.last_game: {MILESTONES: reached}} if reached and record.last_game else {}
    return packed._replace(record=record), notes


def _test_against(rival: str, agent: PupilAgent, opponent: Player, record: PupilRecord) -> Match:
    """A long test where luck would mislead: for a slow headline, and for a narrow claim."""
    if rival == next_rival(record) and record.games >= SLOW_GAINS:
        return _play(agent, opponent, record, LONG_TEST)
    result = _play(agent, opponent, record)
    if result.is_level and result.score < CLEAR_SCORE and rival not in record.learned():
        return _play(agent, opponent, record, LONG_TEST)
    return result


def _play(agent: PupilAgent, opponent: Player, record: PupilRecord, matches: int = 1) -> Match:
    """A longer test has seeds of its own, so the luck that called for it has no part in it."""
    first_seed = 10 * record.games + matches
    scores = [match(agent, opponent, first_seed + number) for number in range(matches)]
    return Match(record.games, record.last_at, *_rounded(np.mean(scores, axis=0).tolist()))


def _blank_match(rules: Rules, rival: str, opponent: Player) -> Match:
    """Where every server's curve against this rival begins."""
    if (rules, rival) not in _blank_matches:
        blank = Pupil.blank(rules).compiled()
        _blank_matches[rules, rival] = _play(blank, opponent, PupilRecord())
    return _blank_matches[rules, rival]


def _rounded(shares: Sequence[float]) -> list[float]:
    return [round(share, DIGITS) for share in shares]


@cache
def warm_up(rules: Rules) -> None:
    """Loads or compiles all that learning needs, so that nobody waits for it after their game."""
    rng = np.random.default_rng(0)
    game, _ = play_game(Position(rules), {Side.X: blocker, Side.O: random_player}, rng)
    _assessed(PupilRecord(), Pupil.blank(rules).after(game.moves, Side.O).compiled())
