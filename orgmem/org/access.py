"""Repositories, and which teams may search or publish them. The database enforces it; this only explains."""

from __future__ import annotations

from datetime import UTC

from orgmem.errors import did_you_mean
from orgmem.org.database import Connection, as_text, column, one
from orgmem.org.errors import OrgError
from orgmem.org.publishing import lock
from orgmem.org.results import OrgRepository
from orgmem.org.schema import is_owner, require_owner

_LISTING = """
SELECT name, coalesce(records, 0), synced_at, coalesce(commit, ''), (
    SELECT json_object_agg(pg_get_userbyid(team), CASE WHEN may_write THEN 'write' ELSE 'read' END ORDER BY team)
    FROM grants WHERE repository = id)
FROM repositories LEFT JOIN publications ON repository = id ORDER BY name
"""


def repositories(db: Connection) -> list[OrgRepository]:
    return [
        OrgRepository(name, records, synced_at and synced_at.astimezone(UTC), commit, teams or {})
        for name, records, synced_at, commit, teams in db.execute(_LISTING)
    ]


def writable(db: Connection, name: str) -> int:
    """Return the repository's id. Only the owner makes a new one, so that no team can take or probe another's name."""
    if is_owner(db):
        new = "SELECT %(name)s::text EXCEPT SELECT name FROM repositories"  # a conflict alone would use up an id
        db.execute(f"INSERT INTO repositories (name) {new} ON CONFLICT DO NOTHING", {"name": name})
        return int(one(db, "SELECT id FROM repositories WHERE name = %s", (name,))[0])
    for id in column(
        db, "SELECT id FROM repositories JOIN grants ON repository = id WHERE name = %s AND may_write", (name,)
    ):
        return int(id)
    (role,) = one(db, "SELECT current_user::text")
    raise OrgError(
        f"The role {role} may not publish {name}. The database's administrator can allow it with "
        f"`orgmem org grant {name} {role} --write`."
    )


def grant(db: Connection, name: str, team: str, *, write: bool) -> None:
    require_owner(db)
    db.execute(
        "INSERT INTO grants VALUES (%s, %s::oid, %s) "
        "ON CONFLICT (repository, team) DO UPDATE SET may_write = excluded.may_write",
        (writable(db, name), _role(db, team), write),
    )


def revoke(db: Connection, name: str, team: str) -> None:
    require_owner(db)
    sql = "DELETE FROM grants USING repositories WHERE repository = id AND name = %s AND team = %s::oid"
    if not db.execute(sql, (name, _role(db, team))).rowcount:
        raise OrgError(f"{team} has no grant on {name}. `orgmem org status` lists the grants.")


def remove(db: Connection, name: str) -> int:
    """Remove a repository. A team takes out the records. The owner also takes out the name and its grants."""
    names = column(db, "SELECT name FROM repositories")
    if name not in names:
        raise OrgError(
            f"No repository is named {name!r}{did_you_mean(name, names)}. `orgmem org status` shows the names."
        )
    id = writable(db, name)
    lock(db, id)
    (records,) = one(db, "DELETE FROM publications WHERE repository = %s RETURNING records", (id,))
    if is_owner(db):
        db.execute("DELETE FROM repositories WHERE id = %s", (id,))
    return int(records)


def _role(db: Connection, team: str) -> int:
    for oid in column(db, "SELECT oid FROM pg_roles WHERE rolname::text = %s", (as_text(team),)):
        return int(oid)
    raise OrgError(f"The database has no role named {team!r}. Create it with CREATE ROLE.")
