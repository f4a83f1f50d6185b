"""The project's files that a page mentions."""

from __future__ import annotations

import posixpath
import re
from functools import cached_property
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from orgmem.git.repository import Repository
from orgmem.import_export.departures import OUTSIDE
from orgmem.import_export.documents.page import Page
from orgmem.records.globs import concerns

_URL = re.compile(r"\b[a-z]{2,10}://\S+")
_WORD = re.compile(r"[\w./*@+~$-]+", re.ASCII)
_IN_BACKTICKS = re.compile(r"`([^`\s]+)`")
_LIKE_A_PATH = re.compile(r"\w/|\.[A-Za-z]\w*$|^(?:Docker|Make|Jenkins|Just)file$")
_NOT_CODE = (".md", ".markdown", ".mdx", ".rst", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".pdf")
# Folders that sort a project's files by role, and so say nothing of a subject.
_LAYOUT = re.compile(
    r"(?:(?:src|sources?|libs?|apps?|pkg|packages|internal|cmd|crates|tests?|spec|docs?|main|java|kotlin|python)(?:/|$))+"
)
_MANY_FILES = 15


class Stated(str):
    """A glob from a page's front matter. It holds whether or not a file matches it yet."""


class Mentioned(str):
    """A path in a page's text. It counts only if it singles out a part of the project."""


def mentioned_paths(page: Page) -> list[str]:
    """Return each path that the page may mean, read from the project's top and from the page's own folder."""
    if page.scope:
        return list(map(Stated, page.scope))
    folder, found = str(page.path.parent), []
    for block in page.blocks:
        text = _URL.sub(" ", block.text)
        words = [word.rstrip(".") for word in (*_IN_BACKTICKS.findall(text), *_WORD.findall(text))]
        for word in words:
            if len(word) < 300 and _LIKE_A_PATH.search(word) and not word.startswith(("/", "*")):
                found += [word, f"{folder}/{word}"]
        links = (unquote(link.partition("#")[0]) for link in block.links if ":" not in link)
        found += [posixpath.join(folder, link).lstrip("/") for link in links if link]
    paths = dict.fromkeys(map(posixpath.normpath, found))
    code = [path for path in paths if not path.startswith(("..", OUTSIDE)) and not path.lower().endswith(_NOT_CODE)]
    return [Mentioned(path) for path in code if not _is_layout(path)]


def _is_layout(path: str) -> bool:
    """Tell whether a path only names the project's layout.

    `src` and `src/**/*.py` are, while `src/**/models.py` is not.
    """
    return bool(_LAYOUT.fullmatch(re.sub(r"(?:/\*+(?:\.[\w{},]+)?)+$", "", path)))


class ProjectFiles:
    def __init__(self, project: Path) -> None:
        self._project = project

    def has(self, path: str) -> bool:
        if isinstance(path, Stated):
            return True
        top = path.partition("/")[0]
        is_glob = "*" in path or "{" in path
        if (top if is_glob else path) not in self._names:
            return False
        if not is_glob and (path not in self._folders or not isinstance(path, Mentioned)):
            return True
        near = [name for name in self._files if name.startswith(top)]
        matched = sum(concerns(path, name) for name in near)
        # The one package under `src`, or a quarter of the project, says as little as `src` does.
        most = matched * 4 > len(self._files) or (_is_layout(top) and matched > len(near) * 0.8)
        return matched > 0 and not (isinstance(path, Mentioned) and matched >= _MANY_FILES and most)

    @cached_property
    def _names(self) -> set[str]:
        return {*self._files, *self._folders}

    @cached_property
    def _folders(self) -> set[str]:
        folders = {posixpath.dirname(name) for name in self._files}
        return {*folders, *(str(above) for name in folders for above in PurePosixPath(name).parents)} - {"", "."}

    @cached_property
    def _files(self) -> list[str]:
        """What git ignores is left out, as it differs from one checkout to the next."""
        repository = Repository(self._project)
        if repository.in_git:
            listed = repository.files()
        else:
            listed = [file.relative_to(self._project).as_posix() for file in self._project.rglob("*")]
        return [name for name in listed if not name.startswith(".claude/memory/")]
