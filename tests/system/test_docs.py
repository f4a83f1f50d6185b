"""The manual cannot drift: its links lead somewhere, its examples run, and its references are complete."""

import inspect
import json
import re
import runpy
import shlex
from pathlib import Path

import examples
import pytest

import orgmem
from orgmem import Memory
from orgmem.config.team import SETTINGS, Config
from orgmem.config.user import UserConfig

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
# Ids, times and the folders named for them.
CHANGING = r"\b(?:ep|kn|pr)-\d{8}-\d{3}-\w{5}\b|\d{4}-\d\d-\d\d(?: \d\d:\d\d)?|\d{4}/\d\d"


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(page, language):
    return examples.blocks(text_of(page), language)


def examples_in(page):
    return list(examples.examples_in(text_of(page)))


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
    examples.furnish(project, memory, clock)
    monkeypatch.chdir(project.root)
    return project


@pytest.mark.parametrize("page", [page for page in PAGES if page.stem != "tutorial" and examples_in(page)], ids=named)
def test_commands_run_and_print_what_is_shown(page, team, memory):
    examples.add_procedures(text_of(page), memory)
    for example in examples_in(page):
        if example.waits:
            examples.parse(example)
            continue
        printed = general(examples.run(team, example))
        if example.shown is None:
            assert printed, example.words
        elif example.shown.startswith("...\n"):
            assert printed.endswith(general(example.shown.removeprefix("...\n"))), printed
        elif page.name != "README.md":  # its output needs the model, and has a test of its own
            assert printed == general(example.shown), example.words


def gates():
    """Every `advise` in the manual that is meant to stop a change, in an example or in a CI recipe."""
    code = "\n".join(block for page in PAGES for language in ("sh", "yaml") for block in blocks(page, language))
    found = re.findall(r"orgmem (advise .*--(?:strict|fail-on-undo).*)", code)
    return sorted({command.partition("#")[0].strip() for command in found})


@pytest.mark.parametrize("gate", gates())
def test_a_gate_of_the_manual_stops_a_bad_change_in_ci(gate, project, memory):
    code = project.root / "prices.py"
    code.write_text("def cents(price):\n    return int(price * 100)\n")
    project.commit("Add prices")
    code.write_text("def cents(price):\n    return round(price * 100)\n")
    memory.add_words("knowledge", "Round prices", {"guard.pattern": r"int\(price"})
    project.commit("Fix truncated prices")
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    words = shlex.split(gate)

    def check_in_ci(text):
        code.write_text(text)
        project.commit()
        return project.run(*words, input=project.git("diff", "origin/main") + "\n", env={"CI": "true"}, code=None)

    assert check_in_ci("def cents(price):\n    return round(price * 100)\n\nTAX = 20\n").returncode == 0
    assert check_in_ci("def cents(price):\n    return int(price * 100)\n").returncode == 1


def test_the_readme_shows_real_output(model, team):
    *_, (add, _), (query, shown) = examples_in("README.md")[:4]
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
