"""The comments that someone added to a file during an edit, on parts that the edit removes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from orgmem.editing.editor import Opened
from orgmem.editing.merge.driver import COMMENT
from orgmem.editing.merge.lists import pair_up
from orgmem.records.kinds import Flat
from orgmem.store.yaml.writer import rewrite_record


class Removal(NamedTuple):
    """A part of a field that an edit removes, its new `comments`, and the edited record with that part put back."""

    field: str
    value: Any
    restored: Flat
    comments: list[str]


class _Part(NamedTuple):
    field: str
    value: Any
    old_without_it: Flat
    new_with_it: Flat


def commented_removal(base: str, present: Opened, edited: Flat, settled: list[Any]) -> Removal | None:
    """Return the first removal that takes along a comment which `base` lacks, unless its value is `settled`."""
    added = set(COMMENT.findall(present.text)) - set(COMMENT.findall(base))

    def lost_by(record: Flat) -> set[str]:
        return added - set(COMMENT.findall(rewrite_record(present.text, present.record, record, present.path)))

    lost = lost_by(edited) if added else set()
    for part in _removals(present.record, edited) if lost else ():
        own = set() if part.value in settled else lost & lost_by(part.old_without_it)
        if own:
            return Removal(part.field, part.value, part.new_with_it, sorted(own))
    return None


def _removals(old: Flat, new: Flat) -> Iterator[_Part]:
    """Yield each key and list item that `old` has and `new` lacks."""
    for key, before in old.items():
        after = new.get(key)
        if before == after:
            continue
        if isinstance(before, list):
            new_items = after or []
            new_index_of = pair_up(list(map(_words, before)), list(map(_words, new_items)))
            for index, item in enumerate(before):
                if index in new_index_of:
                    continue
                place = _place_to_restore(index, new_index_of, len(new_items))
                without_it = _numbered([*before[:index], *before[index + 1 :]])
                with_it = _numbered([*new_items[:place], item, *new_items[place:]])
                yield _Part(key, item, old | {key: without_it}, new | {key: with_it})
        elif isinstance(before, dict) and isinstance(after, dict):
            for part in _removals(before, after):
                field = f"{key}.{part.field}"
                yield _Part(field, part.value, old | {key: part.old_without_it}, new | {key: part.new_with_it})
        elif not after:
            old_without_it = {name: value for name, value in old.items() if name != key}
            if key in new:  # it was emptied, and not taken out
                old_without_it[key] = after
            yield _Part(key, before, old_without_it, new | {key: before})


def _place_to_restore(old_index: int, new_index_of: dict[int, int], new_length: int) -> int:
    """Return where a removed item goes in the new list: after the kept items that came before it.

    If none of those was kept, the first item goes first and any other goes last.
    """
    kept_before = [new_index for index, new_index in new_index_of.items() if index < old_index]
    if kept_before:
        return max(kept_before) + 1
    return 0 if old_index == 0 else new_length


def _words(item: Any) -> str:
    return str(item.get("action", item) if isinstance(item, dict) else item)


def _numbered(items: list[Any]) -> list[Any]:
    if not all(isinstance(item, dict) and "step" in item for item in items):
        return items
    return [step | {"step": number} for number, step in enumerate(items, 1)]
