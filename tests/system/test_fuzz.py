"""Our parsers on mangled input: each gives an answer or an OrgmemError, and loses no text."""

import csv
import io
import json
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orgmem.editing.merge.driver import merge_files
from orgmem.editing.merge.sequences import merge_sequences
from orgmem.errors import InvalidRecordError, OrgmemError
from orgmem.failures.fingerprint import fingerprint
from orgmem.failures.junit import read_junit
from orgmem.failures.logs.reader import read_log
from orgmem.git.diffs import added_lines
from orgmem.import_export.documents.library import Library
from orgmem.import_export.documents.reading import drafts_of
from orgmem.import_export.structured import read_structured
from orgmem.import_export.tables import read_table
from orgmem.inbox.extraction.rules import by_rules
from orgmem.records.changes import apply_changes
from orgmem.records.dates import format_time, parse_bound, parse_time
from orgmem.records.document import Document
from orgmem.records.shapes import parse_record, without_blanks
from orgmem.store.loading import parse_file
from orgmem.store.yaml.writer import render_record, rewrite_record

PATH = "semantic/kn-pool.yaml"
RECORD = """\
knowledge:
  concept: Size the pool  # by load
  definition: |
    Ten a worker.
    连接池不要过大。
  tags: [db, pool]
  evidence:
    - episode: ep-1
  confidence: 0.9
"""
PAGE = """\
---
status: accepted
supersedes: 3
---
# 4. Use one queue

**Date:** 2026-02-18

## Steps

1. Never drain `jobs/main.py` by day.
2. See [the outage](a.md).

| Root cause | 磁盘满了 |
|---|---|
"""
_PIECES = [
    *"\n\t \"'[]{}:,#*&|>-@.\\²：。\xa0\x85\u2028\ufeff",
    "\n\n",
    "- ",
    "```",
    "---\n",
    "\x1b[0m",
    "null",
    "9" * 30,
]


@st.composite
def mangled(draw, *samples):
    text = draw(st.sampled_from(samples))
    for _ in range(draw(st.integers(0, 4))):
        at, cut = draw(st.integers(0, len(text))), draw(st.sampled_from([0, 0, 1, 9]))
        text = text[:at] + draw(st.sampled_from(_PIECES) | st.text(max_size=3)) + text[at + cut :]
    return text


def records_of(items):
    return [parse_record(item).record for item in items]


def table(text):
    return read_table(text, "a.csv", "a.csv", None, "failure", [].append)


def page(text, kind):
    return drafts_of("docs/a.md", text, kind, [], str)


@given(
    mangled("2026-02-18T10:30:00Z ##[group]Run make\nE   KeyError: 'a'\nFAILED t.py::a - KeyError\n错误 12\n" * 12),
    st.sampled_from(["utf-8", "utf-16", "gb18030"]),
)
def test_a_log_gives_a_short_printable_excerpt(text, encoding):
    log = read_log(io.BytesIO(text.encode(encoding)))
    assert 0 < len(log.excerpt.split("\n")) <= 30
    assert "KeyError" in log.excerpt
    assert log.excerpt.replace("\n", "").replace("\t", "").isprintable()
    assert len(fingerprint(log, [], "make")) == 16


@given(mangled('<testsuite tests="2"><testcase name="b"><error type="E">x&#27;</error></testcase></testsuite>'))
def test_a_test_report_keeps_what_came_before_its_fault(tmp_path, rest):
    file = tmp_path / "report.xml"
    file.write_bytes(f'<testsuites><testcase name="a"><failure message="no"/></testcase>{rest}</testsuites>'.encode())
    assert read_junit([file]).failed[0] == ("a", "no")


@given(mangled(PAGE), st.sampled_from([None, "decision", "failure", "procedure", "rules"]))
def test_a_page_is_refused_or_keeps_every_line(text, kind):
    text = text.replace("\r", "\n").strip()
    try:
        drafts = page(text, kind)
    except InvalidRecordError:
        return
    bodies = [record["body"] for record in records_of(Document(draft.fields) for draft in drafts)]
    assert set(text.split()) <= set(" ".join(bodies).split())


_HEADINGS = "Summary Event event Context Owner Source source URL Notes Tags Why Cause event.outcome Learning Paths 备注"


@given(st.lists(st.sampled_from(_HEADINGS.split()), max_size=6), st.sampled_from(",;\t"))
def test_a_table_keeps_every_cell(headings, delimiter):
    header = ["Incident", "Root cause", "Prevention", *headings]
    cells, stream = [f"cell {number}" for number in range(len(header))], io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows([header, cells])
    stored = json.dumps(records_of(table(stream.getvalue())))
    assert [cell for cell in cells if cell not in stored] == []


@given(mangled('id,title,date,steps\n1,"a ""b""",25/03/2026,"[""x""]"\n2,丢包,45000.5,\n'))
def test_a_mangled_table_gives_records_or_problems(text):
    for item in table(text):
        with suppress(InvalidRecordError):
            assert isinstance(item, InvalidRecordError) or parse_record(item).record["id"]


@given(mangled('{"event": {"description": "a\\n"}, /* c */ "tags": ["x",], "n": 1.10}'))
def test_a_broken_json_line_costs_only_itself(line):
    first, *rest, last = read_structured(f'{{"concept": "a"}}\n{line}\n{{"concept": "z"}}\n', "a.jsonl", ".jsonl")
    assert (first.data, last.data) == ({"concept": "a"}, {"concept": "z"})
    for item in rest:
        with suppress(InvalidRecordError):
            assert isinstance(item, InvalidRecordError) or parse_record(item).record["type"]


@given(
    mangled("2026-02-18T10:30:00+08:00", "30d", "2026年2月18日 下午3点", "Feb 18, 2026 10:00 PM UTC+8", "1771410600")
)
def test_a_date_is_refused_or_reads_back(text):
    try:
        moment = parse_bound(text, datetime(2026, 3, 1, tzinfo=UTC))
    except ValueError:
        return
    assert parse_time(format_time(moment)) == moment


@given(mangled(RECORD))
def test_a_record_that_reads_survives_writing_and_updating(text):
    try:
        parsed = parse_file(PATH, text)
    except InvalidRecordError:
        return
    assert without_blanks(parse_file(PATH, render_record(parsed.record)).record) == without_blanks(parsed.record)
    changed = apply_changes(parsed.record, {"tags+": "new"}, parsed.fields)[0]
    with suppress(InvalidRecordError):
        assert "new" in parse_file(PATH, rewrite_record(text, parsed.record, changed, PATH)).record["tags"]


@settings(max_examples=40)
@given(mangled(RECORD), mangled(RECORD))
def test_a_merge_keeps_a_line_that_each_side_added(tmp_path, ours, theirs):
    files = [tmp_path / name for name in ("base", "ours", "theirs")]
    for file, text in zip(files, [RECORD, f"# from us\n{ours}", f"{theirs}\n# from them\n"], strict=True):
        file.write_bytes(text.encode())
    conflict = merge_files(*files, PATH)
    merged = files[1].read_bytes().decode()
    assert "from us" in merged
    assert "from them" in merged
    assert "the merge failed" not in conflict
    assert bool(conflict) == ("<<<<<<<" in merged)


@given(st.lists(mangled("++ b/x", "@@ -1 +1 @@", "code").filter(lambda line: not {"\n", "\r"} & set(line))))
def test_a_diff_gives_back_the_lines_it_adds(lines):
    diff = f"--- a/f\n+++ b/f\n@@ -0,0 +1,{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines)
    assert added_lines(diff) == {"f": list(enumerate(lines, 1))}


@given(mangled('diff --git "a/\\344" "b/\\344"\nrename from a\n--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n'))
def test_a_mangled_diff_is_refused_or_invents_nothing(diff):
    with suppress(OrgmemError):
        assert all(f"+{text}" in diff for lines in added_lines(diff).values() for _, text in lines)


@given(mangled(PAGE, "user: How do I ship?\nai: First build, then push.", "部署失败，因为磁盘满了。\n1. 清理\n2. 重启"))
def test_the_rules_propose_valid_records_for_any_text(text):
    assert records_of(map(Document, by_rules(text)))


@pytest.mark.parametrize("heading", ["event", "Event", "Source", "Context"])
def test_a_column_named_like_a_group_of_fields_is_kept_beside_them(heading):
    [record] = records_of(table(f"Title,Owner,{heading}\nDisk full,ops,pager\n"))
    assert (record["event"]["description"], record["context"]["agents"]) == ("Disk full", ["ops"])
    assert "pager" in record.values()


@pytest.mark.parametrize(
    ("stated", "origins"),
    [({"evidence": "ep-1"}, ["ep-1"]), ({"Evidence": {"episode": "ep-1"}}, ["ep-1"]), ({"evidence": None}, [])],
)
def test_pending_evidence_joins_evidence_in_any_spelling(stated, origins):
    [record] = records_of([Document({"concept": "a", "pendingEvidence": ["ep-2"]} | stated)])
    assert [entry["episode"] for entry in record["evidence"]] == [*origins, "ep-2"]


@pytest.mark.parametrize("text", ["1900-01-01T00:00+01:00", "2999-12-31T23:30-01:00"])
def test_a_time_that_could_not_be_read_back_is_refused(text):
    with pytest.raises(ValueError, match="out of range"):
        parse_time(text)


def test_a_number_too_long_for_python_is_no_position_and_no_decision():
    digits = "9" * 5000
    with pytest.raises(InvalidRecordError, match="is not one of them"):
        apply_changes(parse_file(PATH, RECORD).record, {f"tags.{digits}": "a"}, Document(None))
    [draft] = page(f"---\nsupersedes: {digits}\n---\n# A\n\nText.", "decision")
    assert Library({draft.id: draft}).links(draft) == {"related": []}


# The inputs below are sized so that a parser which backtracks, or compares every pair, would not finish.


def test_a_run_of_at_signs_is_no_include():
    assert len(page("@" * 200 + " is a rule", "rules")) == 1


def test_a_long_word_names_no_other_decision():
    [draft] = page(f"---\nsupersedes: {'a' * 400_000}\n---\n# A\n\nText.", "decision")
    assert draft.succession.replaces == ["a" * 400_000]


def test_an_unclosed_json_string_full_of_quotes_is_refused():
    [error] = read_structured('{"concept": "' + '\\"' * 400_000, "a.json", ".json")
    assert "unterminated string" in str(error)


@pytest.mark.parametrize("more", [",tags" * 60_000, "," + "(" * 400_000], ids=["many", "long"])
def test_odd_headings_are_read(more):
    assert records_of(table(f"title{more}\nDisk full\n"))[0]["event"]["description"] == "Disk full"


@pytest.mark.parametrize("text", [" " * 5000 + "Keep it", "tags: a" + "\n" * 400_000 + "b"], ids=["spaces", "lines"])
def test_words_among_many_blanks_are_added(memory, text):
    assert memory.get(memory.add_text(text, kind="knowledge")).concept == text.strip().partition("\n")[0]


def test_a_long_heading_over_many_rules_is_refused():
    with pytest.raises(InvalidRecordError, match="2,000,000 characters"):
        page(f"# {'word ' * 10_000}\n\n" + "- Never do it\n" * 2_000, "rules")


def test_a_long_text_merges_unless_it_changed_throughout():
    base = [f"line {number}" for number in range(30_000)]
    theirs = ["first", *base]
    assert merge_sequences(base, [*base, "last"], theirs) == [*theirs, "last"]
    assert merge_sequences(base, [text for line in base for text in (line, "more")], theirs) is None
