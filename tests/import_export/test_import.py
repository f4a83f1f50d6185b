"""Import: it can be repeated, and a bad record costs only itself."""

import json
import textwrap

import pytest

from orgmem import OrgmemError


def lesson(name, **fields):
    return json.dumps({"type": "semantic", "id": f"kn-{name}", "concept": f"密钥 {name}", **fields}, ensure_ascii=False)


A, B, C = map(lesson, "abc")
REPEATED_KEY = '{"type": "semantic", "concept": "x", "concept": "y"}'


@pytest.fixture
def load(memory, tmp_path):
    def load(name, content):
        file = tmp_path / name
        file.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return memory.import_files(file)

    return load


def counts(report):
    return report.added, report.updated, report.unchanged, len(report.skipped)


FORMS = {
    "lines.jsonl": f"{A}\n\n{B}",
    "windows.jsonl": f"{A}\r\n{B}\r\n".encode("utf-16"),
    "commented.jsonl": f"// exported\n{A[:-1]},}}\n{B}\n",
    "array.jsonl": f"[\n{A},\n{B}\n]",
    "pretty.jsonl": "\n".join(json.dumps(json.loads(one), indent=2) for one in (A, B)),
    "lines.json": f"{A}\n{B}\n",
    "bom.JSON": f"[{A}, /* second */ {B},]".encode("utf-8-sig"),
    "result.json": f'{{"memories": [{A}, {B}], "totalFound": 2}}',
    "fenced.json": f"```json\n[{A}, {B}]\n```\n",
    "documents.yaml": "knowledge: {id: kn-a, concept: 密钥 a}\n---\nknowledge: {id: kn-b, concept: 密钥 b}\n",
    "grouped.yml": "knowledge:\n- {id: kn-a, concept: 密钥 a}\n- {id: kn-b, concept: 密钥 b}\n",
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_records(load, memory, name):
    assert counts(load(name, FORMS[name])) == (2, 0, 0, 0)
    assert [memory.find(id).data["concept"] for id in memory.ids()] == ["密钥 a", "密钥 b"]


FAULTS = {
    "value.jsonl": (f"{A}\n{lesson('b', confidence=7)}\n{C}", 2, "confidence"),
    "cut.jsonl": (f"{A}\n{B[:-9]}\n{C}", 2, "invalid JSON"),
    "first.jsonl": (f"exported on Monday\n{A}\n{C}", 1, "invalid JSON"),
    "cut-lines.json": (f"{A}\n{B[:-1]}\n{C}", 2, "invalid JSON"),
    "deep.jsonl": (f"{A}\n{'[' * 5000}{']' * 5000}\n{C}", 2, "nested"),
    "big.jsonl": (f"{A}\n{lesson('b', body='x' * 1_100_000)}\n{C}", 2, "1 MB"),
    "id.jsonl": (f"{A}\n{C}\n{lesson('a', tags=['other'])}", 3, "duplicate id"),
    "key.json": (f"[\n{A},\n{REPEATED_KEY},\n{C}\n]", 3, "concept: duplicate key"),
    "key.yaml": (f"# lessons\n- {A}\n- knowledge:\n    concept: x\n    concept: y\n- {C}\n", 5, "duplicate key"),
    "syntax.yaml": (f"{A}\n---\nknowledge:\n  concept: a: b\n---\n{C}\n", 4, "invalid YAML"),
    "grouped.yaml": (f"knowledge:\n  - {A}\n  - concept: a: b\n  - {C}\n", 3, "invalid YAML"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_bad_record_costs_only_itself(load, memory, name):
    content, line, reason = FAULTS[name]
    [skipped] = load(name, content).skipped
    assert memory.ids() == ["kn-a", "kn-c"]
    assert skipped.path.endswith(name)
    assert skipped.line == line
    assert reason in skipped.reason


def test_every_bad_line_is_named_in_order(load):
    report = load("a.jsonl", f"{lesson('a', confidence=7)}\nnull\nnonsense\nmore\n{B}\n")
    assert [skipped.line for skipped in report.skipped] == [1, 2, 3, 4]
    assert report.added == 1


def test_records_beside_a_broken_one_keep_their_line_numbers(load):
    report = load("a.yaml", "- knowledge: {concept: a: b}\n- knowledge:\n    concept: x\n    confidence: 7\n")
    assert [skipped.line for skipped in report.skipped] == [1, 4]


@pytest.mark.parametrize("name", ["a.jsonl", "a.yaml"])
def test_neither_side_of_a_conflict_is_imported(load, memory, name):
    [skipped] = load(name, f"<<<<<<< HEAD\n{A}\n=======\n{B}\n>>>>>>> other\n").skipped
    assert (skipped.line, memory.ids()) == (1, [])
    assert "conflict" in skipped.reason


def test_a_second_import_changes_no_file(load, project):
    nameless = [
        {"type": "episode", "event": {"description": "Disk full"}, **date}
        for date in ({}, {}, {"timestamp": "2026-01-02"}, {"timestamp": "2026-01-03"})
    ]
    content = "\n".join([A, *map(json.dumps, nameless)])
    assert counts(load("a.jsonl", content)) == (5, 0, 0, 0)
    before = project.files()
    assert counts(load("a.jsonl", content)) == (0, 0, 5, 0)
    assert project.files() == before


def test_an_update_keeps_what_only_the_store_has(load, project):
    file = project.write("semantic/patterns/kn-a.yaml", "knowledge:\n  id: kn-a\n  concept: old\n  tags: [x]  # mine\n")
    assert counts(load("a.json", A)) == (0, 1, 0, 0)
    assert "密钥 a" in file.read_text(encoding="utf-8")
    assert "tags: [x]  # mine" in file.read_text(encoding="utf-8")


def test_a_folder_gives_its_record_files(memory, tmp_path):
    for name, content in {"a.json": A, "deep/b.yml": B, ".git/c.json": C, "notes.txt": "x", "empty.yaml": ""}.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text(content, encoding="utf-8")
    assert counts(memory.import_files(tmp_path / "in")) == (2, 0, 0, 1)


def test_a_mistyped_path_imports_nothing(memory, tmp_path):
    (tmp_path / "a.json").write_text(A, encoding="utf-8")
    with pytest.raises(OrgmemError, match=r"b\.json does not exist"):
        memory.import_files([tmp_path / "a.json", tmp_path / "b.json"])
    assert memory.ids() == []


def test_the_command_fails_only_if_nothing_could_be_read(project):
    (project.root / "some.jsonl").write_text(f"{A}\n{lesson('b', confidence=7)}\n", encoding="utf-8")
    done = project.run("import", "some.jsonl")
    assert done.stdout.strip() == "1 added, 0 updated, 0 unchanged, 1 skipped"
    assert "some.jsonl:2: confidence" in done.stderr
    (project.root / "none.json").write_text("{")
    report = project.json("import", "none.json", code=1)
    assert (report["added"], report["updated"], report["unchanged"]) == (0, 0, 0)
    assert report["skipped"][0]["path"] == "none.json"


@pytest.mark.parametrize(("model_name", "advised"), [("none", False), ("", True)])
def test_reindexing_is_advised_only_with_a_model(load, notices, monkeypatch, model_name, advised):
    monkeypatch.setenv("ORGMEM_MODEL", model_name)
    assert load("many.jsonl", "\n".join(map(lesson, range(51)))).added == 51
    assert any("orgmem reindex" in notice for notice in notices) == advised
