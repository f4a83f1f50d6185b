"""The team's settings, from `.claude/memory/config.yaml`. A faulty setting falls back to its default."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from orgmem.errors import InvalidRecordError, Problem, did_you_mean
from orgmem.records.kinds import choose, fold
from orgmem.reporting import Reporter
from orgmem.store.files import Store
from orgmem.store.layout import CONFIG

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_NAMES = (CONFIG, CONFIG.replace(".yaml", ".yml"))
_ANY_SETTING = re.compile(rb"^[ \t]*[^#\s]", re.MULTILINE)


class Config(NamedTuple):
    ids: str = "random"
    model: str = DEFAULT_MODEL
    stale_after_days: int = 180
    review_branch: str = "orgmem/review"
    hook_budget: int = 2_000
    problems: tuple[Problem, ...] = ()


def _days(value: object) -> int:
    days = re.fullmatch(r"(\d{1,6})\s*(?:d|days?|天)?", str(value).strip(), re.IGNORECASE)
    if not days:
        raise ValueError(f"expected a whole number of days, found {value!r}")
    return int(days[1])


def _name(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("expected a model name, a folder, or `none`")
    return value.strip()


def _review_branch(value: object) -> str:
    # The prefix keeps a cloned repository from aiming a push at a branch that people work on.
    if not re.fullmatch(r"orgmem(/\w[\w-]*)+", str(value)):
        raise ValueError(f"expected a branch under `orgmem/`, such as orgmem/review, found {value!r}")
    return str(value)


def _hook_budget(value: object) -> int:
    # Less holds no record, and Claude Code cuts a longer message down to a preview.
    if not re.fullmatch(r"[0-9]{3,5}", str(value)) or not 500 <= int(str(value)) <= 10_000:
        raise ValueError(f"expected a number of characters from 500 to 10000, found {value!r}")
    return int(str(value))


_SETTINGS: dict[str, tuple[str, Callable[[object], Any]]] = {
    "ids": ("ids", lambda value: choose(value, ("random", "sequential"))),
    "model": ("model", _name),
    "staleAfterDays": ("stale_after_days", _days),
    "reviewBranch": ("review_branch", _review_branch),
    "hookBudget": ("hook_budget", _hook_budget),
}


class ConfigFile:
    """The settings as they are now, parsed again only when the file changes."""

    def __init__(self, store: Store, reporter: Reporter) -> None:
        self._store, self._reporter = store, reporter
        self._stamp: object = None
        self._config = Config()

    def read(self, *, quiet: bool = False) -> Config:
        stamp = [_stamp_of(f"{self._store.folder}/{name}") for name in _NAMES]
        if stamp != self._stamp:
            self._config, self._stamp = _load_either(self._store), stamp
            for problem in () if quiet else self._config.problems:
                if problem.severity == "error" or "did you mean" in problem.message:
                    self._reporter.notice(f"Ignored {problem}")
        return self._config


def _stamp_of(path: str) -> tuple[int, ...] | None:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def _load_either(store: Store) -> Config:
    """`init` writes a `config.yaml` that sets nothing, which must not hide a `config.yml`."""
    first, second = (_load(store, name) for name in _NAMES)
    if Config() in (first, second):
        return second if first == Config() else first
    unread = Problem(f"is not read; move its settings into {CONFIG}", store.shown(_NAMES[1]), 1, severity="warning")
    return first._replace(problems=(*first.problems, unread))


def _load(store: Store, name: str) -> Config:
    try:
        data = store.read(name)
        # The file that `init` writes is all comments, and a cold query should not load a parser for that.
        return _parse(data, store.shown(name)) if _ANY_SETTING.search(data) else Config()
    except (FileNotFoundError, NotADirectoryError):
        return Config()
    except InvalidRecordError as error:
        return Config(problems=tuple(error.problems))


def _parse(data: bytes, path: str) -> Config:
    from orgmem.store.decoding import decode
    from orgmem.store.yaml_reader import read_document

    document = read_document(decode(data, path), path)
    if document.data is None:
        return Config()
    if not isinstance(document.data, Mapping):
        return Config(problems=(document.problem("expected `name: value` settings"),))
    settings = {fold(name): setting for name, setting in _SETTINGS.items()}
    values, problems = {}, []
    for key, value in document.data.items():
        if fold(key) not in settings:
            problems.append(document.problem(f"unknown setting{did_you_mean(fold(key), _SETTINGS)}", (key,), "warning"))
        elif settings[fold(key)][0] in values:
            problems.append(document.problem("is set twice, in two spellings; keep one", (key,)))
        elif value is not None:
            attribute, read = settings[fold(key)]
            try:
                values[attribute] = read(value)
            except ValueError as error:
                problems.append(document.problem(str(error), (key,)))
    return Config(**values, problems=tuple(problems))
