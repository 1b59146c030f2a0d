"""A game's review, its replay and its remark, in words."""

from collections.abc import Iterator, Mapping
from functools import partial

from bot.features.reviews.picture import draw_replay, draw_review
from bot.features.reviews.rules import MISSED, Remark, Topic
from bot.games.commentary import fault, name_moves
from bot.games.game import Game
from bot.games.text import headline
from bot.locales.translator import Translator, countdown
from bot.pictures.canvas import Illustrated
from bot.players.person import BOT
from learner.analysis.evaluator import LOSS, WIN
from learner.analysis.review import Moment, Review
from learner.game.rules import Controls, Position, Side

RESULTS = {1: "win", 0: "draw", -1: "loss"}
# What the bot can say of its own moves.
OF_EITHER = (*MISSED.values(), Topic.FORK)


def review_report(tr: Translator, review: Review, game: Game | None = None) -> Illustrated:
    """Without a stored `game`, the sides go by their marks."""
    colours = "discs" if review.final.rules.controls is Controls.COLUMNS else "letters"
    sides = {side: tr(f"review.side.{colours}.{side}") for side in Side}
    names = {side: tr.person(game.player(side)) for side in Side} if game else sides
    told = list(_told(tr, review, names))
    lines = [tr.heading(_main_fact(tr, review)), *told[:1], *map(tr.small, told[1:])]
    lines += _about(tr, review, game) if game else []
    lines += [] if review.proved else [tr.small(tr("review.estimate"))]
    winning = {side: tr("review.winning", side=sides[side]) for side in Side}
    return Illustrated("\n".join(lines), tr("review.alt"), partial(draw_review, review, winning))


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
    """The asker's own play comes first."""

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
    if (theirs := review.deciding) and theirs not in review.moments:
        key = "review.gave_away" if theirs.proved else "review.probably_gave_away"
        yield at(theirs.ply, tr(key, name=names[theirs.position.turn]))
    if review.asker is Side.O and not review.deciding and set(review.lead) == {WIN}:
        yield tr("review.lost_from_the_start")


def _advice(tr: Translator, moment: Moment) -> str:
    if moment.passed_up and not moment.changed_result:
        key = "review.quicker"
    elif moment.proved or moment.passed_up:
        key = f"review.keeps.{RESULTS[moment.best.result]}"
    else:
        key = "review.probably_better"
    return tr(key, better=name_moves(tr, moment.position.rules, *moment.better))


def _about(tr: Translator, review: Review, game: Game) -> Iterator[str]:
    """How it ended, unless the board shows that, and which game it was."""
    if game.outcome and not game.outcome.played_out:
        winner, last = game.outcome.winner, review.lead[-1]
        you = winner and review.asker is winner.other
        ending = tr(f"review.you.{game.outcome.termination}") if you else headline(tr, game)
        undecided = winner and last.proved and last != (WIN if winner is Side.X else LOSS)
        yield f"{ending} {tr('review.not_yet_lost')}" if undecided else ending
    seats = (f"{tr.mark(game.rules, side)} {tr.person(game.player(side))}" for side in Side)
    yield tr.small(
        " · ".join([tr.board_name(game.rules), *seats, countdown(game.finished_at or 0)])
    )


def deciding_move(review: Review) -> tuple[int, bool]:
    """Its number, or 0 if no move decided the game, and whether that is proved."""
    return (review.deciding.ply + 1, review.deciding.proved) if review.deciding else (0, False)


def replay_report(tr: Translator, final: Position, deciding: int, proved: bool) -> Illustrated:
    captions = {n: tr("review.at_move", move=n) for n in range(1, len(final.moves) + 1)}
    captions[deciding] = _decided(tr, deciding, proved) if deciding else ""
    draw = partial(draw_replay, final, deciding, captions)
    return Illustrated(tr.heading(tr("button.replay")), tr("review.replay_alt"), draw)


def remark_lines(tr: Translator, game: Game) -> list[str]:
    """None where there is nothing to say."""
    topic, side, number = Remark.of(game)
    if topic is None:
        return []
    person = game.player(side)
    if person.id == BOT and topic in OF_EITHER:
        return [tr.small(tr(f"remark.own.{topic}", move=number))]
    figure = {"count" if topic is Topic.BLOCKED_ALL else "move": number}
    return [tr.small(tr(f"remark.{topic}", name=tr.person(person), **figure))]
