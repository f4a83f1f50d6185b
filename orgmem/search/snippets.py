"""Choosing the few words of a record to show in a result."""

from __future__ import annotations

import re
from collections.abc import Collection

from orgmem.records.kinds import Flat
from orgmem.records.text import headline_of, is_prose, text_fields
from orgmem.text.terms import matching_spans

# The field, its text, and the spans of that text which matched.
Snippet = tuple[str, str, tuple[tuple[int, int], ...]]

_WINDOW = 160
_LEAD_IN = 30
_MAX_SCANNED = 200_000
# With nothing matched, the lesson says more than the circumstances.
_PREFERRED = ("learning.rootCause", "learning.prevention", "definition", "trigger.condition", "steps.action")


def excerpt(record: Flat, terms: Collection[str], closest: str = "") -> tuple[Snippet, Snippet | None]:
    """Return the title, and the passage with most of the query's terms, else the start of the `closest` in meaning."""
    title = _squeeze(headline_of(record)[:1000])
    fields = [(field, _squeeze(text[:_MAX_SCANNED]).removeprefix(title).strip()) for field, text in text_fields(record)]
    fields = [(field, text) for field, text in fields if text]
    best, most = None, 0.0
    unexplained = set(terms) - {term for _, _, term in matching_spans(title, terms)}
    for field, text in fields if terms else ():
        # A file's name mostly repeats the title.
        start, count = _densest(text, unexplained if field.startswith("source.") else terms)
        # A tag only repeats the query; a sentence tells something.
        weight = count * (1 if is_prose(field) and field != "tags" else 0.9)
        if weight > most:
            best, most = _window(field, text, start, terms), weight
    return _marked("title", title, terms), best or _without_match(fields, closest.removeprefix(title).strip())


def _without_match(fields: list[tuple[str, str]], closest: str) -> Snippet | None:
    prose = [(field, text) for field, text in fields if is_prose(field) and field != "tags"]
    for field, text in prose if closest else ():
        start = text.find(closest[:40])
        if start > 0:
            return _window(field, text, start + _LEAD_IN, ())
    ranked = sorted(prose, key=lambda item: _PREFERRED.index(item[0]) if item[0] in _PREFERRED else len(_PREFERRED))
    return _window(*ranked[0], 0, ()) if ranked else None


def _densest(text: str, terms: Collection[str]) -> tuple[int, int]:
    """Return where the window with the most distinct terms starts, and how many it has."""
    spans = list(matching_spans(text, terms))[:500]
    best = (0, 0)
    for first, (start, _, _) in enumerate(spans):
        count = len(
            {term for _, end, term in spans[first : first + 40] if end - start <= _WINDOW - 2 * _LEAD_IN} or {0}
        )
        if count > best[1]:
            best = (start, count)
    return best


def _window(field: str, text: str, start: int, terms: Collection[str]) -> Snippet:
    begin = max(0, start - _LEAD_IN)
    space = text.find(" ", begin, start)
    if begin and text[begin - 1] != " " and space >= 0:
        begin = space + 1
    end = begin + _WINDOW
    opening = "…" if begin else ""
    closing = "…" if end < len(text) else ""
    return _marked(field, opening + text[begin:end] + closing, terms)


def _marked(field: str, text: str, terms: Collection[str]) -> Snippet:
    return field, text, tuple(dict.fromkeys((start, end) for start, end, _ in matching_spans(text, terms)))


def _squeeze(text: str) -> str:
    return re.sub(r"\s+", " ", text).strip()
