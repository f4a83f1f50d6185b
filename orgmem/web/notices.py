"""What the library says while it answers a request, which the client gets in a header."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from orgmem import Reporter

HEADER = "Orgmem-Notices"
_LONGEST_NOTICE = 300
_LONGEST_HEADER = 2_000  # proxies refuse a reply whose head is over 4 kB
_told: ContextVar[list[str]] = ContextVar("notices")


class Notices(Reporter):
    """Passes everything on to the server's own reporter, and keeps notices for the request that caused them."""

    def __init__(self, own: Reporter) -> None:
        self._own, self._last = own, ""

    def notice(self, message: str) -> None:
        if message != self._last:  # some come with every search
            self._own.notice(message)
        self._last = message
        _told.get([]).append(message)

    def progress(self, task: str, done: int, total: int) -> None:
        self._own.progress(task, done, total)


@contextmanager
def kept_in(notices: list[str]) -> Iterator[None]:
    token = _told.set(notices)
    try:
        yield
    finally:
        _told.reset(token)


def as_headers(notices: Sequence[str]) -> dict[str, str]:
    """Return a JSON array in ASCII.

    The last ones are kept, since those about a write follow those about broken files.
    """
    kept = [notice[:_LONGEST_NOTICE] for notice in dict.fromkeys(notices)][-20:]
    while len(json.dumps(kept)) > _LONGEST_HEADER and len(kept) > 1:
        del kept[0]
    text = json.dumps(kept)
    return {HEADER: text} if kept else {}
