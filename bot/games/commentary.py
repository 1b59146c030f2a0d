"""Words about moves, which reviews, practice and puzzles share: their names, and their faults."""

from bot.games.text import cell_name
from bot.locales.translator import Translator
from learner.analysis.review import Moment
from learner.analysis.tactics import is_forked, is_open_three
from learner.analysis.verdicts import Try, Verdict
from learner.game.rules import Controls, Position, Rules

MOST_NAMED = 3
CORNERS = {0, 2, 6, 8}


def name_moves(tr: Translator, rules: Rules, *cells: int) -> str:
    """Names moves as alternatives. Columns count from 1 in the terminal too, as on solver sites."""
    if rules.controls is Controls.COLUMNS:
        columns = sorted(str(rules.number_of(cell) + 1) for cell in cells)
        return tr("place.column", column=tr.either(columns))
    if rules.cells == 9:
        corners = CORNERS if set(cells) >= CORNERS else set()
        names = [tr("review.corner")] if corners else []
        names += (tr(f"review.cell.{cell}") for cell in cells if cell not in corners)
    else:
        names = [cell_name(rules, c) if tr.markdown else f"({tr.cell(rules, c)})" for c in cells]
        if len(names) > MOST_NAMED + 1:
            names[MOST_NAMED:] = [tr("review.more", count=len(names) - MOST_NAMED)]
    return tr.either(names)


def fault(tr: Translator, moment: Moment) -> str:
    if not moment.is_quick:
        kind = "loses" if moment.value.result < 0 else "draws"
        return tr(f"fault.{kind}" if moment.proved else f"fault.probably_{kind}")
    sentences = []
    if moment.passed_up:
        sentences.append(tr("fault.passes_up", count=moment.passed_up))
    if moment.allowed:
        sentences.append(allows(tr, moment.after, moment.allowed))
    return " ".join(sentences)


def allows(tr: Translator, after: Position, win_in: int) -> str:
    """Names the opponent's quick win."""
    forks = [reply for reply in map(after.play, after.options()) if is_forked(reply)]
    if win_in == 2 and forks:
        return tr("fault.open_three" if any(map(is_open_three, forks)) else "fault.fork")
    return tr("fault.allows", count=win_in)


def answer(tr: Translator, answered: Position) -> str:
    rules, mover = answered.rules, answered.turn.other
    reply = name_moves(tr, rules, answered.moves[-1])
    return tr("review.answers", mark=tr.mark(rules, mover), reply=reply)


def tried_and_answered(tr: Translator, after: Position, why: str, reply: int | None) -> str:
    played = tr("review.you.played", played=name_moves(tr, after.rules, after.moves[-1]))
    answered = "" if reply is None else answer(tr, after.play(reply))
    return " ".join(filter(None, [played, why, answered]))


def verdict_heading(tr: Translator, verdict: Verdict) -> str:
    keys = {
        Verdict.RIGHT: "review.right",
        Verdict.WRONG: "review.wrong",
        Verdict.UNSURE: "review.unsure",
    }
    return tr.heading(tr(keys[verdict]))


def verdict_reasons(tr: Translator, tried: Try) -> list[str]:
    """Why a try is wrong or cannot be judged, or that even the right move loses."""
    if tried.fault:
        return [tried_and_answered(tr, tried.after, fault(tr, tried.fault), tried.reply)]
    if tried.verdict is Verdict.UNSURE:
        return [tr("review.too_deep")]
    return [tr("review.all_lose")] if tried.all_moves_lose else []


def ages_note(tr: Translator, position: Position) -> list[str]:
    """Explains the numbers on marks that vanish, on a board to study."""
    keep = position.rules.keep
    return [tr.small(tr("review.ages", keep=keep))] if keep and not position.outcome else []
