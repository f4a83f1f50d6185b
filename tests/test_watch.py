"""`orgmem watch`, with the real watchdog and real git."""

import json
import queue
import subprocess
import sys
import threading
import time

import pytest

from orgmem import Memory
from orgmem.instinct import watcher


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def refreshes(monkeypatch):
    finished, refresh = [], watcher._Refresher.refresh
    monkeypatch.setattr(watcher._Refresher, "refresh", lambda self: (refresh(self), finished.append(1)))
    return finished


@pytest.fixture
def events(project, notices, refreshes):
    reports, stop = queue.Queue(), threading.Event()
    memory = Memory.open(project.root, reporter=notices)
    thread = threading.Thread(target=memory.watch, args=(reports.put,), kwargs={"stop": stop})
    thread.start()
    eventually(lambda: refreshes)
    yield reports
    stop.set()
    thread.join()


def test_a_saved_file_is_indexed_and_a_broken_one_is_named_until_mended(project, events, notices):
    project.write("semantic/new/kn.yaml", "knowledge:\n  concept: [\n")
    eventually(lambda: any(notice.startswith("Broken: .claude/memory/semantic/new/kn.yaml:") for notice in notices))
    project.write("semantic/new/kn.yaml", "knowledge:\n  concept: Mended now\n")
    eventually(lambda: "Mended: .claude/memory/semantic/new/kn.yaml" in notices)
    assert json.loads((project.store / "index.json").read_text())["semantic"]["kn"]["concept"] == "Mended now"


def test_vectors_are_made_before_anyone_asks(model, project, events, refreshes, model_cache):
    before = set(model_cache.rglob("*.f32"))
    project.write("semantic/kn.yaml", "knowledge:\n  concept: Watched and embedded\n")
    eventually(lambda: set(model_cache.rglob("*.f32")) - before)


def test_a_burst_is_debounced_and_reading_triggers_nothing(project, events, refreshes, memory):
    for n in range(30):
        project.write(f"semantic/kn{n}.yaml", f"knowledge:\n  concept: Note {n}\n")
    eventually(lambda: '"totalSemantic": 30' in (project.store / "index.json").read_text())
    time.sleep(1)
    settled = len(refreshes)
    assert settled < 10
    memory.reindex(rebuild=True)
    time.sleep(1)
    assert len(refreshes) == settled


def test_commits_and_merges_raise_events_and_switches_do_not(project, events):
    project.write("../instinct-config.yaml", "triggers: [{event: merge, action: record_episode}]")
    project.git("checkout", "-q", "-b", "topic")
    project.commit("Add the settings")
    assert events.get(timeout=60).event == "commit"
    project.git("checkout", "-q", "main")
    project.git("merge", "-q", "--no-ff", "-m", "Merge the topic", "topic")
    merged = events.get(timeout=60)
    assert (merged.event, merged.title, bool(merged.episode)) == ("merge", "Merge the topic", True)


def test_the_command_runs_once_and_ends_cleanly(project):
    process = subprocess.Popen([sys.executable, "-m", "orgmem", "watch"], cwd=project.root, stderr=subprocess.PIPE)
    assert process.stderr.readline().startswith(b"Watching")
    assert "already running" in project.run("watch", code=1).stderr
    process.terminate()
    assert (process.communicate()[1], process.returncode) == (b"", 0)
