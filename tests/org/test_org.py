"""Publishing, access and the commands, on a real PostgreSQL."""

# ruff: noqa: F811  (fixtures are imported, and then named as arguments)

import json
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from postgres import database, postgres  # noqa: F401
from project import Project
from serving import serving

from orgmem import AmbiguousIdError, InvalidQueryError, Memory, NotFoundError, Reporter, capture
from orgmem.config.team import MINILM_MODEL
from orgmem.org import names
from orgmem.org.errors import OrgError

TABLES = ("publications", "records", "contents", "labels", "postings", "passages")
ERROR = "ConnectionRefusedError: pgbouncer socket missing in checkout worker"
FAILING = [sys.executable, "-c", f"import sys; sys.stderr.write({ERROR!r} + '\\n'); sys.exit(3)"]


def lesson(memory, id, text, **fields):
    return memory.add({"type": "knowledge", "id": id, "concept": text, **fields})


def publish(memory, name=None):
    Project(memory.root).commit()
    return memory.org.sync(name)


def found(memory, text="", **fields):
    return sorted((hit.repository, hit.id) for hit in memory.org.query(text, **fields).hits)


@pytest.fixture
def shop(database, memory, project):
    project.git("remote", "add", "origin", "https://ci:hunter2@example.com/Acme/shop.git")
    lesson(memory, "kn-pool", "Close every database connection", tags=["db"])
    memory.org.init()
    publish(memory)
    return memory


@pytest.fixture
def bank(shop, tmp_path, clock):
    (tmp_path / "bank").mkdir()
    Project(tmp_path / "bank").git("init", "-q")
    with Memory.open(tmp_path / "bank", create=True, clock=clock) as bank:
        lesson(bank, "kn-pool", "Size the database pool for the ledger", definition="Twenty will do.", tags=["db"])
        lesson(bank, "kn-vault", "Rotate the vault combination", tags=["vault"], fingerprint="f00d")
        publish(bank, "acme/bank")
        yield bank


@pytest.fixture
def team(bank, shop, database, monkeypatch):
    """From here on, the URL is that of a member of a team that may publish the shop and see nothing else."""
    group, member = database.role("shop"), database.role("ann")
    database.server.sql(f"GRANT {group} TO {member}")
    shop.org.grant("acme/shop", group, write=True)
    monkeypatch.setenv("ORGMEM_DATABASE_URL", database.url(member))
    return member


def test_a_sync_publishes_changes_and_deletions_but_nothing_private(shop, database):
    lesson(shop, "kn-cache", "Warm the cache")
    lesson(shop, "kn-old", "Deploy by hand")
    lesson(shop, "kn-mine", "My own zeppelin", private=True)
    assert publish(shop) == ("acme/shop", 2, 0, 0, 1)
    before = database.sql("SELECT xmin::text FROM orgmem.records WHERE id = 'kn-pool'")
    shop.update("kn-cache", {"concept": "Empty the queue"})
    shop.delete("kn-old")
    assert publish(shop) == ("acme/shop", 0, 1, 1, 1)
    assert database.sql("SELECT xmin::text FROM orgmem.records WHERE id = 'kn-pool'") == before
    assert found(shop) == [("acme/shop", "kn-cache"), ("acme/shop", "kn-pool")]
    assert found(shop, "queue") == [("acme/shop", "kn-cache")]
    assert shop.query("zeppelin").hits
    assert database.sql("SELECT term FROM orgmem.postings WHERE term IN ('warm', 'deploy', 'zeppelin')") == []


def test_a_broken_file_is_not_a_deletion(shop, project):
    file = project.root / shop.path_of("kn-pool")
    file.write_text("knowledge: [")
    assert publish(shop).removed == 0
    assert found(shop, "connection")
    file.unlink()
    assert publish(shop).removed == 1


def test_odd_text_is_published_as_it_is(shop):
    text = "Robert'); DROP TABLE records; -- %s {where} \\ 连接池"
    lesson(shop, "kn-odd", text, definition="a\0b", tags=["it's", "%(v0)s"], paths=["x" * 900])
    publish(shop)
    (hit,) = shop.org.query(text, tags=["it's"]).hits
    assert hit.data == shop.find("kn-odd").data


def test_a_sync_that_is_killed_leaves_the_last_state_whole(shop, project, database):
    before = {table: database.sql(f"SELECT * FROM orgmem.{table}") for table in TABLES}
    shop.delete("kn-pool")
    lesson(shop, "kn-new", "Warm the cache")
    project.commit()
    script = """
import os, signal
from orgmem import Memory, Reporter
class Fatal(Reporter):
    def progress(self, task, done, total):
        if task == "Publishing" and done == total:
            os.kill(os.getpid(), signal.SIGKILL)
Memory.open(reporter=Fatal()).org.sync()
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=project.root, check=False).returncode == -signal.SIGKILL
    assert {table: database.sql(f"SELECT * FROM orgmem.{table}") for table in TABLES} == before
    assert publish(shop) == ("acme/shop", 1, 0, 1, 0)


def test_a_second_sync_waits_for_the_first_while_searches_go_on(shop, project, database):
    inside, proceed = threading.Event(), threading.Event()

    class Pausing(Reporter):
        def progress(self, task, done, total):
            if task == "Publishing" and done == total:
                inside.set()
                proceed.wait(60)

    lesson(shop, "kn-first", "Warm the cache")
    project.commit()
    with Memory.open(project.root, reporter=Pausing()) as slow, ThreadPoolExecutor() as pool:
        first = pool.submit(slow.org.sync)
        assert inside.wait(60)
        second = pool.submit(shop.org.sync)
        while not database.sql("SELECT 1 FROM pg_locks WHERE NOT granted"):
            assert not second.done()
        lesson(shop, "kn-second", "Empty the cache")
        project.commit()
        assert found(shop, "cache") == []
        proceed.set()
        assert (first.result().added, second.result().added) == (1, 1)
    assert [id for _, id in found(shop, "cache")] == ["kn-first", "kn-second"]


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("git@example.com:acme/shop.git", "acme/shop"),
        ("ssh://git@example.com:2222/acme/group/shop/", "acme/group/shop"),
        ("https://ci:hunter2@example.com/acme/shop", "acme/shop"),
        ("https://ci:hun/ter2@example.com/acme/shop", ""),
        ("/srv/git/shop.git", ""),
        ("C:/git/shop.git", ""),
    ],
)
def test_the_name_comes_from_the_remote(project, url, name):
    project.git("remote", "add", "upstream", url)
    (project.root / "web").mkdir()
    assert names.name_of(project.root) == name
    assert names.name_of(project.root / "web") == (name and f"{name}/web")


def test_a_name_is_needed_checked_and_remembered(database, memory):
    with pytest.raises(OrgError, match="orgmem org init"):
        memory.org.sync("shop")
    memory.org.init()
    with pytest.raises(OrgError, match="--name"):
        publish(memory)
    with pytest.raises(InvalidQueryError, match="cannot name a repository"):
        memory.org.sync("two words")
    memory.org.sync("商店")
    assert publish(memory).repository == "商店"


def test_one_id_in_two_repositories_is_two_records(shop, bank):
    assert found(shop, "database") == found(shop, "kn-pool")[:2] == [("acme/bank", "kn-pool"), ("acme/shop", "kn-pool")]
    assert shop.org.find("acme/bank", "kn-p").data["definition"] == "Twenty will do."
    with pytest.raises(AmbiguousIdError):
        shop.org.find("acme/bank", "kn-")
    assert shop.org.remove("acme/bank") == 2
    assert found(shop, "database") == [("acme/shop", "kn-pool")]


def test_a_team_reads_only_what_it_was_granted(shop, team, database):
    assert found(shop) == [("acme/shop", "kn-pool")]
    assert found(shop, "vault") == shop.org.elsewhere("", fingerprint="f00d") == []
    assert [repository.name for repository in shop.org.status().repositories] == ["acme/shop"]
    with pytest.raises(NotFoundError):
        shop.org.find("acme/bank", "kn-vault")
    for table in TABLES[:-1]:
        sql = f"SELECT count(DISTINCT repository) FROM orgmem.{table}"
        assert (database.sql(sql), database.sql(sql, team)) == ([(2,)], [(1,)])
    database.sql("ANALYZE orgmem.postings, orgmem.labels")
    assert database.sql("SELECT 1 FROM pg_stats WHERE schemaname = 'orgmem'")
    assert not database.sql("SELECT 1 FROM pg_stats WHERE schemaname = 'orgmem'", team)


def test_hidden_words_change_no_score_and_correct_no_typo(shop, bank, team, database, monkeypatch):
    from orgmem.org import scope

    monkeypatch.setattr(scope, "MAX_LISTED", 0)
    lesson(shop, "kn-more", "Name each connection")
    publish(shop)

    def answer():
        return shop.org.query("database connection combinaton", mode="keyword").to_dict(explain=True)["explanations"]

    before = answer()
    with monkeypatch.context() as as_owner:
        as_owner.setenv("ORGMEM_DATABASE_URL", database.url())
        assert answer() != before
        shop.org.remove("acme/bank")
    assert answer() == before != []


def test_init_by_a_mere_team_names_who_may(project, database, monkeypatch):
    monkeypatch.setenv("ORGMEM_DATABASE_URL", database.url(database.role("team")))
    with Memory.open(project.root) as memory, pytest.raises(OrgError, match="as the database's owner"):
        memory.org.init()


def test_a_team_writes_only_where_it_may(shop, bank, team, database, monkeypatch):
    from psycopg import errors

    for attempt in (lambda: bank.org.sync("acme/bank"), lambda: bank.org.sync("acme/new")):
        with pytest.raises(OrgError, match=f"orgmem org grant acme/.* {team} --write"):
            attempt()
    for attempt in (lambda: shop.org.grant("acme/bank", team), lambda: shop.org.init(rebuild=True)):
        with pytest.raises(OrgError, match="Only the role"):
            attempt()
    with monkeypatch.context() as as_owner:
        as_owner.setenv("ORGMEM_DATABASE_URL", database.url())
        shop.org.grant("acme/bank", team)
    assert found(shop, "vault") == [("acme/bank", "kn-vault")]
    with pytest.raises(OrgError, match="may not publish"):
        shop.org.remove("acme/bank")
    ((number, theirs),) = database.sql("SELECT number, repository FROM orgmem.records WHERE id = 'kn-vault'")
    for table in TABLES:
        assert database.sql(f"DELETE FROM orgmem.{table} WHERE repository = {theirs}", team) == 0
    assert database.sql(f"UPDATE orgmem.contents SET path = '' WHERE repository = {theirs}", team) == 0
    with pytest.raises(errors.InsufficientPrivilege):
        database.sql(f"INSERT INTO orgmem.labels VALUES ({number}, {theirs}, 'tags', 'x')", team)
    with pytest.raises(errors.CheckViolation):
        database.sql(f"INSERT INTO orgmem.labels VALUES ({number}, 1, 'tags', 'x')", team)
    with pytest.raises(errors.InsufficientPrivilege):
        database.sql("UPDATE orgmem.grants SET may_write = true", team)
    assert (shop.org.remove("acme/shop"), publish(shop).added) == (1, 1)


def test_another_version_is_refused_and_a_rebuild_keeps_the_grants(shop, database):
    shop.org.grant("acme/shop", readers := database.role("readers"))
    database.sql("UPDATE orgmem.meta SET version = 0")
    with pytest.raises(OrgError, match=r"schema version 0.*--rebuild"):
        shop.org.query("connection")
    (repository,) = shop.org.init(rebuild=True).repositories
    assert (repository.records, repository.teams) == (0, {readers: "read"})
    assert publish(shop).added == 1


def test_another_model_is_refused_and_no_model_gets_keywords(model, shop, database, monkeypatch):
    with monkeypatch.context() as without:
        without.setenv("ORGMEM_MODEL", "none")
        lesson(shop, "kn-key", "The signing key expired")
        assert publish(shop).added == 1
        assert found(shop, "signing") == [("acme/shop", "kn-key")]
    assert publish(shop).updated == 1
    assert found(shop, "签名密钥过期") == [("acme/shop", "kn-key")]
    # The same width, and other vectors.
    database.sql("UPDATE orgmem.meta SET model = 'acme/other', probe = substr(probe, 5) || substr(probe, 1, 4)")
    for attempt in (shop.org.init, shop.org.sync, lambda: shop.org.query("key")):
        with pytest.raises(OrgError, match=r"embeds with .*granite.* holds vectors of acme/other"):
            attempt()


def test_a_database_goes_on_with_the_former_default(model, shop, monkeypatch):
    with monkeypatch.context() as before:
        before.setenv("ORGMEM_MODEL", MINILM_MODEL)
        shop.org.init(rebuild=True)
    lesson(shop, "kn-key", "The signing key expired")
    assert (shop.org.init().model, publish(shop).added) == (MINILM_MODEL, len(shop.ids()))
    assert found(shop, "签名密钥过期") == [("acme/shop", "kn-key")]


def test_the_indexes_serve_a_team(model, shop, team, database, monkeypatch):
    from orgmem.org import scope

    monkeypatch.setattr(scope, "MAX_LISTED", 0)
    database.server.sql(f"ALTER ROLE {team} SET enable_seqscan = off")
    assert found(shop, "database connection", tags=["db"]) == [("acme/shop", "kn-pool")]
    sql = "SELECT idx_scan FROM pg_stat_user_indexes WHERE indexrelname = 'passages_by_meaning'"
    while database.server.sql(f"SELECT 1 FROM pg_stat_activity WHERE usename = '{team}'"):
        pass  # a server process reports its counts as it ends
    assert database.sql(sql) == [(1,)]
    assert database.sql("SELECT count(DISTINCT repository) FROM orgmem.passages", team) == [(1,)]


def test_advice_adds_other_repositories_lessons_but_not_their_guards(shop, bank):
    lesson(bank, "kn-guard", "Never print", guard="print", paths=["**"], pinned=True)
    lesson(bank, "kn-doubted", "Shrink the database pool", confidence=0.3)
    publish(bank, "acme/bank")
    diff = "--- a/vault/a.py\n+++ b/vault/a.py\n@@ -0,0 +1 @@\n+print(1)\n"
    advice = shop.org.advise("database pool connection", diff=diff)
    assert [(tip.repository, tip.id) for tip in advice.tips] == [
        ("acme/shop", "kn-pool"),
        ("acme/bank", "kn-pool"),
        ("acme/bank", "kn-vault"),
    ]
    assert (advice.violations, advice.tips[2].why) == ([], "from acme/bank; tagged vault")
    assert shop.org.advise("database pool connection", diff=diff, limit=2).left_out == 1


def test_the_commands(shop, bank, project, database):
    lesson(bank, "kn-loud", "Ledger \x1b[2J ##[error]database")
    publish(bank, "acme/bank")
    project.run("org", "grant", "acme/bank", readers := database.role("readers"))
    assert f"{readers} (read)" in project.run("org", "status").stdout
    assert project.json("org", "status")["repositories"][0]["syncedAt"].endswith("Z")
    assert "did you mean 'acme/bank'" in project.run("org", "remove", "acme/bnak", code=1).stderr
    assert project.json("org", "sync")["unchanged"] == 1
    assert project.json("query", "ledger", "--org")["repositories"] == ["acme/bank"] * 2
    shown = project.run("query", "ledger", "--org").stdout
    assert "acme/bank" in shown
    assert "\x1b" not in shown
    assert "##[" not in shown
    assert "from acme/bank" in project.run("advise", "size the ledger pool", "--org").stdout
    assert "Twenty will do." in project.run("show", "kn-pool", "--repository", "acme/bank").stdout
    project.run("org", "revoke", "acme/bank", readers)
    assert project.json("org", "remove", "acme/bank")["removed"] == 3
    assert [finding.state for finding in shop.doctor() if finding.subject == "org"] == ["ok"]


def test_capture_says_that_another_team_has_hit_this(shop, bank, project):
    episode = json.loads(
        Project(bank.root).run("capture", "--json", "--", *FAILING, code=3, env={"CI": "true"}).stdout
    )["episode"]
    bank.update(episode, {"learning.rootCause": "The sidecar starts late"})
    publish(bank, "acme/bank")
    said = " ".join(project.run("capture", "--", *FAILING, code=3).stderr.split())
    assert f"Another team has hit this: acme/bank had the same failure ({episode})" in said
    assert "Cause: The sidecar starts late" in said
    happened = capture(FAILING)
    assert [(tip.repository, tip.id) for tip in shop.event(happened).elsewhere] == [("acme/bank", episode)]
    with serving(project.root) as server:
        reply = server.client().post("/events", json={"name": "failure", "log": happened.log.excerpt}).json()
    assert [tip["id"] for tip in reply["elsewhere"]] == [episode]
    (similar,) = shop.org.elsewhere("pgbouncer socket missing", fingerprint="other")
    assert (similar.id, similar.reason) == (episode, "a similar failure")
    assert shop.org.elsewhere("the socket library lacks type stubs") == bank.org.elsewhere(ERROR) == []


def test_an_agent_is_told_too(shop, bank, project):
    anyio = pytest.importorskip("anyio")
    from mcp_server.test_mcp import connect

    async def ask():
        async with connect(project.root) as agent:
            (other,) = (await agent("search", query="rotate vault combination"))["elsewhere"]
            whole = await agent("get", id=other["id"], repository=other["repository"])
            assert whole["record"]["concept"] == "Rotate the vault combination"
            assert await agent.ids("search", query="vault", org=True) == ["kn-vault"]

    anyio.run(ask)


def test_with_the_database_down_local_results_come_with_one_line(shop, project, notices, tmp_path, monkeypatch):
    monkeypatch.setenv("ORGMEM_DATABASE_URL", f"postgresql://ann:hunter2@/org?host={tmp_path}")
    done = project.run("query", "connection", "--org", "--json")
    assert json.loads(done.stdout)["repositories"] == ["acme/shop"]
    (line,) = done.stderr.splitlines()
    assert line.startswith("Searched this repository only.")
    assert [tip.id for tip in shop.org.advise("close the database connection").tips] == ["kn-pool"]
    assert len(notices) == 1
    assert "hunter2" not in line + project.run("org", "sync", code=1).stderr + str(shop.doctor())


@pytest.mark.parametrize(
    "url", ["hunter2", "postgresql://ann:hun%ter2@/org", "postgresql://ann:a@hunter2@/org", "mysql://a:hunter2@/org"]
)
def test_a_malformed_url_is_not_quoted(postgres, memory, monkeypatch, url):
    monkeypatch.setenv("ORGMEM_DATABASE_URL", url)
    with pytest.raises(OrgError, match="not of the form") as raised:
        memory.org.status()
    assert "ter2" not in str(raised.value)


def test_a_silent_server_does_not_hold_up_a_build(postgres, memory, notices, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        port = silent.getsockname()[1]
        monkeypatch.setenv("ORGMEM_DATABASE_URL", f"postgresql://127.0.0.1:{port}/org?connect_timeout=600")
        assert memory.org.elsewhere(ERROR, fingerprint="f00d", timeout=0.3) == memory.org.elsewhere(ERROR) == []
    assert notices == ["Other repositories were not searched. The database did not answer within 0.3 seconds."]


@pytest.mark.process
def test_without_a_url_capture_loads_none_of_this(project):
    imports = project.run("capture", "--", *FAILING, code=3, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "orgmem.events.handling" in imports
    assert "integrations.org" not in imports
    assert "psycopg" not in imports
    assert "ORGMEM_DATABASE_URL" in project.run("query", "x", "--org", code=1).stderr


def test_a_model_too_wide_to_index_is_refused_and_nothing_changes(shop, monkeypatch):
    from types import SimpleNamespace

    from orgmem.org.model import Model

    def rebuild(width):
        embedder = SimpleNamespace(model=Model("acme/wide", bytes(4 * width)))
        with monkeypatch.context() as patched:
            patched.setattr(type(shop.org), "_embedder", lambda *_: embedder)
            return shop.org.init(rebuild=True)

    with pytest.raises(OrgError, match=r"acme/wide .* 4,001 dimensions.* at most 4,000"):
        rebuild(4_001)
    assert found(shop, "connection") == [("acme/shop", "kn-pool")]
    assert rebuild(4_000).model == "acme/wide"
