"""Matching a record's `paths` against a path in the project.

A glob means what it means in `.gitignore`, and `{a,b}` is either choice. The matching library is imported only when
a glob has a wildcard, because an agent's hook matches paths on every file that it reads.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from regex import Pattern

MAX_ALTERNATIVES = 256
WILDCARD = re.compile(r"[*?\[{\\]")
_MAX_BRACES = 64
_WHOLE_PROJECT = (".", "./", "/")
_SPACED_COMMA = re.compile(r"\s*,\s*")
_NAME_IN_BRACKETS = re.compile(r"(?<![^/])\[+[\w.-]+\]+(?=/)")


def covers(globs: Sequence[str], path: str, *, or_inside: bool = False) -> bool:
    """Return whether a list of globs takes in `path`. See `deciding_globs`."""
    return bool(deciding_globs(globs, path, or_inside=or_inside))


def deciding_globs(globs: Sequence[str], path: str, *, or_inside: bool = False) -> list[str]:
    """Return the globs of a list that take in `path`.

    A glob that starts with `!` takes back what the globs before it matched. A list that starts with one begins with
    the whole project.
    """
    matched = ["**"] if globs and globs[0].startswith("!") else []
    for glob in globs:
        if glob.startswith("!"):
            if concerns(glob.removeprefix("!"), path):
                matched = []
        elif concerns(glob, path, or_inside=or_inside):
            matched.append(glob)
    return matched


def concerns(glob: str, path: str, *, or_inside: bool = False) -> bool:
    """Return whether `path` matches one glob, or lies in a folder that does.

    With `or_inside`, `path` may also be a folder that the glob names or points into.
    """
    if glob.strip() in _WHOLE_PROJECT:
        return True
    names = pieces_of(path)
    return any(_matches(reading, names, or_inside) for reading in alternatives(glob))


def as_labels(globs: Sequence[str]) -> list[str]:
    """Return the labels under which a record's globs are indexed. Each label is a list of globs, one on a line.

    Globs are indexed one by one, unless an exclusion makes them depend on each other.
    """
    if any(glob.startswith("!") for glob in globs):
        return ["\n".join(globs)]
    return list(globs)


def label_covers_any(label: str, paths: Sequence[str]) -> bool:
    """Return whether one of `as_labels` takes in any of these files or folders."""
    globs = label.split("\n")
    return any(covers(globs, path, or_inside=True) for path in paths)


@lru_cache(maxsize=4096)
def alternatives(glob: str) -> tuple[str, ...]:
    """Return the glob as it is written, and then the other globs that it may stand for.

    Those are the choices in its braces and, if it has no forward slash, its reading as a Windows path.
    """
    readings = [glob, *_expand_braces(glob)]
    if "/" not in glob and not glob.startswith("\\"):
        readings += [reading.replace("\\", "/") for reading in readings]
    return tuple(dict.fromkeys(readings))


def split_globs(text: str) -> list[str]:
    """Split globs that were typed as one string. A comma between braces belongs to its glob."""
    globs = [glob.strip() for line in text.splitlines() for glob in _split_outside_braces(line)]
    return [glob for glob in globs if glob]


def pieces_of(path: str) -> list[str]:
    """Return the names of a path's folders and file."""
    return pieces_of_glob(path.replace("\\", "/"))


def pieces_of_glob(glob: str) -> list[str]:
    """Return the parts between a glob's slashes. A backslash is an escape, and stays."""
    return [piece for piece in glob.strip().split("/") if piece not in ("", ".")]


def matches_at_any_depth(glob: str) -> bool:
    """Return whether a glob is a single name, which no slash ties to the top of the project."""
    return len(pieces_of_glob(glob)) == 1 and not glob.startswith(("/", "./"))


def _matches(glob: str, names: list[str], or_inside: bool) -> bool:
    pieces = pieces_of_glob(glob)
    if not pieces or not names:
        return bool(pieces) and or_inside and not matches_at_any_depth(glob)
    floating = matches_at_any_depth(glob)
    if or_inside and not floating and pieces[: len(names)] == names:
        return True
    folders_only = glob.rstrip().endswith("/") and not or_inside
    if folders_only:
        names = names[:-1]

    # A name may hold brackets or braces, so a glob always matches the path that it spells.
    is_spelled_out = pieces[0] in names if floating else names[: len(pieces)] == pieces
    if is_spelled_out:
        return True
    if not WILDCARD.search(glob) or not _may_match(pieces, names):
        return False
    # The commonest glob, `src/**`, needs no library. Importing that would slow the hook on a read by a quarter.
    folder = pieces[:-1]
    if pieces[-1] == "**" and names[: len(folder)] == folder and len(names) > len(folder):
        return True

    patterns = _compile("/".join(["**", *pieces] if floating else pieces))
    enclosing = ("/".join(names[:length]) for length in range(1, len(names) + 1))
    return any(pattern.match(path) for path in enclosing for pattern in patterns)


def _may_match(pieces: list[str], names: list[str]) -> bool:
    """Rule out most paths without compiling the glob: the text before each piece's first wildcard must be there."""
    path = "/".join(names)
    return all(WILDCARD.split(piece, maxsplit=1)[0] in path for piece in pieces)


@lru_cache(maxsize=4096)
def _compile(glob: str) -> list[Pattern[str]]:
    """Compile a glob without braces. A folder such as `[id]` in it may also be a name, as web frameworks write it."""
    import regex  # unlike `re`, it does not take exponential time over `*a*a*a*a*b`
    from wcmatch import glob as wcmatch

    flags = wcmatch.GLOBSTAR | wcmatch.DOTGLOB | wcmatch.FORCEUNIX | wcmatch.CASE
    with_names = _NAME_IN_BRACKETS.sub(lambda name: wcmatch.escape(name[0], unix=True), glob)
    expressions, _ = wcmatch.translate([glob, with_names], flags=flags)
    return [regex.compile(expression) for expression in expressions]


def _expand_braces(glob: str) -> list[str]:
    """Return the globs that braces stand for. Braces that stand for more than `MAX_ALTERNATIVES` are only text."""
    if "," not in glob or not 0 < glob.count("{") <= _MAX_BRACES:
        return []
    import bracex

    try:
        return bracex.expand(_SPACED_COMMA.sub(",", glob), keep_escapes=True, limit=MAX_ALTERNATIVES)
    except bracex.ExpansionLimitException:
        return []


def _split_outside_braces(line: str) -> list[str]:
    """Split a line at its commas, except those in braces that are closed."""
    open_braces: list[int] = []
    commas: list[int] = []
    for mark in re.finditer("[{},]", line):
        if mark[0] == ",":
            commas.append(mark.start())
        elif mark[0] == "{":
            open_braces.append(mark.start())
        elif open_braces:
            opening = open_braces.pop()
            while commas and commas[-1] > opening:
                commas.pop()
    starts = [0, *(comma + 1 for comma in commas)]
    ends = [*commas, len(line)]
    return [line[start:end] for start, end in zip(starts, ends, strict=True)]
