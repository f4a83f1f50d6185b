"""The user's database: when it opens, where it lies, and what happens when it cannot be used."""

import os
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from orgmem import Reporter, StateError
from orgmem.config.user import UserConfigFile
from orgmem.store import state
from orgmem.store.user_folders import data_folder, user_folder


@pytest.fixture
def migrations(tmp_path, monkeypatch):
    monkeypatch.setattr(state, "_MIGRATIONS", tmp_path / "migrations")

    def add(version, sql):
        (tmp_path / "migrations" / str(version)).mkdir(parents=True, exist_ok=True)
        (tmp_path / "migrations" / str(version) / "notes.sql").write_text(sql)
        monkeypatch.setattr(state, "VERSION", version)

    add(1, "-- Notes; one each.\nCREATE TABLE notes (\n  text TEXT\n);\n")
    return add


@pytest.fixture
def file(tmp_path):
    return tmp_path / "deep" / "down" / "state.db"


@pytest.fixture
def database(folder, file, migrations):
    with closing(state.StateDatabase(folder.root, lambda: file)) as database:
        yield database


def write(database, text, **options):
    with database.writing(**options) as db:
        db.execute("INSERT INTO notes (text) VALUES (?)", (text,))


def read(database):
    with database.reading() as db:
        return db.execute("SELECT * FROM notes").fetchall()


def test_it_opens_on_first_use_in_wal_mode_and_stays_open(database, file):
    assert not database.exists
    assert not file.parent.exists()
    with database.reading() as first:
        assert first.execute("PRAGMA journal_mode").fetchone() == ("wal",)
    with database.writing() as second:
        assert second is first
    assert os.name == "nt" or file.stat().st_mode & 0o077 == 0


def test_threads_lose_nothing(database):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: write(database, str(number)), range(200)))
    assert len(set(read(database))) == 200


def test_a_failed_write_leaves_nothing(database):
    def fail():
        with database.writing():
            write(database, "half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    assert read(database) == []


def test_a_migration_keeps_the_data_and_is_whole_or_absent(database, migrations):
    write(database, "kept")
    database.close()
    migrations(2, "ALTER TABLE notes ADD author TEXT DEFAULT 'me';\nALTER TABLE missing ADD x;\n")
    with pytest.raises(StateError):
        read(database)
    migrations(2, "ALTER TABLE notes ADD author TEXT DEFAULT 'me';\n")
    assert read(database) == [("kept", "me")]


@pytest.mark.parametrize(
    ("sql", "words"), [("CREATE TABLE theirs (x)", "another program's"), ("PRAGMA user_version = 99", "newer orgmem")]
)
def test_a_database_that_is_not_ours_to_change_is_left_alone(database, file, sql, words):
    file.parent.mkdir(parents=True)
    with closing(sqlite3.connect(file)) as other:
        other.execute(sql)
    before = file.read_bytes()
    with pytest.raises(StateError, match=words):
        write(database, "x")
    assert file.read_bytes() == before


def test_a_damaged_file_is_named_and_kept(database, file):
    file.parent.mkdir(parents=True)
    file.write_bytes(b"not a database" * 100)
    with pytest.raises(StateError, match="damaged"):
        write(database, "x")
    assert file.read_bytes() == b"not a database" * 100


def test_a_lock_stops_writers_but_not_readers(database, file):
    write(database, "before")
    with closing(sqlite3.connect(file, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(StateError, match="locked"):
            write(database, "during", wait=0.05)
        assert read(database) == [("before",)]


def test_a_path_that_cannot_be_written_is_refused(database, file):
    file.parent.mkdir(parents=True, mode=0o500)
    with pytest.raises(StateError, match="Cannot write"):
        write(database, "x")


def settings_from(content, notices=None):
    user_folder("config").mkdir(parents=True, exist_ok=True)
    (user_folder("config") / "config.yaml").write_bytes(content)
    return UserConfigFile(Reporter() if notices is None else notices).read()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_user_settings_are_read_however_they_were_saved(encoding):
    config = settings_from("working_hours: 48h\r\nworkingMinConfidence: 90%\r\nqueryHistory: off\r\n".encode(encoding))
    assert (config.working_hours, config.working_min_confidence, config.query_history) == (48, 0.9, False)


def test_a_variable_wins_and_a_faulty_setting_takes_its_safe_value(monkeypatch, notices):
    monkeypatch.setenv("ORGMEM_MAX_SESSIONS", "3")
    config = settings_from(b"maxSessions: 9\nworkingHours: soon\nllmUrll: x\nstateFile: my.db\n", notices)
    assert (config.max_sessions, config.working_hours) == (3, 100_000)
    assert config.state_file == str(user_folder("config") / "my.db")
    assert "config.yaml:2: workingHours" in notices[0]
    assert "did you mean 'llmUrl'" in notices[1]


def test_the_data_folder_waits_for_another_process_that_is_naming_the_clone(project):
    config, lock = project.root / ".git" / "config", project.root / ".git" / "config.lock"
    lock.write_text(f"{config.read_text()}[orgmem]\n\tid = theirs\n")
    finishing = threading.Timer(0.2, os.replace, (lock, config))
    finishing.start()
    assert data_folder(project.root, create=True).name == "theirs"
    finishing.join()
