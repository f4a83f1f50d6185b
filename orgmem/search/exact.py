"""Exact matches, which outrank any similarity: an id, a ticket number, or an error message word for word."""

from __future__ import annotations

import re

import numpy as np

from orgmem.records.text import text_fields
from orgmem.search.columns import Columns, Mask, Scores
from orgmem.search.keywords import KeywordScorer, KeywordScores
from orgmem.text.terms import normalise, query_terms

_OWN_ID, _TICKET, _VERBATIM = 3.0, 1.0, 1.0
_ID_LIKE = re.compile(r"[A-Za-z0-9][\w.]*(?:-[\w.]+)+(?<!\.)", re.ASCII)
_ID_PREFIX = re.compile(r"(ep|kn|pr)-\d{8}(-\w+)*-?")
_TICKET_NUMBER = re.compile(r"(?<![\w.-])[A-Za-z][A-Za-z0-9]+(?:-\d+)+(?![\w-]|\.\d)", re.ASCII)
# A name that many records hold, such as UTF-8, is no ticket.
_MAX_TICKET_HOLDERS = 10
_MAX_CHECKED = 50
_MAX_NAMES = 20


def exact_bonus(
    text: str, columns: Columns, keywords: KeywordScorer | None, scores: KeywordScores | None, allowed: Mask
) -> Scores:
    text = normalise(text)
    bonus: Scores = np.where(_named_by_id(text, columns), _OWN_ID, 0.0)
    if keywords and scores:
        for ticket in _TICKET_NUMBER.findall(text)[:_MAX_NAMES]:
            holders = keywords.holding_all([ticket.casefold()])
            if holders.sum() <= _MAX_TICKET_HOLDERS:
                bonus = np.maximum(bonus, _TICKET * holders)
        bonus += _VERBATIM * _holding_verbatim(text, columns, scores, allowed)
    return bonus


def possible_ids(text: str) -> list[tuple[str, str]]:
    """Return what in a normalised text could be an id, each with the start of an id that it could also be, if any."""
    names = [text, *_ID_LIKE.findall(text)[:_MAX_NAMES]]
    return [(name, name.lower() if _ID_PREFIX.fullmatch(name.lower()) else "") for name in names]


def _named_by_id(text: str, columns: Columns) -> Mask:
    catalog, ids = columns.catalog, []
    for name, prefix in possible_ids(text):
        if catalog.has(name):
            ids.append(name)
        elif prefix:
            ids += catalog.ids_starting(prefix)
    return columns.mask([key for id in ids for key in catalog.keys_of(id)])


def _holding_verbatim(text: str, columns: Columns, scores: KeywordScores, allowed: Mask) -> Mask:
    holding = np.zeros(columns.count, np.bool_)
    if len(query_terms(text)) < 2:
        return holding  # for one word, the keyword score already says it all
    phrase = _plain(text).strip("\"'`“”‘’ ")
    candidates = np.flatnonzero(allowed & (scores.coverage > 0.999))
    for position in candidates[np.argsort(-scores.bm25[candidates], kind="stable")][:_MAX_CHECKED]:
        entry = columns.entry(position)
        if entry:
            holding[position] = any(phrase in _plain(normalise(text)) for _, text in text_fields(entry.record))
    return holding


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
