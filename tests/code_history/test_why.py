"""`orgmem why`, on real histories."""

import pytest
from project import Project

from orgmem import Memory

START = """\
def fetch(url, session):
    reply = session.get(url, timeout=5)
    return reply.json()
"""
FIXED = START.replace("timeout=5", "timeout=31, label='slow gateway'")
REASON = "The gateway takes up to 30 seconds."


@pytest.fixture
def client(code):
    code.start = code.save(START, "Add the client")
    code.save("def test_slow_gateway():\n    pass\n", path="tests/test_cart.py")
    code.fix = code.save(FIXED, f"Fix timeouts\n\n{REASON}")
    return code


def why(project, place):
    return [commit["commit"] for commit in project.json("why", place)["commits"]]


def test_it_gives_the_commit_its_reason_and_its_tests_and_needs_no_store(client):
    shown = client.run("why", "cart.py:2").stdout
    assert all(text in shown for text in (client.fix[:7], REASON, "test_slow_gateway"))
    assert why(client, "cart.py:3") == [client.start]
    assert client.git("status", "--porcelain", "--ignored") == ""


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (FIXED.replace("'", '"'), 2),
        (FIXED.replace("    ", "\t"), 2),
        (FIXED.replace("get(url, ", "get(\n        url,\n        ").replace("')", "',\n    )"), 4),
        (FIXED.replace("reply", "response"), 2),
        (FIXED.replace("')", "')  # noqa: S113"), 2),
    ],
    ids=["quotes", "indentation", "wrapping", "a renamed variable", "a comment"],
)
def test_a_commit_that_changed_no_meaning_is_passed_over(client, text, line):
    client.save(text, "Tidy")
    assert why(client, f"cart.py:{line}")[0] == client.fix


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("    return count == 0;\n", "    return count == 0\n        && errors.isEmpty();\n"),
        ("    if (size > 0 && isXml(first)) {\n", "    if (size > 0) {\n        found = size > 0 && isXml(first);\n"),
        ("    a = el.name();\n    b = el.name();\n", "    a = el.lowerName();\n    b = el.lowerName();\n"),
    ],
    ids=["extended", "cut short", "another method"],
)
def test_a_commit_that_changed_the_statement_is_not(code, before, after):
    code.save(before, "Start", "Cart.java")
    changed = code.save(after, "Look closer", "Cart.java")
    assert why(code, "Cart.java:1")[0] == changed


def test_lines_are_followed_through_a_renamed_file_and_a_move(client):
    client.git("mv", "cart.py", "client.py")
    client.commit("Rename")
    client.save("VERSION = 1\n", path="client.py")
    client.save("".join(f"SETTING_{number} = {number}\n" for number in range(20)) + FIXED, "Move", "network.py")
    assert why(client, "network.py:22")[0] == client.fix


def test_earlier_fixes_and_records_follow_the_commit(client):
    later = client.save(FIXED.replace("31", "45"), "Fix timeouts again")
    with Memory.open(client.root, create=True) as memory:
        rule = memory.add_words("knowledge", "Always give a timeout", {"paths": ["cart.py"]})
        found = memory.why("cart.py:2")
    assert [commit.commit for commit in found.commits] == [later, client.fix]
    assert [hit.id for hit in found.records] == [rule]


def test_a_whole_file_gives_its_fixes(client):
    assert why(client, "cart.py") == [client.fix]


def test_uncommitted_edits_shift_the_lines(client):
    client.save("import json\n\n\n" + FIXED)
    assert why(client, "cart.py:5")[0] == client.fix
    done = client.run("why", "cart.py:1")
    assert "uncommitted" in done.stderr
    assert client.fix[:7] not in done.stdout


def test_ignored_revisions_are_passed_over(client):
    sweep = client.save(FIXED.replace("session.get", "session.request_get"), "Sweep")
    assert why(client, "cart.py:2")[0] == sweep
    client.save(f"# A sweep\n{sweep}\n", "Ignore it", ".git-blame-ignore-revs")
    assert why(client, "cart.py:2")[0] == client.fix


def test_a_shallow_clone_says_that_the_story_is_cut_short(client, tmp_path):
    client.save("x = 1\n", "Later", "other.py")
    client.git("clone", "-q", "--depth", "1", client.root.as_uri(), str(tmp_path / "shallow"))
    assert "git fetch --unshallow" in Project(tmp_path / "shallow").run("why", "cart.py:2").stderr


@pytest.mark.parametrize(
    ("place", "cause"),
    [("gone.py:1", "no file gone.py"), ("cart.py:9", "no line 9"), ("cart.py:3-2", "first"), ("tests", "a folder")],
)
def test_a_wrong_place_gets_a_clear_error(client, place, cause):
    done = client.run("why", place, code=None)
    assert done.returncode
    assert cause in done.stderr
