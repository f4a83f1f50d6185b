"""Taking out of a run's record what belongs to the machine that it ran on, before the team gets it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from orgmem.failures.known import alias_of
from orgmem.git.repository import Repository
from orgmem.records.kinds import Flat
from orgmem.records.symptoms import EMAIL_ADDRESS, GAP, KEY

# What a run printed or was started with. The other fields are a person's words, or come from the repository.
_PRINTED = ("context", "event", "body", "source")
_TEST_NAMES = ("failedTests", "tests")
_PLAIN_WORD = re.compile(r"[^\W\d_]+")


class LocalTraces:
    """Finds the project's and the user's folders, e-mail addresses, and the names of unpushed branches."""

    def __init__(self, project: Path) -> None:
        self._repository = Repository(project)
        self._shown_branches: dict[str, str] = {}
        home = os.path.expanduser("~")
        folders = {home: "~", os.path.realpath(home): "~", str(project): "."}
        longest_first = sorted(folders, key=len, reverse=True)
        self._folders = [(_pattern_for(folder), folders[folder]) for folder in longest_first if Path(folder).name]

    def removed_from(self, fields: Flat) -> Flat:
        """Return an episode or a signal without them. The failure is still recognised by what is left."""
        cleaned = dict(fields)
        source = fields.get("source")
        branch = str(source.get("branch", "")) if isinstance(source, Mapping) else ""
        for key, value in fields.items():
            if key in _PRINTED:
                cleaned[key] = _with_each_text(value, lambda text: self.removed_from_text(text, branch))
            elif key in _TEST_NAMES:
                cleaned[key] = _with_each_text(value, self._without_folders)
            elif key == KEY:
                cleaned[key] = _with_each_text(value, lambda text: EMAIL_ADDRESS.sub(GAP, text), within="message")
        if branch:
            cleaned["source"] |= {"branch": self.shown_branch(branch)}
        return cleaned

    def shown_branch(self, branch: str) -> str:
        """Return the name of a branch that the team knows, and an alias for any other."""
        if branch not in self._shown_branches:
            default_branch, _ = self._repository.default_tips()
            is_known = branch == default_branch or self._repository.resolve(f"refs/remotes/origin/{branch}")
            self._shown_branches[branch] = branch if is_known else alias_of(branch)
        return self._shown_branches[branch]

    def removed_from_text(self, text: str, branch: str) -> str:
        """Return a command or its output without them. `branch` is the one that it ran on."""
        text = EMAIL_ADDRESS.sub("[e-mail]", self._without_folders(text))
        if not branch or _PLAIN_WORD.fullmatch(branch):
            return text  # a branch called `fix` cannot be told from the word
        return re.sub(rf"(?<![\w-]){re.escape(branch)}(?![\w-])", lambda _: self.shown_branch(branch), text)

    def _without_folders(self, text: str) -> str:
        for pattern, short_form in self._folders:
            text = pattern.sub(short_form, text)
        return text


def _pattern_for(folder: str) -> re.Pattern[str]:
    """Match a folder as a whole, with either kind of slash, or the doubled backslashes of a quoted string."""
    spelt = r"(?:/|\\{1,2})".join(map(re.escape, re.split(r"[/\\]", folder)))
    return re.compile(rf"(?<![\w.~]){spelt}(?![\w-]|\.\w)")


def _with_each_text(value: Any, change: Callable[[str], str], *, within: str = "") -> Any:
    """Return the value with every text in it changed; given `within`, only the texts under that key."""
    if isinstance(value, Mapping):
        return {
            key: _with_each_text(item, change, within="" if key == within else within) for key, item in value.items()
        }
    if isinstance(value, list):
        return [_with_each_text(item, change, within=within) for item in value]
    return change(value) if isinstance(value, str) and not within else value
