"""Record ids: `ep-20260218-003-k7fq2`, or any safe name that a person chose."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from datetime import UTC, datetime

from orgmem.records.kinds import Kind
from orgmem.text.quoting import quoted_start

# Crockford's base 32: no i, l, o or u to misread.
_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
_SAFE = re.compile(r"\w[\w.-]*(?<!\.)")
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_DATED = re.compile(r"(?:ep|kn|pr)-(\d{4})(\d\d)(\d\d)(?:-|$)")
_MAX_BYTES = 150


def check_id(id: str) -> str:
    """Return `id` if it can be a file name on every system. Raises ValueError."""
    if not _SAFE.fullmatch(id) or _RESERVED_ON_WINDOWS.match(id) or len(id.encode()) > _MAX_BYTES:
        raise ValueError(
            f"{quoted_start(id, 60)} cannot be an id, which is also a file name: "
            f"use letters, digits, '-', '_' and '.', at most {_MAX_BYTES} bytes"
        )
    return id


def random_suffix(length: int = 5) -> str:
    return "".join(_ALPHABET[byte % 32] for byte in os.urandom(length))


def random_part(id: str) -> str:
    """Return `k7fq2` of `ep-20260218-003-k7fq2`; empty for an id that has none."""
    return id.rpartition("-")[2] if _DATED.match(id) and id.count("-") == 3 else ""


def day_prefix(kind: Kind, day: datetime) -> str:
    return f"{kind.prefix}-{day:%Y%m%d}-"


def highest_counter(prefix: str, ids: Iterable[str]) -> int:
    counters = (id.removeprefix(prefix).partition("-")[0] for id in ids if id.startswith(prefix))
    return max((int(counter) for counter in counters if counter.isascii() and counter.isdigit()), default=0)


def make_id(prefix: str, counter: int, *, sequential: bool) -> str:
    """Return a new id. A counter alone collides between branches and parallel CI jobs, hence the random suffix."""
    return f"{prefix}{counter:03d}" + ("" if sequential else f"-{random_suffix()}")


def date_in_id(id: str) -> datetime | None:
    match = _DATED.match(id)
    if match:
        try:
            return datetime(int(match[1]), int(match[2]), int(match[3]), tzinfo=UTC)
        except ValueError:
            return None
    return None
