"""The coach's findings, and its verdict on a try, in words."""

from bot.features.coach.service import Advice
from bot.games.commentary import name_moves, verdict_heading, verdict_reasons
from bot.locales.translator import Translator
from learner.analysis.coach import LATELY, Count, Finding
from learner.analysis.tactics import chances_at
from learner.analysis.verdicts import Try, Verdict
from learner.game.rules import Position, Rules

# With no blind spot to name, the kinds that were missed most.
MOST_SHOWN = 2


def advice_lines(tr: Translator, advice: Advice, name: str) -> list[str]:
    """Only what there is to work on, the worst first, and what has got better."""
    rules, games, findings, _ = advice
    if not games:
        start = tr("coach.no_games", command="/play" if tr.markdown else "`play`")
        return [start, tr.small(tr.board(rules))]
    improved = [f for f in findings if f.earlier and not f.blind_spot]
    weak = [f for f in findings if f.own.missed and f not in improved]
    blind = [f for f in weak if f.blind_spot]
    if blind:
        # What is missed even more is shown too, though luck might still explain it.
        weak = weak[: weak.index(blind[-1]) + 1]
        heading = tr("coach.blind_spots", count=len(blind)) if weak == blind else tr("coach.worst")
    else:
        weak, more = weak[:MOST_SHOWN], LATELY - games
        heading = tr("coach.too_early", count=more) if more > 0 else tr("coach.no_blind_spots")
    lines = [tr.heading(heading), *(_line(tr, rules, finding) for finding in weak)]
    if improved:
        lines += [tr.bold(tr("coach.improved")), *(_line(tr, rules, f) for f in improved)]
    basis = [tr.name(name), tr.board(rules), tr("coach.games", count=games)]
    return [*lines, tr.small(" · ".join(basis))]


def _line(tr: Translator, rules: Rules, finding: Finding) -> str:
    skill, own, others, _, earlier, opening = finding
    details = {}
    if opening:
        cell = name_moves(tr, rules, opening.cell)
        details = {"mark": tr.mark(rules, opening.side), "cell": cell}
    parts = [tr(f"coach.missed.{skill}", share=_share(tr, own), **details)]
    if earlier:
        parts.append(tr("coach.earlier", share=_share(tr, earlier)))
    if others:
        parts.append(tr("coach.others", share=_share(tr, others)))
    return " ".join(parts)


def _share(tr: Translator, count: Count) -> str:
    missed, of = tr.number(count.missed), tr.number(count.of)
    return tr("coach.share", missed=missed, of=of, percent=tr.percent(count.rate))


def verdict_lines(tr: Translator, position: Position, tried: Try) -> list[str]:
    """What practice says of a move in `position`."""
    chance, cell = chances_at(position)[-1], tried.after.moves[-1]
    avoids_the_fault = chance.right >> cell & 1
    lines = [tr(f"practice.why.{chance.skill}")] if avoids_the_fault else []
    lines += verdict_reasons(tr, tried)
    if tried.fault:
        better = name_moves(tr, position.rules, *tried.fault.better)
        heading = tr.heading(tr("practice.better", cell=better))
        return [heading, *lines, tr.small(tr("practice.again"))]
    if tried.verdict is Verdict.UNSURE:
        lines.append(tr.small(tr("practice.counts")))
    return [verdict_heading(tr, tried.verdict), *lines]
