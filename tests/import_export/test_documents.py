"""Importing Markdown."""

import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from project import Project

from orgmem import Memory
from orgmem.import_export.documents.drafts import Draft
from orgmem.import_export.documents.page import Page
from orgmem.import_export.documents.rules import split_rules
from orgmem.store.loading import parse_file

DECISION = """\
# 2. Keep sessions in Redis

Date: 2024-03-05

## Status

Accepted

## Context

会话在重启后丢失，用户需要重新登录。

## Decision

Store them in Redis, from `src/sessions.py` and not `src/gone.py`.

## Consequences

One more service to run.
"""
POSTMORTEM = """\
# 2024-05-01, Checkout was down

## Summary

Checkout was down for 40 minutes.

## Trigger

A deploy.

## Root cause

The pool was too small.

## Action items

Every item needs a ticket.

- Alert on pool use
"""
RUNBOOK = """\
# Restart the queue

## When to use

The queue has stalled.

## Prerequisites

- Shell access

## Steps

1. Drain the workers:
   ```sh
   queue drain
   ```
2. Restart the broker

## Rollback

Start the old broker.
"""
RULES = """\
# Guide

## Database

- Never edit a migration that has shipped
- Prefer small transactions to long ones
- Avoid triggers, since nobody finds them

## Don't

- Use floats for money
"""


def put(project, path, text):
    file = project.root / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
    return file


def files(project):
    return {path: data for path, data in project.files().items() if "/" in path and path.endswith(".yaml")}


def records(project, source=""):
    found = [parse_file(path, data.decode()).record for path, data in files(project).items()]
    return [record for record in found if record["source"]["path"].endswith(source)]


def one(project, source=""):
    [record] = records(project, source)
    return record


def counts(report):
    assert not report.skipped
    return report.added, report.updated, report.unchanged


def derived(text, path="notes/page.md"):
    return Draft("doc-page", path, textwrap.dedent(text).strip(), "0").fields


@pytest.fixture
def other(tmp_path):
    """Someone else's checkout."""
    (tmp_path / "other").mkdir()
    return Project((tmp_path / "other").resolve())


def test_a_decision_is_recognised_by_its_headings(project, memory):
    put(project, "src/sessions.py", "")
    memory.import_files(put(project, "docs/redis.md", DECISION))
    record = one(project)
    assert (record["episodeType"], record["timestamp"]) == ("decision", "2024-03-05T00:00:00Z")
    assert record["event"]["description"] == "Keep sessions in Redis"
    assert record["event"]["outcome"].startswith("Store them in Redis")
    assert record["paths"] == ["src/sessions.py"]
    assert (record["body"], record["source"]["path"]) == (DECISION.strip(), "docs/redis.md")


@pytest.mark.parametrize(
    "head",
    [
        "---\nStatus: Rejected\nDATE: 2024-03-05\n---\n# Use X",
        '+++\nstatus = "rejected"\ndate = 2024-03-05\ntitle = "Use X"\n+++',
        "---\ntitle: Use X\nnote: a: b: [\nstatus: rejected\ndate: 2024-03-05\n---",
        "---\nstatus: rejected\ndate: 2024-03-05\n\n# Use X",
        "Use X\n=====\n\n* Status: rejected\n* Date: 5 March 2024",
        "# ADR-007: Use X\n\n**Status:** Rejected\n**Date**: March 5th, 2024",
        "# Use X\n\n| Status | Date |\n|-|-|\n| Rejected | 2024-03-05 |",
        "# Use X\n\n| Field | Value |\n|-|-|\n| **Status** | ❌ Rejected |\n| Date | 2024/3/5 |",
        "# Use X\n\n**状态：**已拒绝\n\n日期：2024年3月5日",
        "# Use X\n\n## STATUS\n\nproposed / accepted / deprecated\n\n2024-03-05 proposed\n\n2024-04-01 rejected",
    ],
)
def test_status_and_date_are_found_wherever_they_are_put(head):
    fields = derived(f"{head}\n\n## Context\n\nWhy.\n\n## Decision\n\nWhat.")
    assert (fields["status"], fields["timestamp"]) == ("archived", "2024-03-05T00:00:00Z")
    assert fields["event"] == {"description": "Use X (rejected)", "trigger": "Why.", "outcome": "What."}


@pytest.mark.parametrize(
    ("status", "expected", "tags"),
    [
        ("Proposed", "active", ["proposed"]),
        ("Deprecated", "archived", ["deprecated"]),
        ("Accepted\n\nSuperseded by: N/A", "active", []),
        ("Accepted\n\nSupersedes [the rejected plan](1.md)", "active", []),
        ("Partially superseded by ADR-9", "active", ["partly-superseded"]),
        ("~~Accepted~~ Superseded by ADR-9", "superseded", []),
        ("已被 ADR-9 取代", "superseded", []),
    ],
)
def test_statuses(status, expected, tags):
    fields = derived(DECISION.replace("Accepted", status))
    assert (fields["status"], fields["tags"]) == (expected, ["adr", *tags])


def test_an_ambiguous_date_is_not_guessed(project, memory, notices):
    memory.import_files(put(project, "a.md", DECISION.replace("2024-03-05", "03/05/2024")))
    assert not one(project).get("timestamp")
    assert any("a.md" in notice and "ambiguous" in notice for notice in notices)


@pytest.mark.parametrize(
    ("old", "new"), [("Superseded by [Redis](0002-b.md)", "Accepted"), ("Accepted", "Accepted\n\nSupersedes ADR-0001")]
)
def test_supersession_gives_the_same_files_in_any_order(project, memory, other, old, new):
    texts = {"adr/0001-a.md": DECISION.replace("Accepted", old), "adr/0002-b.md": DECISION.replace("Accepted", new)}
    for path, text in texts.items():
        memory.import_files(put(project, path, text))
        assert {id for record in records(project) for id in record["related"]} <= {r["id"] for r in records(project)}
    with Memory.open(other.root, create=True) as theirs:
        for path, text in reversed(texts.items()):
            theirs.import_files(put(other, path, text))
    assert one(project, "a.md")["status"] == "superseded"
    assert one(project, "a.md")["supersededBy"] == one(project, "b.md")["id"]
    assert files(project) == files(other)


def test_a_proposal_replaces_nothing_until_it_is_accepted(project, memory):
    put(project, "adr/0001-a.md", DECISION)
    for status, expected in (("Proposed", "active"), ("Accepted", "superseded")):
        put(project, "adr/0002-b.md", DECISION.replace("Accepted", f"{status}\n\nSupersedes [1](0001-a.md)"))
        memory.import_files(project.root / "adr")
        assert one(project, "a.md")["status"] == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_two_people_get_the_same_bytes(project, memory, other, monkeypatch, encoding):
    memory.import_files(put(project, "docs/决策.md", DECISION))
    put(other, "docs/决策.md", DECISION.replace("\n", "\r\n").encode(encoding))
    monkeypatch.chdir(other.root / "docs")
    with Memory.open(other.root, create=True) as theirs:
        theirs.import_files("决策.md")
    assert files(project) == files(other) != {}


@pytest.mark.parametrize(
    "heading", [r"## \1", r"**\1**", r"\1\n---", r"##\1", "##\u00a0\\1", "\x1b[1m## \\1\x1b[0m", r"### 1. \1："]
)
def test_a_postmortem_with_any_style_of_heading(heading):
    fields = derived(re.sub(r"(?m)^## (.*)", heading, POSTMORTEM))
    assert (fields["episodeType"], fields["timestamp"]) == ("failure", "2024-05-01T00:00:00Z")
    assert (fields["event"]["trigger"], fields["event"]["duration"]) == ("A deploy.", "40 minutes")
    assert fields["learning"] == {"rootCause": "The pool was too small.", "prevention": "- Alert on pool use"}


def test_a_chinese_postmortem():
    fields = derived(
        "# 支付故障复盘\n故障时间：2024年5月1日\n持续时间：40分钟\n"
        "## 一、根因分析\n连接池太小。\n## 二、改进措施\n加告警。"
    )
    assert (fields["timestamp"], fields["event"]["duration"]) == ("2024-05-01T00:00:00Z", "40分钟")
    assert fields["learning"] == {"rootCause": "连接池太小。", "prevention": "加告警。"}


def test_a_runbook_has_steps_and_nothing_to_run(project, memory):
    memory.import_files(put(project, "queue.md", f"---\nrun: queue purge\n---\n{RUNBOOK}"))
    record = one(project)
    assert [step["action"] for step in record["steps"]] == ["Drain the workers:\nqueue drain", "Restart the broker"]
    assert (record["trigger"]["condition"], record["prerequisites"]) == ("The queue has stalled.", ["Shell access"])
    assert record["rollback"]["action"] == "Start the old broker."
    assert not any(part.get("run") or part.get("check") for part in (record, record["rollback"], *record["steps"]))


def test_a_change_keeps_what_people_did(project, memory):
    file = put(project, "outage.md", POSTMORTEM)
    assert counts(memory.import_files(file)) == (1, 0, 0)
    memory.update(one(project)["id"], {"learning.rootCause": "A leak.", "tags": ["db"], "confidence": 0.6})
    [(path, data)] = files(project).items()
    project.write(path, b"# Checked with the team\n" + data)
    before = files(project)
    assert counts(memory.import_files(file)) == (0, 0, 1)
    file.write_text(POSTMORTEM.replace("too small", "tiny").replace("A deploy", "A sale"))
    assert counts(memory.import_files(file, dry_run=True)) == (0, 1, 0)
    assert files(project) == before
    assert counts(memory.import_files(file)) == (0, 1, 0)
    record = one(project)
    assert (record["learning"]["rootCause"], record["tags"], record["confidence"]) == ("A leak.", ["db"], 0.6)
    assert record["event"]["trigger"] == "A sale."
    assert "tiny" in record["body"]
    assert files(project)[path].startswith(b"# Checked with the team")


def test_a_command_that_someone_added_stays_with_its_step(project, memory):
    memory.import_files(put(project, "queue.md", RUNBOOK))
    steps = one(project)["steps"]
    memory.update(one(project)["id"], {"steps": [steps[0], steps[1] | {"run": "broker restart"}]})
    memory.import_files(put(project, "queue.md", RUNBOOK.replace("1. Drain", "1. Tell the team\n1. Drain")))
    steps = [(step["step"], step["action"][:7], step.get("run")) for step in one(project)["steps"]]
    assert steps == [(1, "Tell th", None), (2, "Drain t", None), (3, "Restart", "broker restart")]


def test_a_forced_kind_keeps_the_id_and_is_remembered(project, memory):
    file = put(project, "queue.md", "# Queue\n\nRestart it when it stalls.")
    memory.import_files(file)
    id = one(project)["id"]
    memory.update(id, {"tags": ["ops"]})
    project.run("import", file, "--type", "procedure")
    assert counts(memory.import_files(file)) == (0, 0, 1)
    assert (one(project)["id"], one(project)["type"], one(project)["tags"]) == (id, "procedural", ["runbook", "ops"])


def test_rules_keep_their_ids_and_are_archived_when_they_leave(project, memory):
    memory.import_files(put(project, "CLAUDE.md", RULES))
    first = {record["concept"]: record for record in records(project)}
    assert {concept: record["category"] for concept, record in first.items()} == {
        "Never edit a migration that has shipped": "constraint",
        "Prefer small transactions to long ones": "best-practice",
        "Avoid triggers, since nobody finds them": "anti-pattern",
        "Don't: Use floats for money": "constraint",
    }
    edited = RULES.replace("- Never", "- Always name indexes\n- Never").replace("long ones", "very long ones")
    edited = edited.replace("- Avoid triggers, since nobody finds them\n", "")
    assert counts(memory.import_files(put(project, "CLAUDE.md", edited))) == (1, 2, 2)
    assert "very long" in memory.get(first["Prefer small transactions to long ones"]["id"]).definition
    gone = first["Avoid triggers, since nobody finds them"]["id"]
    assert memory.get(gone).status == "archived"
    memory.import_files(put(project, "CLAUDE.md", RULES))
    assert memory.get(gone).status == "active"


LINES = ["# A", "## B", "", "", "- never x", "  - y", "1. z", "text:", "**Bold**", "**Key:** v", "```", "---", "@a.md"]
LINES += ["<!-- note -->", "[r]: a.md", "| a | b |", "|-|-|", "> quote", "    code", "-", "#", "## Status", "## Steps"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(LINES), max_size=14))
def test_any_page_can_be_read_and_rules_lose_no_line(lines):
    text = "\n".join([*lines, "", "The end."]).strip()
    for kind in ("decision", "failure", "procedure", "knowledge"):
        assert Draft("doc-a", "a.md", text, "0", kind).fields["body"] == text
    rules = split_rules(Page(text, "AGENTS.md"))
    assert {line for rule in rules for line in rule.split("\n")} >= set(text.split("\n")) - {""}
    assert all(Draft("rule-a", "AGENTS.md", rule, "0").fields["concept"] for rule in rules)


def test_each_skip_has_its_reason_and_stops_nothing(project, memory):
    skipped = {
        "adr-template.md": (DECISION, "template"),
        "README.md": ("# Index\n\n- [One](a.md)\n- [Two](b.md)", "index stub"),
        "empty.md": ("", "no text"),
        "CLAUDE.md": ("@AGENTS.md", "no rules"),
        "big.md": ("word " * 250_000, "limit"),
        "binary.md": (bytes(range(256)), "not text"),
        "merge.md": ("<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n", "conflict"),
    }
    for name, (text, _) in skipped.items():
        put(project, f"docs/{name}", text)
    put(project, "docs/email-templates.md", "# Email templates\n\nThey are [not big](big.md).")
    report = memory.import_files(project.root / "docs")
    reasons = {skip.path.rpartition("/")[2]: skip.reason for skip in report.skipped}
    assert reasons.keys() == skipped.keys()
    assert all(word in reasons[name] for name, (_, word) in skipped.items()), reasons
    assert (one(project)["concept"], one(project)["related"]) == ("Email templates", [])


def test_a_secret_is_redacted_once(project, memory):
    token = "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m"
    file = put(project, "token.md", f"# Access\n\nUse {token} to log in.")
    memory.import_files(file)
    assert counts(memory.import_files(file)) == (0, 0, 1)
    assert token not in str(files(project))


def test_a_file_from_outside_names_no_machine_and_replaces_no_other(project, memory, other):
    memory.import_files(put(other, "a/notes/page.md", "# Caching\n\nKeys expire after a day."))
    report = memory.import_files(put(other, "b/notes/page.md", "# Hiring\n\nWe interview in pairs."))
    assert (one(project)["source"]["path"], one(project)["concept"]) == ("(external)/notes/page.md", "Caching")
    assert "rename" in report.skipped[0].reason


def test_a_page_marked_private_does_not_reach_the_team(project, memory):
    memory.add_words("knowledge", "My own shortcut", {"private": True})
    pages = {"export.md": memory.export("markdown", private=True), "mine.md": "---\nprivate: yes\n---\nA shortcut."}
    for name, text in (pages | {"ours.md": "---\nprivate: false\n---\nDeploy by day."}).items():
        (project.root / name).write_text(text, encoding="utf-8")
    report = memory.import_files(project.root)
    assert report.added == 1
    assert [skipped.path for skipped in report.skipped if "private" in skipped.reason] == list(pages)
    assert b"shortcut" not in b"".join(project.files().values())


@pytest.mark.parametrize(("items", "action"), [("1. Untag", "Untag"), ("1. Untag\n2. Tell", "- Untag\n- Tell")])
def test_a_rollback_of_one_item_is_no_list(items, action):
    draft = Draft("doc-a", "a.md", f"# Release\n\n## Steps\n\n1. Tag\n\n## Rollback\n\n{items}", "", "procedure")
    assert draft.fields["rollback"] == {"action": action}


def test_show_leaves_out_front_matter_and_gives_a_runbook_once(project):
    runbook = "# Runbook: restart the queue\n\n## Steps\n\n1. Drain the workers.\n2. Start the broker.\n"
    for name, page, word in (("queue.md", runbook, "broker"), ("0002-redis.md", DECISION, "Redis")):
        (project.root / name).write_text(f"---\nlayout: wide\n---\n{page}")
        project.run("import", name)
        [record] = project.json("query", word)["memories"]
        shown = project.run("show", record["id"]).stdout
        assert "layout: wide" in project.json("show", record["id"])["body"]
        assert "layout" not in shown
        assert shown.count("Start the broker" if page is runbook else "Date: 2024-03-05") == 1
