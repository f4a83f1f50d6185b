"""`Organisation`, which is `Memory.org`."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from orgmem.catalog.records import TRUSTED
from orgmem.errors import InvalidQueryError, ModelUnavailableError
from orgmem.extras import how_to_install
from orgmem.org import names
from orgmem.org.errors import OrgError, OrgUnavailableError
from orgmem.org.results import OrgStatus, OrgSync
from orgmem.org.timeout import within
from orgmem.records.text import text_fields
from orgmem.search.query import make_search
from orgmem.search.results import Hit, MemoryResult

if TYPE_CHECKING:
    from orgmem.advice.advise import Advice
    from orgmem.catalog.catalog import Catalog
    from orgmem.org.database import Connection
    from orgmem.org.model import Embedder, Model
    from orgmem.records.symptoms import Symptoms
    from orgmem.search.query import MemoryQuery, Search
    from orgmem.services import Services

_ONLY_HERE = "Searched this repository only."
_MOST_TIPS = 50
_PAUSE_SECONDS = 60


class Organisation:
    """The records that repositories have published to PostgreSQL, as far as the URL's role may see them.

    Each call is one transaction on a connection of its own. Failures raise `OrgError` and change nothing.
    """

    def __init__(self, services: Services) -> None:
        """Use `Memory.org`."""
        self._services = services
        self._embedders: dict[str, Embedder] = {}
        self._ask_again_at = 0.0

    @property
    def enabled(self) -> bool:
        """Whether a database is named."""
        return bool(self._services.user_config.read().database_url)

    def init(self, *, rebuild: bool = False) -> OrgStatus:
        """Create the tables for this client's model, unless they exist. `rebuild` discards all but the grants."""
        url = self._url()
        from orgmem.org import database, model, schema

        with database.transaction(url, write=True) as db:
            embedder = self._embedder(schema.model_of(db).name if schema.exists(db) and not rebuild else "")
            schema.create(db, embedder.model if embedder else model.Model(), rebuild=rebuild)
        return self.status()

    def status(self) -> OrgStatus:
        with self._transaction() as (db, model):
            from orgmem.org import access, database, schema

            return OrgStatus(database.described(self._url()), schema.VERSION, model.name, access.repositories(db))

    def sync(self, name: str | None = None) -> OrgSync:
        """Publish the team's records as the checked-out commit has them, with their secrets redacted.

        If a later commit is published, nothing changes. Any other commit that might undo newer work raises OrgError.
        A `name` is remembered in git's local config.
        """
        services, project = self._services, self._services.store.project
        with self._transaction(write=True) as (db, model):
            from orgmem.org import access, committed, publishing, succession

            own = names.name_of(project) if name is None else name
            if not own:
                raise OrgError("This project has no git remote to be named after. Give it a name with --name.")
            repository = access.writable(db, names.checked(own))
            embedder = self._embedder_for(model, "Publishing for searches by keywords only.")
            last = publishing.lock(db, repository)
            # Only now, or a sync that had to wait would put back an older state.
            commit = committed.checked_out(services.store)
            if succession.is_behind(services, commit, last):
                services.reporter.notice(
                    f"Nothing was changed, because the later commit {last.commit[:7]} is published."
                )
                changes = publishing.Changes(added=0, updated=0, removed=0, unchanged=last.records)
            else:
                records = committed.records_in(services.store, commit, services.reporter)
                changes = publishing.publish(
                    db,
                    repository,
                    records.entries,
                    embedder.passages if embedder else None,
                    services.reporter,
                    commit=commit,
                    unreadable=records.unreadable,
                )
        if name:
            names.remember(project, name)
        return OrgSync(own, *changes)

    def remove(self, repository: str) -> int:
        """Take a repository's records out of the database, and return how many there were."""
        with self._transaction(write=True) as (db, _):
            from orgmem.org import access

            return access.remove(db, names.checked(repository))

    def grant(self, repository: str, team: str, *, write: bool = False) -> None:
        """Let a PostgreSQL role and its members search a repository, and with `write` publish it."""
        with self._transaction(write=True) as (db, _):
            from orgmem.org import access

            access.grant(db, names.checked(repository), team, write=write)

    def revoke(self, repository: str, team: str) -> None:
        with self._transaction(write=True) as (db, _):
            from orgmem.org import access

            access.revoke(db, names.checked(repository), team)

    def query(self, query: str | MemoryQuery | Mapping[str, Any] | None = None, /, **fields: Any) -> MemoryResult:
        """Search what is published, as `Memory.query` does, and give each hit's `repository`.

        The limit is 1,000 at most.

        If the database cannot be reached, it gives this project's own results, with a notice.
        """
        started = time.perf_counter()
        try:
            result = self._search(make_search(query, fields, self._services.clock()))
        except OrgUnavailableError as error:
            self._services.reporter.notice(f"{_ONLY_HERE} {error}")
            own, name = self._services.with_private(), self._shown_name()
            result = own.cache.read(lambda catalog: own.search(catalog, query, **fields))
            for hit in result.hits:
                hit.repository = name
        result.query_time = round((time.perf_counter() - started) * 1000, 2)
        return result

    def find(self, repository: str, id: str) -> Hit:
        """Return one published record, by its id or a unique prefix. Raises NotFoundError or AmbiguousIdError."""
        with self._transaction() as (db, _):
            from orgmem.org import lookup

            hit = lookup.named(db, names.checked(repository), id)
        hit.data = self._services.aged(hit.data)
        return hit

    def advise(
        self,
        task: str = "",
        *,
        paths: Iterable[str] = (),
        diff: str | None = None,
        base: str | None = None,
        limit: int = 10,
    ) -> Advice:
        """Advise as `Memory.advise` does, and add other repositories' lessons.

        Their guards, globs and pins do not apply here.
        """
        from orgmem.advice.advise import advise
        from orgmem.git.diffs import added_lines
        from orgmem.org import lessons

        self._url()
        paths = [paths] if isinstance(paths, str) else list(paths)
        own = advise(self._services.with_private(), task, paths=paths, diff=diff, base=base, limit=limit)
        tags, others, most = lessons.tags_in([*paths, *added_lines(diff or "")]), [], min(limit, _MOST_TIPS)
        try:
            if task.strip():
                others += lessons.close(self._trusted_elsewhere(text=task, limit=most))
            if tags:
                others += lessons.tagged(self._trusted_elsewhere(tags=tags, limit=most), tags)
        except OrgUnavailableError as error:
            self._services.reporter.notice(f"{_ONLY_HERE} {error}")
        return lessons.merged(own, self._shown_name(), self._news_among(others), limit)

    def elsewhere(
        self,
        text: str,
        *,
        fingerprint: str = "",
        limit: int = 3,
        timeout: float = 2.0,
        symptoms: Symptoms | None = None,
    ) -> list[Hit]:
        """Return other repositories' records of a failure: by its symptoms or fingerprint, else by its words.

        It is made for builds. It loads no model, and any fault or `timeout` gives a notice and no hits, after which
        it does not ask again for a minute. With no database named, it does nothing.
        """
        if not self.enabled or not (fingerprint or text.strip()) or time.monotonic() < self._ask_again_at:
            return []
        try:
            return self._news_among(within(timeout, lambda: self._sightings(text, fingerprint, symptoms)))[:limit]
        except Exception as error:  # whatever it is, the build's own report stands
            self._ask_again_at = time.monotonic() + _PAUSE_SECONDS
            self._services.reporter.notice(f"Other repositories were not searched. {error}")
            return []

    def _sightings(self, text: str, fingerprint: str, symptoms: Symptoms | None) -> list[Hit]:
        from orgmem.org import lessons

        if fingerprint:
            with self._transaction() as (db, _):
                from orgmem.org import lookup

                same = lookup.same_failure(db, fingerprint, symptoms, names.name_of(self._services.store.project))
                if same:
                    return same
        return lessons.strong(self._trusted_elsewhere(text=text, mode="keyword")) if lessons.is_specific(text) else []

    def _trusted_elsewhere(self, **fields: Any) -> list[Hit]:
        search = make_search(None, fields, self._services.clock())
        return self._search(search, without=names.name_of(self._services.store.project), also=TRUSTED).hits

    def _news_among(self, hits: list[Hit]) -> list[Hit]:
        """Return each once, and none that this project has too, as it does if it is published under another name."""

        def unknown(catalog: Catalog) -> list[Hit]:
            news: dict[tuple[str, str], Hit] = {}
            for hit in hits:
                own = catalog.entry(hit.id)
                if not (own and text_fields(own.record) == text_fields(hit.data)):
                    news.setdefault((hit.repository, hit.id), hit)
            return list(news.values())

        return self._services.cache.read(unknown, quiet=True) if hits else []

    def _search(self, search: Search, *, without: str = "", also: str = "") -> MemoryResult:
        self._url()
        from orgmem.org.backend import MAX_LIMIT, ranking
        from orgmem.org.scope import Scope

        if (search.limit or 0) > MAX_LIMIT:
            raise InvalidQueryError(f"limit: must be at most {MAX_LIMIT:,} in a search of the organisation.")
        with self._transaction() as (db, model):
            by_meaning = search.mode != "keyword" and (search.question or search.background)
            embedder = self._embedder_for(model) if by_meaning else None
            scope, now = Scope(db, search, without=without, also=also), self._services.clock()
            with ranking(scope, search, embedder, now, self._services.aged) as (ranker, pool):
                result = ranker.search(pool, search, now)
            result.hits = result.hits[:MAX_LIMIT]
            if not search.text:
                result.total_found = scope.count()
            return result

    def _shown_name(self) -> str:
        return names.name_of(self._services.store.project) or self._services.store.project.name

    def _url(self) -> str:
        url = self._services.user_config.read().database_url
        if not url:
            raise OrgError("No database is named. Set ORGMEM_DATABASE_URL to postgresql://USER@HOST/DATABASE.")
        if not (find_spec("psycopg") and find_spec("pgvector")):
            raise OrgError(f"This needs psycopg and pgvector. {how_to_install('postgres')}")
        return url

    @contextmanager
    def _transaction(self, *, write: bool = False) -> Iterator[tuple[Connection, Model]]:
        url = self._url()
        from orgmem.org import database, schema

        with database.transaction(url, write=write) as db:
            yield db, schema.model_of(db)

    def _embedder_for(self, published: Model, otherwise: str = "Searching by keywords only.") -> Embedder | None:
        """Return the embedder for a database, or none if the database or this client has no model.

        Raises OrgError if they have different ones.
        """
        from orgmem.org.schema import require_model

        try:
            embedder = self._embedder(published.name) if published.name else None
        except ModelUnavailableError as error:
            self._services.reporter.notice(f"{otherwise} {error}")
            return None
        if embedder:
            require_model(published, embedder.model)
        return embedder

    def _embedder(self, published: str = "") -> Embedder | None:
        from orgmem.org.model import Embedder

        services, choice = self._services, self._services.model()
        name = choice.for_database(published) if published else choice.name
        if choice.enabled and name not in self._embedders:
            encoder = choice.open(services.cache.root, services.reporter, download=services.download, name=name)
            self._embedders[name] = Embedder(name, encoder, services.cache.root)
        return self._embedders.get(name)
