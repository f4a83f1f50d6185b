"""What an agent reads is the cause and the fix, in lines that need no unescaping."""

import random

from markdown_it import MarkdownIt

from orgmem import ProjectEvent
from orgmem.agents.hooks.files import about_file
from orgmem.agents.packing import Line

LOG = """============================= FAILURES =============================
___________________________ test_cents ____________________________
E       assert 1998 == 1999
===================== short test summary info ======================
FAILED test_prices.py::test_cents - assert 1998 == 1999
======================== 1 failed in 0.01s =========================
"""


def test_context_gives_a_failures_cause_and_fix_and_not_its_log(project, memory, tmp_path):
    (tmp_path / "log").write_text(LOG)
    id = memory.event(ProjectEvent("failure", log=tmp_path / "log", job="test")).episode
    (project.root / "prices.py").write_text("round\n")
    project.git("add", "prices.py")
    project.git("commit", "-qm", "Round the cents")
    memory.event(ProjectEvent("success", job="test"))
    memory.update(id, {"learning": {"rootCause": "`int()` in __init__.py cuts 19.99 * 100", "prevention": "Round"}})
    cause, prevention, fix = memory.context("test_cents summary info").text.splitlines()[3:]
    assert (cause, prevention) == ("  - Cause: `int()` in `__init__.py` cuts 19.99 * 100", "  - Prevention: Round")
    assert fix.startswith("  - Fix: Round the cents (commit ")


def test_reading_a_file_brings_the_two_most_specific_lessons(memory):
    for n, glob in enumerate(["**", "src/**", "src/a/**", "src/a/b.py"]):
        memory.add({"type": "semantic", "id": f"kn-{n}", "concept": f"Lesson {n}", "paths": [glob]})
    found = memory._cache.read(lambda catalog: about_file(catalog, memory.root, "src/a/b.py", (), ()))
    assert [one.record["id"] for one in found] == ["kn-3", "kn-2"]


def test_no_stored_text_takes_effect_as_markdown():
    pieces = [*"`*_[]()<>!#\\~&:-+1. a中", "``", " ", " ", "<b>", "](x)", "&lt;", "http://a.example", "~~~", "[a]: b"]
    chance, parser = random.Random(0), MarkdownIt().enable("strikethrough")
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randrange(1, 9))).strip() or "a"
        tokens = parser.parse(Line("- ", text, " (`id`)").render(200))
        assert [token.type for token in tokens][2:-2] == ["paragraph_open", "inline", "paragraph_close"], text
        assert {child.type for child in tokens[3].children} <= {"text", "code_inline"}, text
