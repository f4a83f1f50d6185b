"""`Organisation`, which is `Memory.org`."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from orgmem.errors import InvalidQueryError, ModelUnavailableError
from orgmem.integrations.org import names
from orgmem.integrations.org.errors import OrgError, OrgUnavailableError
from orgmem.integrations.org.reports import OrgStatus, OrgSync
from orgmem.search.results import MemoryResult
from orgmem.store.git import git

if TYPE_CHECKING:
    from orgmem.integrations.org.database import Connection
    from orgmem.integrations.org.model import Embedder, Model
    from orgmem.parts import Parts
    from orgmem.search.query import MemoryQuery


class Organisation:
    """The records that repositories have published to PostgreSQL, as far as the URL's role may see them.

    Each call is one transaction on a connection of its own. Failures raise `OrgError` and change nothing.
    """

    def __init__(self, parts: Parts) -> None:
        """Use `Memory.org`."""
        self._parts = parts
        self._embedders: dict[str, Embedder] = {}

    @property
    def enabled(self) -> bool:
        """Whether a database is named."""
        return bool(self._parts.user_config.read().database_url)

    def init(self, *, rebuild: bool = False) -> OrgStatus:
        """Create the tables for this client's model, unless they exist. `rebuild` discards all but the grants."""
        url = self._url()
        from orgmem.integrations.org import database, model, schema

        embedder = self._embedder()
        with database.transaction(url, write=True) as db:
            schema.create(db, embedder.model if embedder else model.Model(), rebuild=rebuild)
        return self.status()

    def status(self) -> OrgStatus:
        with self._transaction() as (db, model):
            from orgmem.integrations.org import access, database, schema

            return OrgStatus(database.described(self._url()), schema.VERSION, model.name, access.repositories(db))

    def sync(self, name: str | None = None) -> OrgSync:
        """Publish the team's records as they are in the work tree. A `name` is remembered in git's local config."""
        parts, project = self._parts, self._parts.store.project
        with self._transaction(write=True) as (db, model):
            from orgmem.integrations.org import access, publishing

            if not (own := names.name_of(project) if name is None else name):
                raise OrgError("This project has no git remote to be named after. Give it a name with --name.")
            repository = access.writable(db, names.checked(own))
            embedder = self._embedder_for(model, "Publishing for searches by keywords only.")
            publishing.lock(db, repository)
            # Only now, or a sync that had to wait would put back an older state.
            entries, problems = parts.cache.read(lambda catalog: (list(catalog.entries()), catalog.problems()))
            changes = publishing.publish(
                db,
                repository,
                entries,
                embedder.passages if embedder else None,
                parts.reporter,
                commit=git(project, "rev-parse", "HEAD").text,
                unreadable={
                    problem.path.removeprefix(parts.store.shown("")).lstrip("/")
                    for problem in problems
                    if problem.severity == "error"
                },
            )
        if name:
            names.remember(project, name)
        return OrgSync(own, *changes)

    def remove(self, repository: str) -> int:
        """Take a repository's records out of the database, and return how many there were."""
        with self._transaction(write=True) as (db, _):
            from orgmem.integrations.org import access

            return access.remove(db, names.checked(repository))

    def grant(self, repository: str, team: str, *, write: bool = False) -> None:
        """Let a PostgreSQL role and its members search a repository, and with `write` publish it."""
        with self._transaction(write=True) as (db, _):
            from orgmem.integrations.org import access

            access.grant(db, names.checked(repository), team, write=write)

    def revoke(self, repository: str, team: str) -> None:
        with self._transaction(write=True) as (db, _):
            from orgmem.integrations.org import access

            access.revoke(db, names.checked(repository), team)

    def query(self, query: str | MemoryQuery | Mapping[str, Any] | None = None, /, **fields: Any) -> MemoryResult:
        """As `Memory.query`, over what is published, with each hit's `repository`. The limit is 1,000 at most.

        If the database cannot be reached, it gives this project's own results, with a notice.
        """
        started = time.perf_counter()
        try:
            result = self._search(query, fields)
        except OrgUnavailableError as error:
            self._parts.reporter.notice(f"Searched this repository only. {error}")
            own = self._parts.with_private()
            result = own.cache.read(lambda catalog: own.search(catalog, query, **fields))
            name = names.name_of(own.store.project) or own.store.project.name
            for hit in result.hits:
                hit.repository = name
        result.query_time = round((time.perf_counter() - started) * 1000, 2)
        return result

    def _search(self, query: str | MemoryQuery | Mapping[str, Any] | None, fields: Mapping[str, Any]) -> MemoryResult:
        self._url()
        from orgmem.integrations.org.backend import MAX_LIMIT, ranking
        from orgmem.integrations.org.scope import Scope
        from orgmem.search.query import make_search

        search = make_search(query, fields, now := self._parts.clock())
        if (search.limit or 0) > MAX_LIMIT:
            raise InvalidQueryError(f"limit: must be at most {MAX_LIMIT:,} in a search of the organisation.")
        with self._transaction() as (db, model):
            by_meaning = search.mode != "keyword" and (search.question or search.background)
            embedder = self._embedder_for(model) if by_meaning else None
            scope = Scope(db, search)
            with ranking(scope, search, embedder, now, self._parts.present) as (ranker, pool):
                result = ranker.search(pool, search, now)
            result.hits = result.hits[:MAX_LIMIT]
            if not search.text:
                result.total_found = scope.count()
            return result

    def _url(self) -> str:
        if not (url := self._parts.user_config.read().database_url):
            raise OrgError("No database is named. Set ORGMEM_DATABASE_URL to postgresql://USER@HOST/DATABASE.")
        if not (find_spec("psycopg") and find_spec("pgvector")):
            raise OrgError('This needs psycopg and pgvector. In orgmem\'s source folder: pip install ".[postgres]"')
        return url

    @contextmanager
    def _transaction(self, *, write: bool = False) -> Iterator[tuple[Connection, Model]]:
        url = self._url()
        from orgmem.integrations.org import database, schema

        with database.transaction(url, write=write) as db:
            yield db, schema.model_of(db)

    def _embedder_for(self, published: Model, otherwise: str = "Searching by keywords only.") -> Embedder | None:
        """None if the database or this client has no model. Raises OrgError if they have different ones."""
        from orgmem.integrations.org.schema import require_model

        try:
            embedder = self._embedder() if published.name else None
        except ModelUnavailableError as error:
            self._parts.reporter.notice(f"{otherwise} {error}")
            return None
        if embedder:
            require_model(published, embedder.model)
        return embedder

    def _embedder(self) -> Embedder | None:
        from orgmem.integrations.org.model import Embedder

        parts, choice = self._parts, self._parts.model()
        if choice.enabled and choice.name not in self._embedders:
            encoder = choice.open(parts.cache.root, parts.reporter, download=parts.download)
            self._embedders[choice.name] = Embedder(choice.name, encoder, parts.cache.root)
        return self._embedders.get(choice.name)
