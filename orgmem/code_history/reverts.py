"""Which commits a message says that it reverts, in the lines that git and the forges write."""

from __future__ import annotations

import re
from pathlib import Path

from orgmem.code_history.index import Commit, HistoryIndex
from orgmem.code_history.patience import MAX_COMMITS
from orgmem.code_history.results import tidied
from orgmem.git.bulk import CommitReader
from orgmem.git.repository import Repository

# `git show` indents a message, and a forge's squash may make a list of several.
_LINE = r"(?m)^[ \t]*(?:\* )?"
# Git adds the subject and date under `--reference`, and ", reversing" for a merge, whose sentence goes on below.
_REFERENCE = r"(?: \(.*, \d{4}-\d\d-\d\d\))?"
_ENDING = r"(?:\.|, reversing(?: changes made to .*)?)?\s*$"
_COMMIT = _LINE + r"This reverts commit ([0-9a-f]{7,64})" + _REFERENCE + _ENDING
_GITHUB_REQUEST = _LINE + r"Reverts (?:[\w.-]+/[\w.-]+)?#(\d+)\.?\s*$"
_GITLAB_REQUEST = _LINE + r"This reverts merge request !(\d+)\.?\s*$"
_QUOTED_SUBJECT = r'Revert "(.+)"'
_OWN_REQUEST = r"(?m)\AMerge pull request #(\d+) |\A.*\(#(\d+)\)$|^See merge request \S*!(\d+)$"


def reverted_by_change(git: CommitReader, project: Path, diff: str, base: str | None) -> set[str]:
    """Return the commits that a change says it reverts, above the diff itself or in its commits since `base`."""
    messages = [re.split(r"(?m)^(?:diff |--- )", diff, maxsplit=1)[0]]
    start = Repository(project).resolve(base) if base else ""
    difference = git.difference(start, "HEAD", MAX_COMMITS) if start else None
    if difference:
        _, own_commits = difference
        messages += [commit.text for commit in git.messages(list(own_commits))]
    return reverted_commits(git, "\n".join(messages))


def reverted_commits(git: CommitReader, messages: str) -> set[str]:
    """Return the ids of the commits that these messages revert. A merge stands for all that it brought in too.

    This excuses an undoing at a gate, so only the exact lines count.
    """
    names = re.findall(_COMMIT, messages)
    for number in re.findall(_GITHUB_REQUEST, messages):
        names += git.with_line(rf"^Merge pull request #{number} from |\(#{number}\)$")
    for number in re.findall(_GITLAB_REQUEST, messages):
        names += git.with_line(rf"^See merge request [^ ]*!{number}$")
    return {commit for name in set(names) for commit in git.brought_by(name)}


def names_reverted_by(revert: Commit) -> list[str]:
    """Return what a revert calls its targets: the starts of ids, the numbers of requests, and a quoted subject."""
    names = [id[:7] for id in re.findall(r"(?i)\breverts? (?:commit )?([0-9a-f]{7,64})\b", revert.message)]
    for pattern in (_GITHUB_REQUEST, _GITLAB_REQUEST):
        names += [f"#{number}" for number in re.findall(pattern, revert.message)]
    quoted = re.match(_QUOTED_SUBJECT, tidied(revert.message))
    # An id may have been lost in a rebase, so the subject counts too. The empty name keeps every revert listed.
    return [*names, quoted[1] if quoted else ""]


def revert_of(index: HistoryIndex, commit: Commit) -> Commit | None:
    """Return the commit that reverted this one or its merge, unless that was reverted in its turn."""
    targets = filter(None, [commit, index.merge_of(commit.id)])
    names = [name for target in targets for name in _names_of(target)]
    reverts = [revert for revert in index.reverts_of(names) if revert.time >= commit.time and revert.id != commit.id]
    for revert in sorted(reverts, key=lambda revert: revert.is_merge):
        if not any(
            later.time >= revert.time and later.id != revert.id for later in index.reverts_of(_names_of(revert))
        ):
            return revert
    return None


def _names_of(commit: Commit) -> list[str]:
    """Return the names by which a revert may refer to a commit."""
    requests = [f"#{''.join(numbers)}" for numbers in re.findall(_OWN_REQUEST, commit.message)]
    subject = tidied(commit.message[:500]).partition("\n")[0]
    return list(filter(None, [commit.id[:7], *requests, subject, re.sub(r" \(#\d+\)$", "", subject)]))
