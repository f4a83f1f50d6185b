"""Making text fit: short enough, safe to show, and safe to store."""

import re
from typing import Literal

SENTENCE_END = r"(?<!\be\.g)(?<!\bi\.e)(?<!\d)[.!?](?=\s)|[。！？]|\n"
_CONTROLS = r"\x1b\[[\d;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]"


def shorten(text: str, length: int, *, at: Literal["character", "word", "sentence"] = "character") -> str:
    """Return at most `length` characters, cut at such a boundary if one is near enough.

    An ellipsis marks a broken sentence.

    Text that is not yet redacted must be cut at a word, because half a secret is no longer recognised as one.
    """
    if len(text) <= length:
        return text
    if at == "sentence" and (ends := list(re.compile(SENTENCE_END).finditer(text, length // 3, length))):
        return text[: ends[-1].end()].rstrip()
    earliest = {"character": length, "word": length // 3, "sentence": length * 3 // 4}[at]
    space = text.rfind(" ", earliest, length)
    return text[: space if space > 0 else length - 1].rstrip() + "…"


def one_line(text: str, length: int = 220) -> str:
    return shorten(" ".join(text[: 20 * length].split()), length)


def printable(line: str, *, mark: str = "") -> str:
    """Return the text for showing: odd spaces become plain ones, and whatever else cannot be seen becomes `mark`.

    Tabs stay.
    """
    if line.isprintable():
        return line
    return "".join(char if char.isprintable() or char == "\t" else " " if char.isspace() else mark for char in line)


def visible(text: str) -> str:
    """Return one line, with nothing hidden in it."""
    return printable(" ".join(text.split()), mark="\ufffd")


def without_controls(text: str) -> str:
    """Return the text for keeping: no colours or control codes, but the joiners and wide spaces that
    some scripts need.
    """
    return re.sub(_CONTROLS, "", re.sub(r"\r\n?", "\n", text)).strip()


def storable(text: str, *, escape: bool = False) -> str:
    """Return text that can be stored.

    No file, database or wire takes half a surrogate pair. It becomes `?`, or with `escape` what JSON writes.
    """
    return text.encode(errors="backslashreplace" if escape else "replace").decode()
