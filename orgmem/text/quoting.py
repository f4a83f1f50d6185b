"""Quoting a part of text that is no record. It is redacted before it is cut, since half a secret is not recognised."""

from __future__ import annotations

from collections.abc import Iterable


def quoted_start(text: str, length: int) -> str:
    """Return the start of a bad value in quotes, for an error message."""
    from orgmem.text.secrets.redaction import redact

    return repr(redact(text)[:length])


def redacted_lines(lines: Iterable[str]) -> list[str]:
    """Return the same number of lines, without secrets. They are judged together, as a private key spans several."""
    from orgmem.text.secrets.redaction import redact

    return redact("\n".join(lines)).split("\n")
