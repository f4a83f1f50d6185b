"""The fix that added a test."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from orgmem.code_history.index import Commit, HistoryIndex
from orgmem.code_history.recognition import tests_defined
from orgmem.git.bulk import CommitReader
from orgmem.records.symptoms import words_of

_GROUP = re.compile(r"""(\s*)(?:\w+ )*?(?:(?:class|mod|object) +(\w+)|(?:describe|context|suite)\W+([^"'`]+))""")


def adding(index: HistoryIndex, git: CommitReader, test: str, named: Collection[str]) -> Commit | None:
    """Return the fix that added a test. `named` are the starts of the commits that failures name as their fix.

    Many files have a `test_empty`, so the file must fit the test's id too, unless the name is a sentence. So must the
    class, if the file has several tests of that name.
    """
    test = test.partition("[")[0].strip()
    words = words_of(test)
    for name, path, id in index.adding_tests(_possible_names(test)):
        is_sentence = name.count(" ") > 1
        if not (is_sentence or any(_fits(later, words) for later in index.names_of(path, later=True))):
            continue
        if _is_namesake(git, id, path, name, test):
            continue
        candidates = filter(None, [index.commit(id), index.merge_of(id)])
        return next((commit for commit in candidates if commit.is_fix or commit.id[:7] in named), None)
    return None


def _possible_names(test: str) -> set[str]:
    """Return what a test's definition may call it: any ending of its id, or its function's name."""
    endings = {test[start:].strip() for start in range(len(test)) if not start or test[start - 1] in " ./"}
    # Go's subtests follow their function's name, and a JVM's parameters their method's.
    go_functions = {word for word in words_of(test) if word.startswith("Test")}
    return endings | go_functions | set(words_of(test.partition("(")[0])[-1:])


def _fits(path: str, words: Sequence[str]) -> bool:
    """Tell whether a test's id may belong to a file.

    Go names a test's package and Rust its module, but neither names the top one. Some logs name no place at all.
    """
    file = PurePosixPath(path)
    stem = file.name.partition(".")[0]
    place = file.parent.name if file.suffix == ".go" or stem in ("mod", "__init__") else stem
    return place in words or len(words) == 1 or not place or file.name in ("lib.rs", "main.rs")


def _is_namesake(git: CommitReader, commit: str, path: str, name: str, test: str) -> bool:
    """Tell whether the test that a commit added stands in another class or group than the one that the id names."""
    text = git.text_at(commit, path)
    if not re.search(r"(?m)^\s+.*" + re.escape(name), text):
        return False  # it stands at the top of its file, in no group
    added_to = _groups_with(text, name) - _groups_with(git.text_at(f"{commit}^", path), name)
    if not added_to or any(_names_group(test, group) for group in added_to):
        return False
    # A class that is gone may have been renamed since, along with its test.
    return bool(added_to & _groups_with(git.text_at("HEAD", path), name))


def _groups_with(text: str, name: str) -> set[str]:
    """Return the innermost classes or groups in which a test of this name is defined."""
    found = set()
    enclosing: list[tuple[int, str]] = []
    for line in text.split("\n"):
        group = _GROUP.match(line)
        if group or (name in line and name in tests_defined([line])):
            indent = len(line) - len(line.lstrip())
            enclosing = [(depth, title) for depth, title in enclosing if depth < indent]
            if group:
                enclosing.append((indent, group[2] or group[3]))
            elif enclosing:
                found.add(enclosing[-1][1])
    return found


def _names_group(test: str, group: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(group.strip())}(?!\w)", test))
