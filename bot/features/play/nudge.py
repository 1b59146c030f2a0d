"""After a run of draws, a word about the boards where they are rare."""

from bot.db.database import Transaction
from bot.games.game import Game
from bot.games.rematches import next_board
from bot.locales.translator import Translator
from bot.players.person import EVERYWHERE
from bot.players.store import load_records

RUN = 3
# A game's annotation: how many draws running it makes.
DRAWS = "draws"


async def note_draws(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    """Annotates a draw that makes a run. The records have counted these games already."""
    drawn = [game for game in games if _is_live_draw(game)]
    if not drawn:
        return []
    keys = [(person.id, EVERYWHERE) for game in drawn for _, person in game.people()]
    records = await load_records(transaction, keys)
    noted = []
    for game in drawn:
        # In a duel, it is the shorter of the two runs.
        run = min((records[each.id, EVERYWHERE].streak for _, each in game.people()), default=0)
        if run >= RUN:
            noted.append(game.annotated(DRAWS, run))
    return noted


def _is_live_draw(game: Game) -> bool:
    """Nobody is shown an imported game, and a record does not count one that was set up."""
    is_draw = game.outcome is not None and game.outcome.winner is None
    return is_draw and game.revision > 0 and not game.set_up


def nudge_lines(tr: Translator, game: Game) -> list[str]:
    draws = game.annotation(DRAWS)
    if not draws:
        return []
    return [tr("game.nudge", count=draws, board=tr.board_name(next_board(game)))]
