"""/review, the Review button, its replay, and trying a moment again. All answer privately."""

from discord import ButtonStyle

from bot.chat.boards import board_layout
from bot.chat.client import Extension, Interaction
from bot.chat.exchange import Exchange
from bot.chat.layouts import Accent, ButtonId, Layout, button
from bot.chat.options import slash
from bot.errors import RefusedError
from bot.features.reviews.text import deciding_move, replay_report, retry_lines, review_report
from bot.games.commentary import ages_note
from bot.games.game import Game, Status
from bot.games.store import recent_games_of
from learner.analysis.review import Moment, review_game
from learner.analysis.verdicts import Verdict, can_be_judged, judge
from learner.game.notation import NUMERALS, pack, unpack
from learner.game.rules import BOARDS, Position

ACCENTS = {Verdict.RIGHT: Accent.GOOD, Verdict.WRONG: Accent.BAD, Verdict.UNSURE: Accent.QUIET}


def _finished(game: Game | None) -> Game:
    # A review of a running game would be a solver at a player's elbow.
    if game is None or game.status is not Status.FINISHED:
        raise RefusedError("refused.nothing_to_review")
    return game.told_apart()


async def _send_review(exchange: Exchange, game: Game) -> None:
    exchange.think()
    tr = exchange.tr
    winner = game.outcome.winner if game.outcome else None
    loser = winner.other if winner else None
    asker = game.side_of(exchange.person.id)
    review = await exchange.network_runner(
        game.rules, review_game, game.position, loser, asker, game.set_up
    )
    row = []
    if game.rules.name in BOARDS:  # other boards may not fit into buttons
        for moment in filter(can_be_judged, review.moments):
            label = tr("button.retry", move=moment.ply + 1)
            row.append(button(label, _key_of(moment), ButtonStyle.blurple))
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
    report = replay_report(exchange.tr, game.position, key.step, bool(key.cell), game)
    await exchange.send_picture(report, "replay", suffix="gif")


def _key_of(moment: Moment) -> ButtonId:
    """Its subject is the position, and then the move that was played there."""
    played = NUMERALS[moment.position.rules.number_of(moment.played)]
    return ButtonId("try", f"{pack(moment.position)}/{played}", cell=moment.ply)


def _read(key: ButtonId) -> tuple[Position, int]:
    """The position, and the move that was played. Older buttons list more moves after it."""
    packed, _, numerals = key.subject.rpartition("/")
    try:
        position = unpack(packed)
        return position, position.cell_for(NUMERALS.index(numerals[0]))
    except (ValueError, IndexError):
        raise RefusedError("refused.unknown_button") from None


def _task(exchange: Exchange, key: ButtonId) -> Layout:
    tr = exchange.tr
    position, _ = _read(key)
    task = tr("review.task", mark=tr.mark(position.rules, position.turn))
    lines = [tr.heading(task), *ages_note(tr, position)]
    return board_layout(position, key._replace(action="tried"), True, lines, study=True)


async def on_try(exchange: Exchange, key: ButtonId) -> None:
    await exchange.send(_task(exchange, key), private=True)


async def on_try_again(exchange: Exchange, key: ButtonId) -> None:
    await exchange.update(_task(exchange, key))


async def on_tried(exchange: Exchange, key: ButtonId) -> None:
    tr = exchange.tr
    position, played = _read(key)
    if key.cell not in position.legal_moves():
        raise RefusedError("refused.cell_taken")
    solve = exchange.context.solver.on_behalf_of(exchange.person.id)
    tried = await solve(judge, position, key.cell)
    lines = retry_lines(tr, tried, await solve(judge, position, played))
    again = button(tr("button.again"), key._replace(action="tryagain"), ButtonStyle.blurple)
    row = [] if tried.verdict is Verdict.RIGHT else [again]
    accent = ACCENTS[tried.verdict]
    await exchange.update(board_layout(tried.shown, key, False, lines, row, accent, study=True))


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
