"""Importing NumPy for a process that lives a moment."""

import os

_VARIABLE = "OPENBLAS_THREAD_TIMEOUT"


def import_numpy() -> None:
    """Import NumPy with quiet threads.

    OpenBLAS's new threads spin for some 25 ms before they sleep, on a core that we need. This tells them not to.
    """
    was_set = _VARIABLE in os.environ
    os.environ.setdefault(_VARIABLE, "4")
    try:
        import numpy  # noqa: F401
    finally:
        if not was_set:
            del os.environ[_VARIABLE]  # the user's commands must not inherit it
