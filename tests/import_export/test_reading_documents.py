"""What is taken from a page: its status, scope, links and cause, in Markdown and reStructuredText."""

import subprocess
import sys

import pytest

from orgmem import Memory
from orgmem.import_export.documents import blocks, decisions, reading
from orgmem.import_export.documents.drafts import Draft
from orgmem.import_export.documents.page import Page
from orgmem.records.globs import alternatives, concerns, split_globs
from orgmem.store.loading import parse_file
from orgmem.upkeep.code_paths import lost_globs

ADR = "# 3. Bill monthly\n\n## Status\n\n{}\n\n## Context\n\nWhy.\n\n## Decision\n\nWhat.\n"
RUNBOOK = "# Restart\n\n## Steps\n\n1. Open [the board](https://example.com/b).\n2. See <https://example.com/c>.\n"
SPHINX = """\
.. _restart:

Restart the queue
=================

:Tags: queue

Steps
-----

#. Call :meth:`~queue.drain`, as :ref:`the guide <guide>` says.

   .. code-block:: sh
      :emphasize-lines: 1

      queue drain --all

#. Watch `the board`_ of |name|.

   .. versionadded:: 2.0
      It shows *lag*.

.. class:: Queue(size)

   Holds jobs.

   .. madeup::

      队列会暂停。

.. _the board: https://example.com/b
.. |name| replace:: Acme
"""


def fields(text, path="docs/a.md"):
    return Draft("doc-a", path, text, "digest").fields


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def imported(folder, name):
    with Memory.open(folder, create=True) as memory:
        report = memory.import_files([folder / name])
    files = sorted((folder / ".claude/memory").glob("*/**/*.yaml"))
    return report, [parse_file(file.name, file.read_text("utf-8")).record for file in files]


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        ("Accepted\n\nAmended by ADR-4, so the older wording is\nsuperseded for credit notes.", "active"),
        ("Accepted\n\nThe limit that it names is\nsuperseded by ADR-4.", "active"),
        ("Accepted. The old limit was replaced by [a new one](0004-a.md).", "active"),
        ("Accepted\n\nIt lists the flags that are\ndeprecated.", "active"),
        ("Accepted\n\nRejected options are listed below.", "active"),
        ("Accepted\n\nNot superseded.", "active"),
        ("已通过\n\n其中的限额已被 ADR-4 取代", "active"),
        ("Accepted\nSuperseded by ADR-4", "superseded"),
        ("Accepted in March, but later\nsuperseded by ADR-4.", "superseded"),
        ("Accepted\n\nThis decision has been\nsuperseded by ADR-4.", "superseded"),
        ("Accepted\n\nDeprecated in May.", "archived"),
    ],
)
def test_only_a_statement_about_the_decision_retires_it(status, expected):
    assert fields(ADR.format(status))["status"] == expected


@pytest.mark.parametrize(
    "head",
    [
        'paths:\n  - "web/*.{js,{ts,tsx}}"\n  - api/**',
        "paths: web/*.{js,{ts,tsx}}, api/**",
        'applyTo: "web/*.{js,{ts,tsx}},api/**"',
        "globs: [web/*.{js,{ts,tsx}}, api/**]",
        'globs: ["web/*.{js,{ts,tsx}}", "api/**"]',
    ],
)
def test_stated_globs_hold_for_every_rule_of_the_file(tmp_path, head):
    rules = "# Prices\n\n- Never format a price by hand.\n- Always round in `lib/money.py`.\n"
    write(tmp_path, {".claude/rules/a.md": f"---\n{head}\n---\n\n{rules}", "lib/money.py": ""})
    _, records = imported(tmp_path, ".claude/rules")
    assert [record["paths"] for record in records] == [["web/*.{js,{ts,tsx}}", "api/**"]] * 2
    write(tmp_path, {".claude/rules/a.md": f"---\nglobs: *.py,*.pyi\n---\n\n{rules}"})
    _, again = imported(tmp_path, ".claude/rules")
    assert {record["id"]: record["paths"] for record in again} == {r["id"]: ["*.py", "*.pyi"] for r in records}


def test_a_stated_exclusion_is_kept(tmp_path):
    rule = '---\nglobs: ["api/**", "!api/old/**"]\n---\n\n- Never format a price by hand.\n'
    write(tmp_path, {".claude/rules/a.md": rule})
    _, [record] = imported(tmp_path, ".claude/rules")
    assert record["paths"] == ["api/**", "!api/old/**"]


def test_braces(tmp_path):
    assert concerns("{web,api/v1}/**/*.{js,{ts,tsx}}", "api/v1/a/b.tsx")
    assert not concerns("*.{js,ts}", "a.txt")
    assert concerns("{{name}}/{a,b}.py", "{{name}}/b.py")
    assert alternatives("{a,b}" * 9) == ("{a,b}" * 9,)
    assert split_globs("a.{b,{c,d},e}, f{,g") == ["a.{b,{c,d},e}", "f{", "g"]
    write(tmp_path, {"web/a.ts": ""})
    assert list(lost_globs(tmp_path, ["{api,web}/*.{js,ts}", "web/*.{c,h}"])) == ["web/*.{c,h}"]


def test_a_broad_folder_is_no_scope(tmp_path):
    write(tmp_path, {f"src/shop/m{n}.py": "" for n in range(20)} | {"src/shop/pay/a.py": ""})
    write(tmp_path, {"a.md": "# Layout\n\nSee `src/`, `src/**/*.py`, `src/shop/` and `src/shop/pay/`."})
    assert imported(tmp_path, "a.md")[1][0]["paths"] == ["src/shop/pay"]


def test_steps_keep_their_links():
    actions = [step["action"] for step in fields(RUNBOOK, "runbooks/a.md")["steps"]]
    assert actions == ["Open the board (https://example.com/b).", "See https://example.com/c."]


@pytest.mark.parametrize(
    ("told", "is_cause"),
    [("The problem was that the disk filled.", True), ("最终定位到磁盘已满。", True), ("We restarted it.", False)],
)
def test_a_cause_that_is_stated_in_passing(told, is_cause):
    page = f"# Down\n\n## Summary\n\nIt was down.\n\n## Timeline\n\n- {told}"
    assert fields(page, "postmortems/a.md")["learning"]["rootCause"] == (told if is_cause else "")


def test_an_older_reading_is_corrected_and_edits_stay(tmp_path, monkeypatch):
    status = "Accepted\n\nThe older wording is\nsuperseded for refunds."
    write(tmp_path, {"docs/adr/3.md": ADR.format(status), "docs/runbooks/a.md": RUNBOOK, "docs/b.md": "# B\n\nText."})
    with monkeypatch.context() as patch:
        # An earlier release, which took "superseded" anywhere for the status, and dropped the addresses of links.
        patch.setattr(reading, "Draft", lambda *values: Draft(*values, reader=1))
        patch.setattr(decisions, "_statements", lambda block: block.lines)
        patch.setattr(decisions, "_is_a_state", lambda *_: True)
        patch.setattr(blocks, "_says_more", lambda *_: False)
        _, old = imported(tmp_path, "docs")
    assert "superseded" in [record["status"] for record in old]
    (file,) = (tmp_path / ".claude/memory").rglob("doc-a-*.yaml")
    file.write_text(file.read_text("utf-8").replace("name: Restart", "name: Ours"), encoding="utf-8")
    report, new = imported(tmp_path, "docs")
    assert (report.added, report.updated, report.unchanged) == (0, 3, 0)
    assert {record["id"]: record["status"] for record in new} == {record["id"]: "active" for record in old}
    (runbook,) = (record for record in new if record["type"] == "procedural")
    assert (runbook["name"], runbook["steps"][0]["action"]) == ("Ours", "Open the board (https://example.com/b).")


def test_a_sphinx_page(tmp_path, capsys):
    write(tmp_path, {"runbooks/a.rst": SPHINX})
    _, (record,) = imported(tmp_path, "runbooks")
    assert (record["name"], record["tags"], record["body"]) == (
        "Restart the queue",
        ["runbook", "queue"],
        SPHINX.strip(),
    )
    assert [step["action"] for step in record["steps"]] == [
        "Call `queue.drain`, as the guide says.\nqueue drain --all",
        "Watch the board (https://example.com/b) of Acme.\nAdded in 2.0 It shows lag.\n"
        "`Queue(size)`\nHolds jobs.\n队列会暂停。",
    ]
    assert capsys.readouterr() == ("", "")


def test_restructured_text_reads_no_other_file(tmp_path, monkeypatch):
    write(tmp_path, {"other.txt": "elsewhere", "docutils.conf": "[general]\nfile_insertion_enabled: yes\n"})
    monkeypatch.chdir(tmp_path)
    text = "Own.\n\n.. include:: other.txt\n\n.. raw:: html\n\n   <b>raw</b>\n\n.. csv-table::\n   :file: other.txt\n"
    assert [block.text for block in Page(text, "a.rst").blocks] == ["Own."]


def test_markdown_does_not_import_docutils():
    code = "import sys, orgmem.import_export.documents.batch as b; b.Draft('doc-a', 'a.md', '# A', '').fields"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'docutils' not in sys.modules"], check=True)


def test_formats_that_are_not_read_are_named(tmp_path):
    write(tmp_path, {"docs/a.adoc": "= A", "docs/b.org": "* B", "docs/c.png": "", "docs/d.md": "# D\n\nText."})
    report, _ = imported(tmp_path, "docs")
    assert [skip.reason.split("(")[1].split(")")[0] for skip in report.skipped] == ["AsciiDoc", "Org"]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.md", "# A\n\n```{contents}\n:depth: 1\n```\n\nSee {func}`run` and {ref}`it <b>`.", "See `run` and it."),
        ("a.md", "# A\n\n```{eval-rst}\n.. currentmodule:: a\n```\n\n!!! hint\n    Wait.", "Hint: Wait."),
        ("a.rst", ":orphan:\n\nTitle\n=====\n\n.. module:: a\n   :synopsis: B\n\nUse ``a_b`` * 2.", "Use `a_b` * 2."),
    ],
)
def test_a_site_builder_s_markup_is_not_the_opening(path, text, expected):
    assert fields(text, path)["definition"] == expected
