"""Input at a limit is taken and input past it is not. Limits that the manual states are read from its page."""

import json
import re
from pathlib import Path

import pytest

from orgmem import OrgmemError, ProjectEvent

DOCS = Path(__file__).parents[2] / "docs"
LIMITS = dict(re.findall(r"(?m)^\| (.+?) \| (.+?) \| .+ \|$", (DOCS / "limits.md").read_text(encoding="utf-8")))


def figures(row):
    """The numbers that the page gives in this row, with megabytes as bytes."""
    found = re.findall(r"(\d+(?:,\d{3})*)( MB)?", LIMITS[row])
    return [int(number.replace(",", "")) * (1_000_000 if megabytes else 1) for number, megabytes in found]


def limit(row):
    return figures(row)[0]


def text(length):
    return ("some words " * (length // 11 + 1))[: length - 1] + "."


def nested(levels):
    return json.loads("[" * levels + "1" + "]" * levels)


def knowledge(memory, **fields):
    return memory.add({"type": "semantic", "concept": "A lesson", **fields})


def checkpoint(memory, label=None, state=None):
    memory.sessions.append("talk", "Hello")
    memory.sessions.checkpoint("talk", label, state=state)


# What is limited, the largest size that is taken, and a call with input of a given size.
# A record's wrapper and its fields take two levels, and the quotes of a JSON string take two bytes.
REFUSED = [
    (
        "Nesting in a record",
        limit("Nesting in a record"),
        lambda memory, size: knowledge(memory, extra=nested(size - 2)),
    ),
    ("The length of an id", 150, lambda memory, size: knowledge(memory, id="k" * size)),
    ("The year of a date", 2999, lambda memory, size: knowledge(memory, lastValidated=f"{size}-06-01")),
    ("The length of a query", 100_000, lambda memory, size: memory.query(text(size))),
    ("The text of an inbox item", 200_000, lambda memory, size: memory.inbox.add(text(size))),
    ("The text of a working entry", 10_000, lambda memory, size: memory.working.add(text(size))),
    ("The name of a working group", 200, lambda memory, size: memory.working.add(text(100), group="g" * size)),
    ("A turn of a session", 1_000_000, lambda memory, size: memory.sessions.append("talk", text(size))),
    ("The state of a session", 1_000_000, lambda memory, size: checkpoint(memory, state=text(size - 2))),
    ("The state of a session", 100, lambda memory, size: checkpoint(memory, state=nested(size))),
    ("The name of a session or checkpoint", 200, lambda memory, size: memory.sessions.append("s" * size, "Hello")),
    ("The name of a session or checkpoint", 200, lambda memory, size: checkpoint(memory, label="c" * size)),
    ("The role of a turn", 40, lambda memory, size: memory.sessions.append("talk", "Hello", role="r" * size)),
    ("A key or its namespace", 500, lambda memory, size: memory.kv.set("k" * size, 1)),
    ("A key or its namespace", 500, lambda memory, size: memory.kv.set("key", 1, namespace="n" * size)),
    ("A count or a budget", 1_000_000_000, lambda memory, size: memory.context("deploys", budget=size)),
    ("A key's value", 5_000_000, lambda memory, size: memory.kv.set("key", text(size - 2))),
    ("A key's value", 50, lambda memory, size: memory.kv.set("key", nested(size))),
    (
        "The time to live of a key or a LangGraph item",
        100,
        lambda memory, size: memory.kv.set("key", 1, ttl=f"{size * 365}d"),
    ),
]


@pytest.mark.parametrize(("what", "size", "call"), REFUSED, ids=[case[0] for case in REFUSED])
def test_input_past_a_limit_is_refused(what, size, call, project, memory):
    call(memory, size)
    before = project.files()
    with pytest.raises(OrgmemError):
        call(memory, size + 1)
    assert project.files() == before


def test_the_earliest_year(memory):
    year = 1900
    knowledge(memory, lastValidated=f"{year}-06-01")
    with pytest.raises(OrgmemError, match=str(year)):
        knowledge(memory, lastValidated=f"{year - 1}-06-01")


def test_a_record_too_large_is_refused_or_left_out(project, memory, notices):
    size, opening = limit("The size of a record's file"), "knowledge:\n  concept: A lesson\n# "
    for id, extra in ("kn-fits", 0), ("kn-large", 1):
        project.write(f"semantic/best-practices/{id}.yaml", opening + text(size - len(opening) + extra))
    assert [record.id for record in memory.query().memories] == ["kn-fits"]
    assert "kn-large.yaml" in "".join(notices)
    with pytest.raises(OrgmemError, match="MB"):
        knowledge(memory, body=text(size))


def test_headings_are_found_only_near_the_top(project, memory):
    def imported(row):
        (project.root / "sheet.csv").write_text("a,b\n" * (row - 1) + f"Title,Date\nOutage {row},2026-01-05\n")
        return memory.import_files([project.root / "sheet.csv"])

    rows = limit("Rows searched for a spreadsheet's headings")
    assert imported(rows).added == 1
    assert len(imported(rows + 1).skipped) == 1


def test_a_markdown_file_too_large_is_skipped(project, memory):
    size = limit("A Markdown file, and the record made from it")
    (project.root / "large.md").write_text("# Large\n\n" + text(size))
    assert "MB" in memory.import_files([project.root / "large.md"]).skipped[0].reason


@pytest.mark.parametrize(
    ("row", "kind", "page", "taken"),
    [
        ("A field taken from a page", "knowledge", "# Notes\n\n{}\n", lambda record: record.definition),
        (
            "A step taken from a runbook",
            "procedure",
            "# Failover\n\n1. {}\n2. Move the traffic\n",
            lambda record: record.steps[0].action,
        ),
    ],
)
def test_long_parts_of_a_page_are_shortened(row, kind, page, taken, project, memory):
    def imported(length):
        (project.root / "page.md").write_text(page.format(text(length)))
        memory.import_files([project.root / "page.md"], kind=kind)
        return memory.get(memory.ids()[0])

    size = limit(row)
    assert taken(imported(size)) == text(size)
    record = imported(size + 1)
    assert len(taken(record).partition("…")[0]) < size
    assert text(size + 1) in record.body


def test_later_terms_of_a_query_are_ignored(memory):
    def counts(place):
        """Whether a word in this place decides between two records that differ only in it."""
        results = (memory.query(" ".join([*words[: place - 1], last]), mode="keyword") for last in ("zebra", "tiger"))
        return len({result.memories[0].id for result in results}) == 2

    terms = limit("Distinct terms in a query")
    words = [str(1000 + number) for number in range(terms)]
    for animal in "zebra", "tiger":
        knowledge(memory, concept=animal, definition=" ".join(words))
    assert counts(terms)
    assert not counts(terms + 1)


def test_a_long_question_is_not_remembered(memory):
    size = limit("The length of a remembered question")
    memory.query(text(size))
    memory.query(text(size + 1))
    assert [question.text for question in memory.queries.list()] == [text(size)]


def failure(memory, **fields):
    return memory.get(memory.event(ProjectEvent("failure", **fields)).episode)


def test_an_excerpt_is_cut(project, memory):
    lines, width = figures("The excerpt of a log")
    errors = (f"error: step {number} {text(width * 2)}\n" for number in range(lines * 2))
    (project.root / "build.log").write_text("".join(errors))
    excerpt = project.json("event", "failure", "--log", "build.log")["excerpt"].splitlines()
    assert (len(excerpt), max(map(len, excerpt))) == (lines, width)


def test_every_failed_test_counts_though_only_the_first_are_listed(project, memory):
    def failing(count):
        cases = (f'<testcase classname="t" name="test_{n:03}"><failure message="no"/></testcase>' for n in range(count))
        (project.root / "report.xml").write_text(f"<testsuite>{''.join(cases)}</testsuite>")
        return memory.get(project.json("event", "failure", "--junit", "report.xml")["episode"])

    size = limit("Failed tests listed in an episode")
    at, past = failing(size), failing(size + 1)
    assert len(at.failed_tests) == size
    assert past.failed_tests == at.failed_tests
    assert past.fingerprint != at.fingerprint


def test_too_many_changed_paths_are_not_listed(memory):
    size = limit("Changed paths listed in an episode")
    paths = [f"src/{number}.py" for number in range(size + 1)]
    assert len(failure(memory, description="One build", paths=paths[:size]).paths) == size
    assert failure(memory, description="Another build", paths=paths).paths == []


def test_an_events_title_is_cut(memory):
    size = limit("An event's title")
    assert failure(memory, description=text(size)).event.description == text(size)
    assert len(failure(memory, description="A" + text(size)).event.description) <= size


def test_a_payload_too_large_is_not_read(project):
    def raised(size):
        (project.root / "event.json").write_text('{"description": "From the payload"}'.ljust(size))
        return project.run("event", "failure", "--payload", "event.json", "--json")

    size = limit("An event's payload file")
    assert "From the payload" in raised(size).stdout
    past = raised(size + 1)
    assert "From the payload" not in past.stdout
    assert "event.json" in past.stderr


def test_a_long_guard_is_skipped(project, memory):
    size = limit("The length of a guard's pattern")
    for id, length in ("kn-fits", size), ("kn-long", size + 1):
        record = {"concept": "No eval", "guard": {"pattern": "eval|".ljust(length, "x")}}
        project.write(f"semantic/best-practices/{id}.yaml", json.dumps({"knowledge": record}))
    (project.root / "app.py").write_text("eval(text)\n")
    advice = memory.advise(diff=memory.diff())
    assert [violation.id for violation in advice.violations] == ["kn-fits"]
    assert list(advice.skipped_guards) == ["kn-long"]


def test_a_file_too_large_to_read_fails_the_gate(project, memory):
    size = limit("A text file that git does not compare, such as an untracked one")
    knowledge(memory, guard={"pattern": "eval"})
    for name, length in ("fits.py", size), ("large.py", size + 1):
        (project.root / name).write_bytes(b"eval(text)\n".ljust(length))
    advice = project.json("advise")
    assert [violation["path"] for violation in advice["violations"]] == ["fits.py"]
    assert {gap["what"] for gap in advice["unchecked"]} == {"large.py"}
    (project.root / "fits.py").unlink()
    assert "large.py" in project.run("advise", "--strict", code=1).stderr
