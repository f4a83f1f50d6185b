"""Which records a search may return at all. Filters apply before anything is cut to the top few."""

from __future__ import annotations

from datetime import datetime, timedelta

import numpy as np

from orgmem.catalog.catalog import Catalog
from orgmem.records.globs import label_covers_any
from orgmem.records.kinds import split_words
from orgmem.search.columns import Columns, Mask, Scores
from orgmem.search.keywords import KeywordScorer
from orgmem.search.query import Search
from orgmem.text.terms import query_terms


def allowed_by(search: Search, columns: Columns) -> Mask:
    """Return every filter but tags and keywords, which also rank. Undated records pass, so that they can be counted."""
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
    if search.since or search.until:
        allowed &= _in_period(search, columns) | undated_in(search, columns)
    if search.paths:
        labels = catalog.labels.values("paths")
        allowed &= columns.mask([key for key, label in labels if label_covers_any(label, search.paths)])
    return allowed


def undated_in(search: Search, columns: Columns) -> Mask:
    """Mark the records that a search by date cannot judge."""
    return ~np.isfinite(columns.date) if search.since or search.until else np.zeros(columns.count, np.bool_)


def with_whole_tags(search: Search, catalog: Catalog) -> Search:
    """Return a search in which text with commas is one tag, if a record has that very tag."""
    tags = search.tags
    for whole in search.listed_tags:
        if catalog.labels.keys_tagged(whole):
            tags = [whole, *(tag for tag in tags if tag not in split_words(whole))]
    return search._replace(tags=tags)


def _in_period(search: Search, columns: Columns) -> Mask:
    """Mark the records whose date lies in the period, and the failures that were seen again in it."""
    catalog, since, until = columns.catalog, search.since, search.until
    inside = np.isfinite(columns.date)
    if since:
        inside &= columns.date >= _as_seen_by(since, columns)
    if until:
        inside &= columns.date <= _as_seen_by(until, columns)
    for id in catalog.seen_again(since, until):
        inside[columns.positions(catalog.keys_of(id))] = True
    return inside


def _as_seen_by(bound: datetime, columns: Columns) -> Scores:
    """Return a bound for each record. A date without a time is stored as midnight in UTC, and is that day anywhere."""
    offset = (bound.utcoffset() or timedelta()).total_seconds()
    is_whole_day = np.nan_to_num(columns.date, neginf=1) % 86_400 == 0
    return np.where(is_whole_day, bound.timestamp() + offset, bound.timestamp())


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
