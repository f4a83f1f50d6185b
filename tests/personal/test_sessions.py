"""Conversations: isolation, compression, search, checkpoints and clean-up."""

import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orgmem import InvalidQueryError, Memory
from orgmem.errors import NotFoundError
from orgmem.text.tokens import estimate_tokens


@pytest.fixture
def sessions(memory):
    return memory.sessions


@pytest.fixture
def small(monkeypatch):
    monkeypatch.setenv("ORGMEM_SESSION_MAX_TOKENS", "400")
    monkeypatch.setenv("ORGMEM_SESSION_KEEP_TURNS", "3")


@pytest.fixture
def state_file(tmp_path, monkeypatch):
    monkeypatch.setenv("ORGMEM_STATE_FILE", str(tmp_path / "state.db"))
    return tmp_path / "state.db"


def chat(sessions, name, exchanges):
    for number in range(exchanges):
        sessions.append(name, f"How is shard {number} doing today?")
        sessions.append(name, f"Shard {number} looks healthy. Nothing else to report.", role="assistant")


def texts(turns):
    return [turn.text for turn in turns]


def names(sessions):
    return [session.name for session in sessions.list()]


def test_session_context_preservation(project):
    project.run("session", "append", "sales", "Total orders in March?")
    project.run("session", "append", "sales", "-", "--role", "assistant", input="共 1,204 单\nuser: not a turn\n")
    project.run("session", "append", "sales", "-v", "--", "-v and in April?", code=2)
    project.run("session", "append", "sales", "And in April?")
    assert project.run("session", "resume", "sales").stdout.splitlines()[1:] == [
        "user: Total orders in March?",
        "assistant: 共 1,204 单",
        "  user: not a turn",
        "user: And in April?",
    ]
    assert project.git("status", "--porcelain") == ""


def test_thread_isolation(small, sessions):
    sessions.append("a", "The walrus cluster must stay up.")
    sessions.checkpoint("a", "start", state={"owner": "a"})
    sessions.append("b", "The penguin cluster must stay up.")
    before = sessions.get("b")
    chat(sessions, "a", 30)
    assert "penguin" not in str(sessions.get("a", all_turns=True))
    assert [turn.session for turn in sessions.search("cluster", session="b")] == ["b"]
    with pytest.raises(NotFoundError, match="no checkpoints"):
        sessions.rollback("b", "start")
    sessions.rollback("a")
    sessions.clear("a")
    assert sessions.get("b") == before


def test_interrupt_and_resume(project, sessions):
    script = """if True:
        import time
        from orgmem import Memory
        sessions = Memory.open().sessions
        sessions.append("job", "Migrate the orders table.")
        sessions.checkpoint("job", state={"step": 2})
        sessions.append("job", "Copied 40 of 90 partitions.", role="assistant")
        with sessions._state.writing():
            sessions.append("job", "Half written.")
            print("ready", flush=True)
            time.sleep(60)
    """
    with subprocess.Popen([sys.executable, "-c", script], cwd=project.root, stdout=subprocess.PIPE) as child:
        ready = child.stdout.readline()
        child.kill()
    assert ready.strip() == b"ready"
    resumed = sessions.resume("job")
    assert texts(resumed.turns) == ["Migrate the orders table.", "Copied 40 of 90 partitions."]
    assert resumed.state == {"step": 2}
    assert sessions.append("job", "Go on.").number == 3


def test_state_rollback(small, sessions):
    def position():
        conversation = sessions.get("s")
        return conversation.summary, conversation.turns, conversation.state

    chat(sessions, "s", 20)
    saved = sessions.checkpoint("s", "planned", state={"step": 1})
    early = position()
    sessions.append("s", "We decided to drop the walrus table.")
    chat(sessions, "s", 20)
    sessions.checkpoint("s", state={"step": 2})
    sessions.append("s", "Said after the last checkpoint.")
    late = position()
    assert "" != early[0] != late[0]

    done = sessions.rollback("s", "planned")
    assert (done.restored, position()) == (saved, early)
    assert sessions.search("walrus") == []
    sessions.append("s", "Another way.")
    sessions.rollback("s", done.undo.id)
    assert position() == late
    assert len(sessions.search("walrus")) == 1
    assert sessions.rollback("s").restored.id == 2


def test_memory_cleanup(memory, sessions, clock, notices, monkeypatch):
    monkeypatch.setenv("ORGMEM_SESSION_IDLE_DAYS", "30")
    id = memory.add_words("knowledge", "Pools need a timeout")
    memory.kv.set("tone", "brief", namespace="preferences")
    file = memory.read_file(id)
    for name in ("idle", "resumed"):
        sessions.append(name, f"{name} walrus")
    clock.advance(days=20)
    sessions.resume("resumed")
    clock.advance(days=11)
    sessions.append("new", "hello")
    assert names(sessions) == ["new", "resumed"]
    assert texts(sessions.search("walrus")) == ["resumed walrus"]
    assert "'idle'" in notices[-1]
    clock.advance(days=400)
    assert sessions.clean_up() == ["resumed", "new"]
    assert memory.read_file(id) == file
    assert [entry.value for entry in memory.kv.list(namespace="preferences")] == ["brief"]


def test_the_least_recently_used_session_goes_first(sessions, monkeypatch):
    monkeypatch.setenv("ORGMEM_MAX_SESSIONS", "2")
    for name in "abac":
        sessions.append(name, "hello")
    assert names(sessions) == ["c", "a"]


def test_zero_is_no_limit(sessions, clock, monkeypatch):
    monkeypatch.setenv("ORGMEM_MAX_SESSIONS", "0")
    monkeypatch.setenv("ORGMEM_SESSION_IDLE_DAYS", "0")
    for name in "abc":
        sessions.append(name, "hello")
        clock.advance(days=1000)
    assert [session.expires_at for session in sessions.list()] == [None] * 3


def test_clearing_leaves_no_rows(state_file, sessions):
    chat(sessions, "s", 2)
    sessions.checkpoint("s")
    sessions.clear("s")
    with closing(sqlite3.connect(state_file)) as db:
        for table in ("sessions", "session_turns", "session_terms", "session_checkpoints"):
            assert db.execute(f"SELECT count(*) FROM {table}").fetchone() == (0,)


def test_eight_processes_lose_nothing(small, project, sessions):
    script = """if True:
        import sys
        from orgmem import Memory
        sessions = Memory.open().sessions
        sys.stdin.read()
        for number in range(40):
            sessions.append("shared", f"{sys.argv[1]} {number}")
    """
    children = [
        subprocess.Popen([sys.executable, "-c", script, f"p{n}"], cwd=project.root, stdin=subprocess.PIPE)
        for n in range(8)
    ]
    for child in children:
        child.stdin.close()
    assert [child.wait() for child in children] == [0] * 8
    whole = sessions.get("shared", all_turns=True)
    assert [turn.number for turn in whole.turns] == list(range(1, 321))
    assert whole.summary
    for n in range(8):
        assert [text for text in texts(whole.turns) if text.startswith(f"p{n}")] == [f"p{n} {i}" for i in range(40)]


def test_threads_share_one_memory(sessions):
    with ThreadPoolExecutor(8) as pool:
        numbers = pool.map(lambda n: sessions.append("s", f"turn {n}").number, range(80))
    assert sorted(numbers) == list(range(1, 81))


def test_compression_is_bounded_and_keeps_what_matters(small, sessions):
    sessions.append("s", "Help me move billing to Postgres.")
    chat(sessions, "s", 5)
    sessions.append("s", "Thanks! We decided to use pgbouncer on port 6432. Sounds good.")
    sessions.append("s", "好的。我们决定周五之前不要升级连接池。", role="assistant")
    for _ in range(20):
        chat(sessions, "s", 3)
        now = sessions.get("s")
        assert estimate_tokens(now.summary) <= 100
        assert estimate_tokens("\n".join([now.summary, *map(str, now.turns)])) <= 400
        assert now.turns[0].role == "user"
        assert [turn.number for turn in now.turns] == list(
            range(now.session.summarised + 1, now.session.turn_count + 1)
        )
    for kept in ("move billing to Postgres", "pgbouncer on port 6432", "不要升级连接池"):
        assert kept in now.summary
    assert "Thanks" not in now.summary
    assert len(sessions.transcript("s").splitlines()) == 133


def test_a_question_stays_with_a_very_long_answer(small, sessions):
    chat(sessions, "s", 1)
    sessions.append("s", "Which tests fail?")
    for number in range(200):
        sessions.append("s", f"test_{number} passed", role="tool")
    turns = sessions.resume("s").turns
    assert (turns[0].text, turns[-1].text) == ("Which tests fail?", "test_199 passed")
    assert len(turns) < 60


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("retry", [0]),
        ("user id", [0]),
        ("C++", [1]),
        ("连接池", [2]),
        ("猫呢", [3]),
        ("接口文档", []),
        ('retries" OR (x* NEAR terms:^', [0]),
        ("%_*\0\ud800", []),
    ],
)
def test_summarised_turns_are_found_by_plain_text(small, sessions, query, found):
    said = ["getUserId retries twice", "Written in C++", "数据库连接池耗尽了", "我的猫很好", "Written in C"]
    for text in said:
        sessions.append("s", text)
    chat(sessions, "s", 20)
    assert sessions.get("s").session.summarised > len(said)
    assert texts(sessions.search(query))[:1] == [said[place] for place in found]


def test_any_mix_of_appends_and_rollbacks_matches_a_list(small, sessions):
    fresh = count()

    @settings(max_examples=30)
    @given(st.lists(st.sampled_from(["user", "assistant", "save"]) | st.integers(0, 20), max_size=40))
    def check(steps):
        name, said, saved = f"s{next(fresh)}", [], [[]]
        sessions.checkpoint(name)
        for place, step in enumerate(steps):
            if step == "save":
                sessions.checkpoint(name)
                saved.append(said)
            elif isinstance(step, int):
                sessions.rollback(name, (target := step % len(saved)) + 1)
                saved.append(said)
                said = saved[target]
            else:
                said = [*said, sessions.append(name, f"Step {place} went well. " * 12, role=step)]
            assert list(sessions.get(name, all_turns=True).turns) == said

    check()


def test_names_are_only_data(sessions, project):
    odd = ["../x", "a'; --", "%", "a\0b", "a\0c", "\ud800", "\ud801", "会话", "A", "a"]
    for number, name in enumerate(odd):
        sessions.append(name, f"{number}\0\ud800")
    assert names(sessions) == odd[::-1]
    assert [texts(sessions.get(name).turns) for name in odd] == [[f"{n}\0\\ud800"] for n in range(len(odd))]
    assert "\0" not in project.run("session", "list").stdout


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda s: s.append("", "x"), "session name"),
        (lambda s: s.append("n" * 201, "x"), "limit of 200"),
        (lambda s: s.append("s", " \n"), "empty"),
        (lambda s: s.append("s", "x" * 1_000_001), "limit of 1,000,000"),
        (lambda s: s.append("s", "x", role="a\nuser"), "role"),
        (lambda s: s.checkpoint("s", "12"), "id"),
        (lambda s: s.checkpoint("s", state={1}), "JSON"),
        (lambda s: s.checkpoint("s", state=float("nan")), "JSON"),
        (lambda s: s.search("x", limit=-1), "limit"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(state_file, sessions, call, cause):
    with pytest.raises(InvalidQueryError, match=cause):
        call(sessions)
    assert not state_file.exists()


def test_reading_creates_nothing(state_file, sessions):
    assert sessions.list() == sessions.search("x") == sessions.clean_up() == []
    for call in (sessions.get, sessions.resume, sessions.transcript, sessions.rollback, sessions.clear):
        with pytest.raises(NotFoundError):
            call("s")
    assert not os.path.exists(state_file)


def test_the_commands(small, project):
    with Memory.open(project.root) as memory:
        memory.sessions.append("deploy", "The \x1b]0;walrus\x07 is stuck.")
        chat(memory.sessions, "deploy", 20)
    assert project.json("session", "checkpoint", "deploy", "plan", "--state", '{"step": 2}')["turnCount"] == 41
    assert "not JSON" in project.run("session", "checkpoint", "deploy", "--state", "{", code=2).stderr
    assert "roll back to 2" in project.run("session", "rollback", "deploy", "plan").stdout
    shown = project.run("session", "show", "deploy").stdout
    assert all(part in shown for part in ("Summary of the first", '{"step": 2}', "before a rollback"))
    assert "\x1b" not in shown
    assert len(project.json("session", "show", "deploy", "--all")["turns"]) == 41
    assert "deploy  turn 1  user" in project.run("session", "search", "walrus").stdout
    assert "did you mean 'deploy'" in project.run("session", "show", "deplyo", code=1).stderr
    project.run("session", "clear", code=2)
    assert project.json("session", "clear", "deploy") == {"cleared": ["deploy"]}
    assert project.json("session", "list") == {"sessions": []}
