"""A pseudo-terminal for a command's output, so that it keeps its colours. Windows has none."""

import os
import termios
from contextlib import suppress

_OUTPUT_FLAGS = 1


class Terminal:
    """Stands for the `real` one. The keyboard, and with it Ctrl-C and job control, stays with that."""

    def __init__(self, real: int) -> None:
        self._real = real
        self.ours, self.theirs = os.openpty()
        with suppress(termios.error, OSError):
            modes = termios.tcgetattr(real)
            modes[_OUTPUT_FLAGS] &= ~termios.OPOST  # the real one translates line ends
            termios.tcsetattr(self.theirs, termios.TCSANOW, modes)
            # A pager reads keys from the terminal of its stderr, and from /dev/tty if it may not.
            os.fchmod(self.theirs, 0o200)
        self._modes = termios.tcgetattr(self.theirs)
        self.resize()

    def resize(self) -> None:
        with suppress(termios.error):
            termios.tcsetwinsize(self.ours, termios.tcgetwinsize(self._real))

    def copy_modes(self) -> None:
        """Give the real terminal the modes that the command has set.

        A full-screen program sets up the keyboard through its output.
        """
        with suppress(termios.error):
            modes = termios.tcgetattr(self.ours)
            if modes != self._modes:
                self._modes = modes.copy()
                modes[_OUTPUT_FLAGS] = termios.tcgetattr(self._real)[_OUTPUT_FLAGS]
                termios.tcsetattr(self._real, termios.TCSANOW, modes)
