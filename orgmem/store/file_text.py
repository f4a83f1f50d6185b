"""A file's bytes as the text that is parsed."""

from __future__ import annotations

from collections.abc import Sequence

from orgmem.errors import InvalidRecordError, Problem
from orgmem.text.decoding import USUAL_ENCODINGS, Decoded, decode


def decode_file(data: bytes, path: str = "") -> str:
    """Return the text alone of `read_file_text`."""
    return read_file_text(data, path).text


def read_file_text(
    data: bytes, path: str = "", encoding: str | None = None, candidates: Sequence[str] = USUAL_ENCODINGS
) -> Decoded:
    """Return the text and its encoding. Raises InvalidRecordError if the bytes are not text.

    A YAML file also has its slips mended, so that an update can edit the text that was read.
    """
    try:
        decoded = decode(data, encoding, candidates)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        message = f"is not text in {encoding or 'a known encoding'}; save it as UTF-8"
        raise InvalidRecordError([Problem(message, path, line)]) from None
    if not path.lower().endswith((".yaml", ".yml")):
        return decoded
    from orgmem.store.yaml.reader import mend_slips

    return decoded._replace(text=mend_slips(decoded.text))
