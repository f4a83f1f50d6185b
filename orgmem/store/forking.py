"""Work on a second core, in a child that is gone before the call returns. A thread would wait for the GIL."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import BinaryIO, NoReturn, TypeVar

_T = TypeVar("_T")
_R = TypeVar("_R")
_MAX_CHILDREN = 4
_BATCH = 100
_WORTH_A_FORK = 400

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


def mapped(work: Callable[[_T], _R], items: Sequence[_T]) -> Generator[_R, None, None]:
    """Yield `work` of each item in order, done by a few children where a fork is possible.

    The work must change nothing. What a child fails to deliver is done here, so that errors are raised as usual.
    """
    if sys.platform != "linux" or len(items) < 2 or not is_possible():
        yield from map(work, items)
        return
    import pickle

    workers = min(len(os.sched_getaffinity(0)), len(items), _MAX_CHILDREN)
    sources: list[BinaryIO] = []
    children = []
    try:
        for first in range(workers):
            reading, writing = os.pipe()
            sources.append(open(reading, "rb"))  # noqa: SIM115
            with open(writing, "wb") as sink, suppress(OSError):
                children.append(os.fork() or _serve(map(work, items[first::workers]), sink, sources))
        for number, item in enumerate(items):
            try:
                result = pickle.load(sources[number % workers])
            except (EOFError, pickle.UnpicklingError):
                result = work(item)
            yield result
    finally:
        for source in sources:
            source.close()  # so that a child with more to say ends
        for child in children:
            _succeeded(child)


def mapped_in_batches(work: Callable[[_T], _R], items: Sequence[_T]) -> Iterator[_R]:
    """Yield as `mapped` does, for many small items. A few hundred are done sooner without a fork."""
    if len(items) < _WORTH_A_FORK:
        return map(work, items)
    batches = [items[start : start + _BATCH] for start in range(0, len(items), _BATCH)]
    return chain.from_iterable(mapped(lambda batch: list(map(work, batch)), batches))


def _serve(results: Iterator[object], sink: BinaryIO, sources: Sequence[BinaryIO]) -> NoReturn:
    """Write the results to the parent, and end this child."""
    import pickle

    try:
        for source in sources:
            source.close()
        for result in results:
            pickle.dump(result, sink, pickle.HIGHEST_PROTOCOL)
            sink.flush()
    finally:
        os._exit(0)


def _succeeded(child: int) -> bool:
    try:
        return os.waitpid(child, 0)[1] == 0
    except ChildProcessError:  # whoever started us ignores SIGCHLD
        return False
