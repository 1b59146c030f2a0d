"""How a server's pupil stands among its people, for the leaderboard."""

from typing import NamedTuple

from bot.db.database import Reader
from bot.pupil.store import load_records
from bot.ratings.glicko import Rating
from learner.game.rules import Rules


class PupilStanding(NamedTuple):
    rules: Rules
    rating: Rating
    won: int
    drawn: int
    lost: int


async def load_standing(reader: Reader, server: int, rules: Rules | None) -> PupilStanding | None:
    """With no board, the pupil that has played most stands for the rest."""
    standings = [
        PupilStanding(board, record.rating, *record.results)
        for board, record in (await load_records(reader, server)).items()
        if rules in (None, board) and any(record.results)
    ]
    return max(standings, key=lambda it: it.won + it.drawn + it.lost, default=None)
