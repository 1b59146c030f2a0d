"""The stand-in's roles, after "Permission Hierarchy" and "Guild Resource" in Discord's docs."""

from collections import defaultdict

from aiohttp import web

from tests.support.gateway import APPLICATION, BOT_USER
from tests.support.replies import RefusalError, reply

MANAGE_ROLES = 1 << 28
# From the lowest to the highest. A server's own id is that of its @everyone.
BOOSTER, CHAMPION, BOT_ROLE, HELPER, MODERATOR, ADMIN = range(
    800_000_000_000_000_001, 800_000_000_000_000_007
)
NAMES = {
    BOOSTER: "Booster",
    CHAMPION: "Champion",
    BOT_ROLE: "Tinkertoe",
    HELPER: "Helper",
    MODERATOR: "Moderator",
    ADMIN: "Admin",
}
MANAGED = {BOOSTER: {"premium_subscriber": None}, BOT_ROLE: {"bot_id": str(APPLICATION)}}
PERMISSIONS = {MODERATOR: MANAGE_ROLES}
OWNER = 99


class Roles:
    """`held` has the roles of each server and user. Those in `departed` are members no more."""

    def __init__(self, standin):
        self._standin = standin
        self.held, self.departed = defaultdict(set), set()

    def routes(self, api):
        member = api + "/guilds/{guild}/members/{user}"
        return [
            web.get(api + "/guilds/{guild}", self._get_guild),
            web.get(member, self._get_member),
            web.put(member + "/roles/{role}", self._change),
            web.delete(member + "/roles/{role}", self._change),
        ]

    def holders(self, role):
        return {user for (_, user), roles in self.held.items() if role in roles}

    async def grant(self, guild, permissions):
        """Changes the permissions of the bot's own role, and tells the bot."""
        self._standin.bot_permissions = permissions
        change = {"guild_id": str(guild), "role": self.payload(BOT_ROLE)}
        await self._standin.gateway.session_for(guild).dispatch("GUILD_ROLE_UPDATE", change)

    def guild_fields(self, guild):
        """What GUILD_CREATE says of roles, and of the bot's own membership."""
        return {
            "owner_id": str(OWNER),
            "roles": [self.payload(role) for role in (guild, *NAMES)],
            "members": [self._member(BOT_USER, [BOT_ROLE])],
        }

    def payload(self, role):
        permissions = PERMISSIONS | {BOT_ROLE: self._standin.bot_permissions}
        return {
            "id": str(role),
            "name": NAMES.get(role, "@everyone"),
            "position": role - BOOSTER + 1 if role in NAMES else 0,
            "permissions": str(permissions.get(role, 0)),
            "managed": role in MANAGED,
        } | ({"tags": MANAGED[role]} if role in MANAGED else {})

    def _member(self, user, roles):
        return {"user": user, "roles": list(map(str, roles)), "joined_at": None, "flags": 0}

    def _guild_of(self, request):
        self._standin.authorise(request)
        if (guild := int(request.match_info["guild"])) not in self._standin.gateway.guilds:
            raise RefusalError(404, 10004)
        return guild

    def _roles_of(self, request):
        guild, user = self._guild_of(request), int(request.match_info["user"])
        if user in self.departed:
            raise RefusalError(404, 10007)
        return self.held[guild, user]

    async def _get_guild(self, request):
        guild = self._guild_of(request)
        return reply({"id": str(guild), "name": "A server", **self.guild_fields(guild)})

    async def _get_member(self, request):
        user = BOT_USER | {"id": request.match_info["user"], "username": "member", "bot": False}
        return reply(self._member(user, self._roles_of(request)))

    async def _change(self, request):
        roles, role = self._roles_of(request), int(request.match_info["role"])
        if role not in NAMES:
            raise RefusalError(404, 10011)
        if not self._standin.bot_permissions & MANAGE_ROLES or role >= BOT_ROLE or role in MANAGED:
            raise RefusalError(403, 50013)
        (roles.add if request.method == "PUT" else roles.discard)(role)
        return web.Response(status=204)
