"""The encoding of imported files: the one that the user named, or a guess that they are told of."""

from __future__ import annotations

from orgmem.errors import InvalidQueryError, InvalidRecordError
from orgmem.reporting import Reporter
from orgmem.store.file_text import read_file_text
from orgmem.text.decoding import MORE_ENCODINGS


class Decoder:
    def __init__(self, encoding: str | None, reporter: Reporter) -> None:
        self._encoding, self._reporter = encoding, reporter
        try:
            "a".encode("utf-8" if encoding is None else encoding)
        except (LookupError, ValueError):
            raise InvalidQueryError(
                f"encoding: {encoding!r} is not a known encoding. Give a name such as utf-8, gbk, cp949 or cp1250."
            ) from None

    def text(self, data: bytes, shown: str, *, path: str = "") -> str:
        """Decode a file. `shown` names the file in a notice; `path` is as for `read_file_text`."""
        try:
            decoded = read_file_text(data, path, self._encoding, MORE_ENCODINGS)
        except InvalidRecordError as error:
            hint = ", or name its encoding with --encoding"
            problems = [
                problem._replace(message=problem.message + hint) if "UTF-8" in problem.message else problem
                for problem in error.problems
            ]
            raise InvalidRecordError(problems) from None
        if decoded.notice and not self._encoding:
            self._reporter.notice(f"{shown} {decoded.notice}. If it reads wrongly, name the right one with --encoding.")
        return decoded.text
