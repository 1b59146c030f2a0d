"""The stand-in's roles."""


class Roles:
    def __init__(self, standin):
        self._standin = standin

    def routes(self, api):
        return []

    def guild_fields(self, guild):
        """What GUILD_CREATE says of roles, and of the bot's own membership."""
        return {}

    def payload(self, role):
        return {"id": str(role), "name": "Champion", "position": 1, "permissions": "0"}
