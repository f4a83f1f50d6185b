"""What a folder holds that is not the team's knowledge."""

from __future__ import annotations

import os
import re
import unicodedata
from pathlib import Path, PurePath, PurePosixPath

from orgmem.git.repository import Repository

_DEPENDENCIES = ("node_modules", "__pycache__", "site-packages", "bower_components")
_HIDDEN_BUT_WALKED = (".claude", ".cursor", ".github")
_FORMS = re.compile(r"(?:issue|pull_request|merge_request|discussion)_templates?", re.IGNORECASE)
# Only in capitals may more follow: `license-server.md` is a page like any other.
_LICENCE = re.compile(
    r"(?i:(?:un|mit[-_])?licen[cs]e|copying|third[-_]?party[-_](?:licen[cs]es|notices))(?:\..*)?"
    r"|(?:LICEN[CS]ES?|NOTICE|COPYRIGHT)(?:[-_.].*)?"
)


def is_foreign_folder(name: str) -> bool:
    hidden = name.startswith(".") and name not in _HIDDEN_BUT_WALKED
    return hidden or name in _DEPENDENCIES or name == "LICENSES" or bool(_FORMS.fullmatch(name))


def is_foreign_file(path: PurePath) -> bool:
    """Tell whether a file is none to import: licences, forms, personal files, another store's indexes and settings, and
    what editors leave behind.
    """
    settings = path.name == "instinct-config.yaml" or path.parts[-2:] == ("memory", "config.yaml")
    if settings or path.name == "index.json" or path.name.startswith((".", "~$")):
        return True
    personal = path.stem.casefold() in ("claude.local", "agents.local", "settings.local")
    return personal or bool(_LICENCE.fullmatch(path.stem) or _FORMS.fullmatch(path.stem))


def is_ignored(path: Path) -> bool:
    """Tell whether a path is ignored by the repository that holds it.

    A tracked file is not, nor is the top of a work tree.
    """
    real = Path(os.path.realpath(path))
    return not os.path.lexists(real / ".git") and bool(Repository(real.parent).ignored([f"./{real.name}"]))


class Listed:
    """What git tracks or would add under a folder."""

    def __init__(self, folder: Path, names: list[str]) -> None:
        self._folder = folder
        files = {PurePosixPath(unicodedata.normalize("NFC", name)) for name in names}
        self._paths = files | {parent for file in files for parent in file.parents}

    def __contains__(self, path: Path) -> bool:
        name = path.relative_to(self._folder).as_posix()
        return PurePosixPath(unicodedata.normalize("NFC", name)) in self._paths
