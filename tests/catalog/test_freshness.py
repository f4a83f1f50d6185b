"""The files are the truth: every answer matches them, whatever happened to them or to the cache."""

import os
import random
import shutil
import sqlite3
import sys
from pathlib import Path

import pytest

from orgmem import Memory
from orgmem.store.scanning import Scanner

WORDS = [
    "cache",
    "deploy",
    "token",
    "timeout",
    "retry",
    "schema",
    "getUserId",
    "配置",
    "数据库",
    "失败",
    "证书",
    "AUTH-7",
]
QUERIES = [
    {"text": "deploy timeout"},
    {"text": "数据库失败"},
    {"text": "AUTH-7 user"},
    {"tags": ["token", "cache"]},
    {},
]


def cache_folder():
    return Path(os.environ["ORGMEM_CACHE_DIR"])


def answers(memory):
    results = [memory.query(query, limit=None, status="all") for query in QUERIES]
    related = [[hit.id for hit in memory.related(id).hits] for id in memory.ids()[:2]]
    return [([hit.data for hit in result.hits], result.scores) for result in results], related, memory.check()


def change_something(project, memory, rng):
    id = f"r{rng.randrange(12)}"
    text = " ".join(rng.choices(WORDS, k=rng.randint(1, 6)))
    files = [file for file in sorted(project.store.rglob("*.yaml")) if file.name != "config.yaml"]
    common = f"  id: {id}\n  tags: [{rng.choice(WORDS)}]\n  related: [r{rng.randrange(12)}]\n"
    action = rng.choice(["episode"] * 3 + ["knowledge"] * 2 + ["signal", "delete", "break", "move", "switch", "switch"])
    if action == "episode":
        twin = f"  fingerprint: f{rng.randrange(2)}\n" * (rng.random() < 0.4)
        project.write(
            f"episodes/{id}.yaml",
            f"episode:\n{common}{twin}  timestamp: 2026-01-0{rng.randint(1, 9)}\n  event: {text}\n",
        )
    elif action == "knowledge":
        project.write(f"semantic/{id}.yaml", f"knowledge:\n{common}  concept: {text}\n")
    elif action == "signal" and memory.ids():
        kind = rng.choice(["seen", "supported", "contradicted"])
        memory.add_signal(rng.choice(memory.ids()), kind, episode=f"e{rng.randrange(3)}")
    elif action == "switch":
        project.commit()
        branch = f"b{rng.randrange(3)}"
        project.git("checkout", "-q", *([branch] if project.git("branch", "--list", branch) else ["-b", branch]))
    elif files:
        file = rng.choice(files)
        if action == "delete":
            file.unlink()
        elif action == "break":
            file.write_text("episode: [")
        else:
            file.rename(file.with_name(f"moved{rng.randrange(99)}.yaml"))


def assert_refreshed_answers_as_fresh(project, memory, clock, seed, steps):
    rng = random.Random(seed)
    for step in range(steps):
        change_something(project, memory, rng)
        memory.query(rng.choice(QUERIES))
        if step % 10 == 9:
            copy = project.root.with_name(f"copy{step}")
            shutil.copytree(project.root / ".claude", copy / ".claude")
            with Memory.open(copy, clock=clock) as fresh:
                expected = answers(fresh)
            assert answers(memory) == expected, f"step {step}"
    assert memory.ids()


@pytest.mark.parametrize("seed", range(6))
def test_a_refreshed_index_answers_as_a_fresh_one(project, memory, clock, seed):
    assert_refreshed_answers_as_fresh(project, memory, clock, seed, 60)


def test_a_refreshed_index_answers_as_a_fresh_one_by_meaning_too(model, project, memory, clock):
    assert_refreshed_answers_as_fresh(project, memory, clock, 99, 40)


def test_an_edit_that_keeps_size_and_mtime_is_seen(project, memory):
    file = project.write("semantic/kn.yaml", "knowledge:\n  concept: apple\n")
    os.utime(file, (1e9, 1e9))
    assert memory.query("apple").total_found == 1
    file.write_text("knowledge:\n  concept: mango\n")
    os.utime(file, (1e9, 1e9))
    assert (memory.query("apple").total_found, memory.query("mango").total_found) == (0, 1)


def test_many_small_changes_leave_few_segments(memory):
    for n in range(40):
        memory.add_words("episode", f"note {n}")
        assert memory.query("note").total_found == n + 1
    with sqlite3.connect(next(cache_folder().rglob("catalog.db"))) as db:
        assert db.execute("SELECT count(*) FROM segments").fetchone()[0] <= 6


DAMAGE = {
    "garbage": lambda file: file.write_bytes(random.Random(1).randbytes(file.stat().st_size)),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]),
    "empty": lambda file: file.write_bytes(b""),
    "gone": Path.unlink,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_is_rebuilt_unasked(model, project, damage, notices, model_cache, monkeypatch, tmp_path):
    shutil.copytree(model_cache, tmp_path / "cache", ignore=shutil.ignore_patterns("trees", "vectors"))
    monkeypatch.setenv("ORGMEM_CACHE_DIR", str(tmp_path / "cache"))

    def ask():
        with Memory.open(project.root, reporter=notices) as memory:
            return [(hit.id, round(hit.measures["cosine"], 2)) for hit in memory.query("certificate expired").hits]

    with Memory.open(project.root) as memory:
        for text in ("The certificate expired", "证书过期了", "Lunch was late"):
            memory.add_words("episode", text)
    expected = ask()
    assert len(expected) == 2
    for patterns in (["catalog.db"], ["*.trm"], ["*.pst"], ["*.f32"], ["*.f32", "vectors/*.db"]):
        files = [file for pattern in patterns for file in cache_folder().rglob(pattern)]
        assert files
        for file in files:
            DAMAGE[damage](file)
        assert ask() == expected, patterns
    assert notices == []


def test_a_cache_from_another_version_is_rebuilt(project):
    with Memory.open(project.root) as memory:
        memory.add_words("episode", "Disk full")
    db = sqlite3.connect(next(cache_folder().rglob("catalog.db")))
    db.executescript("DROP TABLE views; CREATE TABLE views (other); PRAGMA user_version = 9999")
    db.close()
    assert Memory.open(project.root).query("disk").total_found == 1


def test_the_cache_may_vanish_under_a_long_lived_process(memory):
    memory.add_words("episode", "Disk full")
    assert memory.query("disk").total_found == 1
    shutil.rmtree(cache_folder())
    memory.add_words("episode", "Disk slow")
    assert memory.query("disk").total_found == 2


def test_with_no_place_for_a_cache_it_still_answers(project, notices, monkeypatch, tmp_path):
    project.write("semantic/kn.yaml", "knowledge:\n  concept: apple\n")
    (tmp_path / "file").touch()
    monkeypatch.setenv("ORGMEM_CACHE_DIR", str(tmp_path / "file" / "cache"))
    assert Memory.open(project.root, reporter=notices).query("apple").total_found == 1
    assert "ORGMEM_CACHE_DIR" in notices[0]


def test_a_long_lived_process_stops_scanning_yet_misses_nothing(project, memory, monkeypatch):
    walks, walk = [], Scanner._walk
    monkeypatch.setattr(Scanner, "_walk", lambda self: walks.append(1) or walk(self))

    def concepts():
        for _ in range(8):
            found = sorted(record.concept for record in memory.query().memories)
        return found

    def replace_the_parent():
        shutil.copytree(project.root / ".claude", project.root / "copy")
        (project.root / "copy/memory/semantic/moved/deep/kn.yaml").write_text("concept: d")
        (project.root / ".claude").rename(project.root / "old")
        (project.root / "copy").rename(project.root / ".claude")

    assert concepts() == []
    for change, expected in [
        (lambda: project.write("semantic/new/deep/kn.yaml", "concept: a"), ["a"]),
        (lambda: project.write("semantic/new/deep/kn.yaml", "concept: b"), ["b"]),
        (lambda: (project.store / "semantic/new").rename(project.store / "semantic/moved"), ["b"]),
        (lambda: project.write("semantic/moved/deep/kn.yaml", "concept: c"), ["c"]),
        (replace_the_parent, ["d"]),
        (lambda: shutil.rmtree(project.store / "semantic"), []),
    ]:
        change()
        assert [record.concept for record in memory.query().memories] == expected
        assert concepts() == expected
    walks.clear()
    concepts()
    assert len(walks) == (0 if sys.platform == "linux" else 8)  # there inotify must work
