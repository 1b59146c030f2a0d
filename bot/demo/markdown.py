"""Discord's Markdown as HTML. Whatever else looks like HTML stays text."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

# A mention, an emoji, a time or a command. The page's script fills it in.
TAG = re.compile(r"<((?:@&?|#|a?:\w+:|t:|/[\w -]+:)\d+(?::[a-zA-Z])?)>")


def _tag(state: StateInline, silent: bool) -> bool:
    """A rule for markdown-it, which turns a tag into a `<data>` element."""
    match = TAG.match(state.src, state.pos)
    if not match:
        return False
    if not silent:
        state.push("tag", "data", 1).attrSet("value", match[1])
        state.push("tag", "data", -1)
    state.pos = match.end()
    return True


_parser = MarkdownIt("zero", {"breaks": True}).enable(
    ["heading", "list", "blockquote", "fence", "newline", "escape", "backticks", "emphasis", "link"]
)
_parser.inline.ruler.push("tag", _tag)


def to_html(text: str) -> str:
    """Small print is parsed as the sixth heading, which Discord lacks."""
    html: str = _parser.render(re.sub("(?m)^-# ", "###### ", text))
    return html.replace("h6>", "small>")
