"""Copying a command's output to where it would have gone, and to a log."""

from __future__ import annotations

import os
import select
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from orgmem.events.wrapper.companions import command_for
from orgmem.events.wrapper.signals import blocked

_CHUNK = 1 << 16
# A server that the command left running may hold its output open for ever.
_LINGER_SECONDS = 1.0
_TICK_SECONDS = 0.1
_LARGEST_PIPE = 1 << 20
# A command outlives a full disk, as it may without us, but one that writes without end has to be told.
_MOST_LOST = 16 << 20


class Output:
    """`stdout` and `stderr` are for the command. None leaves it a descriptor that was closed when we started."""

    def __init__(self, stdout: int, stderr: int, feed: Callable[[bytes], None]) -> None:
        out = _Pump(stdout, feed) if _is_open(stdout) else None
        # Where both streams end in one place, one pipe keeps their order.
        err = None if not _is_open(stderr) else out if out and _same_file(stdout, stderr) else _Pump(stderr, feed)
        self._pumps = [pump for pump in dict.fromkeys((out, err)) if pump]
        self.stdout = out.theirs if out else None if stdout == 1 else subprocess.DEVNULL
        self.stderr = err.theirs if err else None if stderr == 2 else subprocess.DEVNULL

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for pump in self._pumps:
            if pump.ident is None:
                os.close(pump.theirs)
                os.close(pump.ours)

    @property
    def write_error(self) -> str:
        return next((pump.write_error for pump in self._pumps if pump.write_error), "")

    @property
    def cut_off(self) -> bool:
        """Whether the command's output was closed under it."""
        return any(pump.cut_off for pump in self._pumps)

    def copy(self) -> None:
        with blocked():
            for pump in self._pumps:
                os.close(pump.theirs)
                pump.start()

    def resize(self) -> None:
        for pump in self._pumps:
            if pump.terminal and pump.is_alive():
                pump.terminal.resize()

    def drain(self) -> None:
        """Wait for all that the command wrote, however slow the reader. A relay takes over what comes later."""
        for pump in self._pumps:
            pump.deadline = time.monotonic() + _LINGER_SECONDS
        for pump in self._pumps:
            pump.drain()


class _Pump(threading.Thread):
    def __init__(self, target: int, feed: Callable[[bytes], None]) -> None:
        super().__init__(daemon=True)
        self._destination, self._feed, self.terminal = target, feed, None
        if os.name == "posix" and os.isatty(target):
            from orgmem.events.wrapper.terminal import Terminal

            with suppress(OSError):
                self.terminal = Terminal(target)
        self.ours, self.theirs = (self.terminal.ours, self.terminal.theirs) if self.terminal else os.pipe()
        self.deadline: float | None = None
        self.write_error, self.cut_off = "", False
        self._lost = self._late = 0
        self._unfinished = b""
        self._reading_since: float | None = None
        self._relayed = False

    def run(self) -> None:
        try:
            while not (self.cut_off or self._relayed) and (chunk := self._read()):
                self._write(chunk)
                # Whole lines, so that the two streams do not cut into each other's.
                text = self._unfinished + chunk
                end = len(text) if len(text) > _CHUNK * 2 else text.rfind(b"\n") + 1
                self._feed(text[:end])
                self._unfinished = text[end:]
        finally:
            os.close(self.ours)

    def drain(self) -> None:
        while self.is_alive() and not self._relayed:
            self.join(_TICK_SECONDS)
            # Windows cannot wait for a pipe with a time limit, so there the thread is left in its read.
            since = self._reading_since
            if os.name == "nt" and since and self._overdue() and time.monotonic() > since + _TICK_SECONDS:
                self._relay()
        self._feed(self._unfinished + b"\n" if self._unfinished else b"")

    def _overdue(self) -> bool:
        return self.deadline is not None and time.monotonic() > self.deadline

    def _read(self) -> bytes:
        """Empty at the end, and once there is no more for us to do."""
        while not self.cut_off:
            overdue = self._overdue()
            ready = self._wait(0 if overdue else _TICK_SECONDS)
            if overdue and (not ready or self._late > _LARGEST_PIPE):
                self._relay()
                break
            if self.terminal:
                self.terminal.copy_modes()
            if ready:
                self._reading_since, chunk = time.monotonic(), b""
                with suppress(OSError):  # how a pseudo-terminal ends
                    chunk = os.read(self.ours, _CHUNK)
                self._reading_since = None
                self._late += len(chunk) if self.deadline else 0
                return chunk
        return b""

    def _wait(self, seconds: float) -> bool:
        """Tell whether there is something to read. It also notices a reader that has gone, before a write is lost."""
        if os.name == "nt":
            return True
        if self.terminal:  # macOS cannot poll one
            return bool(select.select([self.ours], [], [], seconds)[0])
        watched = select.poll()
        watched.register(self.ours, select.POLLIN)
        watched.register(self._destination, 0)
        events = dict(watched.poll(seconds * 1000))
        if self.ours not in events and self._destination in events:
            self.cut_off = bool(events[self._destination] & (select.POLLERR | select.POLLHUP))
            watched.unregister(self._destination)
            return not self.cut_off and bool(watched.poll(seconds * 1000))
        return self.ours in events

    def _write(self, chunk: bytes) -> None:
        rest = memoryview(chunk)
        while rest:
            try:
                rest = rest[os.write(self._destination, rest) :]
            except BlockingIOError:
                time.sleep(0.005)
            except ConnectionError:
                self.cut_off = True
                return
            except OSError as error:
                self.write_error, self._lost = error.strerror or str(error), self._lost + len(rest)
                self.cut_off = self._lost > _MOST_LOST
                return

    def _relay(self) -> None:
        """Hand the rest of the output to a process that copies it.

        It runs in a session of its own, so that it outlasts whatever signal the server outlasts.
        """
        self._relayed = True
        with suppress(OSError):
            relay = subprocess.Popen(
                command_for("relay"),
                stdin=self.ours,
                stdout=self._destination,
                stderr=subprocess.DEVNULL,
                cwd=os.path.abspath(os.sep),
                start_new_session=True,
            )
            threading.Thread(target=relay.wait, daemon=True).start()


def _is_open(descriptor: int) -> bool:
    """Tell whether a descriptor is open.

    A standard descriptor that no child would inherit was closed, and its number has been used again since.
    """
    try:
        return os.get_inheritable(descriptor) or descriptor > 2
    except OSError:
        return False


def _same_file(first: int, second: int) -> bool:
    try:
        return first == second or (os.fstat(first).st_ino != 0 and os.path.sameopenfile(first, second))
    except OSError:
        return False
