"""The coach's findings, and its verdict on a try, in words."""

from bot.features.coach.service import Advice
from bot.locales.translator import Translator
from learner.blind_spots import LATELY, Count, Finding
from learner.board import Position, Rules, cells_of
from learner.practice import Answer


def advice_lines(tr: Translator, advice: Advice, name: str) -> list[str]:
    rules, games, findings, _ = advice
    title = tr.bold(tr("coach.title", name=tr.name(name))) + f" · {tr.board(rules)}"
    if not games:
        return [title, tr("coach.no_games", command="/play" if tr.markdown else "`play`")]
    groups = {
        "coach.blind_spots": [f for f in findings if f.blind_spot],
        "coach.improved": [f for f in findings if f.earlier and not f.blind_spot],
        "coach.the_rest": [f for f in findings if not (f.earlier or f.blind_spot)],
    }
    lines = [title, tr("coach.games", count=games)]
    if not groups["coach.blind_spots"]:
        lines.append(tr("coach.too_early" if games < LATELY else "coach.no_blind_spots"))
    for heading, group in groups.items():
        if group:
            lines += ["", tr.bold(tr(heading)), *(_line(tr, rules, f) for f in group)]
    if findings and not any(finding.others for finding in findings):
        lines += ["", tr.small(tr("coach.no_crowd"))]
    return lines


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
    return "- " + " ".join(parts)


def _share(tr: Translator, count: Count) -> str:
    missed, of = tr.number(count.missed), tr.number(count.of)
    return tr("coach.share", missed=missed, of=of, percent=tr.percent(count.rate))


def shown_move(answer: Answer, cell: int) -> int:
    """The person's own move if it was right, or else one that would have been."""
    return cell if answer.correct else cells_of(answer.right)[0]


def verdict_lines(tr: Translator, position: Position, cell: int, answer: Answer) -> list[str]:
    why = tr(f"practice.why.{answer.skill}")
    if answer.correct:
        return [f"{tr.bold(tr('practice.correct'))} {why}"]
    better = tr.cell(position.rules, shown_move(answer, cell))
    return [
        f"{tr.bold(tr('practice.wrong'))} {tr('practice.better', cell=better)} {why}",
        tr.small(tr("practice.again")),
    ]
