"""The coach's findings, and its verdict on a try, in words."""

from bot.features.coach.service import Advice
from bot.locales.translator import Translator
from learner.analysis.blind_spots import LATELY, Count, Finding
from learner.analysis.chances import chances_at
from learner.analysis.practice import Answer
from learner.game.rules import Position, Rules, cells_of

# With no blind spot to name, the kinds that were missed most.
MOST_SHOWN = 2


def advice_lines(tr: Translator, advice: Advice, name: str) -> list[str]:
    """Only what there is to work on, and what has got better."""
    rules, games, findings, _ = advice
    if not games:
        start = tr("coach.no_games", command="/play" if tr.markdown else "`play`")
        return [start, tr.small(tr.board(rules))]
    improved = [f for f in findings if f.earlier and not f.blind_spot]
    if weak := [f for f in findings if f.blind_spot]:
        heading = tr("coach.blind_spots", count=len(weak))
    else:
        heading = tr("coach.too_early" if games < LATELY else "coach.no_blind_spots")
        missed = [f for f in findings if f.own.missed and f not in improved]
        weak = sorted(missed, key=lambda finding: -finding.own.missed)[:MOST_SHOWN]
    lines = [tr.heading(heading), *(_line(tr, rules, finding) for finding in weak)]
    if improved:
        lines += [tr.bold(tr("coach.improved")), *(_line(tr, rules, f) for f in improved)]
    basis = [tr.name(name), tr.board(rules), tr("coach.games", count=games)]
    return [*lines, tr.small(" · ".join(basis))]


def _line(tr: Translator, rules: Rules, finding: Finding) -> str:
    skill, own, others, _, earlier, opening = finding
    details = {}
    if opening:
        details = {"mark": tr.mark(rules, opening.side), "cell": tr.cell(rules, opening.cell)}
    parts = [tr(f"coach.missed.{skill}", share=_share(tr, own), **details)]
    if earlier:
        parts.append(tr("coach.earlier", share=_share(tr, earlier)))
    if others:
        parts.append(tr("coach.others", share=_share(tr, others)))
    return " ".join(parts)


def _share(tr: Translator, count: Count) -> str:
    missed, of = tr.number(count.missed), tr.number(count.of)
    return tr("coach.share", missed=missed, of=of, percent=tr.percent(count.rate))


def shown_move(answer: Answer, cell: int) -> int:
    """The person's own move if it was right, or else one that would have been."""
    return cell if answer.correct else cells_of(answer.right)[0]


def verdict_lines(tr: Translator, position: Position, cell: int, answer: Answer) -> list[str]:
    why = tr(f"practice.why.{answer.skill}")
    estimate = [] if answer.proved else [tr.small(tr("practice.estimate"))]
    if answer.correct:
        heading = tr("practice.correct" if answer.proved else "practice.probably")
        return [tr.heading(heading), why, *estimate]
    if chances_at(position)[0].right >> cell & 1:
        why = tr("practice.near_miss")
    better = tr.cell(position.rules, shown_move(answer, cell))
    heading = tr.heading(tr("practice.better", cell=better))
    return [heading, why, tr.small(tr("practice.again")), *estimate]
