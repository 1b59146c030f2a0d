"""/brain, starting a pupil afresh, and `classic`'s weights."""

from discord import ButtonStyle

from bot.chat.client import Extension, Interaction
from bot.chat.exchange import Exchange
from bot.chat.layouts import Accent, ButtonId, button, card
from bot.chat.options import board_or_default, slash
from bot.errors import RefusedError
from bot.features.brain.report import RECENT, report_card
from bot.features.brain.text import classic_weights
from bot.games.store import recent_games_of
from bot.players.person import EVERYWHERE
from bot.pupil import store
from bot.pupil.store import PupilKey, pupil_of
from learner.game.rules import BOARDS


async def _report(exchange: Exchange, key: PupilKey) -> None:
    """People who teach it in their own messages are strangers to each other."""
    tr, player = exchange.tr, exchange.person.id
    recent = await recent_games_of(exchange.database, player, key.server, RECENT)
    here = [game for game in recent if pupil_of(game) == key]
    # A public report tells nothing of a private game.
    own = [game for game in here if exchange.private or not game.place.private]
    named = key.server != EVERYWHERE
    report = await report_card(tr, exchange.context, exchange.database, key, own, named)
    buttons = [
        button(tr("button.teach"), ButtonId("teach", key.board), ButtonStyle.blurple),
        button(tr("button.weights"), ButtonId("weights", key.board)),
    ]
    if named and exchange.interaction.permissions.manage_guild:
        buttons.append(button(tr("button.afresh"), ButtonId("afresh", key.board)))
    await exchange.send_picture(report, "brain", buttons)


@slash("command.brain")
async def brain(interaction: Interaction, board: str | None = None) -> None:
    async with interaction.client.reporting(interaction) as exchange:
        rules = await board_or_default(exchange, board)
        await _report(exchange, PupilKey(exchange.server, rules.name))


def _pupil_named(exchange: Exchange, key: ButtonId) -> PupilKey:
    if key.subject not in BOARDS:
        raise RefusedError("refused.unknown_button")
    return PupilKey(exchange.server, key.subject)


async def on_report(exchange: Exchange, key: ButtonId) -> None:
    exchange.private = True
    await _report(exchange, _pupil_named(exchange, key))


async def on_afresh(exchange: Exchange, key: ButtonId) -> None:
    exchange.require_manager()
    tr, rules = exchange.tr, _pupil_named(exchange, key).rules
    answers = [
        button(tr("button.yes_afresh"), key._replace(action="forgetpupil"), ButtonStyle.red),
        button(tr("button.cancel"), key._replace(action="keeppupil")),
    ]
    question = tr("pupil.ask_afresh", board=tr.board_name(rules))
    await exchange.send(card(question, answers, accent=Accent.BAD), private=True)


async def on_forget(exchange: Exchange, key: ButtonId) -> None:
    exchange.require_manager()
    await store.start_afresh(exchange.database, _pupil_named(exchange, key), exchange.began)
    await exchange.update(card(exchange.tr("pupil.forgotten"), accent=Accent.GOOD))


async def on_keep(exchange: Exchange, key: ButtonId) -> None:
    await exchange.update(card(exchange.tr("pupil.kept"), accent=Accent.QUIET))


async def on_weights(exchange: Exchange, key: ButtonId) -> None:
    rules = _pupil_named(exchange, key).rules
    weights = exchange.context.in_play.classic(rules).vector
    exchange.private = True
    await exchange.send_picture(classic_weights(exchange.tr, rules, weights), "weights")


EXTENSION = Extension(
    [brain],
    {
        "brain": on_report,
        "afresh": on_afresh,
        "forgetpupil": on_forget,
        "keeppupil": on_keep,
        "weights": on_weights,
    },
)
