"""What a project's own `.gitlab-ci.yml` holds, with the files that it includes from the repository."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from orgmem.errors import OrgmemError
from orgmem.install.edits.generated import GeneratedFile

_KEYWORDS = {"default", "include", "spec", "stages", "variables", "workflow"}
_OLD_DEFAULTS = {"after_script", "before_script", "cache", "image", "services"}
_OURS = re.compile(r"\.gitlab/orgmem[\w-]*\.gitlab-ci\.yml")
_UNKNOWN = "a job that cannot be seen from here"


def leaves_requests_to_us(top: Path) -> bool:
    """Tell whether the project has `workflow` rules and, for certain, no job of its own."""
    try:
        keys = set(_keys(top, ".gitlab-ci.yml", set()))
    except (OrgmemError, OSError, YAMLError, RecursionError):
        return False
    return "workflow" in keys and all(key.startswith(".") for key in keys - _KEYWORDS - _OLD_DEFAULTS)


def _keys(top: Path, path: str, seen: set[str]) -> Iterator[str]:
    if path in seen or _OURS.fullmatch(path):
        return
    seen.add(path)
    if ".." in path.split("/") or not (file := GeneratedFile(top, path)).exists:  # a wildcard, or a variable
        yield _UNKNOWN
        return
    # The base loader takes any tag, such as !reference.
    for document in YAML(typ="base").load_all(file.text):
        if isinstance(document, dict):
            yield from (str(key) for key in document if not re.match(r"(mr-)?orgmem-", str(key)))
            included = document.get("include") or []
            for one in included if isinstance(included, list) else [included]:
                yield from _included(top, one if isinstance(one, dict) else {"local": one}, seen)


def _included(top: Path, include: dict[str, Any], seen: set[str]) -> Iterator[str]:
    if str(include.get("template")).startswith("Workflows/"):
        yield "workflow"
    elif isinstance(path := include.get("local"), str) and ":" not in path:
        yield from _keys(top, path.lstrip("/"), seen)
    else:
        yield _UNKNOWN
