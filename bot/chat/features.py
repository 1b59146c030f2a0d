"""Every feature, in the order that /help lists them."""

from bot.chat.commands import (
    coach,
    download,
    duel,
    events,
    help,
    learning,
    play,
    privacy,
    puzzle,
    ranking,
    review,
    settings,
)

FEATURES = [
    play.FEATURE,
    duel.FEATURE,
    ranking.FEATURE,
    review.FEATURE,
    coach.FEATURE,
    puzzle.FEATURE,
    learning.FEATURE,
    events.FEATURE,
    settings.FEATURE,
    privacy.FEATURE,
    download.FEATURE,
    help.FEATURE,
]
