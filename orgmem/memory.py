"""`Memory`, the public API. It imports each feature only when it is first used."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, overload

from orgmem.catalog.cache import Cache
from orgmem.catalog.catalog import Catalog
from orgmem.errors import Problem, RecordNotFoundError, refuse_negative
from orgmem.records.dates import format_time, utc_now
from orgmem.records.kinds import parse_kind
from orgmem.records.trust import DEFAULT_RELEVANCE
from orgmem.reporting import Reporter
from orgmem.search.results import Hit, MemoryResult
from orgmem.services import Services, entry_named
from orgmem.store.files import Store
from orgmem.store.layout import locate_project

if TYPE_CHECKING:
    import threading

    from orgmem.advice.advise import Advice, Tip
    from orgmem.agents.context import ContextBlock
    from orgmem.code_history.fixes import Fixes
    from orgmem.code_history.results import Why
    from orgmem.config.updating import Settings
    from orgmem.editing.confidence import Decay
    from orgmem.editing.confidence_curve import CurvePoint
    from orgmem.editing.import_report import ImportReport
    from orgmem.editing.merge.edits import Choice, Saved
    from orgmem.editing.whole_file import RecordFile
    from orgmem.events.learning import Failures
    from orgmem.events.types import EventReport, ProjectEvent
    from orgmem.failures.run import Run
    from orgmem.import_export.diagrams import Graph
    from orgmem.inbox.inbox import Inbox
    from orgmem.inbox.working import WorkingMemory
    from orgmem.install.targets import Installed
    from orgmem.org.organisation import Organisation
    from orgmem.personal.key_values import KeyValues
    from orgmem.personal.query_history import QueryHistory
    from orgmem.personal.sessions.sessions import Sessions
    from orgmem.personal.usage import Usage
    from orgmem.personal.worth import Worth
    from orgmem.procedures.guide import Guide, RunReport
    from orgmem.record_history.deleted import Deleted
    from orgmem.record_history.restoring import Restored
    from orgmem.record_history.revisions import Revision
    from orgmem.records.models import Record
    from orgmem.review_branch.results import Transfer
    from orgmem.search.query import MemoryQuery, Search
    from orgmem.upkeep.consolidation.consolidate import Consolidation
    from orgmem.upkeep.doctor import Finding
    from orgmem.upkeep.folding import Folding
    from orgmem.upkeep.forgetting import Forgetting
    from orgmem.upkeep.reindexing import Reindexed
    from orgmem.upkeep.repairs import Repair


class Memory:
    """A project's memory. Every call sees the files as they are at that moment.

    It is safe to share between threads, and any number of processes may use one store. Wherever an id is
    taken, a unique prefix will do. Failures raise a subclass of `OrgmemError`.
    """

    def __init__(self, services: Services) -> None:
        """Use `Memory.open`."""
        self._team, self._store = services, services.store

    @property
    def _services(self) -> Services:
        """With the user's private records. Whatever may reach git or other people uses `_team`."""
        return self._team.with_private()

    @property
    def _cache(self) -> Cache:
        return self._services.cache

    @cached_property
    def _usage(self) -> Usage:
        from orgmem.personal.usage import Usage

        return Usage(self._team)

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str] | None = None,
        *,
        create: bool = False,
        search_parents: bool = True,
        optional: bool = False,
        download: bool = True,
        private: bool = True,
        state_file: str | os.PathLike[str] | None = None,
        reporter: Reporter | None = None,
        clock: Callable[[], datetime] = utc_now,
    ) -> Self:
        """Open the store at or above `path`; by default `ORGMEM_ROOT`, else the current folder.

        Raises StoreNotFoundError if there is none, unless `create` starts one, as `orgmem init` does. With
        `download=False` a missing model is never fetched, and searches use keywords alone. `private=False` is for
        serving others: it leaves out the user's private records and preferences, and counts no queries.
        With `optional`, a git repository without a store opens as an empty one, for reading its `fixes`.
        `state_file` is the SQLite file for the inbox, sessions and key-values, if not the one in the data folder.
        """
        project = locate_project(path, create=create, search=search_parents, optional=optional)
        reporter = Reporter() if reporter is None else reporter
        services = Services.open(
            Store(project), reporter, clock, download=download, private=private, state_file=state_file
        )
        memory = cls(services)
        if create:
            from orgmem.editing.init import initialise

            initialise(memory._team.cache)
        return memory

    @property
    def root(self) -> Path:
        """The project's folder, which holds `.claude/memory`."""
        return self._store.project

    def close(self) -> None:
        """Release the cache's files and the database. A later call opens them again."""
        self._team.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # Reading

    def query(self, query: str | MemoryQuery | Mapping[str, Any] | None = None, /, **fields: Any) -> MemoryResult:
        """Search records and commits by keywords and meaning. `fields` are those of `MemoryQuery`.

        Up to five seconds go into embedding records that have no vectors yet. The user's preferences stand in for a
        `limit`, `sort_by` or `type` that is not given, and the question is counted in `queries`.
        """

        def answer(search: Search) -> MemoryResult:
            return _timed(lambda: self._services.answer(search))

        return self._usage.query(answer, query, fields)

    def get(self, id: str) -> Record:
        """Return the record with its signals applied. Raises RecordNotFoundError or AmbiguousIdError."""
        return self.find(id).record

    def find(self, id: str) -> Hit:
        """Return a record as plain data, with the path of its file."""
        hit = self._services.hit(self._cache.read(lambda catalog: entry_named(catalog, id)))
        self._usage.count_shown(hit.id)
        return hit

    def get_related(self, id: str, limit: int | None = 10, *, depth: int = 1) -> list[Record]:
        """Return the records of `related`."""
        return self.related(id, limit, depth=depth).memories

    def related(self, id: str, limit: int | None = 10, *, depth: int = 1, similar: bool = True) -> MemoryResult:
        """Return links, backlinks and evidence up to `depth` steps away, then similar records, each with its reason."""
        from orgmem.search.graph import related

        refuse_negative(depth=depth, limit=limit)

        def find(catalog: Catalog) -> MemoryResult:
            return related(self._services.engine, catalog, entry_named(catalog, id), depth, limit, similar=similar)

        return _timed(lambda: self._cache.read(find))

    def graph(
        self,
        id: str | None = None,
        *,
        depth: int = 2,
        tags: Iterable[str] = (),
        limit: int | None = 200,
        private: bool = False,
    ) -> Graph:
        """Return the links up to `depth` steps from one record, or all links. Private records only if asked."""
        from orgmem.import_export.diagrams import link_graph

        refuse_negative(depth=depth, limit=limit)
        cache = (self._services if private else self._team).cache
        return cache.read(lambda catalog: link_graph(catalog, id, depth, tags, limit))

    def confidence_curve(self, id: str) -> list[CurvePoint]:
        """Return how verdicts moved a record's confidence, and what the next year will leave of it.

        An episode has none.
        """
        from orgmem.editing.confidence_curve import confidence_curve

        return confidence_curve(self._cache.read(lambda catalog: entry_named(catalog, id)).record, self._team.clock())

    def settings(self) -> Settings:
        """Return the team's settings, with their defaults."""
        from orgmem.config.updating import read_settings

        return read_settings(self._store, self._team.config)

    def settings_problems(self) -> list[Problem]:
        """Return what is wrong in the settings file. A setting that cannot be read has its default in `settings`."""
        from orgmem.config.updating import settings_problems

        return settings_problems(self._store, self._team.config)

    def backlinks(self, id: str) -> list[str]:
        """Return the ids of the records that name this one."""
        return self._cache.read(lambda catalog: sorted(dict(catalog.backlinks([catalog.resolve(id)]))))

    def resolve(self, id: str) -> str:
        """Return the full id that an id or a prefix names."""
        return self._cache.read(lambda catalog: catalog.resolve(id))

    def path_of(self, id: str) -> str:
        """Return the path of a record's own file, relative to the project."""
        return self._store.shown(self._cache.read(lambda catalog: catalog.paths_of(catalog.resolve(id))[0]))

    def ids(self, prefix: str = "") -> list[str]:
        """Return every id that starts this way, in order."""
        return self._cache.read(lambda catalog: catalog.ids_starting(prefix), quiet=True)

    def check(self, *, staged: bool = False) -> list[Problem]:
        """Return every error and warning in the store, by file and line; with `staged`, in what git would commit."""
        from orgmem.upkeep.checks import check

        return check(self._team, staged=staged)

    def repair(self) -> list[Repair]:
        """Make the repairs that `check` calls for and that lose nothing, and return them."""
        from orgmem.upkeep.repairs import repair

        return repair(self._team)

    def doctor(self) -> list[Finding]:
        """Return the state of the store, the caches, the model and the hooks, with how to mend each fault."""
        from orgmem.upkeep.doctor import examine

        return examine(self._team)

    def history(self, id: str) -> list[Revision]:
        """Return who changed which fields of a record, newest first, from git. It also knows deleted records."""
        from orgmem.record_history.revisions import history

        return history(self._services, id)

    def deleted(self) -> list[Deleted]:
        """Return the deleted records that `restore` can bring back, newest first."""
        from orgmem.record_history.deleted import deleted_records

        private = self._services.allows_private
        return self._cache.read(lambda catalog: deleted_records(self._store, catalog, private=private), quiet=True)

    def duplicates_of(self, id: str) -> list[Hit]:
        """Return the active records that say nearly the same as this one, by words alone."""
        from orgmem.search.duplicates import near_duplicates

        def find(catalog: Catalog) -> list[Hit]:
            ids = near_duplicates(catalog, entry_named(catalog, id).record)
            return [self._services.hit(entry_named(catalog, other)) for other in ids]

        return self._cache.read(find)

    def sightings(self, id: str) -> list[str]:
        """Return the times at which an episode was seen, oldest first. Other records have none."""
        times = self._cache.read(lambda catalog: catalog.sightings(entry_named(catalog, id).record))
        return list(map(format_time, times))

    def stats(self) -> dict[str, Any]:
        """Return counts of the store, as `orgmem stats --json` prints them."""
        from orgmem.upkeep.stats import statistics

        return self._cache.read(
            lambda catalog: statistics(catalog, self._services.clock(), self._services.config.read().stale_after_days)
        ) | self._usage.statistics(lambda: len(self.inbox.list()))

    # Writing

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Hold the store's lock over several calls. No other writer comes between them, and files are scanned once.

        It is no transaction: each write stands by itself.
        """
        with self._services.locked():
            yield

    def add(self, record: Record | Mapping[str, Any], *, area: str | None = None) -> str:
        """Write a new record, given as a model or in either shape, and return its id.

        A missing id and date are filled in. `area` is a procedure's folder, by default its first tag. Raises
        InvalidRecordError, or ConflictError if the id is taken.
        """
        return self._services.editor.add(self._services.editor.parse(record).record, area=area)

    def add_words(
        self, kind: str, text: str, fields: Mapping[str, Any] | None = None, *, area: str | None = None
    ) -> str:
        """Add a record from plain text whose first line names it, with `fields` set as by `update`."""
        from orgmem.import_export.one_record import record_from_words

        return self._services.editor.add(record_from_words(kind, text, fields or {}), area=area)

    def add_text(
        self,
        text: str | bytes,
        *,
        name: str = "",
        fields: Mapping[str, Any] | None = None,
        kind: str | None = None,
        area: str | None = None,
    ) -> str:
        """Add a record from its YAML or JSON, with `fields` set over it as by `update`.

        Given a `kind`, the text may also be plain words. `name` is what errors call the text.
        """
        from orgmem.import_export.one_record import add_text

        return add_text(self._services.editor, text, name, fields or {}, kind, area)

    def update(self, id: str, updates: Mapping[str, Any], *, version: str | None = None) -> bool:
        """Merge `updates` into a record, keeping its comments. False if there is no such record.

        Keys may be dotted (`learning.rootCause`, `steps.0.action`); `tags+` and `tags-` add to and take from a
        list. Mappings merge, lists are replaced and None removes. With a `version` from `read_file`, raises
        ConflictError if the file has changed since.
        """
        found = _found(lambda: self._services.editor.update(id, updates, version))
        if found and self._services is not self._team:
            self._share_if_explained(id)
        return found

    def delete(self, id: str, *, version: str | None = None) -> bool:
        """Remove a record, with its twins from other branches. False if there is none. Links to it are left."""
        return _found(lambda: self._services.editor.delete(id, version))

    def restore(self, id: str, revision: str | None = None) -> Restored:
        """Put a record back as it was at a `revision` of its history; by default, undo its last change or deletion."""
        from orgmem.record_history.restoring import restore

        return restore(self._services, id, revision)

    def update_settings(self, changes: Mapping[str, Any], *, version: str | None = None) -> Settings:
        """Change the team's settings, keeping the file's comments. None resets one. `version` is as for `update`."""
        from orgmem.config.updating import update_settings

        return update_settings(self._store, self._team.config, changes, version)

    def read_file(self, id: str) -> RecordFile:
        """Return a record's file as text, even a broken one, with a version for `write_file`, `update` and `delete`."""
        from orgmem.editing.whole_file import read_file

        return self._cache.read(lambda catalog: read_file(catalog, self._store, id), quiet=True)

    def write_file(self, file: RecordFile, text: str | bytes) -> None:
        """Replace a file's text, if it is a valid record and the file has not changed since it was read."""
        from orgmem.editing.whole_file import write_file

        write_file(self._services.editor, file, text)
        if self._services is not self._team:
            self._share_if_explained(Path(file.path).stem)

    def save_edit(
        self, id: str, base: str, edit: str | Mapping[str, Any], choices: Mapping[str, Choice] | None = None
    ) -> Saved:
        """Save a new text, or changes as for `update`, merged with what was written since the file read as `base`.

        If the result has `conflicts`, nothing was written: call again with `choices`, which maps each one's key to
        "mine", "theirs" or "both". If a new text changes the id, the records that link here follow.
        """
        from orgmem.editing.merge.edits import save_changes, save_text

        with self.batch():
            if isinstance(edit, str):
                saved = save_text(self._services.editor, self.read_file(id), base, edit, choices or {})
            else:
                saved = save_changes(self._services.editor, id, base, edit, choices or {})
        if not saved.conflicts and self._services is not self._team:
            self._share_if_explained(saved.id)
        return saved

    def template(self, kind: str) -> str:
        """Return a skeleton to fill in and pass to `add_text`."""
        from orgmem.editing.whole_file import template

        return template(kind)

    def link(self, first: str, second: str) -> bool:
        """Relate two records. False if they were related already."""
        return self._services.editor.link(first, second)

    def supersede(self, old: str, new: str) -> None:
        """Mark `old` as replaced by `new`. It stays in the store, and out of searches by default."""
        self._services.editor.supersede(old, new)

    def share(self, id: str) -> str:
        """Move a private record, with its signals, into the team's store. Returns its new path."""
        from orgmem.events.sharing import share_record

        return self._store.shown(share_record(self._services, id))

    def add_evidence(
        self, id: str, episode: str, *, supports: bool = True, relevance: float | str = DEFAULT_RELEVANCE
    ) -> bool:
        """Count an episode for or against knowledge or a procedure. False if it was counted that way already."""
        from orgmem.editing.confidence import add_evidence

        return add_evidence(self._services.editor, id, episode, supports=supports, relevance=relevance)

    def add_signal(self, id: str, kind: str, **fields: Any) -> str:
        """Say one thing about a record in a new file, which no merge can conflict with. Returns its path."""
        with self._services.editor.session(automatic=True):
            signal = {"record": self._services.editor.catalog.resolve(id), "kind": kind, **fields}
            return self._store.shown(self._services.editor.add_signal(signal))

    def confirm(self, id: str) -> None:
        """Say that knowledge or a procedure still holds: its age restarts and decay is undone."""
        from orgmem.editing.confidence import confirm

        confirm(self._services.editor, id)

    def decay(self, *, as_of: datetime | date | str | None = None, apply: bool = False) -> list[Decay]:
        """Return what time has left of each confidence, now or `as_of` another moment. `apply` writes it."""
        from orgmem.editing.confidence import apply_decay, decay_report, moment_of

        moment = moment_of(as_of) if as_of else self._services.clock()
        if apply:
            return apply_decay(self._services.editor, moment)
        return self._cache.read(lambda catalog: decay_report(catalog, moment))

    def import_files(
        self,
        paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
        *,
        kind: str | None = None,
        dry_run: bool = False,
        encoding: str | None = None,
        prune: bool = False,
    ) -> ImportReport:
        """Import Markdown, reStructuredText, YAML, JSON, JSON Lines, CSV and TSV files or folders. It can be repeated.

        Bad files and records are reported, not raised. `kind` says what pages and rows are, instead of a guess,
        and `encoding` what every file is saved in. `prune` archives the records of deleted files under `paths`.
        """
        from orgmem.import_export.importer import Importer
        from orgmem.upkeep.reindexing import index_imported

        importer = Importer(
            self._services.editor, self._services.reporter, kind=kind, dry_run=dry_run, encoding=encoding
        )
        report = importer.run([paths] if isinstance(paths, str | os.PathLike) else paths, prune=prune)
        if not dry_run and (report.added or report.updated):
            index_imported(self._services, report.added + report.updated)
        return report

    def export(self, format: str = "jsonl", *, private: bool = False) -> str:
        """Return every team record, whatever its status, as `jsonl` (which imports without loss), `csv` or `markdown`.

        `private` adds the user's own.
        """
        from orgmem.import_export.exporter import export

        return (self._services if private else self._team).cache.read(lambda catalog: export(catalog, format))

    @staticmethod
    def schema(kind: str) -> dict[str, Any]:
        """Return the JSON Schema of one kind's files."""
        from orgmem.import_export.schemas import json_schema

        return json_schema(parse_kind(kind))

    def reindex(self, *, rebuild: bool = False, approve_model: bool = False) -> Reindexed:
        """Embed everything that is missing and rewrite the `index.json` files. It resumes where it was stopped.

        `rebuild` first discards this work tree's cache; `approve_model` allows the model that the repository names.
        """
        from orgmem.upkeep.reindexing import reindex

        return reindex(self._team, rebuild=rebuild, approve_model=approve_model)

    # Acting

    def event(
        self,
        event: str | ProjectEvent,
        /,
        *,
        dry_run: bool = False,
        guide: Guide | None = None,
        allow_commands: bool = False,
        start_procedures: bool = True,
    ) -> EventReport:
        """React to something that happened, as `.claude/instinct-config.yaml` says. It only ever adds files.

        `guide` is told of the steps of procedures that start; `allow_commands` runs theirs without approval.
        With `start_procedures=False` they are only proposed, whatever was approved. Where the organisation's
        database is named, the report also has what other repositories know of a failure.
        """
        from orgmem.events.handling import handle_event

        return handle_event(
            self._team,
            event,
            dry_run=dry_run,
            guide=guide,
            allow_commands=allow_commands,
            start_procedures=start_procedures,
            ask_elsewhere=self._ask_elsewhere if self._team.user_config.read().database_url else None,
        )

    def advise(
        self,
        task: str = "",
        *,
        paths: Iterable[str] = (),
        diff: str | None = None,
        base: str | None = None,
        limit: int = 10,
    ) -> Advice:
        """Return the records that apply to a task, to paths or to a unified diff, each with why.

        For a diff, also the guards that it trips and the fixes that it undoes. `base` is the one given to `diff`.
        """
        from orgmem.advice.advise import advise

        return advise(self._services, task, paths=paths, diff=diff, base=base, limit=limit)

    def diff(self, base: str | None = None) -> str:
        """Return the uncommitted change, new files included, for `advise`; with `base`, all since the merge base with
        it.
        """
        from orgmem.git.working_change import working_diff

        return working_diff(self.root, base)

    def why(self, place: str) -> Why:
        """Return the commits and the records that explain `PATH[:LINE[-LINE]]`.

        Raises NotFoundError for a file or a line that is not there.
        """
        from orgmem.advice.why import why

        return why(self._services, place)

    def run(
        self,
        id: str,
        *,
        guide: Guide | None = None,
        dry_run: bool = False,
        restart: bool = False,
        allow_commands: bool = False,
        env: Mapping[str, str] | None = None,
    ) -> RunReport:
        """Go through a procedure, resuming an interrupted run unless `restart`, and record the run as evidence.

        Its commands run only if the user has approved them as they stand, or with `allow_commands`.
        """
        from orgmem.procedures.running import run_procedure

        return run_procedure(
            self._services, id, guide=guide, dry_run=dry_run, restart=restart, allow_commands=allow_commands, env=env
        )

    def approve(self, id: str) -> None:
        """Allow a procedure's commands, exactly as they are now, to run for this user."""
        from orgmem.procedures.running import approve_procedure

        approve_procedure(self._services, id)

    @overload
    def consolidate(self, *, apply: bool = False, fold_signals: Literal[False] = False) -> Consolidation: ...

    @overload
    def consolidate(self, *, apply: bool = False, fold_signals: Literal[True]) -> Folding: ...

    def consolidate(self, *, apply: bool = False, fold_signals: bool = False) -> Consolidation | Folding:
        """Propose merging duplicates, and knowledge from episodes that recur. `apply` does it.

        With `fold_signals`, what is proposed or done is instead to fold old months' signals into one file each.
        """
        if fold_signals:
            from orgmem.upkeep import folding

            return folding.fold_signals(self._team, apply=apply)
        from orgmem.upkeep.consolidation.consolidate import consolidate

        return consolidate(self._team, apply=apply)

    def watch(
        self, on_event: Callable[[EventReport], object] | None = None, *, stop: threading.Event | None = None
    ) -> None:
        """Keep indexes and vectors current, and raise events for new commits and merges, until `stop` is set."""
        from orgmem.events.watch.watcher import watch

        watch(self._team, on_event, stop=stop)

    def push(self, *, remote: str | None = None, branch: str | None = None, dry_run: bool = False) -> Transfer:
        """Commit the memory's new files to the remote's review branch, without touching the work tree."""
        from orgmem.review_branch.push import push

        return push(self._team, remote=remote, branch=branch, dry_run=dry_run)

    def pull(self, *, remote: str | None = None, branch: str | None = None, dry_run: bool = False) -> Transfer:
        """Copy the files waiting on the review branch into the work tree, uncommitted."""
        from orgmem.review_branch.pull import pull

        return pull(self._team, remote=remote, branch=branch, dry_run=dry_run)

    def install(self, target: str, *, remove: bool = False, **options: Any) -> Installed:
        """Write, or `remove`, the files that connect orgmem to another tool. It can be repeated."""
        from orgmem.install.targets import install

        return install(self._team, target, remove=remove, **options)

    # Around the store

    @cached_property
    def failures(self) -> Failures:
        """The last failures here, and writing down their lesson."""
        from orgmem.events.learning import Failures

        return Failures(self._team, lambda id: self.inbox.drop_about(id))

    @cached_property
    def fixes(self) -> Fixes:
        """The commits in the repository's history."""
        from orgmem.code_history.fixes import Fixes

        return Fixes(self._team)

    @cached_property
    def inbox(self) -> Inbox:
        """Raw text that waits, outside git and every search, until someone decides."""
        from orgmem.inbox.inbox import Inbox

        return Inbox(self._team)

    @cached_property
    def working(self) -> WorkingMemory:
        """What a group has found out in the last hours."""
        from orgmem.inbox.working import WorkingMemory

        return WorkingMemory(self._team)

    @cached_property
    def sessions(self) -> Sessions:
        """Conversations, with summaries and checkpoints."""
        from orgmem.personal.sessions.sessions import Sessions

        return Sessions(self._team)

    @cached_property
    def kv(self) -> KeyValues:
        """JSON values by namespace and key, preferences among them."""
        from orgmem.personal.key_values import KeyValues

        return KeyValues(self._team)

    @cached_property
    def queries(self) -> QueryHistory:
        """The questions that this user has asked, with how often."""
        from orgmem.personal.query_history import QueryHistory

        return QueryHistory(self._team)

    @cached_property
    def worth(self) -> Worth:
        """What the memory has done for this user."""
        from orgmem.personal.worth import Worth

        return Worth(self._team)

    def forget(self, *, max_records: int | None = None, policy: str | None = None, apply: bool = False) -> Forgetting:
        """Return which of the team's records to archive so that `max_records` stay active. `apply` archives them.

        `policy` is `oldest`, `least-used` or `lowest-confidence`. Both default to the team's settings, and a limit of
        0 is none. Pinned records, and those that others cite as evidence, are spared.
        """
        from orgmem.upkeep.forgetting import forget

        return forget(self._team, self._usage.record_uses(), max_records, policy, apply=apply)

    def context(
        self,
        topic: str,
        *,
        session: str | None = None,
        group: str | None = None,
        budget: int = 2_000,
        limit: int = 5,
        days: int | None = None,
        threshold: float = 0.0,
        records_only: bool = False,
    ) -> ContextBlock:
        """Return one Markdown block of at most `budget` tokens, from preferences, working memory, a session and
        records.
        """
        from orgmem.agents.context import context

        return context(
            self._services,
            topic,
            session=session,
            group=group,
            budget=budget,
            limit=limit,
            days=days,
            threshold=threshold,
            records_only=records_only,
        )

    @cached_property
    def org(self) -> Organisation:
        """Every repository's records, in the PostgreSQL database that `ORGMEM_DATABASE_URL` names."""
        from orgmem.org.organisation import Organisation

        return Organisation(self._team)

    def _ask_elsewhere(self, title: str, run: Run) -> list[Tip]:
        from orgmem.org.lessons import tips_of

        return tips_of(self.org.elsewhere(title, fingerprint=run.fingerprint, symptoms=run.symptoms))

    def _share_if_explained(self, id: str) -> None:
        from orgmem.events.learning import share_if_explained

        with suppress(RecordNotFoundError):  # the change gave it another id
            if share_if_explained(self._services, id):
                self._team.reporter.notice("The failure has its cause now, so it is shared with the team.")


def _timed(answer: Callable[[], MemoryResult]) -> MemoryResult:
    started = time.perf_counter()
    result = answer()
    result.query_time = round((time.perf_counter() - started) * 1000, 2)
    return result


def _found(change: Callable[[], object]) -> bool:
    try:
        change()
    except RecordNotFoundError:
        return False
    return True
