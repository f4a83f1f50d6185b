"""The team's settings, from `.claude/memory/config.yaml`."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from orgmem.config import parsing
from orgmem.errors import InvalidRecordError, Problem
from orgmem.records.kinds import choose
from orgmem.reporting import Reporter
from orgmem.store.files import Store
from orgmem.store.layout import CONFIG

DEFAULT_MODEL = "ibm-granite/granite-embedding-97m-multilingual-r2"
MINILM_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
NO_MODEL = ("none", "off", "false", "no")
HUB_NAME = re.compile(r"(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}", re.ASCII)
FORGET_POLICIES = ("oldest", "least-used", "lowest-confidence")

CONFIG_NAMES = (CONFIG, CONFIG.replace(".yaml", ".yml"))


class Config(NamedTuple):
    ids: str = "random"
    model: str = DEFAULT_MODEL
    stale_after_days: int = 180
    review_branch: str = "orgmem/review"
    hook_budget: int = 2_000
    agent_writes: str = "store"
    max_records: int = 0
    forget_policy: str = "least-used"
    local_failures: str = "auto"
    problems: tuple[Problem, ...] = ()


def _name(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("expected a model name, a folder, or `none`")
    return value.strip()


def _review_branch(value: object) -> str:
    # The prefix keeps a cloned repository from aiming a push at a branch that people work on.
    if not re.fullmatch(r"orgmem(/\w[\w-]*)+", str(value)):
        raise ValueError(f"expected a branch under `orgmem/`, such as orgmem/review, found {value!r}")
    return str(value)


SETTINGS: dict[str, parsing.Reader] = {
    "ids": lambda value: choose(value, ("random", "sequential")),
    "model": _name,
    "staleAfterDays": parsing.days,
    "reviewBranch": _review_branch,
    # Less holds no record, and Claude Code cuts a longer message down to a preview.
    "hookBudget": parsing.whole(500, 10_000, "characters"),
    "agentWrites": lambda value: choose(value, ("store", "inbox")),
    "maxRecords": parsing.whole(0, 100_000_000, "records"),
    "forgetPolicy": lambda value: choose(value, FORGET_POLICIES),
    "localFailures": lambda value: choose(value, ("auto", "shared", "private")),
}
SAFE_VALUES = {"agentWrites": "inbox", "localFailures": "private"}
"""What the protective settings mean when they cannot be read. The defaults of the others are safe."""


class ConfigFile:
    """The settings as they are now, parsed again only when the file changes."""

    def __init__(self, store: Store, reporter: Reporter) -> None:
        self._store, self._reporter = store, reporter
        self._stamp: object = None
        self._config = Config()

    def read(self, *, quiet: bool = False) -> Config:
        stamp = [parsing.stamp_of(f"{self._store.folder}/{name}") for name in CONFIG_NAMES]
        if stamp != self._stamp:
            self._config, self._stamp = _load_either(self._store), stamp
            for problem in () if quiet else self._config.problems:
                if problem.severity == "error" or "did you mean" in problem.message:
                    self._reporter.notice(f"Ignored {problem}")
        return self._config


def _load_either(store: Store) -> Config:
    """Read the settings from whichever file holds them.

    `init` writes a `config.yaml` that sets nothing, which must not hide a `config.yml`.
    """
    first, second = (_load(store, name) for name in CONFIG_NAMES)
    if Config() in (first, second):
        return second if first == Config() else first
    unread = Problem(
        f"is not read; move its settings into {CONFIG}", store.shown(CONFIG_NAMES[1]), 1, severity="warning"
    )
    safe = parsing.by_attribute(SAFE_VALUES)
    protections: dict[str, Any] = {name: value for name, value in safe.items() if getattr(second, name) == value}
    return first._replace(**protections, problems=(*first.problems, unread))


def _load(store: Store, name: str) -> Config:
    try:
        values, problems = parsing.parse_settings(store.read(name), store.shown(name), SETTINGS, SAFE_VALUES)
    except (FileNotFoundError, NotADirectoryError):
        problems = parsing.left_out(store.project, store.shown(name))
        values = parsing.by_attribute(SAFE_VALUES) if problems else {}
    except InvalidRecordError as error:
        values, problems = parsing.by_attribute(SAFE_VALUES), error.problems
    return Config(**values, problems=tuple(problems))
