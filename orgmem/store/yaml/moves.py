"""Moving a list's items as lines of text, so that each takes the comments above, beside and inside it along."""

from __future__ import annotations

from difflib import get_close_matches
from typing import Any

from ruamel.yaml.comments import CommentedMap, CommentedSeq

from orgmem.records.kinds import Flat, fold
from orgmem.store.yaml.tree import identity

_MOST_REWORDED = 50  # each is compared with each


def with_items_moved(text: str, fields: CommentedMap, old: Flat, new: Flat) -> tuple[str, Flat]:
    """Return `text` and `old`, with the items of their lists in the order of `new`. `fields` was loaded from `text`."""
    lines, moved, nodes = text.split("\n"), dict(old), {fold(key): node for key, node in fields.items()}
    for key, items in old.items():
        node = nodes.get(fold(key))
        if not (isinstance(node, CommentedSeq) and isinstance(items, list) and isinstance(new.get(key), list)):
            continue
        order = _order(items, new[key])
        if order == sorted(order):
            continue
        blocks = _blocks(lines, node.lc.line)
        if len(blocks) != len(items):
            continue
        texts = [lines[block] for block in blocks]
        for block, source in reversed(list(zip(blocks, order, strict=True))):
            lines[block] = texts[source]
        moved[key] = [items[source] for source in order]
    return "\n".join(lines), moved


def _order(old: list[Any], new: list[Any]) -> list[int]:
    """Return, for each place in `old`, the item that belongs there. Those that `new` lacks stay where they are."""
    places: dict[str, list[int]] = {}
    for place, item in enumerate(old):
        places.setdefault(identity(item), []).append(place)
    sources = [same.pop(0) if (same := places.get(identity(item))) else None for item in new]
    left = {action: place for same in places.values() for place in same if (action := _action(old[place]))}
    if len(left) <= _MOST_REWORDED:
        for place, item in enumerate(new):
            if sources[place] is None and (alike := get_close_matches(_action(item), left, 1)):
                sources[place] = left.pop(alike[0])
    kept = [source for source in sources if source is not None]
    filled = dict(zip(sorted(kept), kept, strict=True))
    return [filled.get(place, place) for place in range(len(old))]


def _action(item: object) -> str:
    return str(item.get("action", ""))[:200] if isinstance(item, dict) else ""


def _blocks(lines: list[str], first: int) -> list[slice]:
    """Return the lines of each item of the list that starts at line `first`; none unless that line
    starts with a dash.
    """
    depth = len(lines[first]) - len(lines[first].lstrip())
    blocks: list[slice] = []
    for number, line in enumerate(lines[first:], first):
        words = line.lstrip()
        indent = len(line) - len(words)
        if indent == depth and words.partition(" ")[0] == "-":
            start, floor = number, blocks[-1].stop if blocks else 0
            while start > floor and lines[start - 1].lstrip().startswith("#"):
                start -= 1
            blocks.append(slice(start, number + 1))
        elif words and blocks and indent > depth:
            blocks[-1] = slice(blocks[-1].start, number + 1)
        elif words and not words.startswith("#"):
            break
    return blocks
