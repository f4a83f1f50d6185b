"""The tables, their row-level security, and the version and model that they were made for.

A record's `number` is its repository's id in the high 32 bits and a slot in the low ones. Checks tie each row to
one repository, so a team that may write to its own cannot attach anything to another's.

Under row-level security PostgreSQL uses an index only for operators that cannot leak, which rules out GIN and full
text search. So words, tags and ids are found by B-trees, and no statistic is kept across repositories.
"""

from __future__ import annotations

import psycopg

from orgmem.org.database import Connection, one, prepare
from orgmem.org.errors import OrgError
from orgmem.org.model import Model

# Raise this with any change to the tables, or to how records are analysed or cut into passages.
VERSION = 1
SLOT_BITS = 32
VECTOR_INDEX = "CREATE INDEX passages_by_meaning ON passages USING hnsw (embedding halfvec_ip_ops)"

_LEAST_PGVECTOR = (0, 8)  # the first with iterative scans
_MOST_DIMENSIONS = 4_000  # of a `halfvec` column under an HNSW index
_REBUILD = "`orgmem org init --rebuild`, then `orgmem org sync` in each repository"
_MAY_READ = "IN (SELECT repository FROM grants)"
_MAY_WRITE = "IN (SELECT repository FROM grants WHERE may_write)"
_OWNED = f"repository integer NOT NULL CHECK (repository = number >> {SLOT_BITS})"
_RECORD = "number bigint NOT NULL REFERENCES records ON DELETE CASCADE"

# What git cannot give back, and a rebuild therefore keeps.
_ACCESS = f"""
CREATE SCHEMA IF NOT EXISTS orgmem;
CREATE TABLE meta (version integer NOT NULL, model text NOT NULL, probe bytea NOT NULL);
CREATE TABLE repositories (id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name text NOT NULL UNIQUE);
CREATE TABLE grants (
    repository integer REFERENCES repositories ON DELETE CASCADE, team regrole, may_write boolean NOT NULL,
    PRIMARY KEY (repository, team));
ALTER TABLE repositories ENABLE ROW LEVEL SECURITY;
ALTER TABLE grants ENABLE ROW LEVEL SECURITY;
CREATE POLICY reading ON grants FOR SELECT USING (pg_has_role(team::oid, 'USAGE'));
CREATE POLICY reading ON repositories FOR SELECT USING (id {_MAY_READ});
GRANT USAGE ON SCHEMA orgmem TO PUBLIC;
GRANT SELECT ON meta, repositories, grants TO PUBLIC
"""
_PUBLISHED_TABLES = ("publications", "records", "contents", "labels", "postings", "passages")
_PUBLISHED = f"""
CREATE TABLE publications (
    repository integer PRIMARY KEY REFERENCES repositories ON DELETE CASCADE, synced_at timestamptz, commit text,
    records bigint NOT NULL DEFAULT 0, length bigint NOT NULL DEFAULT 0, chinese bigint NOT NULL DEFAULT 0);
CREATE TABLE records (
    number bigint PRIMARY KEY, {_OWNED} REFERENCES publications ON DELETE CASCADE, id text NOT NULL,
    digest bytea NOT NULL, type text NOT NULL, subtype text NOT NULL, status text NOT NULL,
    confidence float8 NOT NULL, date float8 NOT NULL, length integer NOT NULL, chinese boolean NOT NULL,
    embedded boolean NOT NULL);
CREATE INDEX ON records (repository);
CREATE INDEX ON records (digest);
CREATE INDEX ON records (type);
CREATE INDEX ON records (subtype);
CREATE INDEX ON records (status);
CREATE INDEX ON records (date);
CREATE INDEX ON records (confidence);
CREATE TABLE contents (
    {_RECORD} PRIMARY KEY, {_OWNED}, path text NOT NULL, record text NOT NULL, title_terms text NOT NULL,
    text_terms text NOT NULL, opening text NOT NULL);
CREATE TABLE labels (
    {_RECORD}, {_OWNED}, field text COLLATE "C", value text COLLATE "C", PRIMARY KEY (number, field, value));
CREATE INDEX ON labels (field, value) INCLUDE (number, repository);
CREATE TABLE postings (
    term text COLLATE "C", repository integer REFERENCES publications ON DELETE CASCADE,
    entries bytea NOT NULL CHECK (length(entries) % 6 = 0), PRIMARY KEY (term, repository));
CREATE INDEX ON postings (repository);
CREATE TABLE passages ({_RECORD}, {_OWNED}, place smallint, embedding halfvec({{width}}) NOT NULL,
    PRIMARY KEY (number, place));
{VECTOR_INDEX}
"""
_POLICIES = f"""
ALTER TABLE {{table}} ENABLE ROW LEVEL SECURITY;
CREATE POLICY reading ON {{table}} FOR SELECT USING (repository {_MAY_READ});
CREATE POLICY adding ON {{table}} FOR INSERT WITH CHECK (repository {_MAY_WRITE});
CREATE POLICY changing ON {{table}} FOR UPDATE USING (repository {_MAY_WRITE});
CREATE POLICY removing ON {{table}} FOR DELETE USING (repository {_MAY_WRITE});
GRANT SELECT, INSERT, UPDATE, DELETE ON {{table}} TO PUBLIC
"""


def create(db: Connection, model: Model, *, rebuild: bool) -> None:
    if model.width > _MOST_DIMENSIONS:
        raise OrgError(
            f"{model.name} makes vectors of {model.width:,} dimensions, and pgvector can index at most "
            f"{_MOST_DIMENSIONS:,}. Set ORGMEM_MODEL to a narrower model, or to none for keywords alone."
        )
    db.execute("SELECT pg_advisory_xact_lock(hashtext('orgmem init'))")
    _install_pgvector(db)
    prepare(db)
    if not exists(db):
        try:
            db.execute(_ACCESS)
        except psycopg.errors.InsufficientPrivilege:
            raise OrgError(
                "This role may not create the tables. Run `orgmem org init` as the database's owner."
            ) from None
    elif rebuild:
        require_owner(db)
        db.execute(f"DROP TABLE IF EXISTS {', '.join(f'orgmem.{table}' for table in _PUBLISHED_TABLES)}")
        db.execute("DELETE FROM meta")
    else:
        require_model(model_of(db), model)
        return
    db.execute(_PUBLISHED.format(width=model.width))
    for table in _PUBLISHED_TABLES:
        db.execute(_POLICIES.format(table=table))
    db.execute("INSERT INTO meta VALUES (%s, %s, %s)", (VERSION, *model))


def model_of(db: Connection) -> Model:
    """Return the database's model. Raises OrgError unless the tables are there, and of this version."""
    if not exists(db):
        raise OrgError("The database has no orgmem tables yet. Its administrator creates them with `orgmem org init`.")
    version, name, probe = one(db, "SELECT version, model, probe FROM meta")
    if version != VERSION:
        way_out = "Upgrade orgmem" if version > VERSION else f"Its administrator can run {_REBUILD}"
        raise OrgError(f"The database has schema version {version}, and this orgmem needs {VERSION}. {way_out}.")
    return Model(name, probe)


def require_model(published: Model, own: Model) -> None:
    """Raise OrgError if the database has another model.

    Vectors of two models cannot be compared. A client or a database with no model uses keywords alone.
    """
    if published.name and own.name and not published.agrees_with(own):
        theirs = "another revision of it" if published.name == own.name else published.name
        raise OrgError(
            f"This client embeds with {own.name}, but the database holds vectors of {theirs}. "
            f"Set ORGMEM_MODEL to the database's model, or change that with {_REBUILD}."
        )


def is_owner(db: Connection) -> bool:
    return bool(one(db, "SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = 'grants'::regclass")[0])


def require_owner(db: Connection) -> None:
    if not is_owner(db):
        raise OrgError("Only the role that ran `orgmem org init` may do this.")


def exists(db: Connection) -> bool:
    return bool(one(db, "SELECT count(*) FROM pg_tables WHERE schemaname = 'orgmem' AND tablename = 'meta'")[0])


def _install_pgvector(db: Connection) -> None:
    try:
        db.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except (psycopg.errors.InsufficientPrivilege, psycopg.errors.FeatureNotSupported, psycopg.errors.UndefinedFile):
        raise OrgError(
            "The database lacks pgvector. Install it on the server, and run CREATE EXTENSION vector as a superuser."
        ) from None
    (version,) = one(db, "SELECT extversion FROM pg_extension WHERE extname = 'vector'")
    if tuple(map(int, version.split(".")[:2])) < _LEAST_PGVECTOR:
        raise OrgError(f"The database has pgvector {version}, and orgmem needs 0.8 or later.")
