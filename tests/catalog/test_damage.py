"""Only damage has the catalog rebuilt, only a lack of room asks about the disk, and a bug is raised as it is."""

import errno
import os
import sqlite3
from contextlib import closing

import pytest

from orgmem import Memory
from orgmem.catalog.catalog import Catalog
from orgmem.errors import StoreError


@pytest.fixture
def cache(memory):
    memory.add_words("episode", "The certificate expired")
    assert memory.query("certificate").total_found == 1
    return memory._services.cache


@pytest.mark.parametrize(
    "statement",
    ["SELEKT 1", "SELECT nothing_such FROM records", "SELECT * FROM misspelt", "INSERT INTO meta VALUES ('count', 1)"],
)
def test_a_wrong_statement_is_raised_and_the_catalog_is_kept(cache, notices, statement):
    before, runs = cache.read(lambda catalog: catalog.generation), []
    with pytest.raises(sqlite3.DatabaseError):
        cache.read(lambda catalog: runs.append(1) or catalog._tables.rows(statement))
    assert (cache.read(lambda catalog: catalog.generation), runs, notices) == (before, [1], [])


@pytest.mark.parametrize(
    "damage",
    [
        *(f"DROP TABLE {table}" for table in ("meta", "views", "segments", "openings", "openings_config")),
        "ALTER TABLE views RENAME COLUMN view TO other",
        "UPDATE views SET view = CAST(x'ff' AS TEXT)",
        "UPDATE views SET view = '{'",
    ],
)
def test_a_catalog_that_was_tampered_with_is_rebuilt(project, cache, notices, damage):
    cache.close()
    with closing(sqlite3.connect(Catalog.file_in(cache.folder))) as db:
        db.executescript(damage)
    with Memory.open(project.root, reporter=notices) as memory:
        memory.add_words("episode", "Another certificate")
        assert (memory.query("certificate").total_found, notices) == (2, [])


def test_a_lack_of_room_asks_about_the_disk_and_keeps_the_catalog(cache):
    file = Catalog.file_in(cache.folder)

    def overfill(catalog):
        catalog._tables.rows("PRAGMA max_page_count = 1")
        catalog._tables.set_meta("large", bytes(1_000_000))

    with pytest.raises(StoreError, match="Is the disk full"):
        cache.read(overfill)
    assert file.exists()


@pytest.mark.parametrize(("number", "asks"), [(errno.ENOSPC, True), (errno.EACCES, False)])
def test_only_a_lack_of_room_asks_about_the_disk(cache, number, asks):
    def refuse(_):
        raise OSError(number, os.strerror(number))

    with pytest.raises(StoreError, match=os.strerror(number)) as raised:
        cache.read(refuse)
    assert ("disk full" in str(raised.value)) == asks
