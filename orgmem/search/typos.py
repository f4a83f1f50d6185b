"""Reading a misspelt word in a query as the word that the store has."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from string import ascii_lowercase
from typing import Protocol

from orgmem.text.terms import query_terms, stem

# One letter turns a short word into another real one.
_LONG_WORD = re.compile(r"(?<![\w.-])[A-Za-z][a-z]{5,19}(?![\w-])")
_MAX_CORRECTED, _MAX_TERMS = 2, 25


class Vocabulary(Protocol):
    def holders(self, term: str) -> int: ...

    def known(self, terms: Sequence[str]) -> list[str]: ...


def terms_to_find(text: str, terms: dict[str, float], index: Vocabulary, optional: str) -> dict[str, float]:
    """Return the text's terms, corrected, and without those of its `optional` words that no record has."""
    absent = [term for term in query_terms(optional) if not index.holders(term)]
    return _corrected(text, {term: terms[term] for term in terms if term not in absent}, index)


def _corrected(text: str, terms: dict[str, float], index: Vocabulary) -> dict[str, float]:
    """Return the terms, with a word that no record has replaced by the commonest one that is a single slip away."""
    if len(terms) > _MAX_TERMS:
        return terms  # pasted, not typed
    words = (word.lower() for word in _LONG_WORD.findall(text))
    unknown = [word for word in words if stem(word) in terms and not index.holders(stem(word))]
    fixes = {}
    for word in unknown[:_MAX_CORRECTED]:
        known = index.known(sorted({stem(edit) for edit in _slips(word)}))
        best = max(known, key=index.holders, default="")
        if best and index.holders(best):
            fixes[stem(word)] = best
    return {fixes.get(term, term): weight for term, weight in terms.items()}


def _slips(word: str) -> Iterator[str]:
    """Yield a letter added, swapped or left out. A wrong letter only among vowels: else `button` could be `bottom`."""
    for index in range(1, len(word)):
        head, letter, tail = word[:index], word[index], word[index + 1 :]
        yield head + tail
        yield head + tail[:1] + letter + tail[1:]
        yield from (head + other + letter + tail for other in ascii_lowercase)
        yield from (head + vowel + tail for vowel in "aeiou" if letter in "aeiou")
