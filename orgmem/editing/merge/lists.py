"""A three-way merge of ordered lists whose items are sentences, such as a procedure's steps.

Each item is followed through both sides by its words, so that one side may move it while the other rewords it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

_ALIKE = 0.7
_MAX_PAIRS = 10_000

Identity = int | str
"""An item's index in the base, or the words of one that a side added."""


class ListRules(NamedTuple):
    """How the items of one field are merged."""

    words_of: Callable[[Any], str]
    merge_item: Callable[[int, Any, Any, Any], Any]  # given its index in the result, then base, ours and theirs
    settle: Callable[[list[Any], list[Any]], list[Any]]  # given our and their items, where a person must choose
    keeps_both_additions: bool  # when each side adds items at the same place


def merge_lists(base: Sequence[Any], ours: Sequence[Any], theirs: Sequence[Any], rules: ListRules) -> list[Any]:
    """Return the list with both sides' additions, removals, moves and rewordings."""
    our_items = _by_identity(base, ours, rules)
    their_items = _by_identity(base, theirs, rules)
    order = _common_order(list(our_items), list(their_items))
    if order is None:
        return rules.settle(list(ours), list(theirs))

    our_own = _own_items(our_items, order, base)
    their_own = _own_items(their_items, order, base)
    merged = _between(our_own.get(None, []), their_own.get(None, []), rules)
    for identity in order:
        original = base[identity] if isinstance(identity, int) else None
        merged.append(rules.merge_item(len(merged), original, our_items[identity], their_items[identity]))
        merged += _between(our_own.get(identity, []), their_own.get(identity, []), rules)
    return merged


def pair_up(old: list[str], new: list[str]) -> dict[int, int]:
    """Return the index of each old text among the new ones: where it stands as it was, or else reworded."""
    places: dict[str, list[int]] = {}
    for index, text in enumerate(new):
        places.setdefault(text, []).append(index)
    pairs = {origin: places[text].pop(0) for origin, text in enumerate(old) if places.get(text)}
    free = {index for left in places.values() for index in left}
    changed = [origin for origin in range(len(old)) if origin not in pairs]
    if len(changed) * len(free) > _MAX_PAIRS:
        return pairs  # rewritten, not edited
    likenesses = {(origin, index): _likeness(old[origin], new[index]) for origin in changed for index in sorted(free)}
    for origin, index in sorted(likenesses, key=lambda pair: -likenesses[pair]):
        if likenesses[origin, index] >= _ALIKE and origin not in pairs and index in free:
            pairs[origin] = index
            free.remove(index)
    return pairs


def _likeness(first: str, second: str) -> float:
    if min(len(first), len(second)) > 8 and (first.startswith(second) or second.startswith(first)):
        return 0.9
    matcher = SequenceMatcher(None, first[:400], second[:400], autojunk=False)
    return matcher.ratio() if matcher.quick_ratio() >= _ALIKE else 0.0


def _by_identity(base: Sequence[Any], side: Sequence[Any], rules: ListRules) -> dict[Identity, Any]:
    """Return a side's items in their order, each under its identity."""
    words = [rules.words_of(item) for item in side]
    pairs = pair_up([rules.words_of(item) for item in base], words)
    origins = {index: origin for origin, index in pairs.items()}
    items: dict[Identity, Any] = {}
    for index, item in enumerate(side):
        # An item in wholly new words, which stands alone where a lost one stood, is that one.
        place = origins.get(index - 1, -2 if index else -1) + 1
        is_alone = origins.get(index + 1, len(base) if index == len(side) - 1 else -1) == place + 1
        if index not in origins and is_alone and place >= 0 and place not in pairs:
            origins[index] = place
        identity = origins.get(index, words[index])
        items[f"{identity} {index}" if identity in items else identity] = item
    return items


def _common_order(ours: list[Identity], theirs: list[Identity]) -> list[Identity] | None:
    """Return the items that both sides have, in the order of the side that moved any. None if both did, differently."""
    shared = set(ours) & set(theirs)
    our_order = [identity for identity in ours if identity in shared]
    their_order = [identity for identity in theirs if identity in shared]
    if our_order == their_order or not _has_moves(their_order):
        return our_order
    return None if _has_moves(our_order) else their_order


def _has_moves(order: list[Identity]) -> bool:
    origins = [identity for identity in order if isinstance(identity, int)]
    return origins != sorted(origins)


class _Own(NamedTuple):
    """An item that only one side has: it added the item, or it edited one that the other side removed."""

    item: Any
    is_new: bool


def _own_items(
    items: dict[Identity, Any], shared: list[Identity], base: Sequence[Any]
) -> dict[Identity | None, list[_Own]]:
    """Return a side's own items by the shared one that they follow, or by None at the start."""
    found: dict[Identity | None, list[_Own]] = {}
    anchors = set(shared)
    previous = None
    for identity, item in items.items():
        if identity in anchors:
            previous = identity
        elif isinstance(identity, str) or item != base[identity]:
            found.setdefault(previous, []).append(_Own(item, is_new=isinstance(identity, str)))
    return found


def _between(ours: list[_Own], theirs: list[_Own], rules: ListRules) -> list[Any]:
    """Return what stands between two shared items."""
    our_items, their_items = [own.item for own in ours], [own.item for own in theirs]
    are_all_new = all(own.is_new for own in [*ours, *theirs])
    if are_all_new and (rules.keeps_both_additions or not (ours and theirs)):
        return our_items + their_items
    return rules.settle(our_items, their_items)
