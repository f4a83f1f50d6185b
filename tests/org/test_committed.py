"""A sync publishes what is committed, without secrets, and never undoes newer work."""

# ruff: noqa: F811  (fixtures are imported, and then named as arguments)

import pytest
from postgres import database, postgres  # noqa: F401
from project import Project

from orgmem import Memory
from orgmem.org.errors import OrgError

TOKEN = "gh" + "p_" + "FAKE0fake1" * 3 + "FAKE00"


def write(project, id, concept, more=""):
    return project.write(f"semantic/patterns/{id}.yaml", f"knowledge:\n  id: {id}\n  concept: {concept}\n{more}")


def sync(project):
    with Memory.open(project.root) as memory:
        return memory.org.sync("acme/shop")


def published(memory):
    return {hit.id: hit.data["concept"] for hit in memory.org.query("").hits}


def clone(project, name, *options):
    remote, copy = project.root.with_name("remote.git"), Project(project.root.with_name(name))
    project.git("clone", "-q", *options, remote.as_uri(), str(copy.root))
    return copy


def advance(project):
    write(project, "kn-first", "Reworded")
    write(project, "kn-newer", "Newer")
    project.commit()
    return {"kn-first": "Reworded", "kn-newer": "Newer"}


@pytest.fixture
def shop(database, memory, project):
    """One record is committed, pushed to a remote on disk, and published."""
    write(project, "kn-first", "First")
    project.commit()
    remote = project.root.with_name("remote.git")
    project.git("clone", "-q", "--bare", ".", str(remote))
    project.git("remote", "add", "origin", str(remote))
    memory.org.init()
    sync(project)
    return project


def test_nothing_uncommitted_is_published(shop, memory, notices):
    before = memory.org.find("acme/shop", "kn-first").data
    write(shop, "kn-first", "Edited")
    write(shop, "kn-staged", "Staged")
    shop.git("add", "-A")
    write(shop, "kn-untracked", "Untracked")
    memory.add_signal("kn-first", "contradicted", run="run-1")
    assert memory.org.sync() == ("acme/shop", 0, 0, 0, 1)
    assert "uncommitted changes" in notices[-1]
    write(shop, "kn-first", "Gone").unlink()
    assert memory.org.sync().removed == 0
    assert memory.org.find("acme/shop", "kn-first").data == before

    write(shop, "kn-first", "First")
    shop.commit()
    assert memory.org.sync() == ("acme/shop", 2, 1, 0, 0)
    assert memory.org.find("acme/shop", "kn-first").data["confidence"] < before["confidence"]


def test_a_store_outside_git_is_refused(shop, memory, tmp_path):
    (tmp_path / "copy").mkdir()
    with Memory.open(tmp_path / "copy", create=True) as copy, pytest.raises(OrgError, match="Only committed"):
        copy.org.sync("acme/shop")
    assert published(memory) == {"kn-first": "First"}


def test_a_project_in_a_subfolder_publishes_its_own_store(shop, memory):
    inner = Project(shop.root / "服务 [a]")
    write(inner, "kn-inner", "Inner")
    shop.commit()
    with Memory.open(inner.root) as service:
        assert service.org.sync("acme/service") == ("acme/service", 1, 0, 0, 0)
    assert memory.org.find("acme/service", "kn-inner").data["concept"] == "Inner"


def test_an_old_commit_or_branch_changes_nothing(shop, memory):
    newest = advance(shop)
    sync(shop)
    shop.git("checkout", "-q", "-b", "old", "HEAD~1")
    assert "later commit" in shop.run("org", "sync").stderr
    write(shop, "kn-aside", "Aside")
    shop.commit()
    assert "Nothing was published" in shop.run("org", "sync", code=1).stderr
    assert published(memory) == newest


@pytest.mark.parametrize("depth", [(), ("--depth=1",)])
def test_a_stale_clone_changes_nothing(shop, memory, depth):
    stale = clone(shop, "stale", *depth)
    newest = advance(shop)
    shop.git("push", "-q", "origin", "main")
    sync(shop)
    with pytest.raises(OrgError, match="newer records"):
        sync(stale)
    assert published(memory) == newest


def test_a_whole_clone_leaves_later_work_that_is_not_pushed_yet(shop, memory, database):
    newest = advance(shop)
    sync(shop)
    database.sql("UPDATE orgmem.publications SET synced_at = synced_at + interval '1 hour'")
    with pytest.raises(OrgError, match="newer records"):
        sync(clone(shop, "other"))
    assert published(memory) == newest


def test_a_shallow_clone_of_the_latest_commit_publishes(shop, memory):
    newest = advance(shop)
    shop.git("push", "-q", "origin", "main")
    sync(clone(shop, "job", "--depth=1"))
    assert published(memory) == newest


def test_the_default_branch_follows_a_published_branch_that_was_squashed(shop, memory):
    shop.git("checkout", "-q", "-b", "feature")
    advance(shop)
    sync(shop)
    shop.git("checkout", "-q", "main")
    shop.git("merge", "--squash", "feature")
    write(shop, "kn-first", "Reviewed")
    shop.commit("Squash")
    sync(shop)
    assert published(memory) == {"kn-first": "Reviewed", "kn-newer": "Newer"}


def test_no_table_and_no_vector_is_made_from_a_secret(shop, memory, database, notices, monkeypatch):
    from types import SimpleNamespace

    embedded = []
    embedder = SimpleNamespace(passages=lambda records: embedded.extend(records) or [])
    monkeypatch.setattr(type(memory.org), "_embedder_for", lambda *_: embedder)
    write(shop, "kn-leaky", f"Log in with {TOKEN}", f"  definition: Use {TOKEN}\n  tags: [{TOKEN}]\n  note: {TOKEN}\n")
    write(shop, TOKEN, "In the id")
    shop.write(f"semantic/{TOKEN}.yaml", "knowledge: {id: kn-named, concept: In the name of the file}")
    shop.commit()

    assert memory.org.sync().added == 2

    tables = ("records", "contents", "labels", "postings")
    everything = str([[database.sql(f"SELECT * FROM orgmem.{table}") for table in tables], embedded, notices])
    assert "Log in with [REDACTED]" in str(embedded)
    assert "fake0fake1" not in everything.lower()
