"""Settings files of `name: value` lines.

A faulty setting is a problem to report. It takes its safe value if it protects something, and else its default.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from orgmem.errors import Problem, did_you_mean
from orgmem.git.work_tree import clone_of, work_tree_of
from orgmem.records.kinds import fold

Reader = Callable[[Any], Any]
"""Turns what was typed into the setting's value, or raises ValueError."""

_ANY_SETTING = re.compile(rb"^[ \t]*[^#\s]", re.MULTILINE)
_ALIKE = 0.7


def attribute_of(name: str) -> str:
    return re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", name)


def stamp_of(path: str | os.PathLike[str]) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def left_out(project: Path, path: str) -> list[Problem]:
    """Return the problem with a missing settings file, if it is missing because a sparse checkout leaves it out."""
    top = work_tree_of(project)
    if not top:
        return []
    clone = clone_of(top)
    if not (clone / "info/sparse-checkout").exists() and not any(clone.glob("worktrees/*/info/sparse-checkout")):
        return []  # the usual case, which must not start git
    from orgmem.git.repository import Repository

    if not Repository(project).tracked([path]):
        return []
    return [Problem("is in git but not in this checkout; add it to the sparse checkout", path)]


def may_mean(key: object, value: object, name: str) -> bool:
    """Return whether an unknown entry may be the setting `name`, misspelt or nested under another key."""
    from difflib import get_close_matches

    is_nested = isinstance(value, Mapping | list) and fold(name) in fold(value)
    return is_nested or bool(get_close_matches(fold(key), [fold(name)], cutoff=_ALIKE))


def by_attribute(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {attribute_of(name): value for name, value in settings.items()}


def parse_settings(
    data: bytes, path: str, readers: Mapping[str, Reader], safe: Mapping[str, Any]
) -> tuple[dict[str, Any], list[Problem]]:
    """Return the values by their snake_case names. Raises InvalidRecordError if the text is not YAML.

    `safe` holds the value that each protective setting takes when the file leaves it in doubt.
    """
    # The file that `init` writes is all comments, and a cold query should not load a parser for that.
    if not _ANY_SETTING.search(data):
        return {}, []
    from orgmem.store.file_text import decode_file
    from orgmem.store.yaml.reader import read_document

    document = read_document(decode_file(data, path), path)
    if document.data is None:
        return {}, []
    if not isinstance(document.data, Mapping):
        return by_attribute(safe), [document.problem("expected `name: value` settings")]
    names = {fold(name): name for name in readers}
    values: dict[str, Any] = {}
    problems: list[Problem] = []
    in_doubt: list[str] = []
    for key, value in document.data.items():
        name = names.get(fold(key))
        if not name:
            meant = [item for item in safe if may_mean(key, value, item) or _is_word(value, safe[item])]
            hint = did_you_mean(fold(key), readers) or (f" (did you mean {meant[0]!r}?)" if meant else "")
            problems.append(document.problem(f"unknown setting{hint}", (key,), "warning"))
            in_doubt += meant
        elif attribute_of(name) in values:
            problems.append(document.problem("is set twice, in two spellings; keep one", (key,)))
            in_doubt.append(name)
        elif value is not None:
            try:
                values[attribute_of(name)] = readers[name](value)
            except ValueError as error:
                problems.append(document.problem(str(error), (key,)))
                in_doubt.append(name)
    return values | {attribute_of(name): safe[name] for name in in_doubt if name in safe}, problems


def _is_word(value: object, word: object) -> bool:
    """Return whether the value is a word such as `private`, which tells the setting whatever its key."""
    return isinstance(word, str) and fold(value) == fold(word)


def whole(lowest: int, highest: int, unit: str, suffix: str = "") -> Callable[[object], int]:
    """Return a reader of whole numbers. `suffix` is a pattern for the unit, which people may type after the number."""

    def read(value: object) -> int:
        digits = re.fullmatch(rf"([0-9][0-9,_]{{0,12}})\s*(?:{suffix})?", str(value).strip(), re.IGNORECASE)
        number = int(re.sub("[,_]", "", digits[1])) if digits else None
        if number is None or not lowest <= number <= highest:
            raise ValueError(f"expected a whole number of {unit} from {lowest} to {highest}, found {value!r}")
        return number

    return read


def number(lowest: float, highest: float) -> Callable[[object], float]:
    def read(value: object) -> float:
        text = str(value).strip()
        if re.fullmatch(r"([0-9]+\.?[0-9]*|\.[0-9]+)%?", text):
            found = float(text[:-1]) / 100 if text.endswith("%") else float(text)
            if lowest <= found <= highest:
                return found
        raise ValueError(f"expected a number from {lowest:g} to {highest:g}, found {value!r}")

    return read


def switch(value: object) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise ValueError(f"expected true or false, found {value!r}")
    return word in ("true", "yes", "on", "1")


def text(value: object) -> str:
    if isinstance(value, Mapping | list):
        raise ValueError("expected text")
    return str(value).strip()


days = whole(0, 999_999, "days", "d|days?|天")
