"""A quick look for records that open with certain words, in the catalog's own small full-text table.

Loading NumPy and Whoosh would double the time of a write, so writes that only want a few likely neighbours
look here. It covers each record's title and the start of its other text.
"""

from __future__ import annotations

from typing import NamedTuple

from orgmem.catalog.catalog import Catalog
from orgmem.records.kinds import Flat
from orgmem.records.text import is_prose, text_fields, title_of
from orgmem.text.rarity import share_of
from orgmem.text.terms import query_terms, terms_of

_TITLE, _REST = 300, 600
_MAX_TERMS = 40


class Neighbour(NamedTuple):
    record: Flat
    coverage: float  # the share of the text's words, by rarity, that the record holds
    title_share: float  # the share of its title's words that the text holds; 0 if that is a single word


def opening_of(record: Flat) -> tuple[str, str]:
    """Return a record's row in the table."""
    prose = [text[:_REST] for field, text in text_fields(record) if is_prose(field) and field != "tags"]
    rest = " ".join([*record["tags"], " ".join(prose)[: _TITLE + _REST]])
    return " ".join(dict.fromkeys(terms_of(title_of(record)[:_TITLE]))), " ".join(dict.fromkeys(terms_of(rest)))


def neighbours(catalog: Catalog, text: str, limit: int = 20, *, titles_only: bool = False) -> list[Neighbour]:
    """Return the active records that share most with the text, best first."""
    terms = dict(list(query_terms(text).items())[:_MAX_TERMS])
    if not terms:
        return []
    any_term = " OR ".join(f'"{term}"' for term in terms)
    expression = f"title: ({any_term})" if titles_only else any_term
    rows = catalog._tables.rows(
        "SELECT rowid, title, rest FROM openings(?) ORDER BY bm25(openings, 2.0), title LIMIT ?", expression, limit
    )
    if not rows:
        return []
    rarities = {term: share_of(weight, _holders(catalog, term), catalog.count) for term, weight in terms.items()}
    found = []
    for key, title, rest in rows:
        entry = catalog.entry_by_key(key)
        if not entry or entry.record["status"] != "active":
            continue
        record_terms = {*title.split(), *rest.split()}
        rarity_held = sum(rarity for term, rarity in rarities.items() if term in record_terms)
        coverage = rarity_held / sum(rarities.values())

        title_weights = query_terms(title_of(entry.record)[:_TITLE])
        shared_weight = sum(weight for term, weight in title_weights.items() if term in terms)
        # A word weighs about 1, and one word in common says too little.
        title_share = shared_weight / sum(title_weights.values()) if shared_weight >= 2 else 0.0
        found.append(Neighbour(entry.record, coverage, title_share))
    return found


def keys_opening_with(catalog: Catalog, term: str) -> list[int]:
    """Return the keys of the records whose opening holds the term."""
    return catalog._tables.column("SELECT rowid FROM openings(?)", f'"{term}"')


def opening_terms(catalog: Catalog, key: int) -> list[str]:
    """Return those of a record's tags and first text."""
    return "".join(catalog._tables.column("SELECT rest FROM openings WHERE rowid = ?", key)).split()


def _holders(catalog: Catalog, term: str) -> int:
    return int(catalog._tables.column("SELECT count(*) FROM openings(?)", f'"{term}"')[0])
