"""Bytes to text, however they were saved."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

_UNICODE = ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
# Each further candidate costs right answers for these on short texts.
USUAL_ENCODINGS = (*_UNICODE, "gb18030", "big5", "cp1252")

# For the files that people import, whose guess they are told of.
MORE_ENCODINGS = (*USUAL_ENCODINGS, "cp1250", "cp1251", "cp932", "cp949")

_START = 4_000
_WORD_OUTSIDE_ASCII = re.compile(rb"(?<![!-\xff])[!-~]*+[\x80-\xff][!-\xff]*")
_BIG5_EURO = b"\xa3\xe1"  # Windows added it, and chardet would rule Big5 out for it


class Decoded(NamedTuple):
    text: str
    encoding: str

    @property
    def notice(self) -> str:
        """What to say of the source if the encoding is not Unicode, and so only a guess; else nothing."""
        return "" if self.encoding.startswith("utf") else f"was read in the encoding {self.encoding}, which is a guess"


def decode(data: bytes, encoding: str | None = None, candidates: Sequence[str] = USUAL_ENCODINGS) -> Decoded:
    """Return the text without its byte order mark. Raises UnicodeError if the bytes do not fit the encoding."""
    encoding = encoding or encoding_of(data, candidates)
    return Decoded(data.decode(encoding).lstrip("\ufeff"), encoding)


def decode_lines(data: bytes) -> str:
    """Decode a log or a diff, whose lines need not share an encoding. What cannot be read becomes U+FFFD."""
    with suppress(UnicodeDecodeError):
        return data.decode()
    return "\n".join(line.decode(encoding_of(line), "replace") for line in data.split(b"\n"))


def decode_output(data: bytes) -> str:
    """Decode the whole of a program's output, which PowerShell's `>` saves as UTF-16."""
    wide = wide_encoding(data)
    text = data.decode(wide, "replace") if wide else decode_lines(data)
    return text.lstrip("\ufeff")


def wide_encoding(start: bytes) -> str | None:
    """Return the UTF-16 or UTF-32 codec of a stream that begins with these bytes, if it is in one."""
    encoding = encoding_of(start[:_START]) if _may_be_wide(start) else ""
    return encoding if encoding.startswith(("utf-16", "utf-32")) else None


def encoding_of(data: bytes, candidates: Sequence[str] = USUAL_ENCODINGS) -> str:
    """Return Python's name for the likeliest of the candidates. UTF-8, the usual case, does not load the detector."""
    if _may_be_wide(data):
        return _detect(data[:_START].replace(b"\x1b", b" "), tuple(candidates))
    with suppress(UnicodeDecodeError):
        data.decode()
        return "utf-8"
    # A page of English would outvote one Chinese phrase.
    words = b" ".join(_WORD_OUTSIDE_ASCII.findall(data))
    if not re.search(rb"[\x80-\xff]{2}", words):
        # Lone accents, as in Ångström, would pair up with the next letter as Chinese.
        candidates = [name for name in candidates if name.startswith("cp125")]
    return _detect(words.replace(_BIG5_EURO, b""), tuple(candidates))


def _may_be_wide(data: bytes) -> bool:
    return data.startswith((b"\xff\xfe", b"\xfe\xff")) or data[:400].count(0) > len(data[:400]) / 8


@lru_cache(maxsize=256)  # a log repeats itself
def _detect(sample: bytes, candidates: tuple[str, ...]) -> str:
    if not sample:
        return "utf-8"  # chardet would warn on stderr
    import chardet

    found = chardet.detect(sample, include_encodings=candidates, compat_names=False)["encoding"]
    return "cp950" if found == "big5hkscs" else found or "utf-8"  # Big5 as Windows writes it
