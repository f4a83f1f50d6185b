"""Reading and comparing the files that git takes for binary, or that are not in UTF-8."""

from __future__ import annotations

import codecs
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from orgmem.git.repository import GitError
from orgmem.git.run import git
from orgmem.text.decoding import decode, decode_output, wide_encoding

MAX_BYTES = 20_000_000
_NOT_UTF8 = re.compile("[\udc80-\udcff]")
_CONTROL_BYTE = re.compile(rb"[\x01-\x08\x0e-\x1a\x1c-\x1f]")
_START_BYTES = 8_000  # as many as git looks at
_MOST_STRAY_NULS = 0.2  # as a share of the bytes


def is_binary(data: bytes) -> bool:
    """Tell by a file's start whether it holds no text. Git also says so of UTF-16, and of text with a stray NUL."""
    start = data[:_START_BYTES]
    if b"\0" not in start:
        return False
    wide = wide_encoding(start)
    if not wide and start.count(0) > len(start) * _MOST_STRAY_NULS:
        return True
    decoder = codecs.getincrementaldecoder(wide or "utf-8")()
    try:
        decoder.decode(start)
    except UnicodeError:
        return bool(wide or _CONTROL_BYTE.search(start))  # text in an encoding such as GBK has none
    return False


def text_in(data: bytes) -> str:
    """Return a file's text with plain line ends, or nothing for a binary file. Bad bytes become U+FFFD."""
    if is_binary(data):
        return ""
    text = decode_output(data) if wide_encoding(data) else _narrow_text(data)
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _narrow_text(data: bytes) -> str:
    """Decode the lines that are not UTF-8 together, since one line is too short to tell its encoding."""
    lines = data.decode(errors="surrogateescape").split("\n")
    foreign = [index for index, line in enumerate(lines) if _NOT_UTF8.search(line)]
    joined = "\n".join(lines[index] for index in foreign).encode(errors="surrogateescape")
    try:
        decoded = decode(joined.replace(b"\0", b" ")).text
    except UnicodeError:
        decoded = joined.decode(errors="replace")
    for index, line in zip(foreign, decoded.split("\n"), strict=False):
        lines[index] = line
    return "\n".join(lines)


def read_text(project: Path, path: str) -> str | None:
    """Return the text of a project's file, or None if it is missing, unreadable, too large or outside the project.

    A link, a folder and a binary file have no text.
    """
    file = project / path
    try:
        if not file.parent.resolve().is_relative_to(project.resolve()):
            return None
        if file.is_symlink() or file.is_dir():
            return ""
        if not file.is_file():
            return None
        with file.open("rb") as stream:
            start = stream.read(_START_BYTES)
            if is_binary(start):
                return ""
            if file.stat().st_size > MAX_BYTES:
                return None
            return text_in(start + stream.read())
    except (OSError, ValueError, RuntimeError):  # a diff may name a path with a NUL, or one through a circle of links
        return None


def compare_texts(old: str, new: str) -> str:
    """Return the hunks of a unified diff between two texts, without context. Raises GitError."""
    if not new and not old:
        return ""
    if not old:
        lines = new.removesuffix("\n").split("\n")
        return f"@@ -0,0 +1,{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines)
    options = ("--no-index", "--text", "--unified=0", "--no-color", "--no-ext-diff", "--no-textconv")
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "old").write_bytes(old.encode(errors="replace"))
        (folder / "new").write_bytes(new.encode(errors="replace"))
        result = git(folder, "diff", *options, "old", "new")
    if result.code not in (0, 1):
        raise GitError(result.error or f"git diff exited with {result.code}")
    _, mark, hunks = result.output.decode(errors="replace").partition("@@ -")
    return mark + hunks
