"""/review, the Review button, its replay, and trying a moment again. All answer privately."""

from discord import ButtonStyle

from bot.chat.boards import board_layout
from bot.chat.client import Extension, Interaction
from bot.chat.exchange import Exchange
from bot.chat.layouts import Accent, ButtonId, Layout, button
from bot.chat.options import slash
from bot.errors import RefusedError
from bot.features.reviews.text import deciding_move, replay_report, review_report
from bot.games.commentary import ages_note, why_it_fails
from bot.games.game import Game, Status
from bot.games.store import recent_games_of
from learner.analysis.review import Moment, review_game, try_move
from learner.game.notation import NUMERALS, pack, unpack
from learner.game.rules import BOARDS, Position


def _finished(game: Game | None) -> Game:
    # A review of a running game would be a solver at a player's elbow.
    if game is None or game.status is not Status.FINISHED:
        raise RefusedError("refused.nothing_to_review")
    return game.told_apart()


async def _send_review(exchange: Exchange, game: Game) -> None:
    exchange.think()
    tr, winner = exchange.tr, game.outcome and game.outcome.winner
    loser, asker = winner and winner.other, game.side_of(exchange.person.id)
    review = await exchange.lender(game.rules, review_game, game.position, loser, asker)
    row = [
        button(tr("button.retry", move=moment.ply + 1), _key_of(moment), ButtonStyle.blurple)
        for moment in (review.moments if game.rules.name in BOARDS else ())
    ]
    deciding, proved = deciding_move(review)
    row.append(button(tr("button.replay"), ButtonId("replay", game.id, deciding, int(proved))))
    await exchange.send_picture(review_report(tr, review, game), "review", row)


@slash("command.review")
async def review(interaction: Interaction) -> None:
    async with interaction.client.answering(interaction, private=True) as exchange:
        games = await recent_games_of(exchange.database, exchange.person.id, exchange.server, 1)
        await _send_review(exchange, _finished(games[0] if games else None))


async def on_review(exchange: Exchange, key: ButtonId) -> None:
    await _send_review(exchange, _finished(await exchange.context.games.load(key.subject)))


async def on_replay(exchange: Exchange, key: ButtonId) -> None:
    game = _finished(await exchange.context.games.load(key.subject))
    exchange.think()
    report = replay_report(exchange.tr, game.position, key.step, bool(key.cell))
    await exchange.send_picture(report, "replay", suffix="gif")


def _key_of(moment: Moment) -> ButtonId:
    """It carries the move played and the better ones, so that a try agrees with the review."""
    numbers = map(moment.position.rules.number_of, (moment.played, *moment.better))
    subject = f"{pack(moment.position)}/{''.join(NUMERALS[number] for number in numbers)}"
    return ButtonId("try", subject, step=int(moment.proved), cell=moment.ply)


def _read(key: ButtonId) -> tuple[Position, int, list[int]]:
    packed, _, numerals = key.subject.rpartition("/")
    try:
        position = unpack(packed)
        played, best, *others = (position.cell_for(NUMERALS.index(each)) for each in numerals)
    except ValueError:
        raise RefusedError("refused.unknown_button") from None
    return position, played, [best, *others]


def _task(exchange: Exchange, key: ButtonId) -> Layout:
    tr, (position, _, _) = exchange.tr, _read(key)
    task = tr("review.task", mark=tr.mark(position.rules, position.turn))
    lines = [tr.heading(task), *ages_note(tr, position)]
    return board_layout(position, key._replace(action="tried"), True, lines, study=True)


async def on_try(exchange: Exchange, key: ButtonId) -> None:
    await exchange.send(_task(exchange, key), private=True)


async def on_try_again(exchange: Exchange, key: ButtonId) -> None:
    await exchange.update(_task(exchange, key))


async def on_tried(exchange: Exchange, key: ButtonId) -> None:
    tr, (position, played, better) = exchange.tr, _read(key)
    if key.cell not in position.legal_moves():
        raise RefusedError("refused.cell_taken")
    tried, proved = None, bool(key.step)
    if key.cell not in better:
        tried = await exchange.lender(position.rules, try_move, position, key.cell, better)
        proved = tried.moment.proved
    if tried is None or (tried.as_good and key.cell != played):
        lines = [tr.heading(tr("review.right" if proved else "review.probably_right"))]
        shown, row, accent = position.play(key.cell), [], Accent.GOOD
    else:
        verdict = "review.same_move" if key.cell == played else "review.wrong"
        verdict = "review.slower" if tried.moment.only_slower else verdict
        lines = [tr.heading(tr(verdict)), why_it_fails(tr, tried)]
        row = [button(tr("button.again"), key._replace(action="tryagain"), ButtonStyle.blurple)]
        shown, accent = tried.shown, Accent.BAD
    await exchange.update(board_layout(shown, key, False, lines, row, accent, study=True))


EXTENSION = Extension(
    [review],
    {
        "review": on_review,
        "replay": on_replay,
        "try": on_try,
        "tryagain": on_try_again,
        "tried": on_tried,
    },
)
