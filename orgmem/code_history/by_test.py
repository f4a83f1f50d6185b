"""The fix that added a test."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import PurePosixPath

from orgmem.code_history.index import FixIndex, Stored
from orgmem.records.symptoms import words_of


def adding(index: FixIndex, test: str) -> Stored | None:
    """Many files have a `test_empty`, so the file must fit the id too, unless the name is a sentence."""
    name = test.partition("[")[0].strip()
    words = words_of(name)
    titles = [name[position:].strip() for position in range(len(name)) if not position or name[position - 1] in " ./"]
    # Go's subtests follow their function's name, and a JVM's parameters their method's.
    names = {*titles, *(word for word in words if word.startswith("Test")), *words_of(name.partition("(")[0])[-1:]}
    for defined, path, commit in index.adding_tests(names):
        if defined.count(" ") > 1 or any(_fits(name, words) for name in index.names_of(path, later=True)):
            return index.fix(commit)
    return None


def _fits(path: str, words: Sequence[str]) -> bool:
    """Go names a test's package and Rust its module, but neither names the top one. Some logs name no place at all."""
    file = PurePosixPath(path)
    stem = file.name.partition(".")[0]
    place = file.parent.name if file.suffix == ".go" or stem in ("mod", "__init__") else stem
    return place in words or len(words) == 1 or not place or file.name in ("lib.rs", "main.rs")
