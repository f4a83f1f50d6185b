"""Two small programs that run beside a command, each as `python companions.py NAME`. They load none of orgmem."""

import os
import sys
import time

_GROUP_SECONDS = 0.05  # a signal reaches the members of a group one after another


def relay() -> None:
    """Copy the output of a server that the command left running, until the server closes it."""
    while rest := os.read(0, 1 << 16):
        while rest:
            try:
                rest = rest[os.write(1, rest) :]
            except BlockingIOError:
                time.sleep(0.005)


def witness() -> None:
    """Start the witness.

    Started in the command's process group with every signal blocked, it says whether the group got a signal.

    It reads the command's process id, then signal numbers. The wrapper ends it, so if its input ends first, the
    wrapper was killed, and the command must follow.
    """
    command = int(sys.stdin.readline())
    import signal

    for number in map(int, sys.stdin):
        if number not in signal.sigpending():
            time.sleep(_GROUP_SECONDS)
        pending = number in signal.sigpending()
        if pending:
            signal.sigwait([number])
        os.write(1, b"y" if pending else b"n")
    os.kill(command, signal.SIGKILL)


def command_for(name: str) -> list[str]:
    return [sys.executable, "-I", "-S", __file__, name]


if __name__ == "__main__":
    {"relay": relay, "witness": witness}[sys.argv[1]]()
