"""Which revision of each running game has reached its message."""

from bot.domain.game import Game
from bot.storage.clocks import mark_shown
from bot.storage.database import Writer


class Sightings:
    """Saved a moment late and in bulk, since losing one only ever gives a player more time."""

    def __init__(self, database: Writer) -> None:
        self._database = database
        self._unsaved: dict[str, Game] = {}

    def note(self, game: Game) -> None:
        if game.finished_at is not None:
            self._unsaved.pop(game.id, None)
        elif game.revision >= self._unsaved.get(game.id, game).revision:
            self._unsaved[game.id] = game

    async def save(self) -> None:
        if games := list(self._unsaved.values()):
            await mark_shown(self._database, games)
            for game in games:
                if self._unsaved.get(game.id) is game:
                    del self._unsaved[game.id]
