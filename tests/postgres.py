"""A real PostgreSQL with pgvector, from PATH, in a temporary folder. The benchmarks use it too."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

import pytest


def programs():
    """The folder of the first PostgreSQL on PATH that has pgvector."""
    for folder in os.get_exec_path():
        if found := shutil.which("initdb", path=folder):
            prefix = Path(found).resolve().parent.parent
            shares = [prefix / "share", prefix / "share/postgresql", Path("/usr/share/postgresql") / prefix.name]
            if any((share / "extension/vector.control").exists() for share in shares):
                return prefix / "bin"
    return None


class Server:
    """It listens on a socket in its own folder and on no port, so any number can run at once."""

    def __init__(self, folder, settings=()):
        self.folder, self._settings = Path(folder), settings
        # PostgreSQL refuses to run as root.
        self._user = {"user": "nobody", "extra_groups": []} if os.geteuid() == 0 else {}
        if self._user:
            shutil.chown(self.folder, "nobody")
        if not (self.folder / "data").exists():
            self._run("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C")

    def start(self):
        settings = ("listen_addresses=''", f"unix_socket_directories='{self.folder}'", "port=5432", "fsync=off")
        options = " ".join(f"-c {setting}" for setting in (*settings, *self._settings))
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log", "--options", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=fast")

    def url(self, database="postgres", role="postgres"):
        return f"postgresql://{role}@{quote(str(self.folder), safe='')}:5432/{database}"

    def sql(self, statement, database="postgres", role="postgres"):
        import psycopg

        with psycopg.connect(self.url(database, role), autocommit=True) as db:
            cursor = db.execute(statement)
            return cursor.fetchall() if cursor.description else cursor.rowcount

    def _run(self, program, *arguments):
        command = [programs() / program, "--pgdata", self.folder / "data", *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False, **self._user)
        log = self.folder / "log"
        assert done.returncode == 0, done.stdout + done.stderr + (log.read_text() if log.exists() else "")


@contextmanager
def running(settings=()):
    # Not in pytest's folders: only their owner may enter them, and a socket's path must be short.
    with tempfile.TemporaryDirectory(prefix="orgmem-pg-") as folder:
        server = Server(folder, settings)
        server.start()
        try:
            yield server
        finally:
            server.stop()


class Database:
    """An empty database with pgvector, whose owner is no superuser."""

    def __init__(self, server):
        self.server, self.name = server, f"org_{uuid.uuid4().hex[:12]}"
        self.owner = self.role("owner")
        server.sql(f"CREATE DATABASE {self.name} OWNER {self.owner}")
        server.sql("CREATE EXTENSION vector", self.name)

    def role(self, name):
        self.server.sql(f"CREATE ROLE {self.name}_{name} LOGIN")
        return f"{self.name}_{name}"

    def url(self, role=None):
        return self.server.url(self.name, role or self.owner)

    def sql(self, statement, role=None):
        return self.server.sql(statement, self.name, role or self.owner)


@pytest.fixture(scope="session")
def postgres():
    if not (find_spec("psycopg") and find_spec("pgvector")):
        pytest.skip("the extra `postgres` is not installed")
    if os.name == "nt" or not programs():
        pytest.skip("PostgreSQL with pgvector is not on PATH (conda-forge: postgresql pgvector)")
    with running() as server:
        yield server


@pytest.fixture
def database(postgres, isolated, monkeypatch):
    """ORGMEM_DATABASE_URL names it, as its owner."""
    database = Database(postgres)
    monkeypatch.setenv("ORGMEM_DATABASE_URL", database.url())
    yield database
    postgres.sql(f"DROP DATABASE {database.name} WITH (FORCE)")
