"""Writes this version's folder of the format fixtures: python tests/formats/write.py

A released folder is never written again. `read_everything` also serves tests/system/test_formats.py.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from orgmem import Memory, ProjectEvent, __version__, capture

CLONE = "fixture"
WRITTEN = datetime(2026, 3, 2, 9, tzinfo=UTC)
READ = WRITTEN + timedelta(hours=1)
THREAD = {"configurable": {"thread_id": "deploy", "checkpoint_ns": ""}}
USER_CONFIG = "workingHours: 48\nsessionMaxTokens: 100\nsessionKeepTurns: 2\n"
NOTE = """\
# A comment that must survive.
knowledge:
  id: kn-indexes
  category: constraint
  concept: Build indexes concurrently
  definition: 普通建索引会阻塞写入。
  owner: platform
  pinned: true
  tags: [postgres]
  paths: ["migrations/**"]
  guard: {pattern: '(?i)create index (?!concurrently)'}
"""
RELEASE = {
    "type": "procedural",
    "id": "pr-release",
    "name": "Release",
    "steps": [{"action": "Build", "run": "echo built"}, {"action": "Read the notes"}],
    "rollback": {"action": "Remove the build"},
}


def git(project, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=project, check=True, capture_output=True)


def start_clone(project):
    git(project, "init", "-q", "-b", "main")
    git(project, "config", "orgmem.id", CLONE)


def write_records(memory):
    memory.update_settings({"staleAfterDays": 90, "agentWrites": "inbox"})
    (memory.root / ".claude" / "instinct-config.yaml").write_text("memory:\n  updateConfidence: true\n")
    log = memory.root / "build.log"
    log.write_text("ModuleNotFoundError: No module named 'yaml'\n")
    git(memory.root, "commit", "-q", "--allow-empty", "-m", "Start")
    failure = [memory.event(ProjectEvent("failure", log=log, job="test")).episode for _ in range(2)][-1]
    git(memory.root, "commit", "-q", "--allow-empty", "-m", "Declare PyYAML")
    memory.event(ProjectEvent("success", job="test"))
    memory.add_text(NOTE)
    memory.add_evidence("kn-indexes", failure, relevance=0.9)
    memory.add_signal("kn-indexes", "contradicted", run="nightly")
    memory.supersede(memory.add_words("knowledge", "Build indexes at night", {"id": "kn-night"}), "kn-indexes")
    (memory.root / "decision.md").write_text("# Use Redis\n\n## Status\n\nAccepted\n\n## Decision\n\nCache in Redis.\n")
    memory.import_files(memory.root / "decision.md")
    (memory.root / "rules.yaml").write_text("knowledge: {concept: Pin every dependency}\n")
    memory.import_files(memory.root / "rules.yaml")
    memory.approve(memory.add(RELEASE))
    memory.run("pr-release")  # pauses at the step that needs a person
    memory.add_words("knowledge", "My staging box hangs", {"id": "kn-mine", "private": True, "related": [failure]})
    memory.add_signal("kn-mine", "supported", episode=failure)
    memory.update("kn-mine", {"definition": "Restart it."})


def write_local_work(memory):
    """A captured failure that stays private, the commit that fixes it, and a deleted record."""
    script = memory.root / "report.py"
    script.write_text("rates = {}\nprint(rates['EUR'])\n")
    git(memory.root, "add", "report.py")
    git(memory.root, "commit", "-q", "-m", "Print the rate")
    command = [Path(sys.executable).name, "-c", "exec(open('report.py').read())"]
    memory.event(capture(command))
    script.write_text("rates = {'EUR': 1}\nprint(rates['EUR'])\n")
    reason = "The table of rates was empty, because the base currency is never downloaded."
    git(memory.root, "commit", "-q", "-m", "Fix the missing base rate", "-m", reason, "report.py")
    memory.event(capture(command))
    memory.delete(memory.add_words("knowledge", "Deploy on Fridays", {"id": "kn-fridays"}))


def write_history(project):
    """Last year's runs of a named test, with their signals folded."""
    log = project / "build.log"
    log.write_text("FAILED tests/test_cart.py::test_total - KeyError: 'sku'\n=== 1 failed, 3 passed in 0.1s ===\n")
    with Memory.open(project, clock=lambda: WRITTEN - timedelta(days=200)) as memory:
        for _ in range(4):
            memory.event(ProjectEvent("failure", log=log, job="cart"))
    git(project, "add", "-A")
    with Memory.open(project, clock=lambda: WRITTEN) as memory:
        assert memory.consolidate(fold_signals=True, apply=True).written


def write_state(memory):
    from langgraph.checkpoint.base import empty_checkpoint

    from orgmem.integrations.langgraph import OrgmemSaver, OrgmemStore

    memory.inbox.add("发布前必须先备份数据库", origin={"by": "standup"})
    memory.inbox.extract(memory.inbox.add("The deploy failed because the region was not set.").id)
    memory.working.add("The staging database is read-only until the migration has ended.", group="release")
    for number in range(12):
        memory.sessions.append("deploy", f"We decided to move shard {number} of the 订单 table before the freeze.")
        if number == 5:
            memory.sessions.checkpoint("deploy", "halfway", state={"shard": 5})
    memory.kv.set("orders", {"columns": ["id", "总计"]}, namespace="schemas", ttl="7d")
    memory.kv.set("limit", 5, namespace="preferences")
    memory.query("postgres indexes")
    memory.inbox.promote(memory.inbox.add("Always tag before publishing.").id, private=True)
    memory.worth.note_given(["kn-indexes"], commits=1)
    checkpoint = empty_checkpoint() | {"channel_values": {"step": 2}}
    OrgmemSaver(memory).put(THREAD, checkpoint, {"step": 2}, {})
    OrgmemStore(memory).put(("users", "me"), "theme", {"dark": True})


def read_everything(memory):
    """What a user would see of it, through the public API."""
    run = memory.run("pr-release", dry_run=True)
    return {
        "questions": [past.to_dict() for past in memory.queries.list()],
        "settings": memory.settings().values,
        "records": {id: memory.find(id).data for id in memory.ids()},
        "files": {id: memory.read_file(id).text for id in memory.ids()},
        "undo": {id: [revision.action for revision in memory.history(id)] for id in ("kn-indexes", "kn-mine")},
        "deleted": [record.id for record in memory.deleted()],
        "run": run.to_dict(),
        "inbox": [item.to_dict() for item in memory.inbox.list()],
        "working": [entry.to_dict() for entry in memory.working.list("release")],
        "session": memory.sessions.get("deploy").to_dict(),
        "transcript": memory.sessions.transcript("deploy"),
        "turnsFound": len(memory.sessions.search("订单 shards", limit=None)),
        "kv": [entry.to_dict() for entry in memory.kv.list()],
    }


def main():
    target = Path(__file__).resolve().with_name(__version__)
    if target.exists():
        raise SystemExit(f"{target} exists. A released format is not written again.")
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch).resolve()
        os.environ |= {f"ORGMEM_{name.upper()}_DIR": str(work / name) for name in ("cache", "data", "config")}
        os.environ["ORGMEM_MODEL"] = "none"
        for name in ("project", "config"):
            (work / name).mkdir()
        (work / "config" / "config.yaml").write_text(USER_CONFIG)
        start_clone(work / "project")
        os.chdir(work / "project")  # where the captured command runs
        with Memory.open(work / "project", create=True, clock=lambda: WRITTEN) as memory:
            write_records(memory)
            write_local_work(memory)
            write_state(memory)
        write_history(work / "project")
        derived = shutil.ignore_patterns(".tmp", "index.json", "*.lock", ".lock", "*-promoting")
        for source, name in (("project/.claude", "claude"), ("data", "data"), ("config", "config")):
            shutil.copytree(work / source, target / name, ignore=derived)
        (target / "data" / "stores" / CLONE / ".gitignore").unlink()  # it would keep the fixture out of git
        # The sample holds no commits, so what is expected of it must not come from them.
        shutil.rmtree(work / "project" / ".git")
        start_clone(work / "project")
        with Memory.open(work / "project", clock=lambda: READ) as memory:
            text = json.dumps(read_everything(memory), ensure_ascii=False, indent=1)
        (target / "expected.json").write_text(f"{text}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
