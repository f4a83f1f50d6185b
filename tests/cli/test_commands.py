"""The commands as a script sees them: results, streams and exit codes."""

import json
import os
import re
import shlex
import subprocess
import sys

import pytest
from typer.main import get_command

from orgmem import __version__
from orgmem.cli.main import build_app, main
from orgmem.cli.registry import PANELS, TARGETS

NAMES = [name for commands in PANELS.values() for name in commands]


@pytest.fixture
def filled(project, memory):
    memory.add_words("episode", "令牌验证失败 after deploy", {"id": "ep-token", "tags": ["jwt"]})
    memory.add_words("knowledge", "Keep secrets in one place", {"id": "kn-secrets", "related": ["ep-token"]})
    return project


@pytest.fixture
def call(filled, monkeypatch, capsys):
    """The command in this process, for cases where its start-up and real streams play no part."""
    monkeypatch.chdir(filled.root)

    def call(line, code=0):
        exit_code, (out, err) = main(shlex.split(line)), capsys.readouterr()
        assert exit_code == code, out + err
        return json.loads(out) if "--json" in line else (out, err)

    return call


def sources(project):
    return {path: content for path, content in project.files().items() if not path.endswith("index.json")}


def ids(result):
    return [record["id"] for record in result["memories"]]


def command_at(words):
    command = get_command(build_app(words[0]))
    for word in words:
        command = command.commands[word]
    return command


GROUPS = [name for name, target in TARGETS.items() if "." not in target]
SUBCOMMANDS = [f"{group} {name}" for group in GROUPS for name in command_at([group]).commands]


@pytest.mark.parametrize("name", NAMES + SUBCOMMANDS)
def test_help_has_an_example_that_parses(name, capsys):
    words = name.split()
    assert main([*words, "--help"]) == 0
    text = capsys.readouterr().out
    program, *example = shlex.split(re.search(r"^Example: (.*)", text, re.MULTILINE)[1])
    assert (program, example[: len(words)]) == ("orgmem", words)
    length = 2 if words[0] in GROUPS else 1
    assert command_at(example[:length]).make_context(name, example[length:]).args == []
    assert all(option in text for one in command_at(words).params for option in one.opts if option.startswith("-"))
    assert max(len(line) for line in text.splitlines() if not line.startswith("Example")) <= 80


def test_the_front_page(folder):
    assert folder.run("--version").stdout.strip() == f"orgmem {__version__}"
    page = folder.run("--help").stdout
    assert re.findall(r"^  ([a-z-]+) ", page.partition("Options:")[0], re.MULTILINE) == NAMES
    assert len(page.splitlines()) <= 73


def test_from_an_empty_folder_to_an_answer(folder):
    assert "orgmem init" in folder.run("list", code=1).stderr
    folder.run("init")
    added = folder.json("add", "episode", "Disk full on the runner", "--type", "failure", "--root-cause", "Old images")
    assert "rootCause: Old images" in (folder.root / added["path"]).read_text()
    result = folder.json("query", "images")
    assert ids(result) == [added["id"]]
    assert result.keys() >= {"memories", "totalFound", "queryTime", "scores"}


def test_json_shapes(call):
    assert call("show kn --json")["concept"] == "Keep secrets in one place"
    assert ids(call("list --type semantic --json")) == ["kn-secrets"]
    assert ids(call("related ep-token --json")) == ["kn-secrets"]
    assert call("check --json") == {"problems": []}
    assert call("stats --json")["total"] == 2
    assert call("reindex --json")["records"] == 2
    [row] = call("decay --as-of 2027-03-01T12:00:00Z --json")["records"]
    assert (row["id"], row["confidence"]) == ("kn-secrets", 0.8)
    assert row["decayed"] == pytest.approx(0.294, abs=0.005)


def test_changing_records(call):
    call("add knowledge Use a vault --id kn-vault")
    call("update kn-vault --set tags+=a --set tags+=b --set 'definition=x=1: y'")
    record = call("show kn-vault --json")
    assert (record["tags"], record["definition"]) == (["a", "b"], "x=1: y")
    assert [call("link kn-vault ep-token --json")["changed"] for _ in range(2)] == [True, False]
    assert call("evidence kn-vault --against ep-token --json")["disputed"]
    call("confirm kn-secrets")
    call("supersede kn-secrets kn-vault")
    assert ids(call("list --status superseded --json")) == ["kn-secrets"]
    assert call("delete ep-token -y --json")["linkedFrom"] == ["kn-secrets", "kn-vault"]
    assert "0 errors" in call("check")[0]


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("show nothing", 1, "No record"),
        ("update ep-token --set lerning.rootCause=x", 1, "did you mean 'learning'"),
        ("update ep-token --set confidence=7", 1, "confidence"),
        ("add episode again --id ep-token", 1, "taken"),
        ("add --file missing.yaml", 1, "missing.yaml"),
        ("edit ep-token", 1, "EDITOR"),
        ("update ep-token --set tags", 2, "FIELD=VALUE"),
        ("add 'Deploy broke'", 2, "orgmem add episode"),
        ("add --description x", 2, "Name the kind"),
        ("add episode x --step y", 2, "--step is for the kind procedure"),
        ("update kn-secrets --root-cause x", 2, "--root-cause is for the kind episode"),
        ("update ep-token", 2, "Say what to change"),
        ("update ep-token --type constraint", 1, "not one of failure"),
        ("list --type failur", 2, "did you mean 'failure'"),
        ("list --type failure --episode-type success", 2, "Give either"),
        ("add episode x --tag", 2, "needs a value"),
        ("query x --limt 3", 2, "--limit"),
        ("list --since junk", 2, "not a date"),
        ("evidence kn-secrets", 2, "--for"),
        ("frobnicate", 2, "No such command"),
        ("qeury x", 2, "error: No such command 'qeury'. Did you mean 'query'?"),
        ("search x", 2, "Did you mean 'query'?"),
        ("inbox rm x", 2, "Did you mean 'reject'?"),
        ("show", 2, "See `orgmem show --help`"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(call, filled, line, code, message):
    before = sources(filled)
    out, err = call(line, code)
    assert (out, sources(filled)) == ("", before)
    assert message in err


def test_update_takes_the_options_of_add(call):
    call("update ep-token --root-cause 'A stale key' --type failure -t auth --path 'src/**' --agent ana")
    record = call("show ep-token --json")
    assert (record["learning"]["rootCause"], record["episodeType"]) == ("A stale key", "failure")
    assert (record["tags"], record["paths"], record["context"]["agents"]) == (["jwt", "auth"], ["src/**"], ["ana"])
    call("update ep-token --root-cause ''")
    assert not call("show ep-token --json")["learning"].get("rootCause")
    call("update kn-secrets --guard old --set guard.paths=src")
    call("update kn-secrets --guard new")
    assert call("show kn-secrets --json")["guard"] == {"pattern": "new", "paths": ["src"]}
    call("add procedure Release --id pr-release --step Test")
    call("update pr-release --step Tag")
    assert [(one["step"], one["action"]) for one in call("show pr --json")["steps"]] == [(1, "Test"), (2, "Tag")]


def test_type_finds_what_it_added(call):
    for kind, type in (("episode", "failure"), ("knowledge", "constraint")):
        id = call(f"add {kind} The disk is small --type {type} --json")["id"]
        assert ids(call(f"list --type {type} --json")) == ids(call(f"query disk --type {type}s --json")) == [id]
        assert re.search(rf"ID +TYPE.*\n{id} +{type}", call(f"list --type {type}")[0])


def test_a_limit_of_zero_is_none(call):
    for number in range(12):
        call(f"add knowledge Pool rule {number} --path pool.py")
    assert len(call("advise --path pool.py -n 0 --json")["advice"]) == 12
    assert [call(f"context pool -n {limit}")[0].count("Pool rule") for limit in (2, 0)] == [2, 12]
    assert call("context pool --max-results 3")[0].count("Pool rule") == 3


@pytest.mark.parametrize("flag", ["--type", "--as"])
def test_import_is_told_the_type(call, filled, flag):
    (filled.root / "note.md").write_text("# The cache\n\nIt is emptied on each deploy.\n")
    call(f"import note.md {flag} decision")
    assert len(ids(call("list --type decision --json"))) == 1


def test_an_empty_answer_says_why(folder):
    folder.run("init")
    (folder.root / "index.html").write_text("Title")
    said = folder.run("import", ".").stderr
    assert "index.html" in said
    assert "reads Markdown" in said
    folder.run("import", "index.html", code=1)
    assert "The memory is empty" in folder.run("list").stderr


@pytest.mark.process
def test_capture_leaves_a_command_its_own_options(filled):
    code = "import sys; print(sys.argv[1:])"
    assert filled.run("capture", "--job", "x", sys.executable, "-c", code, "--json").stdout == "['--json']\n"


def test_a_recorded_log_is_shown_unwrapped(call):
    line = "FAILED " + "tests/deep/" * 12
    assert line in call("show " + call(f"add episode Red --fingerprint f --body '{line}' --json")["id"])[0]


def test_text_may_start_with_a_dash(call):
    id = call("add episode '--force failed' -DskipTests --tag -O2 --outcome --json --json")["id"]
    record = call(f"show {id} --json")
    assert record["event"]["description"] == "--force failed -DskipTests"
    assert (record["tags"], record["event"]["outcome"]) == (["-O2"], "--json")
    for words in ("-DskipTests -n1", "-- --force", "--tag -O2", "'force* (failed\" [^'"):
        assert ids(call(f"query --json {words}")) == [id]


def test_stdin_holds_words_yaml_or_json(filled, memory):
    for arguments, text in [
        (["knowledge"], "先备份\nThen migrate."),
        ([], "```yaml\nknowledge:\n  concept: 先备份\n```\n"),
        (["--file", "-"], '{\n  // why\n  "type": "semantic", "concept": "先备份"}'),
    ]:
        assert memory.find(filled.json("add", *arguments, input=text)["id"]).data["concept"] == "先备份"
    assert ids(filled.json("query", "-", input="令牌")) == ["ep-token"]


BOMB = "a0: &a0 [x, x, x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
BAD_FILES = {
    "value": ("knowledge:\n  concept: x\n  confidence: 7\n", "bad.yaml:3: confidence"),
    "key": ("knowledge:\n  concept: x\n  concept: y\n", "bad.yaml:3: .*duplicate key"),
    "id": ("knowledge:\n  concept: x\n  id: kn-secrets\n", "bad.yaml:3: id"),
    "conflict": ("knowledge:\n<<<<<<< a\n  concept: x\n=======\n  concept: y\n>>>>>>> b\n", "bad.yaml:2: .*conflict"),
    "big": (f"knowledge:\n  concept: {'x' * 1_100_000}\n", "bad.yaml.*1 MB"),
    "deep": (f"knowledge:\n  concept: x\n  more: {'[' * 60}{']' * 60}\n", "bad.yaml.*50 levels"),
    "bomb": (BOMB, "bad.yaml.*(alias|1 MB)"),
}


@pytest.mark.parametrize("fault", BAD_FILES)
def test_a_bad_file_is_refused(call, filled, fault):
    content, message = BAD_FILES[fault]
    (filled.root / "bad.yaml").write_text(content)
    before = sources(filled)
    assert re.search(message, call("add --file bad.yaml", 1)[1])
    assert sources(filled) == before


def test_a_broken_file_is_named_and_stops_nothing(filled):
    filled.write("episodes/2026/03/ep-bad.yaml", "episode:\n  event: a: b\n")
    done = filled.run("query", "deploy", "--json")
    assert ids(json.loads(done.stdout)) == ["ep-token"]
    assert "ep-bad.yaml" in done.stderr
    [problem] = filled.json("check", code=1)["problems"]
    assert (problem["line"], problem["severity"]) == (2, "error")


def test_finding_the_store(call, filled, tmp_path, monkeypatch):
    root = shlex.quote(str(filled.root))
    (filled.root / "src").mkdir()
    monkeypatch.chdir(filled.root / "src")
    id = call("add knowledge Lint first --path . --json")["id"]
    assert call(f"show {id} --json")["paths"] == ["src"]
    monkeypatch.chdir(tmp_path)
    call("list", 1)
    assert call(f"--root {root} stats --json") == call(f"stats --root {root} --json")
    monkeypatch.setenv("ORGMEM_ROOT", str(filled.root))
    assert call("stats --json")["total"] == 3


@pytest.mark.parametrize(
    ("line", "offered"),
    [("qu", "query"), ("show ep", "ep-token"), ("add kn", "knowledge"), ("evidence kn --for e", "ep-token")],
)
def test_completion(filled, line, offered):
    words = {"COMP_WORDS": f"orgmem {line}", "COMP_CWORD": str(len(line.split()))}
    assert filled.run(env={"_ORGMEM_COMPLETE": "complete_bash", **words}).stdout.split() == [offered]


@pytest.mark.process
def test_a_pipe_gets_utf8_whatever_the_code_page(filled):
    assert "令牌验证失败" in filled.run("list", env={"PYTHONIOENCODING": "cp1252"}).stdout


def test_a_closed_pipe_is_no_news(filled):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "orgmem", "list"]
    done = subprocess.run(command, cwd=filled.root, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert done.stderr == b""


@pytest.mark.parametrize(
    ("line", "used", "unused"),
    [
        ("add episode x", "pydantic", {"numpy", "whoosh", "tokenizers", "rich"}),
        ("query deploy", "numpy", {"pydantic", "ruamel"}),
    ],
)
@pytest.mark.process
def test_a_command_imports_only_what_it_uses(filled, line, used, unused):
    log = filled.run(*line.split(), env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = set(re.findall(r"\| +(\w+)", log))
    assert used in imported
    assert not imported & unused
