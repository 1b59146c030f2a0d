"""What Discord would refuse. Shapes come from its OpenAPI file, where that is at hand."""

import json
import re
from functools import cache
from pathlib import Path

from jsonschema_rs import Draft202012Validator

SHARED_DATA = Path(__file__).parents[3] / "shared" / "data"
SPEC = SHARED_DATA / "discord-openapi.json"
V2, EPHEMERAL = 1 << 15, 1 << 6
ROW, BUTTON, SELECT, SECTION, TEXT, THUMBNAIL, GALLERY, FILE, SEPARATOR, CONTAINER = (
    1, 2, 3, 9, 10, 11, 12, 13, 14, 17,
)  # fmt: skip
IN_A_CONTAINER = {ROW, SECTION, TEXT, GALLERY, FILE, SEPARATOR}
SLASH_COMMAND, USER_COMMAND = 1, 2
UPLOAD = "attachment://"

CALLBACK = "post", "/interactions/{interaction_id}/{interaction_token}/callback"
FOLLOW_UP = "post", "/webhooks/{webhook_id}/{webhook_token}"
EDIT_BY_TOKEN = "patch", "/webhooks/{webhook_id}/{webhook_token}/messages/@original"
EDIT_BY_CHANNEL = "patch", "/channels/{channel_id}/messages/{message_id}"
POST_BY_CHANNEL = "post", "/channels/{channel_id}/messages"
COMMANDS = "put", "/applications/{application_id}/commands"
NEW_EMOJI = "post", "/applications/{application_id}/emojis"


@cache
def _validator(method, path):
    spec = json.loads(SPEC.read_text("utf-8"))
    schema = spec["paths"][path][method]["requestBody"]["content"]["application/json"]["schema"]
    return Draft202012Validator({**schema, "components": spec["components"]})


def shape_problems(operation, body):
    if not SPEC.exists():
        return []
    # Discord takes these as numbers too, which is how discord.py sends them.
    text = re.sub(r'"id": (\d+), ("filename"|"name")', r'"id": "\1", \2', json.dumps(body))
    text = re.sub(r'"users": \[[\d, ]+\]', lambda ids: re.sub(r"\d+", r'"\g<0>"', ids[0]), text)
    errors = _validator(*operation).iter_errors(json.loads(text))
    return [f"{error.instance_path}: {error.message[:300]}" for error in errors]


def walk(components):
    """Every component, in reading order."""
    parts = []
    for component in components:
        parts.append(component)
        if "components" in component:
            parts += walk(component["components"])
        if "accessory" in component:
            parts.append(component["accessory"])
    return parts


def media_of(parts):
    """The pictures and files that components show, as their address and their alt text."""
    items = []
    for part in parts:
        if part["type"] in (GALLERY, THUMBNAIL, FILE):
            items += part.get("items", [part])
    return [((i.get("media") or i["file"])["url"], i.get("description") or "") for i in items]


def _is_well_formed(part):
    kind, inside = part["type"], [child["type"] for child in part.get("components", ())]
    if kind == BUTTON:
        label = part.get("label") or ""
        return len(label) <= 80 and bool(label.strip() or part.get("emoji"))
    if kind == ROW:
        return inside == [SELECT] or (set(inside) == {BUTTON} and len(inside) <= 5)
    if kind == SELECT:
        options = part.get("options", ())
        return (
            0 < len({option["value"] for option in options}) == len(options) <= 25
            and len(part.get("placeholder") or "") <= 150
            and sum(bool(option.get("default")) for option in options) <= part.get("max_values", 1)
            and all(0 < len(option[key]) <= 100 for option in options for key in ("label", "value"))
            and all(len(option.get("description") or "") <= 100 for option in options)
        )
    if kind == SECTION:
        accessory = part.get("accessory", {}).get("type")
        return set(inside) == {TEXT} and len(inside) <= 3 and accessory in (BUTTON, THUMBNAIL)
    if kind == CONTAINER:
        accent = part.get("accent_color") or 0
        return bool(inside) and set(inside) <= IN_A_CONTAINER and 0 <= accent <= 0xFFFFFF
    if kind == GALLERY:
        return 0 < len(part["items"]) <= 10
    return kind != TEXT or bool(part["content"].strip())


def message_problems(message, emojis):
    """The limits that the OpenAPI file leaves out, for a message as it would be after a request.

    Discord would take a file that is not shown, or an emoji that is gone. Nobody would see them.
    """
    top, content, v2 = message["components"], message["content"], message["flags"] & V2
    parts, kinds = walk(top), {part["type"] for part in top}
    ids = [part["custom_id"] for part in parts if "custom_id" in part]
    text = "".join(part["content"] for part in parts if part["type"] == TEXT)
    media, attachments = media_of(parts), message["attachments"]
    shown = {url.removeprefix(UPLOAD) for url, _ in media if url.startswith(UPLOAD)}
    uploaded = {attachment["filename"] for attachment in attachments}
    alt_texts = [alt for _, alt in media] + [a.get("description", "") for a in attachments]
    used = set(re.findall(r"(?<!\\)<a?:(\w+):(\d+)>", content + text)) | {
        (emoji["name"], str(emoji["id"]))
        for part in parts
        for holder in part.get("options") or (part,)
        if (emoji := holder.get("emoji")) and emoji.get("id")
    }
    broken = {
        "an empty message": not (content or top or attachments),
        "content over 2,000": len(content) > 2000,
        "V2 with content or embeds": v2 and (content or message.get("embeds")),
        "over 40 components": len(parts) > 40,
        "text over 4,000": len(text) > 4000,
        "over five classic rows": not v2 and len(top) > 5,
        "V2 components in a classic message": not v2 and kinds - {ROW},
        "a component outside its holder": kinds - IN_A_CONTAINER - {CONTAINER},
        "repeated custom ids": len(set(ids)) != len(ids),
        "a custom id over 100": any(not 0 < len(key) <= 100 for key in ids),
        "alt text over 1,024": any(len(alt) > 1024 for alt in alt_texts),
        "a file that is shown and not attached": shown - uploaded,
        "a file that is attached and not shown": v2 and uploaded - shown,
        "an emoji that the application lacks": any(emojis.get(key) != name for name, key in used),
    }
    malformed = [f"a malformed component: {part}" for part in parts if not _is_well_formed(part)]
    return [problem for problem, found in broken.items() if found] + malformed


def _is_well_named(part):
    descriptions = part["description"], *part.get("description_localizations", {}).values()
    return (
        re.fullmatch(r"[-_a-z0-9]{1,32}", part["name"])
        and all(0 < len(text) <= 100 for text in descriptions)
        and not (part.get("autocomplete") and part.get("choices"))
    )


def command_problems(commands):
    """A command in a context menu has a free name, and neither a description nor options."""
    typed = [command for command in commands if command.get("type") in (None, SLASH_COMMAND)]
    bad = [
        command
        for command in commands
        if command not in typed
        and (
            command.get("description")
            or command.get("options")
            or not all(
                0 < len(name) <= 32
                for name in (command["name"], *command.get("name_localizations", {}).values())
            )
        )
    ]
    for part in typed:
        typed += part.get("options", ())
    bad += [part for part in typed if not _is_well_named(part)]
    return [f"a bad name or description: {part['name']}" for part in bad]
