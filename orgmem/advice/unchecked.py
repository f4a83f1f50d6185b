"""What advice could not check. A gate fails on it."""

from __future__ import annotations

import mimetypes
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from orgmem.git.file_text import MAX_BYTES, read_text
from orgmem.records.plain import plain

if TYPE_CHECKING:
    from orgmem.git.diffs import FileDiff

Check = Literal["guards", "undoes"]

_MEDIA = ("image/", "audio/", "video/", "font/", "application/pdf", "application/zip")


class Unchecked(NamedTuple):
    """Something that one `check` could not cover: a guard, a file, a store, the history or the whole change."""

    check: Check
    what: str
    reason: str

    def __str__(self) -> str:
        purpose = "guards" if self.check == "guards" else "undone fixes"
        return f"Not checked for {purpose}: {self.what}: {self.reason}."

    def to_dict(self) -> dict[str, Any]:
        return plain(self)


def unread_files(project: Path, files: Mapping[str, FileDiff]) -> dict[str, str]:
    """Return, by path, why a diff does not show all the lines that it changes. A binary file has no lines."""
    reasons = {}
    for path, file in files.items():
        if file.is_cut:
            reasons[path] = "the diff ends in the middle of its lines; make the diff again"
        elif file.is_binary and not file.is_deleted:
            text = read_text(project, path)
            if text:
                reasons[path] = "the diff hides its text as binary; use --base or --diff, which read the file"
            elif text is None and not _is_media(path):
                reasons[path] = f"it is missing, unreadable or larger than {MAX_BYTES // 1_000_000} MB"
    return reasons


def _is_media(path: str) -> bool:
    media_type, _ = mimetypes.guess_type(path)
    return media_type is not None and media_type.startswith(_MEDIA) and not media_type.endswith("xml")
