"""Everything that is wrong with a store, all at once."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from orgmem.errors import InvalidRecordError, Problem
from orgmem.instinct.settings import load_settings
from orgmem.parts import Parts
from orgmem.records.document import Place
from orgmem.records.kinds import Flat
from orgmem.search.catalog import LINK_FIELDS, Catalog, decode_path
from orgmem.store.decoding import decode
from orgmem.store.files import Store
from orgmem.store.loading import locate
from orgmem.store.scrubbing import secrets_in_file
from orgmem.store.secrets import Redactor


def check(parts: Parts) -> list[Problem]:
    store, redactor = parts.store, Redactor()
    problems = parts.cache.read(lambda catalog: [one for rule in _RULES for one in rule(catalog, store)], quiet=True)
    problems += parts.config.read(quiet=True).problems + load_settings(store.project).problems
    # A message may quote a bad value, and a check's output often lands in a public log.
    shown = (one._replace(message=redactor.text(one.message), field=redactor.text(one.field)) for one in problems)
    return sorted(shown, key=lambda problem: (problem.path, problem.line or 0))


def _broken_files(catalog: Catalog, store: Store) -> Iterator[Problem]:
    yield from catalog.problems()


def _dangling_links(catalog: Catalog, store: Store) -> Iterator[Problem]:
    """Only a warning: the other record may be on a branch that is not merged yet."""
    sql = "SELECT DISTINCT id FROM labels WHERE field IN (?, ?, ?) AND value NOT IN (SELECT id FROM names)"
    for id in catalog.column(sql, *LINK_FIELDS):
        for twin in catalog.column("SELECT id FROM names WHERE reads_as = ?", id):
            for path in catalog.paths_of(twin):
                fields = locate(store, path)
                for target, place in _links_with_places(catalog.stored(path)):
                    if not catalog.has(target):
                        yield fields.problem(f"links to {target}, which does not exist", place, "warning")


def _links_with_places(record: Flat) -> Iterator[tuple[str, Place]]:
    for position, id in enumerate(record["related"]):
        yield id, ("related", position)
    if record.get("supersededBy"):
        yield record["supersededBy"], ("supersededBy",)
    for position, entry in enumerate(record["evidence"] if record["type"] != "episode" else ()):
        if entry.get("episode"):
            yield entry["episode"], ("evidence", position, "episode")


def _secrets(catalog: Catalog, store: Store) -> Iterator[Problem]:
    """Looked for here and not on loading, so the record stays readable and queries pay nothing."""
    redactor = Redactor()
    sql = "SELECT path FROM files WHERE coalesce(id, signal_for, problems) IS NOT NULL"
    for path in map(decode_path, catalog.column(sql)):
        with suppress(FileNotFoundError, InvalidRecordError):
            yield from secrets_in_file(redactor, path, decode(store.read(path)))


_RULES = (_broken_files, _dangling_links, _secrets)
