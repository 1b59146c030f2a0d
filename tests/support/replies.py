"""The shapes of the stand-in's answers."""

import json

from aiohttp import web


def reply(body, status=200, headers=None):
    # discord.py reads JSON only from exactly this content type.
    headers = {"Content-Type": "application/json", **(headers or {})}
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)


def web_page(status, headers=None):
    """What a proxy in front of Discord answers."""
    page = "<!DOCTYPE html>\n<html>\n<title>Access denied</title>\n<p>Cloudflare</p>\n</html>\n"
    return web.Response(text=page, status=status, content_type="text/html", headers=headers)


class RefusalError(Exception):
    def __init__(self, status, code):
        self.status, self.code = status, code
