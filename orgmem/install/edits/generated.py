"""A file that orgmem writes outside the store. Its header tells whether a person has changed it since."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from orgmem.errors import ConflictError
from orgmem.install.edits.files import Edit, file_in, remove_with_folders
from orgmem.install.targets import Action
from orgmem.store.files import read_bounded, version_of

_HEADER = "# Written by `orgmem install`, which leaves this file alone once you edit it. Checksum: "
_OPTIONS = "# Options: "
_MAX_BYTES = 5_000_000


class GeneratedFile:
    def __init__(self, top: Path, path: str) -> None:
        self.path, self._top, self._file = path, top, file_in(top, path)
        self.exists = self._file.exists()
        data = read_bounded(self._file, path, _MAX_BYTES) if self.exists else b""
        self.text = data.decode("utf-8", "replace").replace("\r\n", "\n")  # git may check it out with either line end

    @property
    def edited(self) -> bool:
        """True too of a file that orgmem never wrote."""
        return self.exists and self.text != _signed(self.text.partition("\n")[2])

    @property
    def options(self) -> dict[str, str]:
        """Those it was written with, so that repeating the install need not repeat them."""
        with suppress(ValueError, RecursionError):
            line = re.search(f"^{_OPTIONS}({{.*}})$", self.text, re.MULTILINE)
            if line:
                return {name: value for name, value in json.loads(line[1]).items() if isinstance(value, str)}
        return {}

    def write(self, body: str, options: Mapping[str, str] | None = None, *, force: bool = False) -> Action:
        text = _signed(f"{_OPTIONS}{json.dumps(options)}\n{body}" if options else body)
        if text == self.text:
            return "unchanged"
        self._protect("replace", force)
        return Edit(self._file, self.text.encode() if self.exists else None, text.encode()).apply()

    def remove(self, *, force: bool = False) -> dict[str, Action]:
        if not self.exists:
            return {}
        self._protect("remove", force)
        return {self.path: remove_with_folders(self._top, self.path)}

    def _protect(self, verb: str, force: bool) -> None:
        if self.edited and not force:
            raise ConflictError(f"{self.path} has changes that orgmem did not make. Add --force to {verb} it anyway.")


def _signed(body: str) -> str:
    return f"{_HEADER}{version_of(body.encode())}\n{body}"
