"""LangGraph's long-term store."""

from __future__ import annotations

import json
from asyncio import to_thread
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any, Literal, Self, cast

from langgraph.store.base import (
    NOT_PROVIDED,
    BaseStore,
    GetOp,
    InvalidNamespaceError,
    Item,
    ListNamespacesOp,
    MatchCondition,
    NotProvided,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    TTLConfig,
)

from orgmem.errors import InvalidQueryError
from orgmem.integrations.langgraph.filters import namespace_fits, value_test
from orgmem.integrations.langgraph.items import Items, Row
from orgmem.integrations.langgraph.records import RECORDS, get_record, search_records
from orgmem.search.query import MAX_QUERY_CHARACTERS

if TYPE_CHECKING:
    from orgmem.integrations.langgraph.finder import Finder
    from orgmem.memory import Memory

MAX_NAME_CHARACTERS = 1_000
_MAX_COUNT = 2**53

Namespace = tuple[str, ...]


class _BadNamespaceError(InvalidQueryError, InvalidNamespaceError):
    """Callers of either library can catch it."""


class OrgmemStore(BaseStore):
    """A store for sync and async graphs. Threads may share one, and processes the database.

    `search` with a `query` finds items by words and meaning. The namespace `("orgmem", "records")` holds the team's
    records, read-only. `ttl` takes LangGraph's `default_ttl` (minutes) and `refresh_on_read`. A locked or damaged
    database raises StateError.
    """

    supports_ttl = True

    def __init__(self, memory: Memory, *, ttl: TTLConfig | None = None) -> None:
        self._services, self.ttl_config = memory._team, ttl
        self._items = Items(self._services.state, self._services.clock)

    def close(self) -> None:
        """Release the database, the cache's files and the model. A later call opens them again."""
        vars(self).pop("_finder", None)
        self._services.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Run the operations in order. Puts that follow one another are written all or not at all."""
        checked = [_checked(op) for op in ops]
        results: list[Result] = []
        for writes, group in groupby(checked, lambda op: isinstance(op, PutOp)):
            if writes:
                puts = cast("list[PutOp]", list(group))
                self._items.write(puts)
                results += [None] * len(puts)
            else:
                results += map(self._read, group)
        return results

    # BaseStore's versions of these five refuse a label with a dot, such as an e-mail address.

    def get(self, namespace: Namespace, key: str, *, refresh_ttl: bool | None = None) -> Item | None:
        return cast("Item | None", self.batch([GetOp(namespace, str(key), self._refreshes(refresh_ttl))])[0])

    def search(
        self,
        namespace_prefix: Namespace,
        /,
        *,
        query: str | None = None,
        filter: dict[str, Any] | None = None,
        limit: int = 10,
        offset: int = 0,
        refresh_ttl: bool | None = None,
    ) -> list[SearchItem]:
        """Return the items in a namespace and below it: those that match `query`, best first, or all, last written
        first.
        """
        search = SearchOp(namespace_prefix, filter, limit, offset, query, self._refreshes(refresh_ttl))
        return cast("list[SearchItem]", self.batch([search])[0])

    def put(
        self,
        namespace: Namespace,
        key: str,
        value: Mapping[str, Any],
        index: Literal[False] | list[str] | None = None,
        *,
        ttl: float | NotProvided | None = NOT_PROVIDED,
    ) -> None:
        """Store an item.

        `index` names the fields that a query searches: by default all, and none if False. `ttl` is in minutes.
        """
        minutes = (self.ttl_config or {}).get("default_ttl") if isinstance(ttl, NotProvided) else ttl
        self.batch([PutOp(namespace, str(key), value, index, minutes)])

    def delete(self, namespace: Namespace, key: str) -> None:
        self.batch([PutOp(namespace, str(key), None)])

    def list_namespaces(
        self,
        *,
        prefix: Namespace | None = None,
        suffix: Namespace | None = None,
        max_depth: int | None = None,
        limit: int = 100,
        offset: int = 0,
    ) -> list[Namespace]:
        """Return the namespaces in order. In `prefix` and `suffix`, `*` stands for any one label."""
        conditions = MatchCondition("prefix", prefix or ()), MatchCondition("suffix", suffix or ())
        return cast("list[Namespace]", self.batch([ListNamespacesOp(conditions, max_depth, limit, offset)])[0])

    # The same, off the event loop

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await to_thread(self.batch, list(ops))

    async def aget(self, namespace: Namespace, key: str, **options: Any) -> Item | None:
        return await to_thread(self.get, namespace, key, **options)

    async def asearch(self, namespace_prefix: Namespace, /, **options: Any) -> list[SearchItem]:
        return await to_thread(self.search, namespace_prefix, **options)

    async def aput(
        self,
        namespace: Namespace,
        key: str,
        value: Mapping[str, Any],
        index: Literal[False] | list[str] | None = None,
        **options: Any,
    ) -> None:
        await to_thread(self.put, namespace, key, value, index, **options)

    async def adelete(self, namespace: Namespace, key: str) -> None:
        await to_thread(self.delete, namespace, key)

    async def alist_namespaces(self, **options: Any) -> list[Namespace]:
        return await to_thread(self.list_namespaces, **options)

    @cached_property
    def _finder(self) -> Finder:
        from orgmem.integrations.langgraph.finder import Finder

        return Finder(self._services)

    def _refreshes(self, asked: bool | None) -> bool:
        return (self.ttl_config or {}).get("refresh_on_read", True) if asked is None else asked

    def _read(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            return self._get(op)
        if isinstance(op, SearchOp):
            reserved = tuple(op.namespace_prefix) in (RECORDS, RECORDS[:1])
            return search_records(self._services, op) if reserved else self._search(op)
        return self._namespaces(cast("ListNamespacesOp", op))

    def _get(self, op: GetOp) -> Item | None:
        if tuple(op.namespace) == RECORDS:
            found = get_record(self._services, op.key)
        else:
            row = self._items.get(op.namespace, op.key)
            self._items.refresh([row] if row and op.refresh_ttl else [])
            found = row.item() if row else None
        return Item(**{name: getattr(found, name) for name in Item.__slots__}) if found else None

    def _search(self, op: SearchOp) -> list[SearchItem]:
        """Return one page of the stored items that pass the filter: best first with a query, else newest first."""
        query = (op.query or "").strip()
        page_end = op.offset + op.limit
        passes_filter = value_test(op.filter or {})
        if query or op.filter:
            rows = self._items.under(op.namespace_prefix)
        else:
            rows = self._items.under(op.namespace_prefix, limit=page_end)
        if op.filter:
            rows = [row for row in rows if passes_filter(json.loads(row.value))]
        ranked: Iterable[tuple[Row, float | None]] = (
            self._finder.rank(query, rows) if query and rows else ((row, None) for row in rows)
        )
        page = list(ranked)[op.offset : page_end]
        if op.refresh_ttl:
            self._items.refresh([row for row, _ in page])
        return [row.item(score) for row, score in page]

    def _namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        conditions = op.match_conditions or ()
        # Only when asked for by name, so that code which walks or empties the whole store never meets it.
        reserved = any(kind == "prefix" and tuple(path[:1]) == RECORDS[:1] for kind, path in conditions)
        found = {
            namespace[: op.max_depth]
            for namespace in ([RECORDS] if reserved else self._items.namespaces())
            if all(namespace_fits(namespace, condition) for condition in conditions)
        }
        return sorted(found)[op.offset : op.offset + op.limit]


def _checked(op: Op) -> Op:
    """Return the operation with its limit and offset capped. Raise if any of its arguments is invalid."""
    if isinstance(op, GetOp | PutOp):
        _check_namespace(op.namespace)
        if not isinstance(op.key, str) or len(op.key) > MAX_NAME_CHARACTERS:
            raise InvalidQueryError(f"key: must be text of at most {MAX_NAME_CHARACTERS:,} characters.")
        if isinstance(op, PutOp) and not op.namespace:
            raise _BadNamespaceError("An item needs a namespace of at least one label.")
        if isinstance(op, PutOp) and op.namespace[0] in (RECORDS[0], "langgraph"):
            raise _BadNamespaceError(
                f"Namespaces under {op.namespace[0]!r} are read-only. Use another, or `Memory.add` to write a record."
            )
        return op
    if isinstance(op, SearchOp):
        _check_namespace(op.namespace_prefix)
        if not isinstance(op.query or "", str) or len(op.query or "") > MAX_QUERY_CHARACTERS:
            raise InvalidQueryError(f"query: must be text of at most {MAX_QUERY_CHARACTERS:,} characters.")
        if not isinstance(op.filter or {}, Mapping):
            raise InvalidQueryError("filter: must map fields to values.")
    else:
        for condition in op.match_conditions or ():
            _check_namespace(condition.path)
    for name in ("limit", "offset", "max_depth"):
        count = getattr(op, name, 0)
        if name == "max_depth" and count is None:
            continue
        if not isinstance(count, int) or count < 0:
            raise InvalidQueryError(f"{name}: must be a whole number, 0 or more, not {count!r}.")
    return op._replace(limit=min(op.limit, _MAX_COUNT), offset=min(op.offset, _MAX_COUNT))


def _check_namespace(namespace: Namespace) -> None:
    if not isinstance(namespace, tuple | list) or not all(isinstance(label, str) and label for label in namespace):
        raise _BadNamespaceError(f"namespace: must be a tuple of non-empty strings, not {namespace!r:.200}.")
    if sum(map(len, namespace)) > MAX_NAME_CHARACTERS:
        raise _BadNamespaceError(f"namespace: is longer than the limit of {MAX_NAME_CHARACTERS:,} characters.")
