"""Writing a project's files outside the store, each in one step."""

from __future__ import annotations

import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from orgmem.errors import StoreError
from orgmem.git.left_out import explain_left_out, left_out_files
from orgmem.install.targets import Action
from orgmem.records.ids import random_suffix


class Edit(NamedTuple):
    """A file's content before and after; None is no file."""

    file: Path
    old: bytes | None
    new: bytes | None
    executable: bool = False

    @property
    def action(self) -> Action:
        if self.old == self.new:
            return "unchanged"
        return "created" if self.old is None else "removed" if self.new is None else "updated"

    def apply(self) -> Action:
        """Write or remove a file. A file keeps its mode, since it may hold keys."""
        if self.new is None:
            self.file.unlink(missing_ok=True)
        elif self.new != self.old:
            if self.old is None and left_out_files(self.file):
                raise StoreError(explain_left_out(self.file, self.file.parent))
            self.file.parent.mkdir(parents=True, exist_ok=True)
            draft = self.file.with_name(f".orgmem-{random_suffix()}")
            try:
                draft.touch(0o777 if self.executable else 0o666, exist_ok=False)
                draft.write_bytes(self.new)
                with suppress(FileNotFoundError):
                    draft.chmod(stat.S_IMODE(self.file.stat().st_mode))
                os.replace(draft, self.file)
            finally:
                draft.unlink(missing_ok=True)
        return self.action


def file_in(top: Path, path: str) -> Path:
    """Return the path of a file in the project.

    Raises StoreError if a link, which could lead anywhere, is on the way.
    """
    file = top / path
    if os.path.realpath(file) != str(file):
        raise StoreError(f"{path} is, or is behind, a symbolic link. orgmem does not follow links.")
    return file


def remove_with_folders(top: Path, path: str) -> Action:
    """Remove a file, and the folders that this leaves empty."""
    (top / path).unlink()
    with suppress(OSError):
        for folder in Path(path).parents[:-1]:
            (top / folder).rmdir()
    return "removed"
