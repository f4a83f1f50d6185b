"""What a repository already holds that the memory can start from."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from orgmem.git.repository import Repository
from orgmem.import_export.documents.recognition import is_rule_file, kind_named_by
from orgmem.import_export.exclusions import is_foreign_file, is_foreign_folder
from orgmem.install.toolchains import guess_toolchain
from orgmem.reporting import count

_NOUNS = {"decision": "decision record", "failure": "postmortem", "procedure": "runbook"}
_MAX_NAMED = 3


class Found(NamedTuple):
    """`kind` is `fixes`, `decision`, `failure`, `procedure`, `rules` or `tests`, and `next` the command for it."""

    kind: str
    number: int
    summary: str
    next: str


def survey(project: Path, fixes: Mapping[str, int]) -> Iterator[Found]:
    total = fixes["fixes"] + fixes["reverts"]
    if total:
        summary = f"{count(fixes['fixes'], 'fix', 'fixes')} and {count(fixes['reverts'], 'revert')} in git's history"
        yield Found("fixes", total, summary, "orgmem query QUESTION, orgmem why FILE:LINE, or orgmem advise")
    pages = [PurePosixPath(path) for path in Repository(project).files() if path.endswith((".md", ".rst"))]
    pages = [page for page in pages if not is_foreign_file(page) and not any(map(is_foreign_folder, page.parent.parts))]
    for kind, noun in _NOUNS.items():
        folders = Counter(folder for page in pages if (folder := _folder_of(page, kind)))
        if folders:
            yield Found(kind, folders.total(), count(folders.total(), noun), _importing([*folders]))
    rules = [str(page) for page in pages if is_rule_file(page) and "memory" not in page.parent.parts]
    if rules:
        yield Found("rules", len(rules), count(len(rules), "agent instruction file"), _importing(rules))
    command = guess_toolchain(project).command
    if command:
        yield Found("tests", 1, "A test command", f"orgmem capture -- {command}")


def _folder_of(page: PurePosixPath, kind: str) -> str:
    named = (str(folder) for folder in reversed(page.parents) if kind_named_by(folder.name) == kind)
    return "" if page.stem.casefold() in ("readme", "index") or "template" in page.stem else next(named, "")


def _importing(paths: list[str]) -> str:
    more = " …" if len(paths) > _MAX_NAMED else ""
    return f"orgmem import {shlex.join(paths[:_MAX_NAMED])}{more}"
