"""A program that follows a released manual keeps working, and a failure that a release stored is still recognised."""

import asyncio
import functools
import inspect
import json
import re
from pathlib import Path

import examples
import pytest
from released.failures import events
from typer.main import get_command

import orgmem
from orgmem.cli.main import build_app

RELEASED = Path(__file__).parents[1] / "released"


def released_pages():
    """Yield the examples of each page of each released manual."""
    for file in sorted(RELEASED.glob("*/examples.md")):
        for page in re.split(r"(?m)^## ", file.read_text(encoding="utf-8"))[1:]:
            name, _, text = page.partition("\n")
            yield pytest.param(text, id=f"{file.parent.name}-{Path(name).stem}")


def shown_names(surface):
    """Return the lines of names.txt about one surface, each as its words."""
    lines = [line.split() for line in (RELEASED / "names.txt").read_text(encoding="utf-8").splitlines()]
    names = [words[1:] for words in lines if words[0] == surface]
    assert names
    return names


@pytest.mark.parametrize("page", list(released_pages()))
def test_the_examples_still_run(page, project, memory, clock, monkeypatch):
    if "langgraph" in page:
        pytest.importorskip("langgraph.checkpoint.sqlite")
    examples.furnish(project, memory, clock)
    monkeypatch.chdir(project.root)
    for record in examples.blocks(page, "yaml"):
        assert memory.get(memory.add_text(record))
    for example in examples.examples_in(page):
        if example.waits:
            examples.parse(example)
        else:
            examples.run(project, example)
    for program in examples.blocks(page, "python"):
        known = memory.add_words("episode", "Deploy rejected every token", {"tags": ["jwt"]})
        names = {}
        exec(program, names)
        assert names["memory"].get(known).tags == ["jwt"]
        names["memory"].close()


def test_the_commands_and_options_are_still_there():
    app = get_command(build_app())
    for words in shown_names("command"):
        command = app
        for name in [word for word in words if not word.startswith("-")]:
            command = command.commands[name]
        offered = {spelling for option in command.params for spelling in option.opts + option.secondary_opts}
        assert {word for word in words if word.startswith("-")} <= offered, words


def test_the_python_names_are_still_there(memory):
    assert [name for (name,) in shown_names("python") if not hasattr(orgmem, name)] == []
    for path, *keywords in shown_names("memory"):
        member = functools.reduce(getattr, path.split("."), memory)
        for keyword in keywords:
            inspect.signature(member).bind_partial(**{keyword.removesuffix("="): None})


def test_the_routes_are_still_there():
    pytest.importorskip("fastapi")
    from orgmem.web.access import Hosts
    from orgmem.web.app import create_app

    paths = create_app({}, Hosts((), own_name="", any_address=False)).openapi()["paths"]
    assert [(method, path) for method, path in shown_names("route") if method.lower() not in paths.get(path, {})] == []


def test_the_tools_are_still_there():
    pytest.importorskip("mcp")
    from orgmem.mcp_server.server import create_server
    from orgmem.mcp_server.session import Session

    tools = {tool.name: tool for tool in asyncio.run(create_server(Session(None)).list_tools())}
    for name, *arguments in shown_names("tool"):
        assert set(arguments) <= set(tools[name].input_schema["properties"]), name


RELIABLE_KEYS = {
    "query secrets": "memories totalFound queryTime scores",
    "list": "memories totalFound queryTime scores",
    f"related {examples.RECORD}": "memories totalFound queryTime scores reasons",
    "add episode Outage --id ep-outage": "id path duplicates",
    f"update {examples.RECORD} --tag vault": "id path changed",
    f"link {examples.RECORD} ep-outage": "id related changed",
    f"evidence {examples.RECORD} --for ep-outage": "id previous confidence disputed",
    f"confirm {examples.RECORD}": "id previous confidence disputed",
    "decay": "records",
    "advise deploy": "advice undoes violations skippedGuards leftOut",
    "query --git": "fixes",
    "event failure --log build.log": "episode fingerprint seen excerpt failedTests advice failures flakyTests undoes",
    "learn Unlinked": "id title path shared",
    "import docs/": "added updated unchanged skipped",
    "check": "problems",
    "doctor": "findings",
    "graph": "nodes edges leftOut",
    "context secrets": "text tokens ids leftOut",
    "inbox add Remember": "id",
    "add knowledge Successor --id kn-next": "id path duplicates",
    f"supersede {examples.RECORD} kn-next": "id supersededBy",
    "delete ep-outage --yes": "id path linkedFrom",
}


def test_json_has_the_keys_that_the_manual_promised(project, memory, clock):
    examples.furnish(project, memory, clock)
    for command, keys in RELIABLE_KEYS.items():
        result = project.json(*command.split())
        assert set(keys.split()) <= set(result), command
        for failure in result.get("failures", []):
            assert {"tests", "verdict", "episode", "like", "why", "flaky", "onDefaultBranch", "addedBy"} <= set(failure)


@pytest.mark.parametrize("file", sorted(RELEASED.glob("*/fingerprints.json")), ids=lambda file: file.parent.name)
def test_fingerprints_are_those_of_the_release(file, memory, tmp_path):
    expected = json.loads(file.read_text(encoding="utf-8"))
    found = {name: memory.event(event, dry_run=True).fingerprint for name, event in events(tmp_path)}
    assert {name: found[name] for name in expected} == expected
