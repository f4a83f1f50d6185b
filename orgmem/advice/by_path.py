"""The records whose `paths`, or whose guard's, fit some paths of the project."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from orgmem.advice.guards import guarded_globs, watches
from orgmem.catalog.catalog import Catalog
from orgmem.code_history.former_places import FormerPlace
from orgmem.records.globs import WILDCARD, alternatives, as_labels, deciding_globs, pieces_of_glob
from orgmem.records.kinds import Flat
from orgmem.records.symptoms import KEY
from orgmem.records.text import text_fields


class PathMatch(NamedTuple):
    """A record, by the most specific of its globs that fits."""

    named_parts: int  # of the glob: those without a wildcard
    glob: str
    id: str
    confidence: float
    paths: list[str]  # those that the glob fits


def matching_paths(
    catalog: Catalog, guarded: Iterable[Flat], paths: Sequence[str], *, advisable: bool = False, or_inside: bool = False
) -> list[PathMatch]:
    """Return the active records that concern these paths: the most specific glob first, then the most trusted.

    `advisable` leaves out the episodes that are neither failures nor decisions. With `or_inside`, a path may also
    be a folder that a glob points into.
    """
    if not paths:
        return []
    labels = catalog.labels.active_globs(advisable=advisable)
    for record in guarded:
        labels += [(label, record["id"], record["confidence"]) for label in as_labels(guarded_globs(record))]

    distinct_labels = {label for label, _, _ in labels}
    fitting = {label: _paths_by_glob(label.split("\n"), paths, or_inside) for label in distinct_labels}
    matches = [
        PathMatch(_named_parts(glob), glob, id, confidence, fitted_paths)
        for label, id, confidence in labels
        for glob, fitted_paths in fitting[label].items()
    ]
    most_specific = {match.id: match for match in sorted(matches)}
    return sorted(most_specific.values(), key=lambda match: (-match.named_parts, -match.confidence, match.id))


def following_code(catalog: Catalog, guarded: Sequence[Flat], places: Sequence[FormerPlace]) -> list[PathMatch]:
    """Return the records about the files that some code came from, each with the paths at which it is now."""
    matches = []
    for match in matching_paths(catalog, guarded, list({place.old: None for place in places}), advisable=True):
        entry = catalog.entry(match.id)
        paths = [place.path for place in places if entry and place.old in match.paths and follows(entry.record, place)]
        if paths:
            matches.append(match._replace(paths=list(dict.fromkeys(paths))))
    return matches


def with_moved_guards(guarded: Sequence[Flat], places: Sequence[FormerPlace]) -> list[Flat]:
    """Return the records with each guard also looking where its code has gone."""
    records = []
    for record in guarded:
        globs = guarded_globs(record)
        followed = [place.path for place in places if globs and watches(record, place.old) and follows(record, place)]
        if followed:
            record = record | {"guard": record["guard"] | {"paths": [*globs, *dict.fromkeys(followed)]}}
        records.append(record)
    return records


def follows(record: Flat, place: FormerPlace) -> bool:
    """Tell whether a record about a file is about the code that left it: all of it, or a thing that it speaks of."""
    if not place.names:
        return True
    from orgmem.text.terms import terms_of

    text = " ".join([*(text for field, text in text_fields(record) if field != "paths"), str(record.get(KEY, ""))])
    words, terms = set(re.findall(r"[\w$]+", text, re.ASCII)), set(terms_of(text[:20_000]))
    for name in place.names:
        parts = terms_of(re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name))
        if name in words or (parts and terms.issuperset(parts)):
            return True
    return False


def _paths_by_glob(globs: Sequence[str], paths: Sequence[str], or_inside: bool) -> dict[str, list[str]]:
    """Return the paths that each glob of a list takes in."""
    found: dict[str, list[str]] = {}
    for path in _candidates(globs, paths):
        for glob in deciding_globs(globs, path, or_inside=or_inside):
            found.setdefault(glob, []).append(path)
    return found


def _candidates(globs: Sequence[str], paths: Sequence[str]) -> Sequence[str]:
    """Narrow a large change down to the paths that hold the start of a lone glob."""
    pieces = pieces_of_glob(globs[0])
    if len(globs) > 1 or not pieces or globs[0].startswith("!"):
        return paths
    start = WILDCARD.split(pieces[0])[0]
    return [path for path in paths if start in path]


def _named_parts(glob: str) -> int:
    """Count the folders and names that a glob spells out, in the least specific of its choices."""
    choices = alternatives(glob)[1:] or [glob]
    return min(sum(not WILDCARD.search(piece) for piece in pieces_of_glob(choice)) for choice in choices)
