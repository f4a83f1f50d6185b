"""Which records a search may return at all. Filters apply before anything is cut to the top few."""

from __future__ import annotations

import numpy as np

from orgmem.records.globs import label_covers_any
from orgmem.search.columns import Columns, Mask, Scores
from orgmem.search.keywords import KeywordScorer
from orgmem.search.query import Search
from orgmem.text.terms import query_terms


def allowed_by(search: Search, columns: Columns) -> Mask:
    """Return every filter but tags and keywords, which also rank."""
    catalog = columns.catalog
    allowed = columns.confidence >= search.min_confidence
    if search.status == "active":
        allowed &= columns.active
    elif search.status != "all":
        allowed &= columns.mask(catalog.records.keys_with("status", search.status))
    if search.type:
        allowed &= columns.mask(catalog.records.keys_with("type", search.type))
    if search.category or search.episode_type:
        allowed &= columns.mask(catalog.records.keys_with("subtype", search.category, search.episode_type))
    if search.since:
        allowed &= columns.date >= search.since.timestamp()
    if search.until:
        allowed &= np.isfinite(columns.date) & (columns.date <= search.until.timestamp())
    if search.paths:
        labels = catalog.labels.values("paths")
        allowed &= columns.mask([key for key, label in labels if label_covers_any(label, search.paths)])
    return allowed


def tags_held(search: Search, columns: Columns) -> Scores:
    """Return how many of the search's tags each record has."""
    held = np.zeros(columns.count)
    for tag in search.tags:
        held += columns.mask(columns.catalog.labels.keys_tagged(tag))
    return held


def holding_a_keyword(search: Search, columns: Columns, keywords: KeywordScorer) -> Mask:
    """Mark the records that hold a keyword.

    A keyword may be in the text, inside a tag, or be the record's category or episode type.
    """
    holding = np.zeros(columns.count, np.bool_)
    for keyword in search.keywords:
        holding |= keywords.holding_all(query_terms(keyword))
        holding |= columns.mask(columns.catalog.labels.keys_with_tag_holding(keyword.casefold()))
        holding |= columns.mask(columns.catalog.records.keys_with("subtype", keyword.casefold()))
    return holding
