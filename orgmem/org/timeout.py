"""Waiting a short while for work that may hang."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from orgmem.org.errors import OrgUnavailableError

_T = TypeVar("_T")


def within(seconds: float, work: Callable[[], _T]) -> _T:
    """Run a call with a time limit.

    The driver's own timeouts cover neither a name lookup nor a server that falls silent, hence a thread.
    """
    outcome: Future[_T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        return outcome.result(seconds)
    except TimeoutError:
        raise OrgUnavailableError(f"The database did not answer within {seconds:g} seconds.") from None
