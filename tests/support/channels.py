"""The stand-in's threads and hidden channels, after "Threads" and "Channel" in Discord's docs."""

from aiohttp import web

from tests.support.replies import RefusalError, reply

TEXT, VOICE, GROUP_DM, CATEGORY, THREAD, STAGE, FORUM = 0, 2, 3, 4, 11, 13, 15
VIEW_CHANNEL, SEND_MESSAGES, ATTACH_FILES, SEND_IN_THREADS = 1 << 10, 1 << 11, 1 << 15, 1 << 38
OBFUSCATED = 1 << 17


def hidden_channel(guild, channel, kind):
    """Only its id, type, position and parent can be relied on: the rest is null, or left out."""
    return {
        "id": str(channel), "guild_id": str(guild), "type": kind, "position": 0, "parent_id": None,
        "name": "___hidden___", "flags": OBFUSCATED,
        "permission_overwrites": [
            {"id": str(guild), "type": 0, "allow": "0", "deny": str(VIEW_CHANNEL)}
        ],
        **dict.fromkeys(("topic", "nsfw", "user_limit", "available_tags", "last_message_id")),
    }  # fmt: skip


class Threads:
    """`parents` has each thread's channel."""

    def __init__(self, standin):
        self._standin = standin
        self.parents, self.archived, self.locked = {}, set(), set()

    def routes(self, api):
        channel = api + "/channels/{channel}"
        return [web.get(channel, self._get), web.patch(channel, self._modify)]

    def open(self, parent, *users):
        """Makes a thread, and moves these users into it."""
        thread = self._standin.new_id()
        self.parents[thread] = parent
        for user in users:
            user.channel = thread
        return thread

    def partial(self, thread):
        """As little as an interaction is said to tell of it."""
        metadata = {
            "archived": thread in self.archived,
            "locked": thread in self.locked,
            "auto_archive_duration": 60,
            "archive_timestamp": "2026-01-01T00:00:00+00:00",
        }
        basics = {"id": str(thread), "type": THREAD, "name": "duel", "thread_metadata": metadata}
        return basics | {"parent_id": str(self.parents[thread])}

    def require_editable(self, channel):
        if channel in self.archived:
            raise RefusalError(400, 50083)
        if channel in self.locked:
            raise RefusalError(403, 160005)

    def wake(self, channel):
        """A new message unarchives a thread, unless it is locked."""
        if channel in self.locked:
            raise RefusalError(403, 160005)
        self.archived.discard(channel)

    def _whole(self, thread):
        counts = {"owner_id": "99", "message_count": 1, "member_count": 2}
        return self.partial(thread) | counts | {"guild_id": str(self._standin.guild_of(thread))}

    def _visible(self, request):
        thread = self._standin.visible_channel(request)
        if thread not in self.parents:
            raise RefusalError(404, 10003)
        return thread

    async def _get(self, request):
        return reply(self._whole(self._visible(request)))

    async def _modify(self, request):
        """Only unarchiving, which takes Send Messages."""
        thread = self._visible(request)
        if await request.json() != {"archived": False}:
            self._standin.refuse(["a change to a thread that needs Manage Threads"])
        if not self._standin.channel_permissions & SEND_MESSAGES:
            raise RefusalError(403, 50013)
        self.wake(thread)
        return reply(self._whole(thread))
