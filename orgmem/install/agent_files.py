"""orgmem's hooks and server in a coding agent's settings files. All else in them stays as it is."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from orgmem.errors import InvalidRecordError, Problem
from orgmem.install.edits import json_text
from orgmem.install.edits.files import Edit, file_in, remove_with_folders
from orgmem.install.targets import Action
from orgmem.records.kinds import MAX_RECORD_BYTES
from orgmem.store.file_text import decode_file
from orgmem.store.files import read_bounded

Json = dict[str, Any]


def grouped(handler: Json, **matchers: str) -> dict[str, Json]:
    return {event: ({"matcher": tools} if tools else {}) | {"hooks": [handler]} for event, tools in matchers.items()}


def add_hooks(text: str, entries: Mapping[str, Json]) -> str:
    """Add our hooks. An event that already runs orgmem keeps its handler, and gains the tools that it lacks."""
    for event, entry in entries.items():
        settings = json_text.loads(text)
        ours = our_hooks(settings, [event])
        if ours:
            text = _with_tools(text, ours[0][:3], entry.get("matcher", ""))
            continue
        if "hooks" not in settings:
            text = json_text.add(text, [], {}, "hooks")
        if event not in settings.get("hooks", {}):
            text = json_text.add(text, ["hooks"], [], event)
        text = json_text.add(text, ["hooks", event], entry)
    return text


def _with_tools(text: str, place: json_text.Path, wanted: str) -> str:
    """Extend the matcher of a group that holds only our handler, if it is the start of the wanted one."""
    group = _at(json_text.loads(text), place)
    present = group.get("matcher")
    if not (present and wanted.startswith(f"{present}|") and len(group.get("hooks", ())) == 1):
        return text
    text = json_text.remove(text, [*place, "matcher"])
    return json_text.add(text, place, wanted, "matcher")


def remove_hooks(text: str) -> str:
    settings = json_text.loads(text)
    while ours := our_hooks(settings, settings.get("hooks", {})):
        # Take the largest part that holds nothing else: the handler, its group, the event, or all hooks.
        path = ours[0]
        while len(path) > 1 and len(_at(settings, path[:-1])) == 1:
            path = path[:3] if len(path) == 5 else path[:-1]
        text = json_text.remove(text, path)
        settings = json_text.loads(text)
    return text


def has_hooks(settings: Json) -> bool:
    return bool(our_hooks(settings, settings.get("hooks", {})))


def our_hooks(settings: Json, events: Iterable[str]) -> list[list[str | int]]:
    """Return the places of our hooks, where they are. An event lists either handlers, or groups of them."""
    places: list[list[str | int]] = []
    for event in events:
        entries = settings.get("hooks", {}).get(event)
        for index, entry in enumerate(entries if isinstance(entries, list) else ()):
            group = entry.get("hooks") if isinstance(entry, dict) else None
            if isinstance(group, list):
                places += [["hooks", event, index, "hooks", inner] for inner, one in enumerate(group) if _is_ours(one)]
            elif _is_ours(entry):
                places.append(["hooks", event, index])
    return places


def _is_ours(handler: object) -> bool:
    return isinstance(handler, dict) and any("orgmem hook" in str(handler.get(key)) for key in ("command", "bash"))


def _at(data: Any, path: json_text.Path) -> Any:
    return _at(data[path[0]], path[1:]) if path else data


def add_server(text: str, server: Json) -> str:
    servers = json_text.loads(text)
    if "mcpServers" not in servers:
        return json_text.add(text, [], {"orgmem": server}, "mcpServers")
    return text if has_server(servers) else json_text.add(text, ["mcpServers"], server, "orgmem")


def remove_server(text: str) -> str:
    settings = json_text.loads(text)
    if not has_server(settings):
        return text
    return json_text.remove(text, ["mcpServers", "orgmem"] if len(settings["mcpServers"]) > 1 else ["mcpServers"])


def has_server(settings: Json) -> bool:
    return "orgmem" in settings.get("mcpServers", {})


def edited(path: str, text: str, edit: Callable[[str], str], events: Iterable[str] = (), blank: str = "{}\n") -> str:
    """Return a settings file's text after a change.

    A new file starts as `blank`, and one that comes back to that is emptied.
    """
    parse(path, text, events)
    new = edit(text if text.strip() else blank)
    if new == text or new.split() != blank.split():
        return new
    return "" if text.strip() else text


def parse(path: str, text: str, events: Iterable[str] = ()) -> Json:
    try:
        data = json_text.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise InvalidRecordError([Problem(f"invalid JSON: {error.msg}; mend it first", path, error.lineno)]) from None
    fits = isinstance(data, dict) and all(isinstance(data.get(key, {}), dict) for key in ("hooks", "mcpServers"))
    if not fits or not all(isinstance(data.get("hooks", {}).get(event, []), list) for event in events):
        raise InvalidRecordError([Problem("does not have the shape that the agent reads; mend it first", path)])
    return dict(data)


def read(project: Path, path: str) -> str:
    file = file_in(project, path)
    return decode_file(read_bounded(file, path, MAX_RECORD_BYTES), path) if file.exists() else ""


def write(project: Path, path: str, old: str, new: str) -> Action:
    if new == old:
        return "unchanged"
    return (
        Edit(project / path, old.encode() or None, new.encode()).apply() if new else remove_with_folders(project, path)
    )
