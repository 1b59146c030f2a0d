"""The stand-in's record of the application: its bot user, its settings, commands and emojis."""

import base64
import re
from collections import defaultdict

from aiohttp import web

from tests.support import discord_rules as rules
from tests.support.gateway import APPLICATION, BOT_USER
from tests.support.replies import RefusalError, reply

GUILD_INSTALL, USER_INSTALL = "0", "1"
ENTRY_POINT = 4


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
    """`settings` are what a host chooses on the developer portal.

    `emojis` has each emoji's name by its id, and `emoji_images` its picture by its name.
    """

    def __init__(self, standin):
        self._standin = standin
        self.command_ids = defaultdict(standin.new_id)
        self.emojis, self.emoji_images, self.emoji_uploads = {}, {}, 0
        self.refuses_emojis = False
        # The command that an application with Activities has.
        self.entry_point = None
        self.settings = {
            "bot_public": True,
            "privacy_policy_url": "https://example.com/privacy",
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
            web.get(api + "/applications/{application}/emojis", self._list_emojis),
            web.post(api + "/applications/{application}/emojis", self._create_emoji),
            web.delete(api + "/applications/{application}/emojis/{id}", self._delete_emoji),
        ]

    async def _me(self, request):
        self._standin.authorise(request)
        return reply(BOT_USER)

    async def _application(self, request):
        self._standin.authorise(request)
        details = {"name": "Tinkertoe", "description": "", "icon": None, "verify_key": ""}
        return reply({"id": str(APPLICATION), "owner": BOT_USER, **details, **self.settings})

    def _stored(self, command):
        defaults = {"type": 1, "description": "", "integration_types": [0], "contexts": None}
        rights = command.get("default_member_permissions")
        return defaults | command | {
            "id": str(self.command_ids[command["name"]]), "version": "1",
            "application_id": str(APPLICATION),
            "default_member_permissions": None if rights is None else str(rights),
        }  # fmt: skip

    async def _list(self, request):
        self._standin.authorise(request)
        commands = list(self._standin.commands.values())
        if self.entry_point:
            commands.append(self.entry_point)
        if request.query.get("with_localizations") != "true":
            commands = _as_listed(commands)
        return reply(list(map(self._stored, commands)))

    async def _register(self, request):
        self._standin.authorise(request)
        commands, _ = await self._standin.body(request, rules.COMMANDS)
        entry_points = [command for command in commands if command.get("type") == ENTRY_POINT]
        if self.entry_point and not entry_points:
            raise RefusalError(400, 50240)
        commands = [command for command in commands if command not in entry_points]
        self._standin.refuse(rules.command_problems(commands))
        allowed = set(map(int, self.settings.get("integration_types_config") or GUILD_INSTALL))
        if any(set(command.get("integration_types") or ()) - allowed for command in commands):
            self._standin.refuse(["a command for an install that the application does not allow"])
        self.entry_point = entry_points[0] if entry_points else None
        self._standin.registrations += 1
        self._standin.commands = {command["name"]: command for command in commands}
        return reply(list(map(self._stored, commands)))

    def _emoji(self, key):
        flags = {"require_colons": True, "managed": False, "animated": False, "available": True}
        return {"id": key, "name": self.emojis[key], "roles": [], "user": BOT_USER, **flags}

    async def _list_emojis(self, request):
        self._standin.authorise(request)
        return reply({"items": list(map(self._emoji, self.emojis))})

    async def _create_emoji(self, request):
        self._standin.authorise(request)
        body, _ = await self._standin.body(request, rules.NEW_EMOJI)
        name, image = body["name"], base64.b64decode(body["image"].partition(";base64,")[2])
        if not re.fullmatch(r"\w{2,32}", name, re.ASCII) or not 0 < len(image) <= 256 * 1024:
            self._standin.refuse([f"a bad emoji: {name}"])
        if self.refuses_emojis:
            raise RefusalError(400, 30008)
        if name in self.emojis.values():
            raise RefusalError(400, 50035)
        key = str(self._standin.new_id())
        self.emojis[key], self.emoji_images[name] = name, image
        self.emoji_uploads += 1
        return reply(self._emoji(key), 201)

    async def _delete_emoji(self, request):
        self._standin.authorise(request)
        if not (name := self.emojis.pop(request.match_info["id"], None)):
            raise RefusalError(404, 10014)
        self.emoji_images.pop(name, None)
        return web.Response(status=204)
