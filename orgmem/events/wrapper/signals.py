"""Giving a command each signal that is sent to its wrapper, once.

The command stays in the wrapper's process group, so that it keeps the terminal, and SIGKILL or SIGSTOP for the group
reaches it. A signal for the group must therefore not be passed on; a witness in the group tells the two kinds apart.
"""

from __future__ import annotations

import os
import signal
import subprocess
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from queue import SimpleQueue
from typing import Self

from orgmem.events.wrapper.companions import command_for

_POSIX = os.name == "posix"


def _named(names: str) -> set[int]:
    return {getattr(signal, f"SIG{name}") for name in names.split() if hasattr(signal, f"SIG{name}")}


_ENDING = _named("INT TERM HUP QUIT BREAK")
_STOPPING = _named("TSTP TTIN TTOU")
# These cannot be caught, or speak of the wrapper's own children, writes and faults.
_OWN = _named("KILL STOP CHLD PIPE XFSZ SEGV BUS FPE ILL")


@contextmanager
def blocked() -> Iterator[None]:
    """Block all signals. A thread or a process that is started inside receives no signals."""
    with ExitStack() as stack:
        if _POSIX:
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield


class Signals:
    """Outside the main thread, where Python has no signals, it only waits."""

    def __init__(self, on_resize: Callable[[], None]) -> None:
        self._on_resize, self._undo = on_resize, ExitStack()
        self._in_main = threading.current_thread() is threading.main_thread()
        self._queue: SimpleQueue[tuple[int, bool] | None] = SimpleQueue()
        self._received: set[int] = set()
        self._witness: subprocess.Popen[bytes] | None = None
        self._started = self._told_to_stop = False

    def __enter__(self) -> Self:
        if not self._in_main:
            return self
        if _POSIX:
            pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
            with suppress(OSError), blocked():
                witness = subprocess.Popen(command_for("witness"), 0, stdin=pipe, stdout=pipe, stderr=nowhere)
                self._witness = self._undo.enter_context(witness)
                self._undo.callback(witness.kill)
        # A program that uses the library keeps its own timers and the like.
        self._catch(number for number in _ENDING if signal.getsignal(number) not in (signal.SIG_IGN, None))
        self._catch(self._handled_by(signal.SIG_DFL))
        return self

    def __exit__(self, *error: object) -> None:
        self._undo.close()

    def before_start(self) -> Callable[[], object] | None:
        """Call it just before the command starts. Returns what the new process must do first, if anything."""
        self._started = True
        if not (_POSIX and self._in_main and signal.getsignal(signal.SIGCHLD) is signal.SIG_IGN):
            return None
        # While SIGCHLD is ignored, the system throws exit codes away.
        ignore = partial(signal.signal, signal.SIGCHLD, signal.signal(signal.SIGCHLD, signal.SIG_DFL))
        self._undo.callback(ignore)
        return ignore

    def after_start(self, process: subprocess.Popen[bytes]) -> None:
        """Tie the command to this process. From now on, the command does not outlive a wrapper that is killed."""
        self._tell_witness(process.pid)

    def wait_for(self, process: subprocess.Popen[bytes]) -> int:
        """Return the command's status. On Windows the console has given it Ctrl-C already."""
        if not (_POSIX and self._in_main):
            return process.wait()
        # The command has inherited what is ignored or blocked, and may still choose to handle it.
        self._catch(self._handled_by(signal.SIG_IGN))
        mask = signal.pthread_sigmask(signal.SIG_UNBLOCK, signal.valid_signals() - _OWN)
        self._undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        with blocked():
            threading.Thread(target=self._pass_on, args=(process,), daemon=True).start()
        try:
            while os.WIFSTOPPED(status := os.waitpid(process.pid, os.WUNTRACED)[1]):
                self._stop_too(os.WSTOPSIG(status))
            process.returncode = os.waitstatus_to_exitcode(status)
        finally:
            self._queue.put(None)
        return process.returncode

    def interrupted(self, status: int) -> bool:
        return bool(self._received & {*_ENDING, -status})

    def _handled_by(self, handler: signal.Handlers) -> list[int]:
        return [number for number in signal.valid_signals() - _OWN if _POSIX and signal.getsignal(number) is handler]

    def _catch(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            with suppress(OSError):  # an emulator may keep some for itself
                self._undo.callback(signal.signal, number, signal.signal(number, self._receive))

    def _receive(self, number: int, frame: object) -> None:
        self._received.add(number)
        if number in _STOPPING | _named("CONT"):
            self._told_to_stop = number in _STOPPING
        self._queue.put((number, self._started))

    def _pass_on(self, process: subprocess.Popen[bytes]) -> None:
        for number, started in iter(self._queue.get, None):
            with suppress(OSError):
                if number == signal.SIGWINCH:
                    self._on_resize()  # and the command is told again, since it may have looked too early
                elif number == signal.SIGCONT:
                    if self._witness:
                        os.kill(self._witness.pid, number)
                elif self._group_got(number) and started and os.getpgid(process.pid) == os.getpgrp():
                    continue
                if process.returncode is None and (self._told_to_stop or number not in _STOPPING):
                    os.kill(process.pid, number)

    def _group_got(self, number: int) -> bool:
        self._tell_witness(number)
        with suppress(OSError, ValueError):
            return bool(self._witness and self._witness.stdout and self._witness.stdout.read(1) == b"y")
        return False

    def _tell_witness(self, number: int) -> None:
        with suppress(OSError, ValueError):
            if self._witness and self._witness.stdin:
                self._witness.stdin.write(b"%d\n" % number)

    def _stop_too(self, number: int) -> None:
        """Stop this process as the command was stopped, so that the shell sees its job stop.

        Whoever stopped the command alone will also continue it alone.
        """
        if number == signal.SIGSTOP:
            if self._told_to_stop:
                signal.raise_signal(number)
        elif self._told_to_stop or os.isatty(0):
            handler = signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
            signal.signal(number, handler)
