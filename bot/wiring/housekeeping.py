"""What a running bot does for its host."""

from bot.chat.client import Client
from bot.chat.faults import DISCORD_FAULTS
from bot.chat.registration import register_commands
from bot.errors import TinkertoeError
from bot.learning.background import BackgroundLearner
from bot.runtime.config import Settings
from bot.runtime.metrics import Gauges
from bot.runtime.periodic import Task, repeat
from bot.storage.weights import count_lessons


class Housekeeping:
    def __init__(self, settings: Settings, client: Client, learner: BackgroundLearner) -> None:
        self._settings = settings
        self._client = client
        self._database = client.services.database
        self._learner = learner

    def tasks(self) -> list[Task]:
        return [repeat("Registering the commands", self._register, 5, longest_rest=900)]

    async def gauges(self) -> Gauges:
        gauges: Gauges = {
            "discord_up": self._client.is_connected(),
            "trains": self._learner.leading,
        }
        try:
            async with self._database.transaction() as transaction:
                waiting = await count_lessons(transaction)
        except TinkertoeError:
            return gauges | {"database_up": 0}
        return gauges | {"database_up": 1, "games_to_learn": waiting}

    async def _register(self) -> None:
        try:
            if self._client.commands_in_doubt and await register_commands(self._client):
                self._client.commands_in_doubt = False
        except DISCORD_FAULTS as error:
            raise TinkertoeError(str(error)) from None
