"""The coach: a person's blind spots, which are what they miss more often than luck explains.

Each claim is a one-sided test of a count of misses against an expected rate. That rate is itself
estimated, from other people's games, so the test is beta-binomial. Games come newest first.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from math import exp, lgamma, log
from typing import NamedTuple

from learner.analysis.evaluator import Evaluator
from learner.analysis.tactics import BLOCKS, Chance, Skill, chances_at, turns_of
from learner.game.rules import Position, Rules, Side
from learner.ntuple.network import Network

# A claim needs a p-value below this, and a rate that is higher by at least the second.
SIGNIFICANCE, LEAST_EFFECT = 0.01, 0.1
# An opening must also be a favourite, which is a second test, so its losses need less proof.
OPENING_SIGNIFICANCE = 0.05
# How often a person is taken to miss, until other people's games say otherwise, and the most that
# passes for ordinary. Both are near what real people do in the study that docs/playing.md credits.
USUAL_RATE = {
    Skill.ROW: 0.1,
    Skill.COLUMN: 0.1,
    Skill.DIAGONAL: 0.13,
    Skill.WIN: 0.1,
    Skill.FORK: 0.2,
}
WORST_USUAL_RATE = 1 / 3
# The prior counts as a sample of so many chances. People differ, so no crowd counts for more
# than the second.
PRIOR_SAMPLE, LARGEST_SAMPLE = 15, 200
# Improvement is looked for at every tenth game, so each look needs more proof.
TREND_STEP, TREND_SIGNIFICANCE = 10, 0.004
# The fewest of the latest games that say how someone plays now.
LATELY = 20


class Played(NamedTuple):
    """One person's part in a finished game. They did not choose its first `set_up` moves."""

    rules: Rules
    moves: tuple[int, ...]
    side: Side
    lost: bool
    set_up: int = 0

    def chances(self) -> Iterator[tuple[Chance, bool]]:
        """Each chance that the person had, and whether they missed it.

        One that is still there after a miss, such as a win that nobody has seen, counts once.
        """
        # For each skill, the right cells of the chance that was last missed.
        missed: dict[Skill, int] = {}
        final = Position(self.rules, self.moves)
        for position, cell in turns_of(final, self.side, self.set_up):
            # A win or a block puts other matters off, and a quiet turn shows whether they remain.
            before = missed
            missed = dict(before) if position.urgent_cells() else {}
            for chance in chances_at(position):
                # A gift cannot be made twice, since it fills its cell.
                if chance.skill is Skill.GIFT or not chance.right & before.get(chance.skill, 0):
                    yield chance, chance.missed_by(cell)
                missed[chance.skill] = chance.right if chance.missed_by(cell) else 0


class Count(NamedTuple):
    """Misses among chances. `usual` is how many the usual rates give, or moving at random."""

    missed: int = 0
    of: int = 0
    usual: float = 0.0

    @property
    def rate(self) -> float:
        return self.missed / self.of if self.of else 0.0


class Opening(NamedTuple):
    """A side, and its first move. Turns and mirror images of a cell count as one."""

    side: Side
    cell: int


class Finding(NamedTuple):
    """How a person does at one skill. For an opening, a game is a chance and a loss is a miss.

    `earlier` is there if they have improved: then `own` counts only the games since. `others` is
    None when other people have had too few chances.
    """

    skill: Skill
    own: Count
    others: Count | None
    blind_spot: bool
    earlier: Count | None = None
    opening: Opening | None = None


def assess(
    own: Sequence[Played], others: Sequence[Played], network: Network | None = None
) -> list[Finding]:
    """A finding for each skill that the person's games have tested, the worst first.

    `network` judges an opening that cannot be solved.
    """
    crowd = {skill: _total(by_game) for skill, by_game in _counts(others).items()}
    trends = {skill: _trend(by_game) for skill, by_game in _counts(own).items()}
    lately = {skill: count for skill, (count, _) in trends.items()}
    findings = []
    for skill, (count, earlier) in trends.items():
        if count.of:
            blind_spot = _is_blind_spot(skill, lately, crowd)
            findings.append(Finding(skill, count, _if_enough(crowd[skill]), blind_spot, earlier))
    findings += _costly_openings(own, others, network)
    # Two more chances, both taken, keep one miss in one from coming before twenty in thirty.
    return sorted(findings, key=lambda finding: -finding.own.missed / (finding.own.of + 2))


def p_value(count: Count, rate: float, sample: float) -> float:
    """The probability of this many misses or more, at a rate estimated from `sample` chances."""
    misses, hits = max(rate * sample, 0.5), max((1 - rate) * sample, 0.5)
    n = count.of
    scale = _log_beta(misses, hits) + log(n + 1)
    return sum(
        exp(_log_beta(misses + k, hits + n - k) - _log_beta(k + 1, n - k + 1) - scale)
        for k in range(count.missed, n + 1)
    )


def _log_beta(a: float, b: float) -> float:
    return lgamma(a) + lgamma(b) - lgamma(a + b)


def _exceeds(count: Count, rate: float, sample: float, significance: float = SIGNIFICANCE) -> bool:
    return count.rate >= rate + LEAST_EFFECT and p_value(count, rate, sample) < significance


def _is_worse(count: Count, than: Count, significance: float) -> bool:
    return _exceeds(count, *_estimate(than), significance)


def _estimate(count: Count) -> tuple[float, int]:
    """A rate and its sample size. With this one miss added, `p_value` is Fisher's exact test."""
    return (count.missed + 1) / (count.of + 1), count.of + 1


def _total(counts: Iterable[Count]) -> Count:
    missed, of, usual = 0, 0, 0.0
    for count in counts:
        missed += count.missed
        of += count.of
        usual += count.usual
    return Count(missed, of, usual)


def _counts(games: Sequence[Played]) -> dict[Skill, list[Count]]:
    """For each skill, a count for each game."""
    counted = [_count_game(game) for game in games]
    return {skill: [counts.get(skill, Count()) for counts in counted] for skill in Skill}


@lru_cache(maxsize=2048)
def _count_game(game: Played) -> dict[Skill, Count]:
    counts = defaultdict(list)
    for chance, missed in game.chances():
        at_random = chance.wrong.bit_count() / chance.position.free.bit_count()
        counts[chance.skill].append(Count(missed, 1, USUAL_RATE.get(chance.skill, at_random)))
    return {skill: _total(each) for skill, each in counts.items()}


def _trend(by_game: list[Count]) -> tuple[Count, Count | None]:
    """The count to judge by and, if the person has improved, the count from before that."""
    splits = [
        (_total(by_game[:games]), _total(by_game[games:]))
        for games in range(LATELY, len(by_game), TREND_STEP)
    ]
    better = [(now, then) for now, then in splits if _is_worse(then, now, TREND_SIGNIFICANCE)]
    if not better:
        return _total(by_game), None
    return min(better, key=lambda split: p_value(split[1], *_estimate(split[0])))


def _is_blind_spot(skill: Skill, own: dict[Skill, Count], crowd: dict[Skill, Count]) -> bool:
    # A block is also judged by the person's other blocks. Forks have only their usual rate.
    prior_sample = LARGEST_SAMPLE if skill is Skill.FORK else PRIOR_SAMPLE

    def expected(skill: Skill) -> float:
        """How many of this person's chances everyone else would have missed."""
        mine, theirs = own[skill], crowd[skill]
        if not mine.of:
            return 0
        prior = prior_sample * mine.usual / mine.of
        return mine.usual * (theirs.missed + prior) / (theirs.usual + prior)

    rate = expected(skill) / own[skill].of
    sample = crowd[skill].of + prior_sample
    if skill in (*BLOCKS, Skill.WIN):
        # Someone who is a little careless in every direction has no blind spot in one.
        rest = [other for other in BLOCKS if other is not skill]
        elsewhere = _total(own[other] for other in rest)
        carelessness = (elsewhere.missed + 1) / max(sum(map(expected, rest)), 1)
        rate = max(rate, min(rate * carelessness, WORST_USUAL_RATE))
        sample = max(sample, elsewhere.of)
    # A claim must also agree with the plain shares that are shown beside it.
    shown = _if_enough(crowd[skill]) or Count()
    return _exceeds(own[skill], max(rate, shown.rate), min(sample, LARGEST_SAMPLE))


def _if_enough(count: Count) -> Count | None:
    return count if count.of >= PRIOR_SAMPLE else None


def _costly_openings(
    own: Sequence[Played], others: Sequence[Played], network: Network | None
) -> list[Finding]:
    """Unsound openings that the person still favours, and loses with more than with others."""
    mine, theirs = _losses_by_opening(own), _losses_by_opening(others)
    findings = []
    for opening in sorted(_losses_by_opening(own[:LATELY])):
        rest = _total(count for other, count in mine.items() if other != opening)
        if (
            _is_favourite(own[0].rules, opening, mine, theirs)
            and _is_worse(mine[opening], rest, OPENING_SIGNIFICANCE)
            and _is_unsound(opening, own, network)
        ):
            shown = _if_enough(_on_side(theirs, opening.side))
            findings.append(Finding(Skill.OPENING, mine[opening], shown, True, opening=opening))
    return findings


def _is_unsound(opening: Opening, games: Sequence[Played], network: Network | None) -> bool:
    """Whether, in most of the games lost with it, another first move had a better result."""
    rules, ply = games[0].rules, _first_ply(opening.side)
    evaluator = Evaluator(rules, network)
    lost = [game.moves[: ply + 1] for game in games if game.lost and _opening_of(game) == opening]
    worse = 0
    for moves, times in Counter(map(rules.canonical, lost)).most_common():
        position = Position(rules, moves[:-1])
        values = evaluator.move_values(position, position.legal_moves())
        if max(values.values()).result > values[moves[-1]].result:
            worse += times
    return 2 * worse > len(lost)


def _first_ply(side: Side) -> int:
    return 0 if side is Side.X else 1


def _opening_of(game: Played) -> Opening | None:
    ply = _first_ply(game.side)
    if not game.set_up <= ply < len(game.moves):
        return None
    (cell,) = game.rules.canonical([game.moves[ply]])
    return Opening(game.side, cell)


def _losses_by_opening(games: Sequence[Played]) -> dict[Opening, Count]:
    losses = defaultdict(list)
    for game in games:
        if opening := _opening_of(game):
            losses[opening].append(Count(game.lost, 1))
    return {opening: _total(each) for opening, each in losses.items()}


def _on_side(losses: dict[Opening, Count], side: Side) -> Count:
    return _total(count for opening, count in losses.items() if opening.side is side)


def _is_favourite(
    rules: Rules, opening: Opening, mine: dict[Opening, Count], theirs: dict[Opening, Count]
) -> bool:
    """Whether the person chooses it more than everyone else does, or else than chance would."""
    alike = {image[opening.cell] for image in rules.symmetries}
    at_random = len(alike) / rules.playable(0).bit_count()
    sample = _on_side(theirs, opening.side).of + PRIOR_SAMPLE
    rate = (theirs.get(opening, Count()).of + PRIOR_SAMPLE * at_random) / sample
    chosen = Count(mine[opening].of, _on_side(mine, opening.side).of)
    return _exceeds(chosen, rate, min(sample, LARGEST_SAMPLE))
