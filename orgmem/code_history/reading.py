"""Bringing the index of commits up to date with HEAD's history."""

from __future__ import annotations

import time
from pathlib import Path

from orgmem.catalog.database import digest_of
from orgmem.code_history.index import HistoryIndex, Position
from orgmem.code_history.merges import MAX_BROUGHT, merges_that_brought
from orgmem.code_history.patience import MAX_COMMITS, Patience
from orgmem.git.bulk import CommitReader
from orgmem.git.repository import Repository
from orgmem.git.work_tree import clone_of
from orgmem.reporting import Reporter, count

_MERGES_LOOKED_UP = 5


def refresh(index: HistoryIndex, top: Path, reporter: Reporter, patience: Patience) -> str:
    """Read the commits that are new, the newest first. Return what is missing from the history, if anything."""
    git = CommitReader(top)
    deadline = time.monotonic() + patience.seconds
    head, shallow_ends = git.head()
    if not head:
        with index.writing():
            index.change_history(None, {})
            index.set_position(Position())
        return Repository(top).problem()

    stamp = digest_of(" ".join([*shallow_ends, *_traces_of_fetches(top)]).encode()).hex()
    position = index.position()
    if (position.head, position.stamp, position.is_read) != (head, stamp, True):
        is_too_long = patience.commits < MAX_COMMITS and index.is_empty()
        if is_too_long and len(git.reachable(head, patience.commits + 1)) > patience.commits:
            return "the history is not read yet"
        is_same_clone = position.stamp == stamp
        position = _list_history(index, git, position, head, stamp)
        unread = index.unread(try_again=not is_same_clone)
        left = len(unread)
        if 0 < left <= patience.commits:
            from orgmem.code_history.indexing import index_commits

            left = index_commits(index, git, unread, shallow_ends, reporter, deadline)
        if left:
            return f"{count(left, 'commit')} are not read yet"
        with index.writing():
            index.set_position(position._replace(is_read=True))
    return _gaps(index, shallow=bool(shallow_ends), limited=position.is_limited)


def _traces_of_fetches(top: Path) -> list[str]:
    """Return marks that change whenever a partial clone may have gained files. A whole clone has none."""
    clone = clone_of(top)
    packs = sorted(pack.name for pack in clone.glob("objects/pack/*.promisor"))
    if not packs:
        return []
    # A fetch with no filter writes no such pack.
    fetch_heads = [*clone.glob("FETCH_HEAD"), *clone.glob("worktrees/*/FETCH_HEAD")]
    return packs + sorted(str(file.stat().st_mtime_ns) for file in fetch_heads)


def _list_history(index: HistoryIndex, git: CommitReader, old: Position, head: str, stamp: str) -> Position:
    """List HEAD's commits in the index, and return the new position. Where it can, it only applies the difference."""

    # After a fetch has deepened the clone, the same HEAD has a longer history.
    difference = git.difference(old.head, head, MAX_COMMITS) if old.head and old.stamp == stamp else None
    gone, come = difference or (None, git.reachable(head, MAX_COMMITS))
    position = Position(head, stamp, is_limited=old.is_limited if difference else len(come) == MAX_COMMITS)
    brought_by = merges_that_brought(come, head)
    if difference:
        # A merge of a branch that was checked out before brings commits that are listed already.
        merges = [id for id, parents in come.items() if any(parent not in come for parent in parents[1:])]
        for merge in merges[:_MERGES_LOOKED_UP]:
            brought = git.brought_by(merge)[1:]
            if len(brought) <= MAX_BROUGHT:
                brought_by |= {id: merge for id in brought if id not in come}
    with index.writing():
        index.change_history(gone, brought_by)
        index.set_position(position)
    return position


def _gaps(index: HistoryIndex, *, shallow: bool, limited: bool) -> str:
    """Say which parts of the history could not be read, if any."""
    gaps = []
    if shallow:
        gaps.append("this clone is shallow (run `git fetch --unshallow`)")
    if limited:
        gaps.append(f"only the last {MAX_COMMITS:,} commits are read")
    lacking = index.lacking()
    if lacking:
        gaps.append(f"this clone lacks the files of {count(lacking, 'commit')} (clone it without --filter)")
    return ", and ".join(gaps)
