"""Spreadsheets in, exports out, and the schemas."""

import csv
import io
import json
from pathlib import Path

import jsonschema
import pytest
from markdown_it import MarkdownIt
from ruamel.yaml import YAML

from orgmem import InvalidQueryError, Memory

INCIDENTS = """ID,Date,Title,Root Cause,Action items,Severity,Status,Service
INC-1,2026-03-25,Checkout was down,"A stale key, in two regions","Rotate keys
Add an alert",SEV1,Resolved,checkout
INC-2,2026-04-03,搜索很慢,缺少索引,N/A,SEV3,Open,search
"""


def put(project, name, content):
    file = project.root / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return file


def contents(memory):
    records = [json.loads(line) for line in memory.export().splitlines()]
    return [{key: value for key, value in record.items() if key != "source"} for record in records]


def another(tmp_path, name="other"):
    (tmp_path / name).mkdir()
    return Memory.open(tmp_path / name, create=True)


def test_an_incident_list_becomes_failures_and_no_column_is_lost(project, memory):
    assert memory.import_files(put(project, "incidents.csv", INCIDENTS)).added == 2
    first = memory.find("INC-1").data
    assert (first["episodeType"], first["timestamp"], first["tags"]) == (
        "failure",
        "2026-03-25T00:00:00Z",
        ["checkout"],
    )
    assert first["learning"] == {"rootCause": "A stale key, in two regions", "prevention": "Rotate keys\nAdd an alert"}
    assert (first["Severity"], first["state"], first["status"]) == ("SEV1", "Resolved", "active")
    assert (first["source"]["path"], memory.get("INC-2").learning.prevention) == ("incidents.csv", None)


def rewritten(delimiter=",", dates=("2026-03-25", "2026-04-03"), heading=str):
    header, *rows = csv.reader(io.StringIO(INCIDENTS))
    stream = io.StringIO()
    header[:5] = map(heading, header[:5])
    dated = [[row[0], date, *row[2:]] for row, date in zip(rows, dates, strict=True)]
    csv.writer(stream, delimiter=delimiter).writerows([header, *dated])
    return stream.getvalue()


CHINESE = {"ID": "编号", "Date": "发生时间", "Title": "故障名称", "Root Cause": "根本原因", "Action items": "改进措施"}


@pytest.mark.parametrize(
    "saved",
    [
        rewritten("\t").encode("utf-16"),
        ("sep=;\n" + rewritten(";")).encode("utf-8-sig"),
        rewritten(heading=CHINESE.get).encode("gbk"),
        "Incident list 2026,,\n\n" + rewritten(heading=lambda name: f" {name.upper()} (text)") + ",,,,\n",
        rewritten(dates=("25/03/2026", "03/04/2026")),
        rewritten(dates=("3/25/26", "4/3/26")),
        rewritten(dates=("46106", "2026年4月3日")),
    ],
)
def test_however_a_spreadsheet_saved_it_the_records_are_the_same(project, memory, saved, tmp_path):
    memory.import_files(put(project, "incidents.csv", INCIDENTS))
    other = another(tmp_path)
    assert other.import_files(put(project, "saved.csv", saved)).skipped == []
    assert contents(other) == contents(memory)


def test_bad_rows_are_named_and_the_rest_go_in(project, memory):
    table = "Title,Date\nFine,2026-01-01\nUnclear,03/04/2026\n,2026-01-02\nToo,many,cells\n"
    report = memory.import_files(put(project, "t.csv", table))
    assert (report.added, [skipped.line for skipped in report.skipped]) == (1, [3, 4, 5])
    assert "ambiguous" in report.skipped[0].reason
    assert "heading" in memory.import_files(put(project, "n.csv", "x,y\n1,2\n")).skipped[0].reason
    assert "never closes" in memory.import_files(put(project, "q.csv", 'Title\n"One\nTwo\n')).skipped[0].reason


def test_a_table_can_be_imported_again_and_keeps_what_people_did(project, memory):
    file = put(project, "t.csv", "Title,Cause,Tags\nDisk full,Logs,ops\nDisk full,Dumps,ops\n")
    assert memory.import_files(file).added == 2
    id = memory.query("logs").hits[0].id
    memory.update(id, {"learning.rootCause": "Debug logs", "tags+": "disk"})
    assert (memory.import_files(file).unchanged, memory.get(id).learning.root_cause) == (2, "Debug logs")
    file.write_text("Title,Cause,Tags\nDisk full,Audit logs,sre\nDisk full,Dumps,ops\n")
    report = memory.import_files(file)
    assert (report.added, report.updated, report.unchanged) == (0, 1, 1)
    assert (memory.get(id).learning.root_cause, memory.get(id).tags) == ("Audit logs", ["ops", "disk", "sre"])


def test_as_says_what_rows_are_and_a_dry_run_writes_nothing(project, memory):
    file, before = put(project, "t.tsv", "Title\tDescription\nPin images\tBy digest\n"), project.files()
    assert (memory.import_files(file, dry_run=True).added, project.files()) == (1, before)
    memory.import_files(file, kind="knowledge")
    assert memory.query().memories[0].definition == "By digest"
    with pytest.raises(InvalidQueryError, match="decision"):
        memory.import_files(file, kind="decison")


def test_links_out_of_the_project_and_the_store_itself_are_not_imported(project, memory, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "private.csv").write_text("Title\nPrivate\n")
    put(project, "docs/own.csv", "Title\nOurs\n")
    (project.root / "docs" / "file.csv").symlink_to(tmp_path / "outside" / "private.csv")
    (project.root / "docs" / "folder").symlink_to(tmp_path / "outside")
    (project.root / "docs" / "again.csv").symlink_to("own.csv")
    memory.add_words("knowledge", "Already here")
    report = memory.import_files([project.root, project.root / "docs" / "folder"])
    assert (report.added, report.unchanged) == (1, 0)
    assert [Path(skipped.path).name for skipped in report.skipped] == ["file.csv", "folder"]
    assert all("out of the project" in skipped.reason for skipped in report.skipped)


@pytest.fixture
def full(memory):
    first = memory.add_words("episode", "=cmd|' /C calc'!A0\n```\n<script>x</script>\u2028", {"fingerprint": "f"})
    memory.add_words("episode", "-2+3 再次失败", {"fingerprint": "f", "tags": ["@here"]})
    lesson = memory.add({"knowledge": {"concept": "![x](http://t.example/x)", "evidence": [first], "own": {"a": [1]}}})
    steps = [{"action": "Drain", "run": "drain --all"}, "Restart"]
    memory.add({"procedure": {"name": "Restart", "version": "1.10", "steps": steps, "status": "archived"}}, area="ops")
    memory.add_signal(first, "seen")
    memory.add_signal(lesson, "contradicted", run="r1")
    return memory


def test_json_lines_import_without_loss(full, project, tmp_path):
    file, other = put(project, "all.jsonl", full.export()), another(tmp_path)
    report = other.import_files(file)
    assert (report.added, report.signals, report.skipped) == (4, 2, [])
    assert other.export() == full.export()
    assert [(other.find(id).data["confidence"], other.path_of(id)) for id in other.ids()] == [
        (full.find(id).data["confidence"], full.path_of(id)) for id in full.ids()
    ]
    again = other.import_files(file)
    assert (again.unchanged, again.signals) == (4, 0)


def test_no_csv_cell_is_a_formula_and_the_text_reads_back(full, project, tmp_path):
    project.run("export", "all.csv")
    rows = list(csv.reader(io.StringIO((project.root / "all.csv").read_text("utf-8-sig"))))
    assert len(rows) == 4
    assert not any(cell.lstrip().startswith(("=", "+", "-", "@")) for row in rows for cell in row)
    other = another(tmp_path)
    assert other.import_files(project.root / "all.csv").skipped == []
    for hit in full.query(status="all").hits:
        copy = other.find(hit.id).data
        assert all(
            copy.get(key) == hit.data.get(key) for key in ("event", "concept", "tags", "steps", "status", "version")
        )


def test_markdown_shows_text_as_text(full):
    page = MarkdownIt().render(full.export("md"))
    assert (page.count("<h3>"), "<script>" in page, "<img" in page) == (3, False, False)
    assert "drain --all" in page
    assert "&lt;script&gt;" in page


@pytest.mark.parametrize("kind", ["episode", "knowledge", "procedure"])
def test_the_schemas_accept_what_orgmem_writes_and_refuse_what_it_refuses(full, project, kind):
    schema = Memory.schema(kind)
    assert json.loads((Path(__file__).parents[2] / "schemas" / f"{kind}.json").read_text()) == schema
    written = YAML(typ="safe").load(full.read_file(full.query(type=kind, status="all").hits[0].id).text)
    jsonschema.validate(written, schema)
    jsonschema.validate(YAML(typ="safe").load(full.template(kind)), schema)
    for wrong in ({"status": "done"}, {"confidence": 2}, {"tags": {"a": 1}}):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate({kind: written[kind] | wrong}, schema)


def test_add_names_a_near_duplicate_and_still_adds(project):
    first = project.json("add", "knowledge", "Always pin Docker base images by digest")["id"]
    again = project.run("add", "knowledge", "Always pin the docker base image by its digest.")
    assert f"near-duplicate of {first}" in again.stderr
    assert project.run("add", "knowledge", "Always run Docker images as a user").stderr == ""
