"""How the library tells a front end about things that are not results."""

from __future__ import annotations


class Reporter:
    """Receives notices and progress. Subclass it and pass it to `Memory.open`.

    By default notices go to the `orgmem` logger as warnings and progress is dropped.
    """

    def notice(self, message: str) -> None:
        """Tell of something the user should know: a broken file, a download, a keywords-only answer."""
        import logging

        logging.getLogger("orgmem").warning("%s", message)

    def progress(self, task: str, done: int, total: int) -> None:
        """Hear that `done` of `total` steps are finished. A task always ends with `done == total`."""


def count(number: int, noun: str, plural: str = "") -> str:
    """Return a number with its noun, as in `1 record`, `1,200 records`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
