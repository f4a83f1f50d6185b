"""Working memory: what it admits, how long it keeps it, and promotion."""

import pytest

from orgmem.errors import InvalidQueryError, NotFoundError

FACT = "The staging database must stay read-only until the migration ends"


def test_it_admits_from_the_thresholds_up_and_says_why_not(memory):
    assert memory.working.add("x" * 50, confidence=0.8).confidence == 0.8
    with pytest.raises(InvalidQueryError, match=r"confidence, 0\.79, is below 0\.8.*length, 49, is below 50"):
        memory.working.add("y" * 49 + "  ", confidence=0.79)
    for confidence in (float("nan"), 1.1, "high"):
        with pytest.raises(InvalidQueryError, match="from 0 to 1"):
            memory.working.add(FACT, confidence=confidence)
    with pytest.raises(InvalidQueryError, match="limit of 10,000"):
        memory.working.add("z" * 10_001)
    assert len(memory.working.list()) == 1


def test_each_group_shows_its_newest_fifty(memory):
    groups = ["../x", "'%", "a\0b", "a\0c", "\ud800", "\ud801", "发布"]
    for group in groups:
        memory.working.add(FACT, group=group)
    for n in range(53):
        memory.working.add(f"{FACT} {n}")
    assert [entry.text for entry in memory.working.list()] == [f"{FACT} {n}" for n in range(52, 2, -1)]
    assert (memory.working.clear(), memory.working.list()) == (53, [])
    assert [len(memory.working.list(group)) for group in groups] == [1] * len(groups)


def test_an_entry_lasts_a_day_unless_it_is_said_again(memory, clock):
    first, second = memory.working.add(FACT), memory.working.add(f"{FACT} today")
    clock.advance(hours=23)
    assert memory.working.add(FACT).id == first.id
    assert [entry.id for entry in memory.working.list()] == [first.id, second.id]
    clock.advance(hours=1)
    assert [entry.id for entry in memory.working.list()] == [first.id]
    with pytest.raises(NotFoundError, match="expired"):
        memory.working.promote(second.id)


def test_the_limits_are_the_users_settings(memory, clock, monkeypatch):
    for name, value in {"MIN_CONFIDENCE": "0.5", "MIN_LENGTH": "3", "MAX_ENTRIES": "2", "HOURS": "1"}.items():
        monkeypatch.setenv(f"ORGMEM_WORKING_{name}", value)
    for text in ("one", "two", "three"):
        memory.working.add(text, confidence=0.5)
    assert [entry.text for entry in memory.working.list()] == ["three", "two"]
    clock.advance(hours=1)
    assert memory.working.list() == []


def test_the_commands(project, memory):
    assert project.json("working", "list") == {"entries": []}
    assert "below 50" in project.run("working", "add", "Too short", code=2).stderr
    entry = project.json("working", "add", "-", "--confidence", "0.95", "--group", "发布", input=FACT)
    assert FACT in project.run("working", "list", "--group", "发布").stdout
    assert project.git("status", "--porcelain") == ""
    record = memory.get(project.json("working", "promote", entry["id"], "--type", "knowledge", "--tag", "db")["id"])
    assert (record.title, record.type, record.confidence) == (FACT, "semantic", 0.95)
    assert "db" in record.tags
    assert project.json("working", "clear", "--group", "发布") == {"cleared": []}
