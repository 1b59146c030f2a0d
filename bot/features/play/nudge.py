"""After a run of draws, a word about the boards where they are rare."""

from bot.db.database import Transaction
from bot.games.game import Game
from bot.games.rematches import next_board
from bot.locales.translator import Translator
from bot.players.person import EVERYWHERE
from bot.players.store import load_records

RUN = 3


async def note_draws(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    """The records have counted these games already. In a duel, the shorter run is the one."""
    drawn = [game for game in games if game.revision and game.outcome and not game.outcome.winner]
    keys = {game.id: [(person.id, EVERYWHERE) for _, person in game.people()] for game in drawn}
    records = await load_records(transaction, (key for each in keys.values() for key in each))
    runs = {key: min((records[k].streak for k in each), default=0) for key, each in keys.items()}
    return [g.annotated("draws", runs[g.id]) if runs.get(g.id, 0) >= RUN else g for g in games]


def nudge_lines(tr: Translator, game: Game) -> list[str]:
    if not (draws := game.annotation("draws")):
        return []
    return [tr("game.nudge", count=draws, board=tr.board_name(next_board(game)))]
