"""The shapes of the stand-in's answers."""

import json

from aiohttp import web


def reply(body, status=200, headers=None):
    # discord.py reads JSON only from exactly this content type.
    headers = {"Content-Type": "application/json", **(headers or {})}
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)


class RefusalError(Exception):
    def __init__(self, status, code):
        self.status, self.code = status, code
