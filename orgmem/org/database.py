"""One transaction on the organisation's database, with its errors translated and its password kept out of them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from pgvector.psycopg.halfvec import register_halfvec_info
from psycopg.conninfo import conninfo_to_dict
from psycopg.types import TypeInfo

from orgmem.org.errors import OrgError, OrgUnavailableError
from orgmem.text.lines import storable

Connection = psycopg.Connection[tuple[Any, ...]]

_CONNECT_SECONDS = 3
_MAX_LABEL = 600  # characters; a B-tree entry holds 2,700 bytes
# Row-level security throws the planner's estimates off, and it would hash whole tables to find a few hundred rows.
_READING = """
SET LOCAL statement_timeout = '20s'; SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off;
SET LOCAL max_parallel_workers_per_gather = 0
"""
_PREPARE = """
SELECT set_config('search_path', 'orgmem, ' || extnamespace::regnamespace::text, true), set_config('jit', 'off', true),
    type.oid, type.typarray
FROM pg_extension JOIN pg_type AS type ON typnamespace = extnamespace AND typname = 'halfvec'
WHERE extname = 'vector'
"""


@contextmanager
def transaction(url: str, *, write: bool = False) -> Iterator[Connection]:
    """Hold a transaction. A reader sees one state of the database throughout, whatever is published meanwhile.

    Every setting ends with the transaction, so that a connection pooler may stand in between.
    """
    options = {"connect_timeout": _CONNECT_SECONDS, "application_name": "orgmem", "tcp_user_timeout": 30_000}
    given = _parsed(url)
    try:
        settings: dict[str, Any] = options | given | {"client_encoding": "utf8"}
        with psycopg.connect(prepare_threshold=None, **settings) as db:
            db.read_only = not write
            levels = psycopg.IsolationLevel
            db.isolation_level = levels.READ_COMMITTED if write else levels.REPEATABLE_READ
            if not write:
                db.execute(_READING)
            prepare(db)
            yield db
    except psycopg.Error as error:
        cause = str(error).strip().partition("\n")[0].rpartition("failed: ")[2].rstrip(".")
        password = given.get("password")
        if password:
            cause = cause.replace(str(password), "***")
        if isinstance(error, psycopg.OperationalError):
            raise OrgUnavailableError(f"The database {described(url)} is not available: {cause}.") from None
        raise OrgError(f"The database {described(url)} refused: {cause}.") from None


def prepare(db: Connection) -> None:
    """Make orgmem's tables and pgvector's types known, wherever the extension is installed."""
    for _, _, oid, array_oid in db.execute(_PREPARE).fetchall():
        register_halfvec_info(db, TypeInfo("halfvec", oid, array_oid))


def one(db: Connection, sql: str, arguments: Any = None) -> tuple[Any, ...]:
    """Return the row of a statement that always gives one."""
    return db.execute(sql, arguments, binary=True).fetchall()[0]


def column(db: Connection, sql: str, arguments: Any = None) -> list[Any]:
    return [row[0] for row in db.execute(sql, arguments, binary=True).fetchall()]


def described(url: str) -> str:
    """Return where the URL points, without its password."""
    given = _parsed(url)
    user, port = (f"{given['user']}@" if "user" in given else ""), (f":{given['port']}" if "port" in given else "")
    return f"{user}{given.get('host', 'localhost')}{port}/{given.get('dbname', '')}"


def as_text(text: str) -> str:
    """Return text that PostgreSQL can store. PostgreSQL's text cannot hold NUL either."""
    return storable(text).replace("\0", "\ufffd")


def label(text: str) -> str:
    """Return a tag, glob or id as it is indexed."""
    return as_text(text[:_MAX_LABEL])


def _parsed(url: str) -> dict[str, Any]:
    try:
        given = conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):  # whose message would quote the URL
        given = {}
    # An unescaped @ or / in a password makes pieces of it read as the host, the port or the database.
    misread = "@" in f"{given.get('host')}{given.get('dbname')}" or str(given.get("port", "")).strip("0123456789,")
    if not given or misread:
        raise OrgError(
            "ORGMEM_DATABASE_URL is not of the form postgresql://USER:PASSWORD@HOST:PORT/DATABASE. "
            "Percent-encode any @, / or % in the password."
        )
    return given
