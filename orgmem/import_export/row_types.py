"""What the word in a spreadsheet's Type column means."""

from __future__ import annotations

from difflib import get_close_matches
from typing import NamedTuple

from orgmem.records.kinds import CATEGORIES, EPISODE, EPISODE_TYPES, KNOWLEDGE, PROCEDURE, Kind, find_kind, fold_value
from orgmem.records.synonyms import MEANINGS

_MORE_WORDS = {
    "failure": "defect postmortem regression problem crash 缺陷 问题",
    "success": "win wentwell achievement",
    "learning": "takeaway til retro retrospective finding",
    "decision": "decided decisionrecord",
    "constraint": "rule policy",
    "best-practice": "tip guideline",
    "procedure": "runbook playbook howto sop checklist",
}
_SUBTYPES = {*EPISODE_TYPES, *CATEGORIES, "procedure"}
_MEANINGS = {word: meaning for word, meaning in MEANINGS.items() if meaning in _SUBTYPES}
_MEANINGS |= {word: meaning for meaning, words in _MORE_WORDS.items() for word in words.split()}
_MEANINGS |= {fold_value(subtype): subtype for subtype in _SUBTYPES}


class RowType(NamedTuple):
    """`subtype` is an episode's type or a category. It `is_guessed` if the word was taken for a misspelling."""

    kind: Kind
    subtype: str = ""
    is_guessed: bool = False


def type_named(cell: str) -> RowType | None:
    """Return the type that a cell names, or None if that is not plain."""
    kind = find_kind(cell)
    if kind:
        return RowType(kind)
    word = fold_value(cell)
    meaning = _MEANINGS.get(word) or _MEANINGS.get(word.removesuffix("s"))
    close = [] if meaning or len(word) < 5 else get_close_matches(word[:40], _MEANINGS, n=1, cutoff=0.82)
    meaning = meaning or (_MEANINGS[close[0]] if close else "")
    if meaning == "procedure":
        return RowType(PROCEDURE, "", bool(close))
    return RowType(EPISODE if meaning in EPISODE_TYPES else KNOWLEDGE, meaning, bool(close)) if meaning else None
