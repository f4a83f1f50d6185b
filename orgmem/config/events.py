"""`.claude/instinct-config.yaml`: which events are recorded, and which procedures they bring up."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from orgmem.config.parsing import left_out, may_mean
from orgmem.errors import InvalidRecordError, Problem, did_you_mean
from orgmem.records.document import Document, Place
from orgmem.records.kinds import MAX_RECORD_BYTES, choose, fold, fold_value, parse_truth
from orgmem.records.synonyms import MEANINGS
from orgmem.store.files import read_bounded

FILE = ".claude/instinct-config.yaml"
FILES = (FILE, FILE.replace(".yaml", ".yml"))
RECORD, WEIGH = "record_episode", "update_semantic"

_SWITCHES = {"enabled": "enabled", "autoRecord": "auto_record", "updateConfidence": "update_confidence"}
_SETTINGS = (*_SWITCHES, "triggers", "procedures")
# Other tools keep sections in this file, and may use the other names too.
_ONLY_OURS = ("autoRecord", "updateConfidence", "procedures")


class EventTrigger(NamedTuple):
    event: str
    action: str
    priority: str = ""


class Binding(NamedTuple):
    """`name` is a procedure's id, name or tag."""

    name: str
    event: str


class InstinctSettings(NamedTuple):
    enabled: bool = True
    auto_record: bool = True
    update_confidence: bool = True
    triggers: tuple[EventTrigger, ...] = (
        EventTrigger("failure", RECORD),
        EventTrigger("deployment", RECORD),
        EventTrigger("success", WEIGH),
    )
    procedures: tuple[Binding, ...] = ()
    problems: tuple[Problem, ...] = ()

    def trigger_for(self, names: list[str], action: str) -> EventTrigger | None:
        raised = set(map(fold, names))
        return next((t for t in self.triggers if t.action == action and fold(t.event) in raised), None)

    def bindings_for(self, event: str) -> list[Binding]:
        return [binding for binding in self.procedures if fold(binding.event) == fold(event)]


def is_gate(event: str) -> bool:
    """Return whether the procedures that are set for an event are checks, which it must pass."""
    return fold(event).startswith("before")


def load_settings(project: Path) -> InstinctSettings:
    """Read the event settings.

    A faulty entry is left out and named. A file that cannot be read at all turns recording off.
    """
    present = [name for name in FILES if os.path.lexists(project / name)]
    if not present:
        problems = [problem for name in FILES for problem in left_out(project, name)]
        return _unreadable(problems) if problems else InstinctSettings()
    name = present[0]
    from orgmem.store.file_text import decode_file
    from orgmem.store.yaml.reader import read_document

    try:
        document = read_document(decode_file(read_bounded(project / name, name, MAX_RECORD_BYTES), name), name)
    except InvalidRecordError as error:
        return _unreadable(error.problems)
    settings = _Reader(document).settings()
    unread = [Problem(f"is not read; move its settings into {name}", other, 1, "", "warning") for other in present[1:]]
    return settings._replace(problems=(*settings.problems, *unread))


def _unreadable(problems: list[Problem]) -> InstinctSettings:
    """Return the settings for a file that cannot be read. It may well have said `autoRecord: false`."""
    return InstinctSettings(auto_record=False, update_confidence=False, problems=tuple(problems))


def _priority(word: object) -> str:
    """Return a priority in English.

    A team may have levels of its own, such as `critical`, so a word that is not translated is kept.
    """
    return str(word).strip(" .").lower() if str(word).isascii() else MEANINGS.get(fold_value(word), fold_value(word))


class _Reader:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._problems: list[Problem] = []

    def settings(self) -> InstinctSettings:
        """Read the settings, which stand either under a top-level `memory` key or at the top level themselves."""
        data: Any = self._document.data
        place: Place = ()
        top_keys = list(data) if isinstance(data, Mapping) else []
        memory_key = next((key for key in top_keys if fold(key) == "memory"), None)
        if memory_key:
            misplaced = [key for key in top_keys if fold(key) in map(fold, _ONLY_OURS)]
            if misplaced:
                message = f"belongs under `{memory_key}`; indent it"
                return _unreadable([self._document.problem(message, (key,)) for key in misplaced])
            data = data[memory_key]  # other top-level sections are other tools'
            place = (memory_key,)

        given = self._fields(data, place, _SETTINGS)
        if data is not None and not isinstance(data, Mapping):
            return _unreadable(self._problems)  # `_fields` has noted that a mapping was expected
        values: dict[str, Any] = {attribute: self._truth(given, key, place) for key, attribute in _SWITCHES.items()}
        if "triggers" in given:  # otherwise the default triggers hold
            values["triggers"] = tuple(self._triggers(given["triggers"], (*place, "triggers")))
        values["procedures"] = tuple(self._bindings(given.get("procedures"), (*place, "procedures")))
        return InstinctSettings(**values, problems=tuple(self._problems))

    def _triggers(self, items: object, place: Place) -> Iterator[EventTrigger]:
        for entry, index in self._entries(items, place, ("event", "action"), ("priority", "enabled")):
            try:
                action = choose(entry["action"], (RECORD, WEIGH))
            except ValueError as error:
                self._problems.append(self._document.problem(str(error), (*index, "action")))
            else:
                yield EventTrigger(entry["event"].rstrip(".。"), action, _priority(entry.get("priority") or ""))

    def _bindings(self, items: object, place: Place) -> Iterator[Binding]:
        for entry, _ in self._entries(items, place, ("name", "trigger"), ("enabled",)):
            yield Binding(entry["name"], entry["trigger"].rstrip(".。"))

    def _entries(
        self, items: object, place: Place, required: tuple[str, ...], optional: tuple[str, ...]
    ) -> Iterator[tuple[dict[str, Any], Place]]:
        """Yield the complete entries of a list that are not switched off."""
        for position, item in enumerate(items if isinstance(items, list) else [items] if items else []):
            index = (*place, position)
            entry = self._fields(item, index, required + optional)
            missing = [key for key in required if not isinstance(entry.get(key), str)]
            self._problems += [self._document.problem("is required, as text", (*index, key)) for key in missing]
            if not missing and self._truth(entry, "enabled", index):
                yield entry, index

    def _fields(self, data: object, place: Place, keys: tuple[str, ...]) -> dict[str, Any]:
        if not isinstance(data, Mapping):
            if data is not None:
                self._problems.append(self._document.problem(f"expected a mapping of {', '.join(keys)}", place))
            return {}
        known = {fold(key): key for key in keys}
        fields: dict[str, Any] = {}
        in_doubt: list[str] = []
        for key, value in data.items():
            name = known.get(fold(key))
            if not name:
                message = f"unknown setting{did_you_mean(fold(key), keys if place else (*keys, 'memory'))}"
                self._problems.append(self._document.problem(message, (*place, key), "warning"))
                # Another tool's section may have an `enabled` of its own.
                in_doubt += [item for item in keys if may_mean(key, value if item in _ONLY_OURS else None, item)]
                if not place and may_mean(key, None, "memory"):
                    in_doubt += keys
            elif name in fields:
                self._problems.append(self._document.problem("is set twice, in two spellings; keep one", (*place, key)))
                in_doubt.append(name)
            else:
                fields[name] = value
        # A switch that is in doubt is off, and a list of triggers that is in doubt is empty.
        return fields | {name: False for name in in_doubt if name in (*_SWITCHES, "triggers")}

    def _truth(self, given: Mapping[str, Any], key: str, place: Place) -> bool:
        """Return a switch: on unless it says otherwise; off if what it says cannot be understood."""
        if given.get(key) is None:
            return True
        try:
            return parse_truth(given[key])
        except ValueError as error:
            self._problems.append(self._document.problem(str(error), (*place, key)))
            return False
