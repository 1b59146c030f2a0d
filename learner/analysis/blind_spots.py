"""Blind spots: what a person misses more often than luck explains.

Games are always given with the newest first.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import exp, lgamma, log
from typing import NamedTuple

from learner.analysis.chances import BLOCKS, Played, Skill, chances_in
from learner.analysis.judge import BUDGET, Judge
from learner.game.rules import Position, Rules, Side
from learner.ntuple.network import Network
from learner.search.solver import Solver

# A claim needs a count that luck would give less often than this...
DOUBT = 0.01
# ...and a share that differs by at least this much.
LEAST_GAP = 0.1
# An opening must also be a favourite, which is a second test, so its losses need less proof.
OPENING_DOUBT = 0.05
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
# What those rates are worth, in chances. People differ, so no crowd is worth more than the second.
LEAST_EVIDENCE, MOST_EVIDENCE = 15, 200
# Improvement is looked for at every tenth game, so each look needs more proof.
TREND_STEP, TREND_DOUBT = 10, 0.004
# The fewest of the latest games that say how someone plays now.
LATELY = 20


class Count(NamedTuple):
    """`usual` is how many misses the usual rates give, or else moving at random."""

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
    """`earlier` is there if the person has improved: then `own` counts only the games since.

    `others` is None when they have had too few chances. For an opening, a game is a chance and
    a loss is a miss.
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
    """A finding for each skill that the person's games have tested, blind spots first.

    `network` is that judge an opening which cannot be solved.
    """
    crowd = {skill: _total(by_game) for skill, by_game in _counts(others).items()}
    trends = {skill: _trend(by_game) for skill, by_game in _counts(own).items()}
    lately = {skill: count for skill, (count, _) in trends.items()}
    findings = [
        Finding(
            skill, count, _if_enough(crowd[skill]), _is_blind_spot(skill, lately, crowd), earlier
        )
        for skill, (count, earlier) in trends.items()
        if count.of
    ]
    findings += _costly_openings(own, others, network)
    return sorted(findings, key=lambda finding: not finding.blind_spot)


def luck(count: Count, rate: float, evidence: float) -> float:
    """The probability of this many misses or more, at a rate estimated from `evidence` chances.

    It is the upper tail of a beta-binomial distribution.
    """
    misses, hits = max(rate * evidence, 0.5), max((1 - rate) * evidence, 0.5)
    n = count.of
    scale = _log_beta(misses, hits) + log(n + 1)
    return sum(
        exp(_log_beta(misses + k, hits + n - k) - _log_beta(k + 1, n - k + 1) - scale)
        for k in range(count.missed, n + 1)
    )


def _log_beta(a: float, b: float) -> float:
    return lgamma(a) + lgamma(b) - lgamma(a + b)


def _exceeds(count: Count, rate: float, evidence: float, doubt: float = DOUBT) -> bool:
    return count.rate >= rate + LEAST_GAP and luck(count, rate, evidence) < doubt


def _is_worse(count: Count, than: Count, doubt: float) -> bool:
    return _exceeds(count, *_estimate(than), doubt)


def _estimate(count: Count) -> tuple[float, int]:
    """A rate and its evidence. With this one miss added, `luck` is Fisher's exact test."""
    return (count.missed + 1) / (count.of + 1), count.of + 1


def _total(counts: Iterable[Count]) -> Count:
    return Count(*map(sum, zip(*counts, strict=True)))


def _counts(games: Sequence[Played]) -> dict[Skill, list[Count]]:
    """For each skill, a count for each game."""
    counted, nothing = [_count_game(game) for game in games], Count()
    return {skill: [counts.get(skill, nothing) for counts in counted] for skill in Skill}


@lru_cache(maxsize=2048)
def _count_game(game: Played) -> dict[Skill, Count]:
    counts = defaultdict(list)
    for chance, missed in chances_in(game):
        at_random = chance.wrong.bit_count() / chance.position.free.bit_count()
        counts[chance.skill].append(Count(missed, 1, USUAL_RATE.get(chance.skill, at_random)))
    return {skill: _total(each) for skill, each in counts.items()}


def _trend(by_game: list[Count]) -> tuple[Count, Count | None]:
    """The count to judge by and, if the person has improved, the count from before that."""
    splits = [
        (_total(by_game[:games]), _total(by_game[games:]))
        for games in range(LATELY, len(by_game), TREND_STEP)
    ]
    better = [(now, earlier) for now, earlier in splits if _is_worse(earlier, now, TREND_DOUBT)]
    if not better:
        return _total(by_game), None
    return min(better, key=lambda split: luck(split[1], *_estimate(split[0])))


def _is_blind_spot(skill: Skill, own: dict[Skill, Count], crowd: dict[Skill, Count]) -> bool:
    # A block gains evidence from the person's other blocks. Forks have only their usual rate.
    trust = MOST_EVIDENCE if skill is Skill.FORK else LEAST_EVIDENCE

    def expected(skill: Skill) -> float:
        """How many of this person's chances everyone else would have missed."""
        mine, theirs = own[skill], crowd[skill]
        prior = trust * mine.usual / max(mine.of, 1)
        return mine.usual and mine.usual * (theirs.missed + prior) / (theirs.usual + prior)

    rate, evidence = expected(skill) / own[skill].of, crowd[skill].of + trust
    if skill in (*BLOCKS, Skill.WIN):
        # Someone who is a little careless in every direction has no blind spot in one.
        rest = [other for other in BLOCKS if other is not skill]
        elsewhere = _total(own[other] for other in rest)
        carelessness = (elsewhere.missed + 1) / max(sum(map(expected, rest)), 1)
        rate = max(rate, min(rate * carelessness, WORST_USUAL_RATE))
        evidence = max(evidence, elsewhere.of)
    # A claim must also agree with the plain shares that are shown beside it.
    shown = _if_enough(crowd[skill]) or Count()
    return _exceeds(own[skill], max(rate, shown.rate), min(evidence, MOST_EVIDENCE))


def _if_enough(count: Count) -> Count | None:
    return count if count.of >= LEAST_EVIDENCE else None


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
            and _is_worse(mine[opening], rest, OPENING_DOUBT)
            and _is_unsound(opening, own, network)
        ):
            shown = _if_enough(_on_side(theirs, opening.side))
            findings.append(Finding(Skill.OPENING, mine[opening], shown, True, opening=opening))
    return findings


def _is_unsound(opening: Opening, games: Sequence[Played], network: Network | None) -> bool:
    """Whether, in most of the games lost with it, another first move had a better result."""
    rules, ply = games[0].rules, int(opening.side is Side.O)
    judge = Judge(Solver(rules, BUDGET), network=network)
    lost = [game.moves[: ply + 1] for game in games if game.lost and _opening_of(game) == opening]
    worse = 0
    for (*before, cell), times in Counter(map(rules.canonical, lost)).most_common():
        position = Position(rules, before)
        worths = judge.worths(position, position.legal_moves())
        worse += times * (max(worths.values()).result > worths[cell].result)
    return 2 * worse > len(lost)


def _opening_of(game: Played) -> Opening | None:
    first = game.moves[game.side is Side.O :][:1]
    return Opening(game.side, *game.rules.canonical(first)) if first else None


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
    evidence = _on_side(theirs, opening.side).of + LEAST_EVIDENCE
    rate = (theirs.get(opening, Count()).of + LEAST_EVIDENCE * at_random) / evidence
    chosen = Count(mine[opening].of, _on_side(mine, opening.side).of)
    return _exceeds(chosen, rate, min(evidence, MOST_EVIDENCE))
