"""Reading commits into the index, in batches."""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

from orgmem.code_history.index import CODE, MESSAGE, HistoryIndex
from orgmem.code_history.recognition import is_synchronising, kind_of
from orgmem.code_history.reverts import names_reverted_by
from orgmem.code_history.summaries import Summary, names_only, sections_of, summarise
from orgmem.git.bulk import CommitReader
from orgmem.reporting import Reporter
from orgmem.store import forking
from orgmem.text.terms import is_chinese

_BATCH = 1_500
_SMALL_BATCH = 200
_MAX_TOUCHED = 1_000  # files of a commit that may hold a fix, as a squash merge does
_TASK = "Reading the history"


class _Batch(NamedTuple):
    """Some commits, read and analysed."""

    ids: Sequence[str]
    summaries: list[Summary]
    lacking: set[str]


def index_commits(
    index: HistoryIndex,
    git: CommitReader,
    ids: Sequence[str],
    shallow_ends: Collection[str],
    reporter: Reporter,
    deadline: float,
) -> int:
    """Index commits until the deadline, and return how many are left. Each batch is kept as it ends."""
    # A shallow clone's oldest commits only seem to add every file, so they wait until the clone deepens.
    with index.writing():
        index.mark(set(shallow_ends).intersection(ids), "edge")
    ids = [id for id in ids if id not in shallow_ends]
    if len(ids) > _SMALL_BATCH and deadline - time.monotonic() < 1:
        return _index_in_haste(index, git, ids, deadline)
    if len(ids) <= _BATCH:
        _keep(index, _read(git, ids))
        return 0
    done = 0
    reporter.progress(_TASK, done, len(ids))
    parts = [ids[start : start + _BATCH] for start in range(0, len(ids), _BATCH)]
    with closing(forking.mapped(partial(_read, git), parts)) as batches:
        for batch in batches:
            _keep(index, batch)
            done += len(batch.ids)
            if done == len(ids) or time.monotonic() > deadline:
                break
            reporter.progress(_TASK, done, len(ids))
    reporter.progress(_TASK, len(ids), len(ids))
    return len(ids) - done


def _index_in_haste(index: HistoryIndex, git: CommitReader, ids: Sequence[str], deadline: float) -> int:
    """Index small batches, so as to end soon after the deadline, and return how many commits are left."""
    done = 0
    while done < len(ids) and (not done or time.monotonic() < deadline):
        _keep(index, _read(git, ids[done : done + _SMALL_BATCH]))
        done += _SMALL_BATCH
    return max(0, len(ids) - done)


def _read(git: CommitReader, ids: Sequence[str]) -> _Batch:
    messages = git.messages(ids)
    # A merge's lines are those of the commits that it brought, so only its paths are read.
    ordinary = [message for message in messages if len(message.parents) < 2]
    merges = [message for message in messages if len(message.parents) > 1 and not is_synchronising(message.text)]
    sections = {id: sections_of(patch) for id, patch in git.patches(ordinary)}
    without_patch = [message for message in [*ordinary, *merges] if message.id not in sections]
    sections |= {id: names_only(files) for id, files in git.touched(without_patch).items()}
    missing = set(ids) - {message.id for message in messages}
    lacking = missing | {id for id in ids if id in git.lacking}
    summaries = [summarise(message, sections[message.id]) for message in messages if message.id in sections]
    return _Batch(ids, summaries, lacking)


def _keep(index: HistoryIndex, batch: _Batch) -> None:
    with index.writing():
        numbered = {}
        for summary in batch.summaries:
            index.add_renames(summary.renames)
            index.add_moves(summary.moves)
            index.add_departures(summary.departures)
            number = _add(index, summary) if summary.commit.paths else None
            if number:
                numbered[number] = summary
        if numbered:
            _add_postings(index, numbered)
        index.mark(batch.ids, "read")
        index.mark(batch.lacking, "lacking")


def _add(index: HistoryIndex, summary: Summary) -> int | None:
    commit = summary.commit
    sizes = (
        len(summary.subject_terms),
        len(summary.message_terms),
        is_chinese(commit.message[:1000]),
        len(summary.code_terms),
    )
    sources = [path for path in commit.paths if kind_of(path) == "source"] if len(commit.paths) <= _MAX_TOUCHED else []
    return index.add(commit, sizes, sources, names_reverted_by(commit) if commit.is_revert else ())


def _add_postings(index: HistoryIndex, summaries: dict[int, Summary]) -> None:
    """Index the commits' words. A message has two blocks, its subject and its whole text, and the code has one."""
    in_messages: defaultdict[str, list[int]] = defaultdict(list)
    in_code: defaultdict[str, list[int]] = defaultdict(list)
    for number, summary in summaries.items():
        for block, terms in enumerate([summary.subject_terms, summary.message_terms], 2 * number):
            for term, times in Counter(terms).items():
                in_messages[term] += block, times
        for term in summary.code_terms:
            in_code[term].append(number)
    index.add_postings(MESSAGE, min(summaries), in_messages)
    index.add_postings(CODE, min(summaries), in_code)
