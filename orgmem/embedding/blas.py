"""Keeping NumPy's matrix products to one thread.

Their threads wait for each other by spinning. On a busy machine, such as one running a build, each of a query's
hundred small products then waits for the scheduler, and 20 ms becomes seconds. Whole batches on threads of our own
have no such waits.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

# The limit belongs to the process, so one caller must not lift it while another counts on it.
_lock = threading.RLock()


@contextmanager
def single_threaded() -> Iterator[int]:
    """Limit the products to one thread, and yield how many they had, which the caller may use in their place."""
    with _lock, _controller().limit(limits=1, user_api="blas") as limits:
        yield limits.get_original_num_threads()["blas"] or 1


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
