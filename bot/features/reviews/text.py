"""A game's review, its replay and its remark, in words."""

from collections.abc import Iterator, Mapping
from functools import partial

from bot.features.reviews.picture import draw_replay, draw_review
from bot.features.reviews.rules import MISSED, Remark, Topic
from bot.games.commentary import fault, name_moves, verdict_heading, verdict_reasons
from bot.games.game import Game
from bot.games.text import headline
from bot.locales.translator import Translator, countdown
from bot.pictures.canvas import Illustrated
from bot.players.person import BOT
from learner.agents.levels import Level
from learner.analysis.evaluator import LOSS, WIN
from learner.analysis.review import Moment, Review
from learner.analysis.verdicts import Try, Verdict
from learner.game.rules import Controls, Outcome, Position, Rules, Side

RESULTS = {1: "win", 0: "draw", -1: "loss"}
# What the bot can say of its own moves.
OF_EITHER = (*MISSED.values(), Topic.FORK)


def review_report(tr: Translator, review: Review, game: Game | None = None) -> Illustrated:
    """Without a stored `game`, the sides go by their marks."""
    sides = _side_names(tr, review.final.rules)
    names = {side: tr.person(game.player(side)) for side in Side} if game else sides
    told = list(_told(tr, review, names))
    lines = [tr.heading(_main_fact(tr, review)), *told[:1], *map(tr.small, told[1:])]
    if game:
        lines += [*_how_it_ended(tr, review, game), _which_game(tr, game)]
    if not review.proved:
        lines.append(tr.small(tr("review.estimate")))
    winning = {side: tr("review.winning", side=sides[side]) for side in Side}
    return Illustrated("\n".join(lines), tr("review.alt"), partial(draw_review, review, winning))


def _side_names(tr: Translator, rules: Rules) -> dict[Side, str]:
    colours = "discs" if rules.controls is Controls.COLUMNS else "letters"
    return {side: tr(f"review.side.{colours}.{side}") for side in Side}


def _main_fact(tr: Translator, review: Review) -> str:
    if review.deciding in review.moments:
        return _decided(tr, *deciding_move(review))
    if review.moments:
        return tr("review.lessons", count=len(review.moments))
    found = "flawless" if review.exact else "nothing_found"
    return tr(f"review.you.{found}" if review.asker else f"review.{found}")


def _decided(tr: Translator, move: int, proved: bool) -> str:
    return tr("review.decided" if proved else "review.probably_decided", move=move)


def _told(tr: Translator, review: Review, names: Mapping[Side, str]) -> Iterator[str]:
    """A sentence for each thing to tell, with the asker's own play first."""

    def at(ply: int, sentence: str) -> str:
        return f"{tr.bold(tr('review.at_move', move=ply + 1))} · {sentence}"

    for moment in review.moments:
        played = name_moves(tr, review.final.rules, moment.played)
        key = "review.you.played" if review.asker else "review.played"
        did = tr(key, name=names[moment.position.turn], played=played)
        sentence = f"{did} {fault(tr, moment)} {_advice(tr, moment)}"
        yield sentence if moment is review.deciding else at(moment.ply, sentence)
    if review.fork is not None:
        yield at(review.fork, tr("review.you.forked"))
    theirs = review.deciding
    if theirs and theirs not in review.moments:
        key = "review.gave_away" if review.deciding_is_proved else "review.probably_gave_away"
        yield at(theirs.ply, tr(key, name=names[theirs.position.turn]))
    if review.asker is Side.O and not review.deciding and set(review.lead) == {WIN}:
        yield tr("review.lost_from_the_start")


def _advice(tr: Translator, moment: Moment) -> str:
    if moment.only_slower:
        key = "review.quicker"
    elif moment.advice_is_proved:
        key = f"review.keeps.{RESULTS[moment.best.result]}"
    else:
        key = "review.probably_better"
    return tr(key, better=name_moves(tr, moment.position.rules, *moment.better))


def _how_it_ended(tr: Translator, review: Review, game: Game) -> list[str]:
    """Nothing, if the board shows it."""
    if game.outcome is None or game.outcome.played_out:
        return []
    winner, last = game.outcome.winner, review.lead[-1]
    if winner and review.asker is winner.other:
        ending = tr(f"review.you.{game.outcome.termination}")
    else:
        ending = headline(tr, game)
    if winner and last.proved and last != (WIN if winner is Side.X else LOSS):
        ending += f" {tr('review.not_yet_lost')}"
    return [ending]


def _which_game(tr: Translator, game: Game) -> str:
    seats = [f"{tr.mark(game.rules, side)} {tr.person(game.player(side))}" for side in Side]
    parts = [tr.board_name(game.rules), *seats, countdown(game.finished_at or 0)]
    return tr.small(" · ".join(parts))


def deciding_move(review: Review) -> tuple[int, bool]:
    """Its number, or 0 if no move decided the game, and whether that is proved."""
    number = review.deciding.ply + 1 if review.deciding else 0
    return number, review.deciding_is_proved


def retry_lines(tr: Translator, tried: Try, played: Try) -> list[str]:
    """The verdict on a try at one of a review's moments, beside that on the move `played`."""
    as_in_the_game = tried.after == played.after
    improves = played.fault and tried.after.moves[-1] in played.fault.better
    heading, reasons = verdict_heading(tr, tried.verdict), verdict_reasons(tr, tried)
    if tried.fault and tried.fault.only_slower:
        heading = tr.heading(tr("review.slower"))
    elif as_in_the_game and tried.verdict is Verdict.WRONG:
        heading = tr.heading(tr("review.same_move"))
    elif as_in_the_game and tried.verdict is Verdict.RIGHT:
        reasons.insert(0, tr("review.no_mistake"))
    elif tried.verdict is Verdict.UNSURE and improves:
        reasons.insert(0, tr("review.improves"))
    return [heading, *reasons]


def replay_report(
    tr: Translator, final: Position, deciding: int, proved: bool, game: Game | None = None
) -> Illustrated:
    """A stored `game` gives the names, and an end that the board does not show."""
    captions = {n: tr("review.at_move", move=n) for n in range(1, len(final.moves) + 1)}
    if deciding:
        captions[deciding] = _decided(tr, deciding, proved)
    ending = _ending(tr, final, game.outcome if game else final.outcome)
    lines = [tr.heading(tr("button.replay"))]
    if game:
        lines += [headline(tr, game), _which_game(tr, game)]
    draw = partial(draw_replay, final, deciding, captions, ending)
    return Illustrated("\n".join(lines), tr("review.replay_alt"), draw)


def _ending(tr: Translator, final: Position, outcome: Outcome | None) -> str:
    """The caption of a replay's last frame: who won, and how."""
    if outcome is None:
        return ""
    sides = _side_names(tr, final.rules)
    result = tr("replay.wins", side=sides[outcome.winner]) if outcome.winner else tr("replay.draw")
    if outcome.played_out:
        return result
    quitter = outcome.winner.other if outcome.winner else final.turn
    return f"{tr(f'replay.{outcome.termination}', side=sides[quitter])} · {result}"


def remark_lines(tr: Translator, game: Game) -> list[str]:
    """The line under a finished game, if there is anything to say."""
    topic, side, number = Remark.of(game)
    if topic is None:
        return []
    person = game.player(side)
    if person.id == BOT and game.level is Level.PUPIL and topic in MISSED.values():
        return []  # the pupil tells of its own mistakes, in its lesson
    if person.id == BOT and topic in OF_EITHER:
        return [tr.small(tr(f"remark.own.{topic}", move=number))]
    figure = {"count" if topic is Topic.BLOCKED_ALL else "move": number}
    return [tr.small(tr(f"remark.{topic}", name=tr.person(person), **figure))]
