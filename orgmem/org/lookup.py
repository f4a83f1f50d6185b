"""Published records that are found by name or by a failure, with no ranking."""

from __future__ import annotations

import json

from orgmem.errors import AmbiguousIdError, NotFoundError
from orgmem.failures.matching import Candidate, judge
from orgmem.org.database import Connection, label
from orgmem.records.symptoms import Symptoms, clues_of, symptoms_of
from orgmem.search.results import Hit
from orgmem.store.files import Store

_MAX_FOUND = 50
_LABELLED = f"""
SELECT record, path, name FROM labels JOIN contents USING (number) JOIN records USING (number)
JOIN repositories ON repositories.id = labels.repository WHERE {{}} ORDER BY date DESC, number LIMIT {_MAX_FOUND}
"""


def same_failure(db: Connection, fingerprint: str, symptoms: Symptoms | None, without: str) -> list[Hit]:
    """Return other repositories' episodes of a failure, judged as the local ones are.

    Those that say what to do about it come first.
    """
    others = "AND name != %s AND status = 'active'"
    found = _found(db, f"field = 'fingerprint' AND value = %s {others}", label(fingerprint), label(without))
    hits = [hit for hit in found if not (symptoms and symptoms_of(hit.data))]
    if symptoms:
        # Tests of one name in another repository are other tests, so the error itself must be shared.
        clues = [label(clue) for clue in clues_of(symptoms.each) if clue.startswith("error ")]
        sharing = _found(db, f"field = 'clue' AND value = ANY(%s) {others}", clues, label(without))
        hits += [hit for hit in {(hit.repository, hit.id): hit for hit in sharing}.values() if _is_same(symptoms, hit)]
    for hit in hits:
        hit.reason = "the same failure"
    return sorted(hits, key=lambda hit: hit.kind == "episode" and not any(hit.data["learning"].values()))


def _is_same(symptoms: Symptoms, hit: Hit) -> bool:
    candidates = [Candidate(hit.id, own, in_doubt=lambda: True) for own in filter(None, [symptoms_of(hit.data)])]
    return judge(symptoms, candidates)[0].verdict == "known"


def named(db: Connection, repository: str, id: str) -> Hit:
    where, start = "field = 'id' AND name = %s AND value BETWEEN %s AND %s", label(id)
    hits = _found(db, where, repository, start, start) or _found(db, where, repository, start, start + "\U0010ffff")
    if not (hits and id):
        raise NotFoundError(f"No record of {repository} that this role may see has the id {id!r}.")
    ids = sorted({hit.id for hit in hits})
    if len(ids) > 1:
        raise AmbiguousIdError(id, ids)
    return hits[0]


def _found(db: Connection, where: str, *values: object) -> list[Hit]:
    rows = db.execute(_LABELLED.format(where), values)
    return [Hit(json.loads(record), Store.shown(path), repository=name) for record, path, name in rows]
