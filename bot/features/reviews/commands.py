"""/review, the Review button, and trying a moment again. All answer privately."""

from discord import ButtonStyle

from bot.chat.boards import board_layout
from bot.chat.client import Extension, Interaction
from bot.chat.exchange import Exchange
from bot.chat.layouts import Accent, ButtonId, button
from bot.chat.options import slash
from bot.errors import RefusedError
from bot.features.reviews.text import name_moves, review_report
from bot.games.game import Game, Status
from bot.games.store import recent_games_of
from bot.games.text import leaving_note
from bot.training.lending import Lender
from learner.analysis.review import Moment, analyse
from learner.game.notation import NUMERALS, pack, unpack
from learner.game.rules import BOARDS, Position, Side


async def _send_review(exchange: Exchange, game: Game | None) -> None:
    # A review of a running game would be a solver at a player's elbow.
    if game is None or game.status is not Status.FINISHED or game.outcome is None:
        raise RefusedError("refused.nothing_to_review")
    exchange.private = True
    context, tr, winner = exchange.context, exchange.tr, game.outcome.winner
    solve = Lender(context.solver.on_behalf_of(exchange.person.id), context.in_play)
    analysis = await solve(game.rules, analyse, game.position, winner.other if winner else None)
    report = review_report(tr, game.position, analysis, {side: game.player(side) for side in Side})
    moments = analysis.moments if game.rules.name in BOARDS else []
    retries = []
    for moment in sorted(moments, key=lambda moment: moment.ply):
        style = ButtonStyle.blurple if moment is moments[0] else ButtonStyle.grey
        retries.append(button(tr("button.retry", move=moment.ply + 1), _key_of(moment), style))
    await exchange.send_picture(report, "review", retries)


@slash("command.review")
async def review(interaction: Interaction) -> None:
    async with interaction.client.answering(interaction, private=True) as exchange:
        games = await recent_games_of(exchange.database, exchange.person.id, exchange.server, 1)
        await _send_review(exchange, games[0] if games else None)


async def on_review(exchange: Exchange, key: ButtonId) -> None:
    await _send_review(exchange, await exchange.context.games.load(key.subject))


def _key_of(moment: Moment) -> ButtonId:
    """It carries the review's verdict, so that a try cannot be judged differently."""
    better = "".join(NUMERALS[moment.position.rules.number_of(cell)] for cell in moment.better)
    subject = f"{pack(moment.position)}/{better}"
    return ButtonId("retry", subject, step=int(moment.proved), cell=moment.ply)


def _read(key: ButtonId) -> tuple[Position, list[int]]:
    packed, _, better = key.subject.rpartition("/")
    try:
        position = unpack(packed)
        return position, [position.cell_for(NUMERALS.index(numeral)) for numeral in better or "?"]
    except ValueError:
        raise RefusedError("refused.unknown_button") from None


async def on_retry(exchange: Exchange, key: ButtonId) -> None:
    tr, (position, _) = exchange.tr, _read(key)
    task = tr("review.task", mark=tr.mark(position.rules, position.turn))
    lines = [tr.heading(task), *leaving_note(tr, position)]
    view = board_layout(position, key._replace(action="retried"), True, lines)
    await exchange.send(view, private=True)


async def on_retried(exchange: Exchange, key: ButtonId) -> None:
    tr, (position, better) = exchange.tr, _read(key)
    if key.cell in better:
        shown, accent = key.cell, Accent.GOOD
        verdict = tr("review.right" if key.step else "review.probably_right")
    else:
        shown, accent = better[0], Accent.QUIET
        verdict = tr("review.instead", better=name_moves(tr, position.rules, better[:1]))
    lines = [tr.heading(verdict)]
    await exchange.update(board_layout(position.play(shown), key, False, lines, accent=accent))


EXTENSION = Extension([review], {"review": on_review, "retry": on_retry, "retried": on_retried})
