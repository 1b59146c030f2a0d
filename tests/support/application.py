"""The stand-in's record of the application: its bot user, its settings and its commands."""

from aiohttp import web

from tests.support import discord_rules as rules
from tests.support.gateway import APPLICATION, BOT_USER
from tests.support.replies import reply

GUILD_INSTALL, USER_INSTALL = "0", "1"


def installing_with(*scopes):
    return {"oauth2_install_params": {"scopes": list(scopes), "permissions": "0"}}


def _as_listed(part):
    """A list of commands has no translations, and no optional field that is at its default."""
    if isinstance(part, list):
        return list(map(_as_listed, part))
    if not isinstance(part, dict):
        return part
    return {
        key: _as_listed(value)
        for key, value in part.items()
        if not key.endswith("_localizations") and value is not False and value != []
    }


class Application:
    """`settings` are what a host chooses on the developer portal."""

    def __init__(self, standin):
        self._standin = standin
        self.listings = 0
        self.settings = {
            "bot_public": True,
            "bot_require_code_grant": False,
            "interactions_endpoint_url": None,
            "integration_types_config": {
                GUILD_INSTALL: installing_with("applications.commands", "bot"),
                USER_INSTALL: installing_with("applications.commands"),
            },
        }

    def routes(self, api):
        return [
            web.get(api + "/users/@me", self._me),
            web.get(api + "/oauth2/applications/@me", self._application),
            web.get(api + "/applications/{application}/commands", self._list),
            web.put(api + "/applications/{application}/commands", self._register),
        ]

    async def _me(self, request):
        self._standin.authorise(request)
        return reply(BOT_USER)

    async def _application(self, request):
        self._standin.authorise(request)
        details = {"name": "Tinkertoe", "description": "", "icon": None, "verify_key": ""}
        return reply({"id": str(APPLICATION), "owner": BOT_USER, **details, **self.settings})

    def _stored(self, command):
        defaults = {"type": 1, "integration_types": [0], "contexts": None}
        rights = command.get("default_member_permissions")
        return defaults | command | {
            "id": str(self._standin.new_id()), "application_id": str(APPLICATION), "version": "1",
            "default_member_permissions": None if rights is None else str(rights),
        }  # fmt: skip

    async def _list(self, request):
        self._standin.authorise(request)
        self.listings += 1
        return reply([self._stored(_as_listed(c)) for c in self._standin.commands.values()])

    async def _register(self, request):
        self._standin.authorise(request)
        commands, _ = await self._standin.body(request, rules.COMMANDS)
        self._standin.refuse(rules.command_problems(commands))
        self._standin.registrations += 1
        self._standin.commands = {command["name"]: command for command in commands}
        return reply(list(map(self._stored, commands)))
