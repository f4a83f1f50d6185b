"""Source paths and record ids that are the same on every machine."""

from __future__ import annotations

import hashlib
import os
import re
import unicodedata
from functools import lru_cache
from pathlib import Path, PurePosixPath

from orgmem.git.config import GitConfig
from orgmem.git.work_tree import work_tree_of
from orgmem.import_export.departures import OUTSIDE
from orgmem.import_export.documents import vocabulary
from orgmem.import_export.documents.recognition import kind_named_by
from orgmem.text.lines import storable

PAGE_PREFIX, RULE_PREFIX = "doc-", "rule-"


def source_path(file: Path, project: Path) -> str:
    file = Path(os.path.realpath(file.parent), file.name)
    inside = file.is_relative_to(project)
    path = file.relative_to(project).as_posix() if inside else "/".join([OUTSIDE, *_place(file.parent), file.name])
    # macOS hands out decomposed names.
    return unicodedata.normalize("NFC", storable(path))


def page_id(path: str) -> str:
    source = PurePosixPath(path)
    name = f"{source.parent.name} {source.stem}" if vocabulary.INDEX.fullmatch(source.stem) else source.stem
    return _id(PAGE_PREFIX, name, path)


def rule_id(path: str, words: str, repeat: int = 0) -> str:
    return _id(RULE_PREFIX, " ".join(words.split()[:6]), f"{path}\n{words}\n{repeat}")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:10]


def _id(prefix: str, name: str, identity: str) -> str:
    slug = "-".join(re.findall(r"[^\W_]+", name.casefold())).encode()[:48].decode(errors="ignore").strip("-")
    return prefix + "-".join(filter(None, [slug, digest(identity)]))


def _place(folder: Path) -> list[str]:
    """Return the part of a folder's path that describes the documents and not the machine."""
    home = Path(os.path.realpath(os.path.expanduser("~")))
    top = work_tree_of(folder)
    if top and not home.is_relative_to(top):
        return [_repository_name(top), *folder.relative_to(top).parts]
    near = [above for above in (folder, *folder.parents)[:4] if not home.is_relative_to(above)]
    start = next((above for above in near if above.name == "docs"), None)
    start = start or next((above for above in reversed(near) if kind_named_by(above.name)), folder)
    return list(folder.relative_to(start.parent).parts) if near else []


@lru_cache(maxsize=16)
def _repository_name(top: Path) -> str:
    """Return a repository's name, from its remote. People name their clones as they like."""
    origin = GitConfig(top).get("remote.origin.url")
    return re.split(r"[/:\\]", origin.rstrip("/"))[-1].removesuffix(".git") or top.name
