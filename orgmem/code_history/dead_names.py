"""The names in a lesson that the code once defined, and no longer has.

Only a name that a commit took out is looked for, so words of prose and the names of outside libraries never count.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from orgmem.code_history.index import Departure, HistoryIndex
from orgmem.code_history.lines import is_comment
from orgmem.code_history.recognition import kind_of
from orgmem.git.bulk import CommitReader
from orgmem.git.repository import GitError
from orgmem.records.kinds import Flat
from orgmem.records.mentions import Mention, lesson_texts, mentions_in

_MAX_RENAMES = 5
_SAYS_GONE = re.compile(
    r"(?i)\b(?:was|were|been|is|are|we|got) (?:now |since )?(?:removed|renamed|deleted|replaced|dropped|gone)\b"
    r"|\bno longer exists?\b|\bformer(?:ly)?\b|已(?:被|经)?(?:删除|移除|改名|重命名|废弃)"
)
_SENTENCE_END = re.compile(r"[.!?;]\s|[。！？；\n]")


class DeadName(NamedTuple):
    """A mention of something that `commit` removed, or renamed to `successor`."""

    mention: Mention
    commit: str
    successor: str
    is_certain: bool


class DeadNames:
    """Checks lessons against the code of HEAD."""

    def __init__(self, index: HistoryIndex, git: CommitReader) -> None:
        self._index = index
        self._git = git
        self._head = index.position().head

    def in_records(self, records: Sequence[Flat]) -> list[list[DeadName]]:
        """Return each record's dead names. The code is searched once for all of them."""
        departed = [self._departed(record) for record in records]
        self._present({mention.name for own in departed for mention in own if not mention.is_file})
        return [self._dead(record, own) for record, own in zip(records, departed, strict=True)]

    def _departed(self, record: Flat) -> dict[Mention, Departure]:
        """Return the mentions of what any commit took out, each with the last such commit."""
        mentions = mentions_in(record)
        departures = self._index.departures_of({mention.name.rpartition("/")[2] for mention in mentions})
        found: dict[Mention, Departure] = {}
        for departure in departures:
            for mention in mentions:
                if _is_meant(departure, mention):
                    found.setdefault(mention, departure)
        return found

    def _dead(self, record: Flat, departed: dict[Mention, Departure]) -> list[DeadName]:
        texts = dict(lesson_texts(record))
        dead = []
        for mention, departure in departed.items():
            if self._exists(mention.name, is_file=mention.is_file) or _says_gone(texts.values(), mention.name):
                continue
            successor, is_certain = self._successor_of(departure, is_file=mention.is_file)
            if mention.is_file and "/" not in mention.name:
                successor = successor.rpartition("/")[2]
            # A lesson that names both is about the renaming.
            if not (successor and any(_holds(text, successor) for text in texts.values())):
                dead.append(DeadName(mention, departure.commit, successor, is_certain))
        return dead

    def _successor_of(self, departure: Departure, *, is_file: bool) -> tuple[str, bool]:
        """Return the name that a thing has today, after any later renames, and whether that is certain."""
        is_certain = True
        for _ in range(_MAX_RENAMES):
            name = departure.successor
            is_certain = is_certain and bool(departure.is_certain)
            if not name:
                break
            if self._exists(name, is_file=is_file):
                return name, is_certain
            later = self._index.departures_of([name.rpartition("/")[2]])
            later = [step for step in later if not is_file or step.path == name]
            if not later:
                break
            departure = later[0]
        return "", False

    def _exists(self, name: str, *, is_file: bool) -> bool:
        if is_file:
            return f"/{name}\0" in self._paths
        return name in self._present({name})

    @cached_property
    def _paths(self) -> str:
        return "".join(f"/{path}\0" for path in self._git.paths_in(self._head))

    def _present(self, names: Collection[str]) -> set[str]:
        """Return those of the names that a line of code holds. If git cannot tell, that is all of them."""
        known = self._index.presence(self._head) if names else {}
        unknown = [name for name in names if name not in known]
        if unknown:
            try:
                lines = self._git.lines_with(self._head, unknown)
            except GitError:
                return set(names)
            code = "\n".join(text for path, text in lines if kind_of(path) != "other" and not is_comment(text))
            found = {name: _holds(code, name) for name in unknown}
            self._index.add_presence(self._head, found)
            known |= found
        return {name for name in names if known[name]}


def _is_meant(departure: Departure, mention: Mention) -> bool:
    """Tell whether a mention is of the thing that departed. `json.loads` is not the project's own `loads`."""
    if mention.is_file:
        return f"/{departure.path}".endswith(f"/{mention.name}")
    if departure.name != mention.name or departure.path.endswith(mention.name):
        return False
    is_module = mention.owner.islower() and mention.owner not in ("self", "this", "cls")
    is_plain_word = mention.name.isalpha() and mention.name.islower()
    return not (is_module and is_plain_word) or mention.owner in PurePosixPath(departure.path).with_suffix("").parts


def _holds(text: str, name: str) -> bool:
    ends = r"[\w-]" if name.startswith("--") else r"\w"
    return bool(re.search(rf"(?<!{ends}){re.escape(name)}(?!{ends})", text, re.ASCII))


def _says_gone(texts: Collection[str], name: str) -> bool:
    """Tell whether the lesson itself says that the thing is no more."""
    sentences = (sentence for text in texts for sentence in _SENTENCE_END.split(text))
    return any(name in sentence and _SAYS_GONE.search(sentence) for sentence in sentences)
