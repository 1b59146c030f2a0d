"""Words about moves, which reviews, practice and puzzles share: their names, and their faults."""

from bot.games.text import cell_name
from bot.locales.translator import Translator
from learner.analysis.review import Moment, Try
from learner.analysis.tactics import is_forked, is_open_three
from learner.game.rules import Controls, Position, Rules

MOST_NAMED = 3
CORNERS = {0, 2, 6, 8}


def name_moves(tr: Translator, rules: Rules, *cells: int) -> str:
    """As alternatives. Columns count from 1 in the terminal too, as they do on solver sites."""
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
    quick = [tr("fault.passes_up", count=moment.passed_up)] if moment.passed_up else []
    if moment.allowed:
        quick.append(allows(tr, moment.after, moment.allowed))
    if quick or not moment.changed_result:
        return " ".join(quick) or tr("fault.weaker")
    kind = "loses" if moment.value.result < 0 else "draws"
    return tr(f"fault.{kind}" if moment.proved else f"fault.probably_{kind}")


def allows(tr: Translator, after: Position, win_in: int) -> str:
    if win_in == 2 and (forks := list(filter(is_forked, map(after.play, after.options())))):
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


def why_it_fails(tr: Translator, tried: Try) -> str:
    return tried_and_answered(tr, tried.moment.after, fault(tr, tried.moment), tried.reply)


def ages_note(tr: Translator, position: Position) -> list[str]:
    """For a board to study."""
    keep = position.rules.keep
    return [tr.small(tr("review.ages", keep=keep))] if keep and not position.outcome else []
