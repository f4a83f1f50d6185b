"""The tests' PostgreSQL, sized for a benchmark and kept in a folder for the next run."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))

from postgres import Server, programs

SETTINGS = ("shared_buffers=2GB", "maintenance_work_mem=1GB", "max_wal_size=8GB", "random_page_cost=1.1")
TEAM = "team"


@contextmanager
def server_in(folder: Path) -> Iterator[Server]:
    """It has a role `team`, to which row-level security applies."""
    if not programs():
        raise SystemExit("PostgreSQL with pgvector is not on PATH.")
    folder.mkdir(parents=True, exist_ok=True)
    server = Server(folder.absolute(), SETTINGS)
    server.start()
    try:
        if not server.sql(f"SELECT 1 FROM pg_roles WHERE rolname = '{TEAM}'"):
            server.sql(f"CREATE ROLE {TEAM} LOGIN")
        yield server
    finally:
        server.stop()
