"""What the index keeps of one commit: its files, the tests that it adds, the code that it moves, and its words."""

from __future__ import annotations

import re
import string
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from orgmem.code_history.departures import departures_in
from orgmem.code_history.index import Commit, Departure, Move
from orgmem.code_history.recognition import MAX_FILES, is_fix, is_revert, kind_of, names_defined, tests_defined
from orgmem.code_history.results import tidied
from orgmem.git.bulk import Message, Touched
from orgmem.git.diffs import Section, split_section
from orgmem.text.terms import terms_of

_MAX_PATHS, _MAX_MESSAGE = 40, 3_000
_MAX_CODE_PER_FILE, _MAX_CODE_WORDS = 12_000, 600
_MOVED_LINES = 2
_TELLING_LINE = 16
_NOT_IN_NAMES = string.punctuation.replace("_", "").encode()
_AS_SPACES = bytes.maketrans(_NOT_IN_NAMES, b" " * len(_NOT_IN_NAMES))
_ADDED, _REMOVED = re.compile(r"\n\+[ \t]*(.*)"), re.compile(r"\n-[ \t]*(.*)")


class Summary(NamedTuple):
    commit: Commit
    subject_terms: list[str]
    message_terms: list[str]  # of the subject, the rest of the message and the paths
    code_terms: set[str]
    renames: list[tuple[str, str, str]]
    moves: list[Move]
    departures: list[Departure]


def sections_of(patch: str) -> list[Section]:
    """Split a commit's patch into its files."""
    return [split_section(f"diff --git {piece}") for piece in f"\n{patch}".split("\ndiff --git ")[1:]]


def names_only(files: Sequence[Touched]) -> list[Section]:
    """Return the files of a commit whose patch is not read."""
    return [Section(file.path, file.old_path, "deleted file mode" if file.is_deleted else "", "") for file in files]


def commit_of(message: Message, sections: Sequence[Section]) -> Commit:
    paths = list(dict.fromkeys(section.path for section in sections if kind_of(section.path) != "other"))
    return Commit(
        id=message.id,
        time=message.time,
        is_merge=len(message.parents) > 1,
        is_revert=is_revert(message.text),
        is_fix=bool(message.parents) and is_fix(message.text, paths),
        message=message.text.strip(),
        paths=paths,
        tests=_tests_added(sections),
    )


def summarise(message: Message, sections: Sequence[Section]) -> Summary:
    commit = commit_of(message, sections)
    code = [section for section in sections if kind_of(section.path) != "other"]
    text = tidied(commit.message[:_MAX_MESSAGE])
    path_terms = dict.fromkeys(chain.from_iterable(map(_path_terms, commit.paths[:_MAX_PATHS])))
    return Summary(
        commit=commit,
        subject_terms=terms_of(text.partition("\n")[0][:300]),
        message_terms=[*terms_of(text), *path_terms],
        code_terms=_code_terms(code),
        renames=[(section.path, section.old_path, message.id) for section in sections if section.old_path],
        moves=list(_moves(message.id, code)),
        departures=list(departures_in(message.id, sections)) if len(message.parents) == 1 else [],
    )


@lru_cache(maxsize=20_000)
def _path_terms(path: str) -> list[str]:
    return terms_of(path.replace("/", " ").rpartition(".")[0] or path)


def _code_terms(sections: Sequence[Section]) -> set[str]:
    """Return the terms of the changed lines and of the functions that they are in. Source comes before tests."""
    in_order = sorted(sections, key=lambda section: kind_of(section.path) != "source")
    bodies = (section.body.partition("\n@@")[2][:_MAX_CODE_PER_FILE] for section in in_order[:MAX_FILES])
    words = dict.fromkeys(" ".join(bodies).encode(errors="replace").translate(_AS_SPACES).split())
    return set(chain.from_iterable(map(_word_terms, islice(words, _MAX_CODE_WORDS))))


@lru_cache(maxsize=200_000)
def _word_terms(word: bytes) -> list[str]:
    is_noise = len(word) < 2 or (word.isascii() and (len(word) > 50 or word[:1].isdigit()))
    return [] if is_noise else terms_of(word[:200].decode(errors="ignore"))


def _tests_added(sections: Sequence[Section]) -> dict[str, list[str]]:
    """Return the names of the tests that are new, by path. Rust keeps its tests in the source file."""
    holders = [
        section
        for section in sections
        if kind_of(section.path) == "test" or (section.path.endswith(".rs") and "test]" in section.body)
    ]
    removed = tests_defined(line for section in holders for line in _REMOVED.findall(section.body))
    added = {section.path: tests_defined(_ADDED.findall(section.body)) - removed for section in holders}
    return {path: sorted(names) for path, names in added.items() if names}


def _moves(id: str, sections: Sequence[Section]) -> Iterator[Move]:
    """Yield the pairs of source files where a definition, and more lines with it, left one and entered the other."""
    sources = [section for section in sections if section.body and kind_of(section.path) == "source"]
    if len(sources) < 2:
        return
    removed_from: dict[str, str] = {}
    for section in sources:
        removed_from |= dict.fromkeys(_REMOVED.findall(section.body), section.old_path or section.path)
    for section in sources:
        by_origin: dict[str, list[str]] = {}
        for line in removed_from.keys() & set(_ADDED.findall(section.body)):
            origin = removed_from[line]
            is_telling = len(line) >= _TELLING_LINE or line.startswith(("def ", "class "))
            if is_telling and origin not in (section.path, section.old_path):
                by_origin.setdefault(origin, []).append(line)
        for origin, lines in by_origin.items():
            names = names_defined(lines) if len(lines) >= _MOVED_LINES else set()
            if names:
                yield Move(section.path, origin, id, sorted(names))
