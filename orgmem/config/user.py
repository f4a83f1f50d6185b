"""The user's own settings: `config.yaml` in their config folder, under `ORGMEM_` variables of the same names.

Endpoints and credentials can be set only here, since a cloned repository is untrusted.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, NamedTuple

from orgmem.config import parsing
from orgmem.errors import InvalidRecordError, Problem
from orgmem.reporting import Reporter
from orgmem.store.user_folders import user_folder


class UserConfig(NamedTuple):
    state_file: str = ""
    query_history: bool = True
    database_url: str = ""
    working_min_confidence: float = 0.8
    working_min_length: int = 50
    working_max_entries: int = 50
    working_hours: int = 24
    session_max_tokens: int = 4_000
    session_keep_turns: int = 6
    session_idle_days: int = 0
    max_sessions: int = 0
    llm_url: str = ""
    llm_model: str = ""
    llm_key: str = ""
    llm_temperature: float = 0.0
    llm_timeout: float = 60.0
    llm_retries: int = 2
    llm_system_prompt: str = ""
    llm_user_prompt: str = ""
    problems: tuple[Problem, ...] = ()


_SETTINGS: dict[str, parsing.Reader] = {
    "stateFile": parsing.text,
    "databaseUrl": parsing.text,
    "queryHistory": parsing.switch,
    "workingMinConfidence": parsing.number(0, 1),
    "workingMinLength": parsing.whole(0, 10_000, "characters"),
    "workingMaxEntries": parsing.whole(1, 100_000, "entries"),
    "workingHours": parsing.whole(1, 100_000, "hours", "h|hours?|小时"),
    "sessionMaxTokens": parsing.whole(100, 10_000_000, "tokens", "tokens"),
    "sessionKeepTurns": parsing.whole(1, 10_000, "turns", "turns?"),
    "sessionIdleDays": parsing.days,
    "maxSessions": parsing.whole(0, 1_000_000, "sessions"),
    "llmUrl": parsing.text,
    "llmModel": parsing.text,
    "llmKey": parsing.text,
    "llmTemperature": parsing.number(0, 2),
    "llmTimeout": parsing.number(0.1, 3_600),
    "llmRetries": parsing.whole(0, 10, "retries"),
    "llmSystemPrompt": parsing.text,
    "llmUserPrompt": parsing.text,
}
# What the settings that keep or delete the user's data mean when they cannot be read.
_SAFE_VALUES = {
    "queryHistory": False,
    "sessionIdleDays": 0,
    "maxSessions": 0,
    "workingMaxEntries": 100_000,
    "workingHours": 100_000,
}
_VARIABLES = {f"ORGMEM_{parsing.attribute_of(name).upper()}": name for name in _SETTINGS}


class UserConfigFile:
    """The settings as they are now, parsed again only when the file or a variable changes."""

    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter
        self._stamp: object = None
        self._config = UserConfig()
        self.path = user_folder("config") / "config.yaml"

    def read(self) -> UserConfig:
        variables = {variable: value for variable in _VARIABLES if (value := os.environ.get(variable))}
        stamp = (parsing.stamp_of(self.path), variables)
        if stamp != self._stamp:
            self._config, self._stamp = _load(self.path, variables), stamp
            for problem in self._config.problems:
                self._reporter.notice(f"Ignored {problem}")
        return self._config


def _load(path: Path, variables: dict[str, str]) -> UserConfig:
    values: dict[str, Any] = {}
    problems: list[Problem] = []
    try:
        values, problems = parsing.parse_settings(path.read_bytes(), str(path), _SETTINGS, _SAFE_VALUES)
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:
        values = parsing.by_attribute(_SAFE_VALUES)
        problems = [Problem(f"cannot be read: {error.strerror}", str(path))]
    except InvalidRecordError as error:
        values, problems = parsing.by_attribute(_SAFE_VALUES), error.problems
    if values.get("state_file"):
        values["state_file"] = str(path.parent / Path(values["state_file"]).expanduser())
    for variable, value in variables.items():
        name = _VARIABLES[variable]
        try:
            values[parsing.attribute_of(name)] = _SETTINGS[name](value)
        except ValueError as error:
            problems.append(Problem(str(error), field=variable))
            if name in _SAFE_VALUES:
                values[parsing.attribute_of(name)] = _SAFE_VALUES[name]
    return UserConfig(**values, problems=tuple(problems))
