"""Building and patching ruamel's round-trip trees, with comments kept in place."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import CommentMark
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString
from ruamel.yaml.tokens import CommentToken

from orgmem.records.kinds import Flat, fold

# Text that some YAML reader, 1.1 ones included, would take for a number, date, boolean or null.
_LOOKS_TYPED = re.compile(r"[-+.]?\d[\w:.,+ -]*|y|n|yes|no|on|off|true|false|null|~|=|<<|[-+]?\.(inf|nan)|", re.I)
_NEEDS_ESCAPES = re.compile("[^\t\n -~\xa0-\u2027\u202a-\ufefe\uff00-\ufffd\U00010000-\U0010ffff]")
_PLAIN_IN_FLOW = re.compile(r"\w[\w ./+-]*(?<! )")
_ONE_LINE_LISTS = ("tags", "related", "agents", "requirements", "commits")


def patch_mapping(node: CommentedMap, old: Flat, new: Flat, quote: bool) -> None:
    """Change `node`, which reads as `old`, only where `new` differs. Keys keep their spelling."""

    def spelling(key: str) -> str | None:
        return key if key in node else next((name for name in node if fold(name) == fold(key)), None)

    for key in old.keys() - new.keys():
        if (name := spelling(key)) is not None:
            _remove(node, name)
    previous = None
    for key, value in new.items():
        name = spelling(key)
        if key not in old or old[key] != value:
            if name is None:
                _insert(node, name := key, to_node(value, key, quote=quote), after=previous)
            else:
                _patch(node, name, old.get(key), value, quote)
        previous = name or previous


def _patch(parent: Any, key: str | int, old: Any, new: Any, quote: bool) -> None:
    node = parent[key]
    if isinstance(node, CommentedMap) and isinstance(new, dict):
        patch_mapping(node, old if isinstance(old, dict) else {}, new, quote)
    elif (
        isinstance(node, CommentedSeq) and isinstance(new, list) and isinstance(old, list) and len(old) == len(node) > 0
    ):
        _patch_list(node, old, new, quote)
    else:
        replacement = to_node(new, str(key), quote=quote or isinstance(node, DoubleQuotedScalarString))
        if isinstance(parent, CommentedSeq):
            list.__setitem__(parent, int(key), replacement)
        else:
            # ruamel would give the new value the old one's quoting, which may not suit it.
            parent[key] = None
            parent[key] = replacement


def _patch_list(node: CommentedSeq, old: list[Any], new: list[Any], quote: bool) -> None:
    in_flow = bool(node.fa.flow_style())
    quote = quote or isinstance(node[0], DoubleQuotedScalarString)
    if len(new) < len(old):
        gone = [position for position, item in enumerate(old) if item not in new][: len(old) - len(new)]
        for position in reversed(gone):
            del node[position]
        old = [item for position, item in enumerate(old) if position not in gone]
    for position, item in enumerate(new):
        if position >= len(old):
            trailing = _take_trailing_comment(node) if not in_flow else None
            node.append(to_node(item, quote=quote or (in_flow and not _PLAIN_IN_FLOW.fullmatch(str(item)))))
            _put_trailing_comment(node, trailing)
        elif item != old[position]:
            _patch(node, position, old[position], item, quote or in_flow)
    del node[len(new) :]


def _insert(node: CommentedMap, key: str, value: object, after: str | None) -> None:
    keys = list(node)
    position = keys.index(after) + 1 if after in keys else len(keys)
    trailing = _take_trailing_comment(node, keys[position - 1]) if keys else None
    node.insert(position, key, value)
    _put_trailing_comment(node, trailing, key)


def _remove(node: CommentedMap, key: str) -> None:
    position, trailing = list(node).index(key), _take_trailing_comment(node, key)
    del node[key]
    if position:
        _put_trailing_comment(node, trailing, list(node)[position - 1])
    elif trailing and trailing.strip():
        node.yaml_set_start_comment("\n".join(line.strip() for line in trailing.strip().splitlines()), node.lc.col)


def _last_leaf(node: Any, key: Any = None) -> tuple[Any, Any, int]:
    """ruamel hangs the comment lines below a value on its last scalar: that scalar's parent, key and slot."""
    if key is None:
        key = list(node)[-1] if isinstance(node, CommentedMap) else len(node) - 1
    child = node[key]
    if isinstance(child, CommentedMap | CommentedSeq) and child and not child.fa.flow_style():
        return _last_leaf(child)
    return node, key, 2 if isinstance(node, CommentedMap) else 0


def _take_trailing_comment(node: Any, key: Any = None) -> str | None:
    """Detach the lines below a value, which describe what comes next. Its end-of-line comment stays."""
    parent, key, slot = _last_leaf(node, key)
    token = parent.ca.items.get(key, [None] * 4)[slot]
    if token is None:
        return None
    if isinstance(parent[key], LiteralScalarString):
        parent.ca.items[key][slot] = None
        return str(" " * token.column * token.value.startswith("#") + token.value)
    own, _, below = token.value.partition("\n")
    token.value = own + "\n"
    if not own:
        parent.ca.items[key][slot] = None
    return str(below)


def _put_trailing_comment(node: Any, lines: str | None, key: Any = None) -> None:
    if not lines:
        return
    parent, key, slot = _last_leaf(node, key)
    slots = parent.ca.items.setdefault(key, [None] * 4)
    if slots[slot] is None:
        opening = "" if isinstance(parent[key], LiteralScalarString) else "\n"
        slots[slot] = CommentToken(opening + lines, CommentMark(0))
    else:
        slots[slot].value += lines


def to_node(value: Any, key: str = "", *, quote: bool = False) -> Any:
    """A value as ruamel's round-trip types. The writer leaves a bare str without quotes."""
    if isinstance(value, Mapping):
        return CommentedMap((_text(name), to_node(item, name, quote=quote)) for name, item in value.items())
    if isinstance(value, Sequence) and not isinstance(value, str):
        one_line = key in _ONE_LINE_LISTS and all(_PLAIN_IN_FLOW.fullmatch(str(item)) for item in value)
        items = CommentedSeq(to_node(item, quote=quote) for item in value)
        if one_line and sum(len(str(item)) + 2 for item in value) < 80:
            items.fa.set_flow_style()
        return items
    if isinstance(value, str):
        return _text(value, quote=quote)
    return "null" if value is None else str(value).lower()


def _text(value: str, *, quote: bool = False) -> Any:
    if "\n" in value and not quote and not _NEEDS_ESCAPES.search(value) and value.strip():
        return LiteralScalarString(value)
    if quote or "\n" in value or _NEEDS_ESCAPES.search(value) or _LOOKS_TYPED.fullmatch(value):
        return DoubleQuotedScalarString(value)
    return value
