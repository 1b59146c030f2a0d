"""Adding what the pupil has learned to the games whose cards are to tell of it."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.db.database import Transaction
from bot.db.ledger import Ledger
from bot.games.game import Game
from bot.games.store import load_games
from bot.pupil.notes import MILESTONES, Notes
from bot.pupil.store import PupilKey


class News(NamedTuple):
    """A game whose card has more to say, and the milestones that are new in it."""

    game: Game
    milestones: Sequence[str]


class MilestonesTold(NamedTuple):
    """Those of one pupil. The ledger outlives a restore, after which it may reach one again."""

    ledger: Ledger
    key: PupilKey
    first_at: int

    def left_out_of(self, notes: Notes) -> Notes:
        untold: Notes = {}
        for game_id, note in notes.items():
            kept = {name: value for name, value in note.items() if name != MILESTONES}
            milestones = [name for name in note.get(MILESTONES, ()) if not self._has(name)]
            if milestones:
                kept[MILESTONES] = milestones
            if kept:
                untold[game_id] = kept
        return untold

    def add(self, all_news: Sequence[News]) -> None:
        for news in all_news:
            for milestone in news.milestones:
                self.ledger.note_announced(self._entry(milestone))

    def _has(self, milestone: str) -> bool:
        return self.ledger.was_announced(self._entry(milestone))

    def _entry(self, milestone: str) -> str:
        return f"milestone {self.key.server} {self.key.board} {self.first_at} {milestone}"


async def annotate(transaction: Transaction, notes: Notes) -> list[News]:
    """Each game gets a new revision, which its message is then owed."""
    if not notes:
        return []
    await transaction.execute(
        "SELECT 1 FROM games WHERE id = ANY($1) ORDER BY id FOR UPDATE", list(notes)
    )
    news = []
    for stored in await load_games(transaction, list(notes)):
        if stored:
            game = _with_notes(stored, notes[stored.id])._replace(revision=stored.revision + 1)
            news.append(News(game, notes[game.id].get(MILESTONES, ())))
    await transaction.execute_many(
        "UPDATE games SET annotations = $2, revision = $3 WHERE id = $1",
        [(game.id, game.annotations, game.revision) for game, _ in news],
    )
    return news


def _with_notes(game: Game, notes: dict[str, object]) -> Game:
    """A test's milestones join those that the game already has."""
    for name, value in notes.items():
        earlier = game.annotation(name) if name == MILESTONES else None
        game = game.annotated(name, earlier + value if earlier else value)
    return game
