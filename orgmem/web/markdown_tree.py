"""A record's Markdown as a tree of plain data, so that no client has to parse HTML."""

import re
from collections.abc import Iterable
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

Node = dict[str, Any]

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_TABLES = ("table", "thead", "tbody", "tr", "th", "td")
_CONTAINERS = ("p", "blockquote", "ul", "ol", "li", "em", "strong", "s", "a", *_HEADINGS, *_TABLES)
_SAFE_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)
_DEEPEST = 40
# Parsing takes seconds for a megabyte of markup, so the rest is shown as it is.
_MOST_PARSED = 200_000


def markdown_tree(text: str) -> list[Node]:
    """Return `{tag, children}` and `{text}`.

    HTML stays text, an image becomes its description, and so does an unsafe link.
    """
    rest = [_element("pre", {"text": text[_MOST_PARSED:]})] if len(text) > _MOST_PARSED else []
    return _tree(_PARSER.parse(text[:_MOST_PARSED])) + rest


def _tree(tokens: Iterable[Token]) -> list[Node]:
    open_lists: list[list[Node]] = [[]]
    for token in tokens:
        if token.nesting < 0:
            open_lists.pop()
        elif not token.nesting:
            open_lists[-1] += _leaves(token)
        elif len(open_lists) <= _DEEPEST and (element := _opened(token)):
            open_lists[-1].append(element)
            open_lists.append(element["children"])
        else:
            open_lists.append(open_lists[-1])  # its content goes to its parent
    return open_lists[0]


def _opened(token: Token) -> Node | None:
    if token.hidden or token.tag not in _CONTAINERS:
        return None
    if token.tag == "a":
        href = str(token.attrs["href"])
        return _element("a") | {"href": href} if _SAFE_LINK.match(href) else None
    return _element(token.tag) | ({"start": token.attrs["start"]} if "start" in token.attrs else {})


def _leaves(token: Token) -> list[Node]:
    match token.type:
        case "inline":
            return _tree(token.children or ())
        case "fence" | "code_block":
            return [_element("pre", _element("code", {"text": token.content}))]
        case "code_inline":
            return [_element("code", {"text": token.content})]
        case "hr" | "hardbreak":
            return [_element(token.tag)]
        case "softbreak":
            return [{"text": "\n"}]
    return [{"text": token.content}] if token.content else []


def _element(tag: str, *children: Node) -> Node:
    return {"tag": tag, "children": list(children)}
