"""Reading a text as a terminal shows it, without its colour codes."""

from __future__ import annotations

import re
from bisect import bisect_right

from orgmem.text.secrets.spans import Secret

# The escape character, and the ways in which JSON, source code, XML and pagers spell it out.
_ESCAPE = r"(?:\x1b|\\{1,2}(?:x1[bB]|u001[bB]|0?33|e)|\^\[|#x1B|&#27;|&#x1[bB];|␛|�)"
_CODE = "|".join(
    [
        _ESCAPE + r"\[[0-9;:?]{0,60}+[A-Za-z]",  # a colour, or a movement of the cursor
        r"\x1b\([0-9A-B]",  # the choice of a character set, which `tput sgr0` prints
        r"\x9b[0-9;:]{0,60}+m",  # a colour in its eight-bit form
        r"\[[0-9][0-9;]{0,60}+m",  # a colour whose escape character was dropped
    ]
)


class Uncoloured:
    """A text without its colour codes, which can tell where a part of it stood in the original."""

    def __init__(self, original: str) -> None:
        self._original = original
        self._cuts = [0]  # the positions in `text` at which a code was taken out
        self._removed = [0]  # how many characters were taken out up to and at each cut
        for code in re.finditer(_CODE, original):
            self._cuts.append(code.start() - self._removed[-1])
            self._removed.append(self._removed[-1] + len(code[0]))
        self.had_codes = len(self._cuts) > 1
        self.text = re.sub(_CODE, "", original) if self.had_codes else original

    def blanked(self) -> str:
        """Return the original with spaces in place of its codes."""
        return re.sub(_CODE, lambda code: " " * len(code[0]), self._original)

    def in_original(self, secret: Secret) -> Secret:
        """Return the place of `secret` in the original, with the codes inside it and without those around it."""
        return Secret(self._position(secret.start), self._position(secret.end - 1) + 1, secret.kind)

    def _position(self, index: int) -> int:
        return index + self._removed[bisect_right(self._cuts, index) - 1]
