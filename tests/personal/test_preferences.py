"""Preferences go into queries and counts come out, and neither may get in the way of an answer."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest

from orgmem import InvalidQueryError, Memory, MemoryQuery
from orgmem.personal import query_history
from orgmem.store import lock
from orgmem.store.user_folders import user_folder


@pytest.fixture
def filled(memory):
    with memory.batch():
        for day in range(1, 13):
            memory.add_words("episode", f"Deploy {day} failed", {"timestamp": f"2026-01-{day:02}", "id": f"ep-{day}"})
        memory.add_words("knowledge", "Deploy on weekdays", {"id": "kn-1", "category": "pattern"})
        memory.add_words("knowledge", "证书过期导致登录失败", {"id": "kn-2"})
    return memory


def prefer(memory, **values):
    for key, value in values.items():
        memory.kv.set(key, value, namespace="preferences")


def ids(result):
    return [hit.id for hit in result.hits]


def test_user_preference_storage(filled):
    prefer(filled, limit="2", sort="Recency", type="episodes", tone="brief")
    assert [entry.value for entry in filled.kv.list(namespace="preferences")] == [2, "recency", "brief", "episode"]
    assert ids(filled.query("deploy")) == ids(filled.query(MemoryQuery("deploy"))) == ["ep-12", "ep-11"]
    prefer(filled, limit=0)
    assert len(filled.query("deploy").hits) == 12


def test_a_given_field_wins_even_at_its_default(filled):
    plain = ids(filled.query("deploy"))
    prefer(filled, limit=1, sort="recency", type="procedure")
    defaults = {"limit": 10, "sort_by": "relevance", "type": "all"}
    assert ids(filled.query("deploy", **defaults)) == plain
    assert ids(filled.query(MemoryQuery("deploy", **defaults))) == plain
    assert ids(filled.query({"text": "deploy", "limit": 10, "sortBy": "relevance", "type": "all"})) == plain
    assert ids(filled.query(replace(MemoryQuery("other"), text="deploy"))) == []
    assert ids(filled.query("deploy", category="pattern")) == ["kn-1"]


def test_the_command_says_when_a_preference_hides_results(project, filled):
    prefer(filled, limit=2, type="episode")
    assert "type episode applies; --limit 0 --type all" in project.run("query", "deploy").stderr
    assert len(project.json("query", "deploy")["memories"]) == 2
    assert project.json("query", "deploy", "--limit", 10, "--type", "all")["totalFound"] == 13
    assert "preference" not in project.run("query", "deploy", "--limit", 10, "--type", "all").stderr
    assert len(project.json("list")["memories"]) == 14


def test_a_preference_can_expire(filled, clock):
    filled.kv.set("limit", 1, namespace="preferences", ttl="1h")
    clock.advance(hours=1)
    assert len(filled.query("deploy").hits) == 10


@pytest.mark.parametrize("bad", [{"limit": -1}, {"limit": 2.5}, {"limit": True}, {"sort": "size"}, {"type": [1]}])
def test_a_preference_is_checked_when_set(memory, bad):
    with pytest.raises(InvalidQueryError, match=next(iter(bad))):
        prefer(memory, **bad)
    assert memory.kv.list() == []


def test_query_pattern_learning(project, filled):
    for question in ("deploy failed", "Deploy  failed?", "deploy weekdays", "证书过期", "kafka lag", "deploy failed"):
        filled.query(question)
    assert [past[:2] for past in filled.queries.list("DEP")] == [("deploy failed", 3), ("deploy weekdays", 1)]
    assert filled.queries.suggest("depoly failed")[0].text == "deploy failed"
    assert [past.text for past in filled.queries.suggest("证书过期了怎么办")] == ["证书过期"]
    assert filled.queries.suggest("kafka lags") == []
    assert "  deploy failed\n" in project.run("query", "why deploy failed", "--type", "procedure").stderr
    assert project.json("query", "--history", "-n", 1)["queries"][0]["times"] == 3


def test_the_shell_completes_past_questions_that_are_plain_words(project, filled):
    for question in ("deploy failed", "deploy $(date)", "deploy --all", "deprecated"):
        filled.query(question)

    def complete(line):
        asking = {"_ORGMEM_COMPLETE": "complete_bash", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        return project.run(env=asking).stdout.splitlines()

    assert complete("orgmem query dep") == ["deploy failed"]
    assert complete("orgmem query deploy f") == ["failed"]


def test_stats_lists_frequent_questions_that_found_nothing(project, filled):
    filled.query("once only")
    for _ in range(2):
        filled.query("kafka lag")
        filled.query("deploy", tags=["absent"])
    assert [(one["text"], one["times"]) for one in filled.stats()["unanswered"]] == [("kafka lag", 2)]
    assert "kafka lag" in project.run("stats").stdout
    with filled._services.state.writing() as db:
        db.execute("UPDATE past_queries SET count = 1200 WHERE text = 'kafka lag'")
    assert "1,200  kafka lag" in project.run("stats").stdout
    filled.add_words("knowledge", "Kafka lag grows on rebalance")
    filled.query("kafka lag")
    assert filled.stats()["unanswered"] == []


def test_stats_counts_the_inbox(project, memory):
    memory.inbox.add("Something to decide about")
    assert "1 waiting" in project.run("stats").stdout


def test_history_is_redacted_and_bounded(memory, monkeypatch):
    monkeypatch.setattr(query_history, "MAX_QUESTIONS", 3)
    for question in ("one", "two", "three", "one", "long " * 100, "401 for ghp_" + "a1B2c3" * 6):
        memory.query(question)
    assert [past.text for past in memory.queries.list()] == ["one", "401 for [REDACTED]", "three"]


def test_counting_can_be_cleared_and_turned_off(project, filled):
    def uses():
        return sum(record.uses for record in filled.forget(max_records=1).records)

    filled.query("deploy")
    assert uses() > 0
    assert project.json("query", "--clear-history") == {"cleared": 1}
    user_folder("config").mkdir(parents=True)
    (user_folder("config") / "config.yaml").write_text("queryHistory: false\n")
    prefer(filled, limit=3)
    assert len(filled.query("deploy").hits) == 3
    filled.get("ep-1")
    filled.get("ep-2")
    assert (filled.queries.list(), uses()) == ([], 0)


def test_a_server_uses_and_shows_nothing_personal(project, filled):
    prefer(filled, limit=1)
    filled.query("kafka lag")
    with Memory.open(project.root, private=False) as server:
        assert len(server.query("deploy").hits) == 10
        assert not {"unanswered", "inbox"} & server.stats().keys()
        assert (server.queries.list(), server.queries.clear()) == ([], 0)
    assert [past.text for past in filled.queries.list()] == ["kafka lag"]


@pytest.mark.parametrize("mode", ["NORMAL", "EXCLUSIVE"], ids=["against writers", "against readers too"])
def test_a_query_outwaits_another_commands_short_lock(project, filled, notices, tmp_path, monkeypatch, mode):
    file, now = tmp_path / "own.db", [0.0]
    with Memory.open(project.root, state_file=file) as memory:
        prefer(memory, limit=2)
    with closing(sqlite3.connect(file, isolation_level=None)) as other:
        other.executescript(f"PRAGMA locking_mode={mode}; BEGIN EXCLUSIVE")

        def sleep(seconds):
            now[0] += seconds
            if now[0] > 0.1:
                other.close()

        monkeypatch.setattr(lock, "time", SimpleNamespace(monotonic=lambda: now[0], sleep=sleep))
        with Memory.open(project.root, state_file=file, reporter=notices) as memory:
            assert len(memory.query("deploy").hits) == 2
            assert [past.text for past in memory.queries.list()] == ["deploy"]
    assert not [notice for notice in notices if "own.db" in notice]


@pytest.mark.parametrize("fault", ["locked", "damaged", "Cannot write"])
def test_a_faulty_database_gets_one_notice_and_stops_no_query(project, filled, notices, tmp_path, fault):
    file = tmp_path / "own.db"
    with Memory.open(project.root, state_file=file) as memory:
        prefer(memory, limit=2)
    with closing(sqlite3.connect(file, isolation_level=None)) as other:
        if fault == "locked":
            other.execute("BEGIN IMMEDIATE")
        elif fault == "damaged":
            file.write_bytes(b"not a database" * 100)
        else:
            file = file / "below"
        with Memory.open(project.root, state_file=file, reporter=notices) as memory:
            for _ in range(3):
                assert len(memory.query("deploy").hits) == (2 if fault == "locked" else 10)
            assert (memory.get("kn-1").id, memory.stats()["total"]) == ("kn-1", 14)
            assert [fault in notice for notice in notices if "own.db" in notice] == [True]
            assert [fault[:6] in one.detail for one in memory.doctor() if one.state == "error"] == [True]
        assert project.run("query", "kafka", env={"ORGMEM_STATE_FILE": str(file)}).stderr.count("own.db") == 1


def test_doctor_names_a_faulty_setting(memory, monkeypatch):
    monkeypatch.setenv("ORGMEM_QUERY_HISTORY", "perhaps")
    memory.query("anything")
    findings = {finding.subject: finding for finding in memory.doctor()}
    assert (findings["settings"].state, findings["database"].state) == ("warning", "ok")
    assert "ORGMEM_QUERY_HISTORY" in findings["settings"].detail
