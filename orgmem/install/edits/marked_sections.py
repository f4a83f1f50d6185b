"""A marked section in a file that someone else owns. Taking it out gives back the file's bytes exactly."""

from __future__ import annotations

import os
import re
from pathlib import Path

from orgmem.errors import ConflictError
from orgmem.install.edits.files import Edit

# The opening line remembers what else had to be added, since the file may be committed and removed in another clone.
_NEW_FILE, _NEW_LINE_BREAK = b" (new file)", b" (new line)"


def content_of(file: Path) -> bytes | None:
    """Return a regular file's bytes. A link is not followed."""
    return file.read_bytes() if file.is_file() and not file.is_symlink() else None


class Section:
    """`preamble` starts a file that does not exist yet."""

    def __init__(self, name: str, body: str, preamble: bytes = b"") -> None:
        self._begin, self._end = f"# >>> {name} >>>".encode(), f"# <<< {name} <<<".encode()
        self._body, self._preamble = os.fsencode(body), preamble

    def is_in(self, file: Path) -> bool:
        return self._begin in (content_of(file) or b"")

    def put(self, file: Path, *, after: re.Pattern[bytes] | None = None) -> Edit:
        """Bring the section up to date, or add it: `after` an opening that may be empty, else at the end."""
        old = content_of(file)
        content = self._preamble if old is None else old
        newline = b"\r\n" if content.partition(b"\n")[0].endswith(b"\r") else b"\n"
        found = self._find(file, content)
        if found:
            head, remark, tail = content[: found.start()], found[1], content[found.end() :]
        else:
            opening = after.match(content) if after else None
            offset = opening.end() if opening else len(content)
            head, remark, tail = content[:offset], _NEW_FILE if old is None else b"", content[offset:]
            if head and not head.endswith(b"\n"):
                head, remark = head + newline, _NEW_LINE_BREAK
        section = b"\n".join([self._begin + remark, self._body, self._end, b""]).replace(b"\n", newline)
        return Edit(file, old, head + section + tail, executable=bool(self._preamble))

    def take_out(self, file: Path) -> Edit | None:
        old = content_of(file) or b""
        found = self._find(file, old)
        if not found:
            return None
        head, tail = old[: found.start()], old[found.end() :]
        if found[1] == _NEW_LINE_BREAK and not tail:
            head = head.removesuffix(b"\r\n" if found[0].endswith(b"\r\n") else b"\n")
        ours_alone = found[1] == _NEW_FILE and (head + tail).strip() == self._preamble.strip()
        return Edit(file, old, None if ours_alone else head + tail)

    def _find(self, file: Path, content: bytes) -> re.Match[bytes] | None:
        pattern = rb"(?ms)^%b([^\r\n]*).*?^%b[^\n]*\n?" % (re.escape(self._begin), re.escape(self._end))
        found = re.search(pattern, content)
        if not found and (self._begin in content or self._end in content):
            raise ConflictError(
                f"{file} has only one of the lines `{self._begin.decode()}` and `{self._end.decode()}`. "
                "Put the other back, or delete the section by hand."
            )
        return found
