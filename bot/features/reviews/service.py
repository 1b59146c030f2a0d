"""Giving each finished game its remark, within the transaction that stores it."""

from bot.db.database import Transaction
from bot.features.reviews import store
from bot.features.reviews.rules import Loss, Story
from bot.features.reviews.store import LossKey
from bot.games.game import Game


async def add_remarks(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    players = {person.id for game in games for _, person in game.people()}
    stored = await store.load_last_losses(transaction, players)
    losses = dict(stored)
    remarked = [_remark_on(game, losses) for game in games]
    await store.save_last_losses(
        transaction, {key: loss for key, loss in losses.items() if loss != stored.get(key)}
    )
    return remarked


def _remark_on(game: Game, losses: dict[LossKey, Loss]) -> Game:
    """The game with its remark. It brings `losses` up to date too."""
    keys = {}
    for side, person in game.people():
        key = person.id, game.rules.name
        # Neither practice from a set position, nor an older game that is imported, is compared.
        is_older = key in losses and losses[key].at > (game.finished_at or 0)
        if not is_older and not game.set_up:
            keys[side] = key
    story = Story(game)
    remark = story.remark({s: losses[key] for s, key in keys.items() if key in losses})
    for side, key in keys.items():
        if loss := story.last_loss_after(side, losses.get(key), remark):
            losses[key] = loss
    return remark.added_to(game)
