"""Everything that is wrong with a store, all at once."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import Literal

from orgmem.advice.guards import guard_problem
from orgmem.catalog.catalog import Catalog
from orgmem.code_history.fixes import Fixes
from orgmem.config.events import load_settings
from orgmem.errors import InvalidRecordError, Problem
from orgmem.import_export.departures import imported_from, lost_files, renames
from orgmem.records.document import Place
from orgmem.records.lesson import fate_of
from orgmem.services import Services
from orgmem.store.file_text import decode_file
from orgmem.store.files import Store
from orgmem.store.loading import locate
from orgmem.store.scrubbing import secrets_in_file
from orgmem.text.secrets.redaction import Redactor
from orgmem.upkeep.code_paths import lost_globs
from orgmem.upkeep.outdated import is_repairable, with_dead_names
from orgmem.upkeep.record_files import StoredRecord, by_id, completions, record_files
from orgmem.upkeep.staged import staged_copy


class _Subject:
    """What the rules look at."""

    def __init__(self, catalog: Catalog, store: Store, project: Path, history: Fixes) -> None:
        self.history = history
        self.catalog, self.store, self.project = catalog, store, project
        self.files = record_files(catalog)
        self.by_id = by_id(self.files)
        self._fields = lru_cache(maxsize=16)(partial(locate, store))

    def problem(self, file: StoredRecord, message: str, place: Place, severity: Literal["error", "warning"]) -> Problem:
        return self._fields(file.path).problem(message, place, severity)


def check(services: Services, *, staged: bool = False) -> list[Problem]:
    if not staged:
        return _check(services, services.store.project, services.history())
    with staged_copy(services) as copy:
        return _check(copy, services.store.project, services.history_in_passing())


def _check(services: Services, project: Path, history: Fixes) -> list[Problem]:
    """Return every problem in a store. `project` holds the code and pages that the records speak of."""
    store, redactor = services.store, Redactor()
    problems = services.cache.read(lambda catalog: _apply_rules(_Subject(catalog, store, project, history)), quiet=True)
    problems += services.config.read(quiet=True).problems + load_settings(store.project).problems
    # A message may quote a bad value, and a check's output often lands in a public log.
    shown = (
        problem._replace(message=redactor.text(problem.message), field=redactor.text(problem.field))
        for problem in problems
    )
    return sorted(shown, key=lambda problem: (problem.path, problem.line or 0))


def _apply_rules(subject: _Subject) -> list[Problem]:
    return [problem for rule in _RULES for problem in rule(subject)]


def _broken_files(subject: _Subject) -> Iterator[Problem]:
    yield from subject.catalog.problems()


def _dangling_links(subject: _Subject) -> Iterator[Problem]:
    """Yield a problem for each link that leads nowhere.

    It is a warning, since the other record may be on an unmerged branch; an error where it hides this record.
    """
    for file in subject.files:
        for target, place in file.links():
            if target not in subject.by_id:
                longer = completions(subject.catalog, target, file.id)
                hint = f" (did you mean {' or '.join(longer[:3])}?)" if longer else ""
                message = f"links to {target}, which does not exist{hint}"
                yield subject.problem(file, message, place, "error" if place == ("supersededBy",) else "warning")


def _supersession(subject: _Subject) -> Iterator[Problem]:
    successors = {file.id: file.record["supersededBy"] for file in subject.files if file.record.get("supersededBy")}
    for loop in _loops(successors):
        start = [*loop[:5], "..."] if len(loop) > 5 else loop
        shown = " -> ".join([*start, loop[0]])
        message = f"supersession goes in a circle ({shown}); make the newest record active again"
        yield from (subject.problem(subject.by_id[id][0], message, ("supersededBy",), "error") for id in loop)
    for file in subject.files:
        if file.record["status"] == "superseded" and not file.record.get("supersededBy"):
            message = "is superseded, but by nothing; name its successor in `supersededBy`, or make it `archived`"
            yield subject.problem(file, message, ("status",), "warning")


def _loops(successors: dict[str, str]) -> Iterator[list[str]]:
    unvisited = dict(successors)
    for start in successors:
        id, chain = start, []
        while id in unvisited:
            chain.append(id)
            id = unvisited.pop(id)
        if id in chain:
            yield chain[chain.index(id) :]


def _invalid_guards(subject: _Subject) -> Iterator[Problem]:
    for file in subject.files:
        guard = file.record.get("guard")
        if guard and (fault := guard_problem(guard["pattern"])):
            severity: Literal["error", "warning"] = "error" if file.record["status"] == "active" else "warning"
            yield subject.problem(file, fault, ("guard", "pattern"), severity)


def _misplaced_files(subject: _Subject) -> Iterator[Problem]:
    for file in subject.files:
        proper = file.proper_path()
        if len(subject.by_id[file.id]) == 1 and proper != file.path:
            same_folder = PurePosixPath(proper).parent == PurePosixPath(file.path).parent
            fault = "is not named after its id" if same_folder else "is in the wrong folder"
            yield Problem(f"{fault}; move it to {Store.shown(proper)}", Store.shown(file.path), 1, severity="warning")


def _lost_paths(subject: _Subject) -> Iterator[Problem]:
    lost = lost_globs(subject.project, (glob for file in subject.files for glob, _ in file.globs()))
    for file in subject.files:
        for glob, place in file.globs():
            if glob in lost:
                advice = "correct it, or archive the record if the code is gone"
                rename = lost[glob]
                if rename:
                    advice = f"it {'was' if rename.certain else 'may have been'} renamed to {rename.glob}"
                yield subject.problem(file, f"{glob} matches no file; {advice}", place, "warning")


def _dead_names(subject: _Subject) -> Iterator[Problem]:
    for file, dead in with_dead_names(subject.history, subject.files):
        for name in dead:
            fate = fate_of(name.mention.name, name.commit, name.successor)
            advice = "run `orgmem check --fix`" if is_repairable(name) else "correct the lesson, or archive it"
            yield subject.problem(file, f"{file.id} is outdated: {fate}; {advice}", name.mention.place, "warning")


def _lost_sources(subject: _Subject) -> Iterator[Problem]:
    active = [(file, imported_from(file.record)) for file in subject.files if file.record["status"] == "active"]
    lost = lost_files(subject.project, (path for _, path in active))
    moved = renames(subject.project) if lost else {}
    for file, path in active:
        if path in lost:
            advice = f"is gone; archive its records with `orgmem import --prune {shlex.quote(path)}`"
            if path in moved and (subject.project / moved[path]).is_file():
                advice = f"was renamed; follow it with `orgmem import {shlex.quote(moved[path])}`"
            yield subject.problem(file, f"{path} {advice}", ("source", "path"), "warning")


def _secrets(subject: _Subject) -> Iterator[Problem]:
    """Find secrets in the files themselves, since the catalog's copies are redacted."""
    redactor = Redactor()
    for path in subject.catalog.files.own_paths():
        with suppress(FileNotFoundError, InvalidRecordError):
            yield from secrets_in_file(redactor, path, decode_file(subject.store.read(path)))


_RULES = (
    _broken_files,
    _dangling_links,
    _supersession,
    _invalid_guards,
    _misplaced_files,
    _lost_paths,
    _dead_names,
    _lost_sources,
    _secrets,
)
