"""A feature is a module, with its slash commands and the handlers of its buttons."""

from typing import Any

from discord.app_commands import Command

from bot.chat.client import ButtonHandler
from bot.chat.commands import duel, help, learning, play, privacy, puzzle, ranking, review, settings

COMMANDS: list[Command[Any, ..., None]] = [
    play.play,
    play.resume,
    ranking.leaderboard,
    ranking.stats,
    learning.winrate,
    learning.brain,
    review.review,
    puzzle.puzzle,
    settings.settings,
    privacy.privacy,
    help.show_help,
]

# The actions are part of button ids, which stay in old messages for good.
BUTTONS: dict[str, ButtonHandler] = {
    "move": play.on_move,
    "resign": play.on_resign,
    "accept": duel.on_accept,
    "decline": duel.on_decline,
    "rematch": duel.on_rematch,
    "review": review.on_review,
    "page": ranking.on_page,
    "puzzle": puzzle.on_answer,
    "download": privacy.on_download,
    "delete": privacy.on_delete,
    "erase": privacy.on_erase,
    "privacy": privacy.on_back,
    "listing": privacy.on_listing,
}
