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
    """Yield the top-level keys of a CI file and of the files that it includes, except orgmem's own jobs.

    A file that cannot be found in the repository yields `_UNKNOWN`, which counts as a job.
    """
    if path in seen or _OURS.fullmatch(path):
        return
    seen.add(path)
    if ".." in path.split("/"):
        yield _UNKNOWN
        return
    file = GeneratedFile(top, path)
    if not file.exists:  # the path may hold a wildcard or a variable
        yield _UNKNOWN
        return
    # The base loader takes any tag, such as !reference.
    for document in YAML(typ="base").load_all(file.text):
        if not isinstance(document, dict):
            continue
        yield from (str(key) for key in document if not re.match(r"(mr-)?orgmem-", str(key)))
        includes = document.get("include") or []
        if not isinstance(includes, list):
            includes = [includes]
        for include in includes:
            long_form = include if isinstance(include, dict) else {"local": include}
            yield from _included(top, long_form, seen)


def _included(top: Path, include: dict[str, Any], seen: set[str]) -> Iterator[str]:
    if str(include.get("template")).startswith("Workflows/"):
        yield "workflow"
    elif isinstance(path := include.get("local"), str) and ":" not in path:
        yield from _keys(top, path.lstrip("/"), seen)
    else:
        yield _UNKNOWN
