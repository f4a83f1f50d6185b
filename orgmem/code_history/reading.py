"""Bringing the index of fixes up to date with HEAD's history."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from orgmem.catalog.database import digest_of
from orgmem.code_history.index import FixIndex, Stored
from orgmem.code_history.lines import Edit, net_edits
from orgmem.code_history.recognition import is_fix, is_revert, kind_of, tests_defined
from orgmem.code_history.undoing import size_of
from orgmem.git.bulk import CommitReader, Message, Touched
from orgmem.git.diffs import FileDiff, parse_diff
from orgmem.git.repository import GitError, Repository
from orgmem.git.work_tree import clone_of
from orgmem.reporting import Reporter, count

MAX_COMMITS = 50_000
MAX_LINES = 10_000  # of source in a fix, past which only its message and tests are kept
_BATCH, _AHEAD = 500, 3


class Patience(NamedTuple):
    """How much a caller can wait for. With more `commits` unread, it reads none."""

    seconds: float = float("inf")
    commits: int = MAX_COMMITS


IN_A_HOOK = Patience(commits=200)


def refresh(index: FixIndex, top: Path, named: Collection[str], reporter: Reporter, patience: Patience) -> str:
    """Read what is new, the newest first. Returns what is missing, if anything.

    `named` are the starts of the commits that recorded failures name as their fix.
    """
    git, deadline = CommitReader(top), time.monotonic() + patience.seconds
    head, shallow = git.head()
    if not head:
        with index.writing():
            index.move(None, [])
            index.set_position("", "", False)
        return Repository(top).problem()
    # A partial clone gains the files that it lacked in such packs.
    fetched = sorted(pack.name for pack in clone_of(top).glob("objects/pack/*.promisor"))
    stamp = digest_of(shallow + "".join(fetched).encode()).hex()
    listed, read_at, limited = index.position()
    if (listed, read_at) != (head, stamp):
        # After a fetch has deepened the clone, the same HEAD has a longer history.
        moved = git.difference(listed, head, MAX_COMMITS) if listed and read_at.lstrip("!") == stamp else None
        if (
            not moved
            and patience.commits < MAX_COMMITS
            and index.is_empty()
            and len(git.reachable(head, patience.commits + 1)) > patience.commits
        ):
            return "the history is not read yet"
        gone, come = moved or (None, git.reachable(head, MAX_COMMITS))
        limited = limited if moved else len(come) == MAX_COMMITS
        with index.writing():
            index.move(gone, come)
            index.set_position(head, f"!{stamp}", limited)
        unread = index.unread(lacking=not moved)
        if len(unread) > patience.commits or (left := _read_all(index, git, unread, named, reporter, deadline)):
            return f"{count(len(unread) if len(unread) > patience.commits else left, 'commit')} are not read yet"
        with index.writing():
            index.set_position(head, stamp, limited)
    missed = index.passed_over(named)
    if missed:
        _keep(index, _read(git, missed, named), named)
    return _gaps(index, shallow=bool(shallow), limited=limited)


def _gaps(index: FixIndex, *, shallow: bool, limited: bool) -> str:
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


def _read_all(
    index: FixIndex, git: CommitReader, ids: Sequence[str], named: Collection[str], reporter: Reporter, deadline: float
) -> int:
    """Return how many are left. Each batch is kept, so an interrupted reading goes on from there."""
    batches = [ids[start : start + _BATCH] for start in range(0, len(ids), _BATCH)]
    if len(batches) < 2:
        _keep(index, _read(git, ids, named), named)
        return 0
    done = 0
    # While one batch is parsed, git works on the next ones.
    with ThreadPoolExecutor(_AHEAD) as pool:
        waiting = deque(pool.submit(_read, git, batch, named) for batch in batches[:_AHEAD])
        for later in [*batches[_AHEAD:], *[None] * len(waiting)]:
            reporter.progress("Reading the history", done, len(ids))
            batch = waiting.popleft().result()
            _keep(index, batch, named)
            done += len(batch.ids)
            if time.monotonic() > deadline:
                break
            if later:
                waiting.append(pool.submit(_read, git, later, named))
    reporter.progress("Reading the history", len(ids), len(ids))
    return len(ids) - done


class _Batch(NamedTuple):
    ids: Sequence[str]
    fixes: list[tuple[Stored, dict[str, list[Edit]]]]
    renames: list[tuple[str, str, str]]
    roots: list[str]
    lacking: set[str]


def _read(git: CommitReader, ids: Sequence[str], named: Collection[str]) -> _Batch:
    messages = git.messages(ids)
    commits = {commit.id: commit for commit in messages if commit.parents}
    touched = git.touched(list(commits.values()))
    paths = {id: [file.path for file in files] for id, files in touched.items()}
    chosen = [commits[id] for id in touched if is_fix(commits[id].text, paths[id], named=id[:7] in named)]
    diffs, fixes = dict(_summaries(git, chosen, touched)), []
    for commit in chosen:
        if commit.id not in git.lacking:
            tests, edits = diffs.get(commit.id, ({}, {}))
            size = sum(map(size_of, edits.values()))
            fixes.append((stored(commit, touched[commit.id], tests)._replace(size=size), edits))
    renames = [(file.path, file.old_path, id) for id, files in touched.items() for file in files if file.old_path]
    lacking = {id for id in ids if id in git.lacking} | ({*ids} - {commit.id for commit in messages})
    return _Batch(ids, fixes, renames, [commit.id for commit in messages if not commit.parents], lacking)


def _keep(index: FixIndex, batch: _Batch, named: Collection[str]) -> None:
    with index.writing():
        index.add_renames(batch.renames)
        for fix, edits in batch.fixes:
            index.add(fix, edits)
        index.mark((id for id in batch.ids if id[:7] not in named), "read")
        index.mark((id for id in batch.ids if id[:7] in named), "named")
        # A shallow clone's oldest commit only seems to have no parent, so it is tried again once the clone deepens.
        index.mark(batch.roots, "root")
        index.mark(batch.lacking, "lacking")


def _summaries(
    git: CommitReader, commits: Sequence[Message], touched: dict[str, list[Touched]]
) -> Iterator[tuple[str, tuple[dict[str, list[str]], dict[str, list[Edit]]]]]:
    patches = dict(git.patches(commits, touched))
    for commit in commits:
        if commit.id in git.lacking:
            continue
        patch = patches.get(commit.id, "")
        files = parse_diff(patch) if patch.lstrip().startswith("diff") else {}
        try:
            files |= _hidden_sources(git, touched[commit.id], files)
        except GitError:
            git.lacking.add(commit.id)
            continue
        sources = {path: file for path, file in files.items() if kind_of(path) == "source" and not file.is_deleted}
        small = (
            sum(len(hunk.added) + len(hunk.removed) for file in sources.values() for hunk in file.hunks) <= MAX_LINES
        )
        edits = net_edits([file.hunks for file in sources.values()]) if small else []
        yield commit.id, (tests_added(files), dict(zip(sources, edits, strict=False)))


def _hidden_sources(git: CommitReader, touched: Sequence[Touched], shown: dict[str, FileDiff]) -> dict[str, FileDiff]:
    """Read the source files that a commit's patch left out, took for binary or garbled. Raises GitError."""
    found = {}
    for file in touched:
        if kind_of(file.path) == "source" and file.new_blob and not _is_legible(shown.get(file.path)):
            found[file.path] = parse_diff(f"--- file\n+++ file\n{git.text_hunks(file)}")["file"]
    return found


def _is_legible(file: FileDiff | None) -> bool:
    if file is None or file.is_binary:
        return False
    return not any("\ufffd" in line for hunk in file.hunks for line in (*hunk.removed, *hunk.added))


def tests_added(files: dict[str, FileDiff]) -> dict[str, list[str]]:
    """By path. Rust keeps its tests in the source file."""
    holders = {path: file for path, file in files.items() if kind_of(path) == "test" or path.endswith(".rs")}
    had = tests_defined(line for file in holders.values() for hunk in file.hunks for line in hunk.removed)
    added = {
        path: tests_defined(line for hunk in file.hunks if _may_hold_tests(path, hunk.added) for line in hunk.added)
        - had
        for path, file in holders.items()
    }
    return {path: sorted(names) for path, names in added.items() if names}


def _may_hold_tests(path: str, lines: Sequence[str]) -> bool:
    return kind_of(path) == "test" or any("test]" in line for line in lines)


def stored(commit: Message, files: Sequence[Touched], tests: dict[str, list[str]]) -> Stored:
    kind = "merge" if len(commit.parents) > 1 else "revert" if is_revert(commit.text) else "fix"
    paths = [file.path for file in files if kind_of(file.path) != "other"]
    return Stored(commit.id, commit.time, kind, commit.text.strip(), paths, tests)
