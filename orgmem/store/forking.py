"""Work on a second core, in a child that is gone before the call returns. A thread would wait for the GIL."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable

allowed = False
"""Set by the command. A program that imports us may hold things that a fork would harm."""


def is_possible() -> bool:
    """Tell whether a fork is safe and useful.

    That is only on Linux: Windows cannot fork, and the system libraries of macOS do not survive it.
    """
    if not allowed or sys.platform != "linux":
        return False
    try:
        return len(os.sched_getaffinity(0)) > 1 and len(os.listdir("/proc/self/task")) == 1
    except OSError:
        return False


def in_child(work: Callable[[], bytes], meanwhile: Callable[[], object]) -> bytes | None:
    """Return what `work` returns, or None if the child failed in any way. `meanwhile` runs here."""
    if sys.platform != "linux":
        return None
    reading, writing = os.pipe()
    with open(reading, "rb", buffering=0) as source, open(writing, "wb") as sink:
        try:
            child = os.fork()
        except OSError:
            return None
        if not child:
            try:
                source.close()
                sink.write(work())
                sink.close()
                os._exit(0)
            finally:
                os._exit(1)
        try:
            sink.close()
            meanwhile()
            data = source.readall()
        finally:
            source.close()  # so that a child with more to say ends
            succeeded = _succeeded(child)
    return data if succeeded else None


def _succeeded(child: int) -> bool:
    try:
        return os.waitpid(child, 0)[1] == 0
    except ChildProcessError:  # whoever started us ignores SIGCHLD
        return False
