"""The stand-in's record of the application: its bot user, its settings and its commands."""

from aiohttp import web

from tests.support import discord_rules as rules
from tests.support.gateway import APPLICATION, BOT_USER
from tests.support.replies import reply


class Application:
    def __init__(self, standin):
        self._standin = standin

    def routes(self, api):
        return [
            web.get(api + "/users/@me", self._me),
            web.get(api + "/oauth2/applications/@me", self._application),
            web.put(api + "/applications/{application}/commands", self._register),
        ]

    async def _me(self, request):
        self._standin.authorise(request)
        return reply(BOT_USER)

    async def _application(self, request):
        details = {"name": "Tinkertoe", "description": "", "icon": None, "verify_key": ""}
        return reply(
            {
                "id": str(APPLICATION),
                "owner": BOT_USER,
                "bot_public": True,
                "bot_require_code_grant": False,
                **details,
            }
        )

    async def _register(self, request):
        self._standin.authorise(request)
        commands, _ = await self._standin.body(request, rules.COMMANDS)
        self._standin.refuse(rules.command_problems(commands))
        self._standin.registrations += 1
        self._standin.commands = {command["name"]: command for command in commands}
        return reply(
            [
                {**c, "id": str(self._standin.new_id()), "application_id": str(APPLICATION)}
                for c in commands
            ]
        )
