"""LangGraph's SQLite checkpointer, run inside the state database's transactions."""

from __future__ import annotations

import sqlite3
from asyncio import to_thread
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any, Self

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    DeltaChannelHistory,
)
from langgraph.checkpoint.serde.base import SerializerProtocol
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.utils import search_where

from orgmem.errors import ConflictError, InvalidQueryError, StateError
from orgmem.store.state import WAIT_SECONDS

if TYPE_CHECKING:
    from orgmem.memory import Memory

_TABLES = ("checkpoints", "writes")
_Place = tuple[str, str, str]  # thread, namespace and checkpoint


class OrgmemSaver(SqliteSaver):
    """A checkpointer for sync and async graphs. Threads may share one, and processes the database.

    Loading builds only LangGraph's safe types and the classes in `types`; other objects come back as plain data.
    A `serde` replaces that rule. A locked or damaged database raises StateError.
    """

    def __init__(self, memory: Memory, *, types: Iterable[type] = (), serde: SerializerProtocol | None = None) -> None:
        allowed = tuple(types)
        if allowed and serde:
            raise InvalidQueryError("Give either types or a serde that allows them, not both.")
        # SqliteSaver's own constructor wants an open connection.
        BaseCheckpointSaver.__init__(self, serde=serde or JsonPlusSerializer(allowed_msgpack_modules=allowed or None))
        self._state = memory._team.state
        self.is_setup = False

    def close(self) -> None:
        """Release the database. A later call opens it again."""
        self._state.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # What SqliteSaver's queries run on

    @property
    def conn(self) -> sqlite3.Connection:  # type: ignore[override]
        with self._state.reading() as connection:
            return connection

    def setup(self) -> None:
        """Let LangGraph create or upgrade its tables. Every method does this by itself."""
        with self._state.reading() as connection:
            # The file may have been moved away since the last call.
            if self.is_setup and connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'writes'").fetchone():
                return
            # Its script commits as it goes, so it gets a connection of its own.
            with closing(sqlite3.connect(self._state.prepare(), timeout=WAIT_SECONDS)) as own:
                SqliteSaver(own).setup()
            self.is_setup = True

    @contextmanager
    def cursor(self, transaction: bool = True) -> Iterator[sqlite3.Cursor]:
        self.setup()
        begin = self._state.writing if transaction else self._state.reading
        try:
            with begin() as connection, closing(connection.cursor()) as cursor:
                yield cursor
        except UnicodeEncodeError as error:
            raise InvalidQueryError(f"{error.object[:80]!r} is not valid Unicode.") from error
        except (ValueError, NotImplementedError) as error:
            if transaction:
                raise
            raise StateError(
                f"A checkpoint in {self._state.path()} cannot be loaded ({error}), and was left as it is. "
                "It is damaged, or was saved with another serde."
            ) from error

    # Reading

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return super().get_tuple(config) if self._state.exists else None

    def list(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> Iterator[CheckpointTuple]:
        """Yield the checkpoints, newest first.

        All are read at once, so the caller may use the database while it iterates.
        """
        try:
            search_where(None, filter)
        except ValueError as error:
            raise InvalidQueryError(str(error)) from error
        if config:
            config = {"configurable": config["configurable"] | {"thread_id": str(config["configurable"]["thread_id"])}}
        return iter(
            tuple(super().list(config, filter=filter, before=before, limit=limit) if self._state.exists else ())
        )

    # Upkeep, which SqliteSaver lacks

    def copy_thread(self, source_thread_id: str, target_thread_id: str) -> None:
        """Copy a thread's whole history. Raises ConflictError if the target has one already."""
        source, target = str(source_thread_id), str(target_thread_id)
        with self.cursor() as cursor:
            if cursor.execute("SELECT 1 FROM checkpoints WHERE thread_id = ?", (target,)).fetchone():
                raise ConflictError(f"The thread {target!r} exists. Delete it first, or copy to another.")
            for table in _TABLES:
                columns = cursor.execute("SELECT name FROM pragma_table_info(?)", (table,)).fetchall()
                copied = ", ".join("?" if name == "thread_id" else name for (name,) in columns)
                cursor.execute(
                    f"INSERT INTO {table} SELECT {copied} FROM {table} WHERE thread_id = ?", (target, source)
                )

    def prune(self, thread_ids: Sequence[str], *, strategy: str = "keep_latest") -> None:
        """Delete old checkpoints.

        `keep_latest` keeps the last checkpoint and those its delta channels need; `delete` keeps none.
        """
        if strategy not in ("keep_latest", "delete"):
            raise InvalidQueryError(f"strategy: must be 'keep_latest' or 'delete', not {strategy!r}.")
        with self.cursor() as cursor:
            for thread in _ids(thread_ids):
                places = sorted(_places(cursor, "thread_id = ?", thread))
                latest = {place[1]: place for place in places} if strategy == "keep_latest" else {}
                _delete(cursor, set(places).difference(*map(self._needed_for, latest.values())))

    def delete_for_runs(self, run_ids: Sequence[str]) -> None:
        """Delete the checkpoints of these runs.

        Raises ConflictError, and deletes nothing, if a later run's delta channels are rebuilt from these.
        """
        with self.cursor() as cursor:
            of_run = "json_extract(CAST(metadata AS TEXT), '$.run_id') = ?"
            doomed = {place for run in _ids(run_ids) for place in _places(cursor, of_run, run)}
            for place in doomed:
                children = _places(cursor, "thread_id = ? AND checkpoint_ns = ? AND parent_checkpoint_id = ?", *place)
                if any(place in self._needed_for(child) for child in children - doomed):
                    raise ConflictError(f"A later run of the thread {place[0]!r} is rebuilt from these. Delete it too.")
            _delete(cursor, doomed)

    def _needed_for(self, place: _Place) -> set[_Place]:
        """Return the checkpoint, and its ancestors back to a snapshot of each of its delta channels."""
        thread, namespace, checkpoint = place
        saved = self.get_tuple(
            {"configurable": {"thread_id": thread, "checkpoint_ns": namespace, "checkpoint_id": checkpoint}}
        )
        unseeded = set(saved.metadata.get("counters_since_delta_snapshot") or ()) if saved else set()
        needed = set()
        while saved:
            needed.add((thread, namespace, saved.config["configurable"]["checkpoint_id"]))
            unseeded -= saved.checkpoint["channel_values"].keys()
            saved = self.get_tuple(saved.parent_config) if unseeded and saved.parent_config else None
        return needed

    # The same, off the event loop

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await to_thread(self.get_tuple, config)

    async def alist(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> AsyncIterator[CheckpointTuple]:
        for saved in await to_thread(self.list, config, filter=filter, before=before, limit=limit):
            yield saved

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        return await to_thread(self.put, config, checkpoint, metadata, new_versions)

    async def aput_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        await to_thread(self.put_writes, config, writes, task_id, task_path)

    async def adelete_thread(self, thread_id: str) -> None:
        await to_thread(self.delete_thread, thread_id)

    async def acopy_thread(self, source_thread_id: str, target_thread_id: str) -> None:
        await to_thread(self.copy_thread, source_thread_id, target_thread_id)

    async def aprune(self, thread_ids: Sequence[str], *, strategy: str = "keep_latest") -> None:
        await to_thread(self.prune, thread_ids, strategy=strategy)

    async def adelete_for_runs(self, run_ids: Sequence[str]) -> None:
        await to_thread(self.delete_for_runs, run_ids)

    async def aget_delta_channel_history(
        self, *, config: RunnableConfig, channels: Sequence[str]
    ) -> Mapping[str, DeltaChannelHistory]:
        return await to_thread(self.get_delta_channel_history, config=config, channels=channels)


def _ids(given: Sequence[str]) -> list[str]:
    """Return ids as a list. A lone id must not be taken for a list of one-letter ones."""
    return [given] if isinstance(given, str) else [str(id) for id in given]


def _places(cursor: sqlite3.Cursor, condition: str, *values: str) -> set[_Place]:
    return set(
        cursor.execute(f"SELECT thread_id, checkpoint_ns, checkpoint_id FROM checkpoints WHERE {condition}", values)
    )


def _delete(cursor: sqlite3.Cursor, places: set[_Place]) -> None:
    for table in _TABLES:
        cursor.executemany(
            f"DELETE FROM {table} WHERE thread_id = ? AND checkpoint_ns = ? AND checkpoint_id = ?", places
        )
