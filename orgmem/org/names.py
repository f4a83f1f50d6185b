"""What a repository is called in the organisation."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path

from orgmem.errors import InvalidQueryError, StoreError
from orgmem.git.config import GitConfig
from orgmem.git.work_tree import work_tree_of

_SETTING = "orgmem.{}.name"
_NAME = re.compile(r"\w[\w./~+-]{0,199}")
# The path of `scheme://user:token@host/path` or of `user@host:path`. A remote that is a folder names nothing.
_REMOTE = re.compile(r"(?:(?!file:)[a-z][a-z0-9+]*://[^/]+/|[^/\\:]{2,}:(?!//))(?P<path>[^?#@]+)")


def checked(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise InvalidQueryError(
            f"{name[:60]!r} cannot name a repository. Use up to 200 letters, digits and . / ~ + - _, as in acme/shop."
        )
    return name


def name_of(project: Path) -> str:
    """Return the name last given, else the remote's path and the project's folder within it.

    Empty if there is neither.
    """
    config = GitConfig(project)
    given = config.get(_setting(project), local=True)
    if given:
        return given
    remotes = config.remotes()
    match = _REMOTE.fullmatch(remotes.get("origin" if "origin" in remotes else min(remotes, default=""), ""))
    if not match:
        return ""
    # Hosts ignore the case of these paths, so two clones may spell one differently.
    return f"{match['path'].strip('/').removesuffix('.git').lower()}/{_folder(project)}".removesuffix("/.")


def remember(project: Path, name: str) -> None:
    with suppress(StoreError):  # outside git there is nowhere to keep it
        GitConfig(project).set(_setting(project), name)


def _setting(project: Path) -> str:
    folder = _folder(project)
    return "orgmem.name" if folder == "." else _SETTING.format(folder)


def _folder(project: Path) -> str:
    return project.relative_to(work_tree_of(project) or project).as_posix()
