"""Building and patching ruamel's round-trip trees, with comments kept in place."""

from __future__ import annotations

import copy
import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import CommentMark
from ruamel.yaml.scalarstring import (
    DoubleQuotedScalarString,
    FoldedScalarString,
    LiteralScalarString,
    SingleQuotedScalarString,
)
from ruamel.yaml.tokens import CommentToken

from orgmem.records.kinds import Flat, fold

# Text that some YAML reader, 1.1 ones included, would take for a number, date, boolean or null.
LOOKS_TYPED = re.compile(r"[-+.]?\d[\w:.,+ -]*|y|n|yes|no|on|off|true|false|null|~|=|<<|[-+]?\.(inf|nan)|", re.I)
_NEEDS_ESCAPES = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_PLAIN_IN_FLOW = re.compile(r"\w[\w ./+-]*(?<! )")
_BLOCK_SCALARS = (LiteralScalarString, FoldedScalarString)
_ONE_LINE_LISTS = ("tags", "related", "agents", "requirements", "commits")


def patch_mapping(node: CommentedMap, old: Flat, new: Flat, quote: bool) -> None:
    """Change `node`, which reads as `old`, only where `new` differs. Keys keep their spelling."""

    def spelling(key: str) -> str | None:
        return key if key in node else next((name for name in node if fold(name) == fold(key)), None)

    previous = None
    for key, value in new.items():
        name = spelling(key)
        if key not in old or old[key] != value:
            if name is None:
                position = list(node).index(previous) + 1 if previous else len(node)
                name = key
                _insert(node, position, name, to_node(value, key, quote=quote))
            else:
                _patch(node, name, old.get(key), value, quote)
        previous = name or previous
    for key in old:
        if key not in new and (name := spelling(key)) is not None:
            _remove(node, name)


def expand_aliases(node: Any, seen: set[int]) -> None:
    """Give each alias a copy of its own, so that changing one place does not change the others."""
    for key in _keys(node):
        if isinstance(node[key], CommentedMap | CommentedSeq):
            if id(node[key]) in seen:
                node[key] = copy.deepcopy(node[key])
                node[key].yaml_set_anchor(None)
            seen.add(id(node[key]))
            expand_aliases(node[key], seen)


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
        if isinstance(node, SingleQuotedScalarString) and type(replacement) is str and isinstance(new, str):
            replacement = SingleQuotedScalarString(new)
        trailing = _take_trailing_comment(parent, key)
        if isinstance(parent, CommentedSeq):
            list.__setitem__(parent, int(key), replacement)
        else:
            # ruamel would give the new value the old one's quoting, which may not suit it.
            parent[key] = None
            parent[key] = replacement
        beside = getattr(node, "comment", None)
        if beside:  # a block scalar carries the comment after its `|` itself
            _put_comment_beside(parent, key, beside.strip())
        _put_trailing_comment(parent, trailing, key)


def _patch_list(node: CommentedSeq, old: list[Any], new: list[Any], quote: bool) -> None:
    """Change a list in place. Items that stay keep their comments, wherever others come or go."""
    in_flow = bool(node.fa.flow_style())
    quote = quote or isinstance(node[0], DoubleQuotedScalarString)
    edits = SequenceMatcher(None, list(map(identity, old)), list(map(identity, new))).get_opcodes()
    for _, start, end, new_start, new_end in reversed(edits):
        shared = min(end - start, new_end - new_start)
        for position, item in enumerate(new[new_start : new_start + shared], start):
            if item != old[position]:
                _patch(node, position, old[position], item, quote or _breaks_flow(item, in_flow))
        for position, item in enumerate(new[new_start + shared : new_end], start + shared):
            _insert(node, position, position, to_node(item, quote=quote or _breaks_flow(item, in_flow)))
        for position in reversed(range(start + shared, end)):
            _remove(node, position)


def identity(item: object) -> str:
    """Return what identifies an item. A step is the same step under a new number."""
    return repr([pair for pair in item.items() if pair[0] != "step"] if isinstance(item, dict) else item)


def _breaks_flow(item: object, in_flow: bool) -> bool:
    return in_flow and not _PLAIN_IN_FLOW.fullmatch(str(item))


def _keys(node: Any) -> list[Any]:
    return list(node if isinstance(node, CommentedMap) else range(len(node)))


def _insert(node: Any, position: int, key: str | int, value: object) -> None:
    """Add a key or an item, above the comments that describe the next one."""
    in_block = position and not node.fa.flow_style()
    trailing = _take_trailing_comment(node, _keys(node)[position - 1]) if in_block else None
    node.insert(position, *([key] if isinstance(node, CommentedMap) else []), value)
    _put_trailing_comment(node, trailing, key)


def _remove(node: Any, key: str | int) -> None:
    """Remove a key or an item, with the comment beside it. Those above and below it stay."""
    position, trailing = _keys(node).index(key), _take_trailing_comment(node, key)
    del node[key]
    if position:
        _put_trailing_comment(node, trailing, _keys(node)[position - 1])
    elif trailing and node:
        _put_leading_comment(node, trailing)


def _put_leading_comment(node: Any, lines: str) -> None:
    slots = node.ca.items.setdefault(_keys(node)[0], [None] * 4)
    slots[1] = [CommentToken(lines, CommentMark(0)), *(slots[1] or ())]


def _put_comment_beside(node: Any, key: str | int, comment: str) -> None:
    parent, key, slot = _last_leaf(node, key)
    if isinstance(parent[key], _BLOCK_SCALARS):
        parent[key].comment = f" {comment}"
    else:
        parent.ca.items.setdefault(key, [None] * 4)[slot] = CommentToken(comment + "\n", CommentMark(0))


def _last_leaf(node: Any, key: Any = None) -> tuple[Any, Any, int]:
    """Find where the comments below a value hang. ruamel hangs the comment lines below a value on its last scalar: that
    scalar's parent, key and slot.
    """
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
    if isinstance(parent[key], _BLOCK_SCALARS):
        parent.ca.items[key][slot] = None
        indent = token.column if token.value.startswith("#") else 0
        return str(" " * indent + token.value)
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
        opening = "" if isinstance(parent[key], _BLOCK_SCALARS) else "\n"
        slots[slot] = CommentToken(opening + lines, CommentMark(0))
    else:
        slots[slot].value += lines


def to_node(value: Any, key: str = "", *, quote: bool = False) -> Any:
    """Return a value as ruamel's round-trip types. The writer leaves a bare str without quotes."""
    if isinstance(value, Mapping):
        return CommentedMap((_text(name), to_node(item, name, quote=quote)) for name, item in value.items())
    if isinstance(value, Sequence) and not isinstance(value, str):
        items = CommentedSeq(to_node(item, quote=quote) for item in value)
        if fits_one_line(key, value):
            items.fa.set_flow_style()
        return items
    if isinstance(value, str):
        return _text(value, quote=quote)
    return "null" if value is None else str(value).lower()


def fits_one_line(key: str, items: Sequence[object]) -> bool:
    words = key in _ONE_LINE_LISTS and all(_PLAIN_IN_FLOW.fullmatch(str(item)) for item in items)
    return words and sum(len(str(item)) + 2 for item in items) < 80


def _text(value: str, *, quote: bool = False) -> Any:
    if "\n" in value and not quote and not _NEEDS_ESCAPES.search(value) and value.strip():
        return LiteralScalarString(value)
    if quote or "\n" in value or _NEEDS_ESCAPES.search(value) or LOOKS_TYPED.fullmatch(value):
        return DoubleQuotedScalarString(value)
    return value
