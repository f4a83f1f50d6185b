"""Reading and changing `config.yaml` for a front end. A change touches only its own line."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from orgmem.config.parsing import attribute_of, parse_settings
from orgmem.config.team import CONFIG_NAMES, HUB_NAME, NO_MODEL, SETTINGS, Config, ConfigFile
from orgmem.errors import ConflictError, InvalidRecordError, Problem, did_you_mean
from orgmem.records.kinds import fold
from orgmem.records.plain import plain
from orgmem.store.file_text import decode_file
from orgmem.store.files import Store, version_of
from orgmem.text.secrets.redaction import redact

_PATH = re.compile(r"(\.{0,2}|~\w*|[A-Za-z]:)[/\\]")
_LINE = re.compile(r"""(?P<key>["']?[\w -]+["']?) *:.*?(?P<comment>[ \t]+#.*)?""")


class Settings(NamedTuple):
    """The team's settings by their names in the file. `version` changes whenever the file does."""

    values: dict[str, Any]
    defaults: dict[str, Any]
    version: str

    def to_dict(self) -> dict[str, Any]:
        return plain(self)


def read_settings(store: Store, config: ConfigFile) -> Settings:
    version = _version(_contents(store))
    return Settings(_by_name(config.read()), _by_name(Config()), version)


def settings_problems(store: Store, config: ConfigFile) -> list[Problem]:
    now = config.read(quiet=True)
    fault = _model_fault(store, now.model)
    return [*now.problems, *([Problem(fault, store.shown(CONFIG_NAMES[0]), field="model")] if fault else [])]


def update_settings(store: Store, config: ConfigFile, changes: Mapping[str, Any], version: str | None) -> Settings:
    checked = dict(_checked(name, value) for name, value in changes.items())
    fault = _model_fault(store, checked.get("model"), is_new=True)
    if fault:
        raise InvalidRecordError([Problem(fault, field="model")])
    with store.locked():
        contents = _contents(store)
        if version and version != _version(contents):
            raise ConflictError(
                "The settings have changed since they were read. Read them again and repeat the change."
            )
        name, values = _file_in_use(store, contents)
        shown = store.shown(name)
        before = decode_file(contents[name], shown)
        after = _with_settings(before, checked)
        wanted = values | {attribute_of(setting): value for setting, value in checked.items()}
        with suppress(InvalidRecordError):
            if _values(after.encode(), shown) == {key: value for key, value in wanted.items() if value is not None}:
                if after != before:
                    store.replace(name, after)
                return read_settings(store, config)
    raise InvalidRecordError([Problem("is not laid out as one `name: value` a line, so change it by hand", shown)])


def _checked(given: str, value: object) -> tuple[str, Any]:
    name = next((name for name in SETTINGS if fold(name) == fold(given)), None)
    if not name:
        raise InvalidRecordError([Problem(f"unknown setting{did_you_mean(given, SETTINGS)}", field=given)])
    try:
        checked = None if value is None else SETTINGS[name](value)
        if isinstance(checked, str) and not (
            0 < len(checked) <= 500 and checked.isprintable() and redact(checked) == checked
        ):
            raise ValueError("expected one line of up to 500 characters, with no secret in it")
    except ValueError as error:
        raise InvalidRecordError([Problem(str(error), field=name)]) from None
    return name, checked


def _model_fault(store: Store, name: str | None, *, is_new: bool = False) -> str:
    """Return what is wrong with a model's name. What is spelled as a path may be a folder on other machines only."""
    if not name or name.lower() in NO_MODEL or _PATH.match(name) or os.path.isdir(store.project / name):
        return ""
    # Without an owner, any word would pass for a model's name.
    if HUB_NAME.fullmatch(name) and ("/" in name or not is_new):
        return ""
    return f"expected a Hugging Face name such as owner/model, a folder such as ./model, or `none`, found {name!r}"


def _file_in_use(store: Store, contents: Mapping[str, bytes]) -> tuple[str, dict[str, Any]]:
    """Return the first that sets anything, and what it sets."""
    for name, content in contents.items():
        values = _values(content, store.shown(name))
        if values:
            return name, values
    return CONFIG_NAMES[0], {}


def _with_settings(text: str, settings: Mapping[str, Any]) -> str:
    lines = text.splitlines()
    for name, value in settings.items():
        lines = _with_setting(lines, name, value)
    return "".join(line + ("\r\n" if "\r\n" in text else "\n") for line in lines)


def _with_setting(lines: list[str], name: str, value: object) -> list[str]:
    """Return the lines with a setting changed or added, or removed if `value` is None. A comment beside it stays."""
    needs_quotes = isinstance(value, str) and not re.fullmatch(r"[A-Za-z][\w./-]*", value)
    written_value = json.dumps(value, ensure_ascii=False) if needs_quotes else value
    new_line = f"{name}: {written_value}"
    for number, line in enumerate(lines):
        setting = _LINE.fullmatch(line)
        if not setting or fold(setting["key"].strip("\"' ")) != fold(name):
            continue
        comment = setting["comment"] or ""
        if value is not None:
            replacement = [new_line + comment]
        elif comment:
            replacement = [comment.lstrip()]
        else:
            replacement = []
        return [*lines[:number], *replacement, *lines[number + 1 :]]
    if value is None:
        return lines
    # A new setting goes below the comment that explains it, where there is one.
    for number, line in enumerate(lines):
        if line.startswith(f"# {name}:"):
            return [*lines[: number + 1], new_line, *lines[number + 1 :]]
    return [*lines, new_line]


def _by_name(config: Config) -> dict[str, Any]:
    return {name: getattr(config, attribute_of(name)) for name in SETTINGS}


def _values(data: bytes, shown: str) -> dict[str, Any]:
    return parse_settings(data, shown, SETTINGS, safe={})[0]


def _contents(store: Store) -> dict[str, bytes]:
    contents = dict.fromkeys(CONFIG_NAMES, b"")
    for name in CONFIG_NAMES:
        with suppress(FileNotFoundError):
            contents[name] = store.read(name)
    return contents


def _version(contents: Mapping[str, bytes]) -> str:
    return version_of(b"\0".join(contents.values()))
