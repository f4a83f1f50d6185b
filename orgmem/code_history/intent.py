"""Which commits a change says that it reverts, in the lines that git and the forges write."""

from __future__ import annotations

import re

from orgmem.git.bulk import CommitReader

# `git show` indents a message, and a forge's squash may make a list of several.
_LINE = r"(?m)^[ \t]*(?:\* )?"
# Git adds the subject and date under `--reference`, and ", reversing" for a merge, whose sentence goes on below.
_REFERENCE = r"(?: \(.*, \d{4}-\d\d-\d\d\))?"
_ENDING = r"(?:\.|, reversing(?: changes made to .*)?)?\s*$"
_COMMIT = re.compile(_LINE + r"This reverts commit ([0-9a-f]{7,64})" + _REFERENCE + _ENDING)
_GITHUB_REQUEST = re.compile(_LINE + r"Reverts (?:[\w.-]+/[\w.-]+)?#(\d+)\.?\s*$")
_GITLAB_REQUEST = re.compile(_LINE + r"This reverts merge request !(\d+)\.?\s*$")


def reverted_commits(git: CommitReader, messages: str) -> set[str]:
    """Return the ids of the commits that these messages revert. A merge stands for all that it brought in too."""
    names = _COMMIT.findall(messages)
    for number in _GITHUB_REQUEST.findall(messages):
        names += git.with_line(rf"^Merge pull request #{number} from |\(#{number}\)$")
    for number in _GITLAB_REQUEST.findall(messages):
        names += git.with_line(rf"^See merge request [^ ]*!{number}$")
    return {commit for name in set(names) for commit in git.brought_by(name)}
