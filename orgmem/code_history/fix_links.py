"""From a failure to its fix in this history, after any squash merge, rebase or cherry-pick.

A `fixed` signal names commits, which such a rewrite replaces. It also has digests of the lines that they changed, and
the commit that changes the same lines is the same fix.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import takewhile, zip_longest
from typing import NamedTuple

from orgmem.code_history.file_fixes import FileFixes
from orgmem.code_history.index import Commit, HistoryIndex
from orgmem.code_history.lines import net_edits
from orgmem.code_history.recognition import is_revert, kind_of, says_fix
from orgmem.code_history.results import subject_and_reason
from orgmem.git.bulk import CommitReader
from orgmem.git.diffs import FileDiff
from orgmem.records.kinds import Flat

NO_LINES = "-"
_MAX_DIGESTS = 60
_MAX_CANDIDATES = 60
_DAYS_ON_A_BRANCH = 60  # between writing a fix and the run that shows it to work
_MOST, _HALF = 0.7, 0.5
_NEXT_IN_SQUASH = re.compile(r"\* |commit [0-9a-f]{40}|-{5,}$")


class LinkedFix(NamedTuple):
    """One commit of a fix. `commit` is the one in this clone, and is empty if there is none.

    `recorded` is the one that the signal names, and is empty for a fix that was not committed yet.
    """

    commit: str
    recorded: str
    subject: str
    reason: str = ""
    says_fix: bool = False


class _Recorded(NamedTuple):
    commit: str
    subject: str
    lines: frozenset[str]


def line_digests(files: Mapping[str, FileDiff]) -> str:
    """Return what a signal keeps of the source lines that a fix changes."""
    sources = [file.hunks for path, file in files.items() if kind_of(path) == "source" and not file.is_deleted]
    digests = list(dict.fromkeys(digest for edits in net_edits(sources) for edit in edits for digest in edit.digests))
    return " ".join(digests[:_MAX_DIGESTS]) or NO_LINES


def cause_among(fixes: Sequence[LinkedFix], *, failed_in_committed_code: bool) -> LinkedFix | None:
    """Return the commit whose reason is the failure's cause, if one plainly is.

    Several commits may lie between a red and a green run, and a slip may be mended on the way to any other change.
    """
    if len(fixes) > 1 or not failed_in_committed_code:
        fixes = [fix for fix in fixes if fix.says_fix]
    return fixes[0] if len(fixes) == 1 and fixes[0].reason else None


class FixLinks:
    """`prefix` is the project's folder in the repository. Unless the history `is_whole`, no commit counts as lost."""

    def __init__(
        self, index: HistoryIndex, git: CommitReader, file_fixes: FileFixes, prefix: str, *, is_whole: bool
    ) -> None:
        self._index = index
        self._git = git
        self._file_fixes = file_fixes
        self._prefix = prefix
        self._is_whole = is_whole

    def of_signal(self, signal: Flat) -> list[LinkedFix]:
        """Return the commits of a `fixed` signal as this clone has them, oldest first."""
        fixes = [self._linked(recorded, signal) for recorded in _recorded_in(signal)]
        return [fix for fix in fixes if fix.commit or fix.recorded]

    def rewritten(self, signal: Flat) -> Iterator[tuple[Commit, frozenset[str]]]:
        """Yield the commits that stand for those of a signal, each with the digests of the lines that are the fix."""
        for recorded in _recorded_in(signal):
            if not (recorded.commit and self._index.has(recorded.commit)):
                successor = self._successor_of(recorded, signal)
                if successor:
                    yield successor, recorded.lines

    def _linked(self, recorded: _Recorded, signal: Flat) -> LinkedFix:
        if recorded.commit and self._index.has(recorded.commit):
            return _described(recorded.commit, recorded, self._message_of(recorded.commit))
        successor = self._successor_of(recorded, signal)
        if successor:
            own_message = _part_about(recorded.subject, successor.message)
            is_mostly_it = len(recorded.lines) >= _HALF * len(self._digests_of(successor))
            if not own_message and is_mostly_it:
                own_message = successor.message
            fix = _described(successor.id, recorded, own_message or "")
            if not fix.reason and recorded.commit:
                # A squash may drop the reasons. The clone in which the fix was written still has them.
                fix = _described(successor.id, recorded, self._message_of(recorded.commit) or own_message)
            return fix._replace(subject=subject_and_reason(successor.message)[0])
        if not recorded.commit:
            return LinkedFix("", "", "")
        message = self._message_of(recorded.commit)
        is_from_a_run = "run" in (signal.get("source") or {})
        is_lost = self._is_whole and is_from_a_run and not (message and self._git.is_on_a_branch(recorded.commit))
        return _described("" if is_lost else recorded.commit, recorded, "" if is_lost else message)

    def _message_of(self, id: str) -> str:
        commit = self._index.commit(id)
        if commit:
            return commit.message
        is_id = re.fullmatch(r"[0-9a-f]{7,64}", id)
        return "".join(message.text for message in self._git.messages([id] if is_id else []))

    def _successor_of(self, recorded: _Recorded, signal: Flat) -> Commit | None:
        """Return the commit nearest in time that changes the same lines or, without digests, has the same subject."""
        time = int(datetime.fromisoformat(signal["timestamp"]).timestamp())
        since = time - _DAYS_ON_A_BRANCH * 86_400
        paths = [self._prefix + path for path in signal.get("paths") or ()]
        if recorded.lines:
            candidates = self._index.touching(paths)
        else:
            alike = self._index.mentioning(recorded.subject, since) if recorded.subject else ()
            candidates = [commit for commit in alike if not paths or set(paths) & set(commit.paths)]
        candidates = [commit for commit in candidates if commit.time >= since and not commit.is_merge]
        nearest = sorted(candidates, key=lambda commit: abs(commit.time - time))[:_MAX_CANDIDATES]
        if not recorded.lines:
            return next((commit for commit in nearest if _part_about(recorded.subject, commit.message)), None)
        self._file_fixes.sizes_of(nearest)
        return next((commit for commit in nearest if self._has_most_of(commit, recorded.lines)), None)

    def _has_most_of(self, commit: Commit, lines: frozenset[str]) -> bool:
        return len(lines & self._digests_of(commit)) >= _MOST * len(lines)

    def _digests_of(self, commit: Commit) -> set[str]:
        return {digest for edit in self._file_fixes.edits_of(commit) for digest in edit.digests}


def _recorded_in(signal: Flat) -> list[_Recorded]:
    rows = zip_longest(signal["commits"], signal["subjects"], signal.get("lines") or (), fillvalue="")
    return [_Recorded(commit, subject, frozenset(lines.split()) - {NO_LINES}) for commit, subject, lines in rows]


def _described(commit: str, recorded: _Recorded, message: str) -> LinkedFix:
    subject, reason = subject_and_reason(message) if message else ("", "")
    return LinkedFix(
        commit, recorded.commit, subject or recorded.subject, reason, says_fix(message) or is_revert(message)
    )


def _part_about(subject: str, message: str) -> str:
    """Return the part of a message that has this subject: the whole of it, or one entry of a squash merge's list."""
    lines = message.split("\n")
    starts = [
        number
        for number, line in enumerate(lines)
        if subject and re.sub(r" \([#!]\d+\)$", "", line.strip().removeprefix("* ")) == subject
    ]
    if not starts:
        return ""
    rest = lines[starts[-1] + 1 :]
    if starts[-1]:
        rest = list(takewhile(lambda line: not _NEXT_IN_SQUASH.match(line), rest))
    return subject + "\n" + textwrap.dedent("\n".join(rest))
