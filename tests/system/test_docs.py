"""The manual cannot drift: its links lead somewhere, its examples run, and its references are complete."""

import importlib.util
import inspect
import json
import re
import runpy
import shlex
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command

import orgmem
from orgmem import Memory
from orgmem.cli.main import build_app
from orgmem.config.team import SETTINGS, Config
from orgmem.config.user import UserConfig

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
# These wait for a person, a client or a server. Their features' tests run them.
ONLY_PARSED = re.compile(r"^(serve|watch|mcp|org|inbox review)\b| --(org|repository)\b")
# Ids, times and the folders named for them.
CHANGING = r"\b(?:ep|kn|pr)-\d{8}-\d{3}-\w{5}\b|\d{4}-\d\d-\d\d(?: \d\d:\d\d)?|\d{4}/\d\d"


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(page, *languages):
    return [token.content for token in MarkdownIt().parse(text_of(page)) if token.info in languages]


def examples_in(page):
    """The words of each orgmem command, with the output that the page shows. An `sh` block shows none."""
    for block in MarkdownIt().parse(text_of(page)):
        text = block.content.replace("\\\n", " ")
        steps = []
        if block.info == "sh":
            steps = [(line, None) for line in text.splitlines()]
        elif block.info == "console":
            steps = re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", text)
        for line, shown in steps:
            if found := re.search(r"(?:^|&& |\| )orgmem (.*?)(?: &)?$", line):
                yield shlex.split(found[1], comments=True), shown


def general(output):
    return re.sub(CHANGING, "*", output).strip()


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", re.sub(r"(?s)```.*?```", "", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def named(page):
    return page.name


@pytest.mark.parametrize("page", PAGES, ids=named)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in text_of("README.md")] == []


def test_the_command_reference_is_current():
    assert runpy.run_path(str(ROOT / "docs" / "make_reference.py"))["reference"]() == text_of("docs/reference.md")


def test_the_whole_api_and_every_setting_is_described():
    api, manual = text_of("docs/python.md"), "".join(map(text_of, PAGES))
    assert [name for name in vars(Memory) if name[0] != "_" and not re.search(rf"[`.]{name}[(`]", api)] == []
    errors = [name for name in orgmem.__all__ if name.endswith("Error") and inspect.isclass(getattr(orgmem, name))]
    assert [name for name in errors if f"`{name}`" not in manual] == []
    own = [re.sub("_(.)", lambda letter: letter[1].upper(), name) for name in UserConfig._fields if name != "problems"]
    assert [name for name in [*SETTINGS, *own] if not re.search(f"`{name}[`:]", manual)] == []


def test_a_number_given_for_a_setting_is_its_default():
    defaults = Config._field_defaults | UserConfig._field_defaults
    stated = re.findall(r"(?m)^\| `([a-z]\w+)` \| ([\d.]+) \|", text_of("docs/records.md"))
    stated = {re.sub("([A-Z])", r"_\1", name).lower(): float(number) for name, number in stated}
    assert stated == {name: value for name, value in defaults.items() if type(value) in (int, float)}


@pytest.fixture
def team(project, memory, clock, monkeypatch):
    """A project with the files and records that the examples name."""
    for name, text in {
        "docs/cache.md": "# The cache\n\nIt is cleared on each deploy.\n",
        "notes/failover.md": "# Failover\n\n1. Promote the replica\n2. Move the traffic\n",
        "CLAUDE.md": "- Never commit generated files to the repository.\n",
        "record.yaml": "knowledge:\n  concept: Pin every dependency\n",
        "report.py": "import yml\n",
        "build.log": "error: linker not found\n",
        "event.json": '{"outcome": "success"}',
    }.items():
        (project.root / name).parent.mkdir(exist_ok=True)
        (project.root / name).write_text(text)
    (project.root / "incidents.csv").write_text("Title,Date\n디스크가 가득 찼다,2026-01-05\n", encoding="cp949")
    clock.now = datetime.now(UTC)  # the commands show ages by the real clock
    fields = {"id": "kn-20260219-001", "lastValidated": clock.now.isoformat()}
    memory.add_words("knowledge", "Keep secrets in one place", fields)
    memory.sessions.append("release", "Always tag before you publish.")
    for number in range(4):
        memory.update("kn-20260219-001", {"definition": f"Use the vault, version {number + 1}."})
        project.commit()
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    monkeypatch.chdir(project.root)
    return project


def run_example(team, words):
    """What the command prints, results first."""
    words = [{"python": sys.executable, "$GITHUB_EVENT_PATH": "event.json"}.get(word, word) for word in words]
    piped = team.git("show", "HEAD") if "--diff-file" in words else "Piped text\n"
    done = team.run(*words, input=piped, code=1 if words[0] == "capture" else 0)
    printed = done.stdout + done.stderr
    if not importlib.util.find_spec("mcp"):  # the manual tells the reader to install that extra first
        printed = re.sub(r"(?m)^The server needs an extra\..*\n", "", printed)
    return printed


def add_procedures(page, memory):
    for block in blocks(page, "yaml"):
        if block.startswith("procedure:"):
            memory.add_text(block)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.stem != "tutorial" and any(examples_in(page))], ids=named
)
def test_commands_run_and_print_what_is_shown(page, team, memory):
    add_procedures(page, memory)
    for words, shown in examples_in(page):
        if ONLY_PARSED.search(" ".join(words)):
            command = get_command(build_app(words[0]))
            while hasattr(command, "commands"):
                command = command.commands[words.pop(0)]
            command.make_context("orgmem", words)
            continue
        printed = general(run_example(team, words))
        if shown is None or page.name == "README.md":  # its output needs the model, and has a test of its own
            continue
        if shown.startswith("...\n"):
            assert printed.endswith(general(shown.removeprefix("...\n"))), printed
        else:
            assert printed == general(shown), words


def test_the_readme_shows_real_output(model, team):
    *_, (add, _), (query, shown) = list(examples_in("README.md"))[:4]
    team.run(*add)
    assert general(team.run(*query).stdout) == general(shown)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_python_runs(page, team, memory):
    known = memory.add_words("episode", "Deploy rejected every token", {"tags": ["jwt"]})
    for block in blocks(page, "python"):
        exec(block, names := {})
        assert names["memory"].get(known).tags == ["jwt"]
        names["memory"].close()


def test_records_and_settings_are_valid(project, memory):
    for number, block in enumerate(block for page in PAGES for block in blocks(page, "yaml")):
        kind = block.partition(":")[0]
        if kind in ("episode", "knowledge", "procedure"):
            memory.add_text(block)
        elif kind == "signal":
            project.write(f"signals/2026/04/{number}.yaml", block)
        elif kind == "memory":
            (project.store.parent / "instinct-config.yaml").write_text(block)
    assert [problem for problem in memory.check() if problem.severity == "error" or "unknown" in problem.message] == []
    assert memory.get("kn-20260302-001").disputed
    assert all(json.loads(block) for page in PAGES for block in blocks(page, "json"))


def test_this_projects_own_memory_passes_check(folder):
    assert folder.json("check", "--root", ROOT)["problems"] == []
