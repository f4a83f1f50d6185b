"""Searching the fixes by the words of their messages, paths and tests."""

from __future__ import annotations

import math
from collections.abc import Iterator

from orgmem.code_history.index import FixIndex, Stored
from orgmem.text.terms import query_terms, terms_of

_MAX_TERMS = 40
_COVERAGE = 0.5  # the share of a question's words, by rarity, that a fix must hold


def matching(index: FixIndex, text: str) -> Iterator[Stored]:
    """Return the best first. With no words, the newest first."""
    if not text.strip():
        return index.newest()
    unindexed = index.without_words()
    if unindexed:
        with index.writing():
            index.add_words((number, *_words_of(fix)) for number, fix in unindexed)
    terms, total = dict(list(query_terms(text).items())[:_MAX_TERMS]), sum(index.counts().values())
    weights = {term: weight * math.log(1 + total / max(1, index.holders(term))) for term, weight in terms.items()}
    needed = _COVERAGE * sum(weights.values())
    found = index.matching(terms) if terms else ()
    return (fix for fix, held in found if sum(weights[term] for term in held.intersection(weights)) >= needed)


def _words_of(fix: Stored) -> tuple[str, str]:
    subject, _, body = fix.message.partition("\n")
    rest = " ".join([body[:2_000], *fix.paths, *(name for names in fix.tests.values() for name in names[:20])])
    return " ".join(terms_of(subject)), " ".join(dict.fromkeys(terms_of(rest)))
