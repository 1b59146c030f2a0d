"""The coach's findings, and its verdict on a try, in words."""

from bot.features.coach.service import Advice
from bot.locales.translator import Voice
from learner.blind_spots import LATELY, Count, Finding
from learner.board import Position, Rules, cells_of
from learner.practice import Answer


def advice_lines(voice: Voice, advice: Advice, name: str) -> list[str]:
    rules, games, findings, _ = advice
    title = voice.bold(voice("coach.title", name=voice.name(name))) + f" · {voice.board(rules)}"
    if not games:
        return [title, voice("coach.no_games", command="/play" if voice.markdown else "`play`")]
    groups = {
        "coach.blind_spots": [f for f in findings if f.blind_spot],
        "coach.improved": [f for f in findings if f.earlier and not f.blind_spot],
        "coach.the_rest": [f for f in findings if not (f.earlier or f.blind_spot)],
    }
    lines = [title, voice("coach.games", count=games)]
    if not groups["coach.blind_spots"]:
        lines.append(voice("coach.too_early" if games < LATELY else "coach.no_blind_spots"))
    for heading, group in groups.items():
        if group:
            lines += ["", voice.bold(voice(heading)), *(_line(voice, rules, f) for f in group)]
    if findings and not any(finding.others for finding in findings):
        lines += ["", voice.small(voice("coach.no_crowd"))]
    return lines


def _line(voice: Voice, rules: Rules, finding: Finding) -> str:
    skill, own, others, _, earlier, opening = finding
    details = {}
    if opening:
        details = {"mark": voice.mark(rules, opening.side), "cell": voice.cell(rules, opening.cell)}
    parts = [voice(f"coach.missed.{skill}", share=_share(voice, own), **details)]
    if earlier:
        parts.append(voice("coach.earlier", share=_share(voice, earlier)))
    if others:
        parts.append(voice("coach.others", share=_share(voice, others)))
    return "- " + " ".join(parts)


def _share(voice: Voice, count: Count) -> str:
    missed, of = voice.number(count.missed), voice.number(count.of)
    return voice("coach.share", missed=missed, of=of, percent=voice.percent(count.rate))


def shown_move(answer: Answer, cell: int) -> int:
    """The person's own move if it was right, or else one that would have been."""
    return cell if answer.correct else cells_of(answer.right)[0]


def verdict_lines(voice: Voice, position: Position, cell: int, answer: Answer) -> list[str]:
    why = voice(f"practice.why.{answer.skill}")
    if answer.correct:
        return [f"{voice.bold(voice('practice.correct'))} {why}"]
    better = voice.cell(position.rules, shown_move(answer, cell))
    return [
        f"{voice.bold(voice('practice.wrong'))} {voice('practice.better', cell=better)} {why}",
        voice.small(voice("practice.again")),
    ]
