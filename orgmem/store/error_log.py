"""Hooks must never fail what they are hooked into, so their errors go to a log that `doctor` shows."""

from __future__ import annotations

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from orgmem.records.dates import format_time, utc_now
from orgmem.store.user_folders import user_folder

_MAX_BYTES = 100_000


class LoggedError(NamedTuple):
    time: datetime
    message: str


def log_file() -> Path:
    """Return the path of the error log.

    There is one for the user, since an error may come before any store is found.
    """
    return user_folder("data") / "hook-errors.log"


def log_error(message: str) -> None:
    from orgmem.text.secrets.redaction import redact

    line = f"{format_time(utc_now())} {redact(' '.join(message[:5000].split()))[:1000]}\n"
    with suppress(OSError):
        file = log_file()
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        full = file.exists() and file.stat().st_size > _MAX_BYTES
        with file.open("w" if full else "a", encoding="utf-8", errors="replace") as log:
            log.write(line)


def last_error() -> LoggedError | None:
    try:
        time, _, message = log_file().read_text(encoding="utf-8", errors="replace").splitlines()[-1].partition(" ")
        return LoggedError(datetime.fromisoformat(time), message)
    except (OSError, IndexError, ValueError):
        return None
