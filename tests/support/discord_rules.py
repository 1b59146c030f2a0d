"""What Discord would refuse. Shapes come from its OpenAPI file, where that is at hand."""

import json
import re
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

SHARED_DATA = Path(__file__).parents[3] / "shared" / "data"
SPEC = SHARED_DATA / "discord-openapi.json"
V2, EPHEMERAL = 1 << 15, 1 << 6

CALLBACK = "post", "/interactions/{interaction_id}/{interaction_token}/callback"
FOLLOW_UP = "post", "/webhooks/{webhook_id}/{webhook_token}"
EDIT_BY_TOKEN = "patch", "/webhooks/{webhook_id}/{webhook_token}/messages/@original"
EDIT_BY_CHANNEL = "patch", "/channels/{channel_id}/messages/{message_id}"
POST_BY_CHANNEL = "post", "/channels/{channel_id}/messages"
COMMANDS = "put", "/applications/{application_id}/commands"


@cache
def _validator(method, path):
    spec = json.loads(SPEC.read_text("utf-8"))
    schema = spec["paths"][path][method]["requestBody"]["content"]["application/json"]["schema"]
    return Draft202012Validator({**schema, "components": spec["components"]})


def shape_problems(operation, body):
    if not SPEC.exists():
        return []
    # Discord takes these as numbers too, which is how discord.py sends them.
    text = re.sub(r'"id": (\d+), "filename"', r'"id": "\1", "filename"', json.dumps(body))
    text = re.sub(r'"users": \[[\d, ]+\]', lambda ids: re.sub(r"\d+", r'"\g<0>"', ids[0]), text)
    error = best_match(_validator(*operation).iter_errors(json.loads(text)))
    return [f"{error.json_path}: {error.message[:300]}"] if error else []


def walk(components):
    for component in components:
        yield component
        yield from walk(component.get("components", ()))


def message_problems(message):
    """The limits that the OpenAPI file leaves out, for a message as it would be after a request."""
    rows = message.get("components") or []
    parts = list(walk(rows))
    buttons = [part for part in parts if part["type"] == 2]
    ids = [button["custom_id"] for button in buttons]
    text = sum(len(part["content"]) for part in parts if part["type"] == 10)
    content, v2 = message.get("content") or "", message.get("flags", 0) & V2
    broken = {
        "an empty message": not (content or rows or message.get("attachments")),
        "content over 2,000": len(content) > 2000,
        "V2 with content or embeds": v2 and (content or message.get("embeds")),
        "over 40 components": len(parts) > 40,
        "text over 4,000": text > 4000,
        "over five classic rows": not v2 and len(rows) > 5,
        "V2 components in a classic message": not v2 and any(row["type"] != 1 for row in rows),
        "a row of 0, or over 5": any(
            row["type"] == 1 and not 0 < len(row["components"]) <= 5 for row in rows
        ),
        "repeated custom ids": len(set(ids)) != len(ids),
        "a custom id over 100": any(not 0 < len(key) <= 100 for key in ids),
        "a label of 0, or over 80": any(not 0 < len(button["label"]) <= 80 for button in buttons),
        "alt text over 1,024": any(
            len(a.get("description", "")) > 1024 for a in message.get("attachments", ())
        ),
    }
    return [problem for problem, found in broken.items() if found]


def command_problems(commands):
    named = list(commands)
    for part in named:
        named += part.get("options", ())
    return [
        f"a bad name or description: {part['name']}"
        for part in named
        if not re.fullmatch(r"[-_a-z0-9]{1,32}", part["name"])
        or not all(
            0 < len(text) <= 100
            for text in (part["description"], *part.get("description_localizations", {}).values())
        )
    ]
