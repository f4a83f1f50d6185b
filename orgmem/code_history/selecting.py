"""Which of the commits that match a search are worth listing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from orgmem.code_history.index import Commit, HistoryIndex
from orgmem.code_history.results import tidied


def touches(index: HistoryIndex, commit: Commit, globs: Sequence[str], prefix: str) -> bool:
    """Tell whether a commit changed a file that fits any of these globs or, without any, a file under `prefix`."""
    if not (globs or prefix):
        return True
    from orgmem.records.globs import concerns

    names = (name for path in commit.paths for name in index.names_of(path, later=True))
    if not globs:
        return any(name.startswith(prefix) for name in names)
    return any(concerns(glob, name) for name in names for glob in globs)


def distinct(commits: Iterable[Commit]) -> Iterator[Commit]:
    """Yield each change once. A merge of one commit repeats it, and so does a backport."""
    met = set()
    for commit in commits:
        key = (tidied(commit.message[:400]).partition("\n")[0].partition(" (#")[0], *commit.paths)
        if key not in met:
            met.add(key)
            yield commit
