"""The reverts that a task would repeat. Nobody asked, so a revert must share most of its subject with the task."""

from __future__ import annotations

import re

from orgmem.code_history.index import MESSAGE, Commit, HistoryIndex
from orgmem.code_history.results import tidied
from orgmem.code_history.reverts import revert_of
from orgmem.text.rarity import rarity
from orgmem.text.terms import query_terms

_MAX_PROMPT = 600
_SHARE_OF_SUBJECT, _SHARE_OF_PROMPT = 0.6, 0.3
_FEWEST_SHARED = 2
_POSTING_BYTES = 8
_SAYS_REVERT = re.compile(
    r"(?i)\brevert\w*|\broll(?:ed)? ?back|\bback(?:ed)? ?out|\bundo\b|回滚|撤销|回退|\(?#\d+\)?|\b[0-9a-f]{7,}\b"
)


def reverts_repeated_by(index: HistoryIndex, prompt: str, limit: int) -> list[Commit]:
    """Return the standing reverts of what a prompt asks for, best first."""
    asked = query_terms(prompt[:_MAX_PROMPT])
    total = index.last_number()

    def weight_of(terms: dict[str, float]) -> float:
        holders = {term: len(index.postings(MESSAGE, term)) // _POSTING_BYTES // 2 for term in terms}
        # In a short history no word is rare, so each counts for something.
        return sum(weight * (1 + rarity(min(holders[term], total), total)) for term, weight in terms.items())

    found: dict[str, tuple[float, Commit]] = {}
    for revert in index.reverts():
        subject = _SAYS_REVERT.sub("", tidied(revert.message).partition("\n")[0])
        terms = query_terms(subject)
        shared = {term: weight for term, weight in terms.items() if term in asked}
        if len(shared) < _FEWEST_SHARED:
            continue
        share = weight_of(shared) / weight_of(terms)
        is_about_it = weight_of(shared) >= _SHARE_OF_PROMPT * weight_of(asked)
        brings_it_back = revert.message.startswith('Revert "Revert') or revert_of(index, revert)
        if share >= _SHARE_OF_SUBJECT and is_about_it and not brings_it_back:
            key = " ".join(terms)
            if key not in found or not revert.is_merge:
                found[key] = share, revert
    return [revert for _, revert in sorted(found.values(), key=lambda pair: -pair[0])[:limit]]
