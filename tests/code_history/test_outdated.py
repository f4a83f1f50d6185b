"""Lessons stay true to the code: dead names are marked, and a lesson follows what moves."""

import json

import pytest

CODE = """\
import json
from argparse import ArgumentParser

MAX_SIZE = 10


class SizeLimit:
    def loads(self, text):
        return int(text)


def check_size(size):
    if size > MAX_SIZE:
        raise ValueError("the upload is too large")


def upload(file):
    ArgumentParser().add_argument("--dry-run")
    return json.dumps(file)
"""


@pytest.fixture
def limits(code):
    code.save("x = 1\n", path="tools/old_tool.py")
    code.save(CODE, "Start", "limits.py")
    code.run("init")
    return code


def teach(project, text, id="kn"):
    project.run("add", "knowledge", text, "--id", id, "--type", "constraint", "--path", "limits.py")
    project.commit("Lesson")


def outdated(project):
    return [(gone["name"], gone["renamedTo"]) for gone in project.json("show", "kn").get("outdated", [])]


@pytest.mark.parametrize(
    ("lesson", "name"),
    [
        ("Call check_size before an upload", "check_size"),
        ("上传前先调用check_size()函数", "check_size"),
        ("Wrap it in a SizeLimit", "SizeLimit"),
        ("Keep limits.MAX_SIZE small", "MAX_SIZE"),
        ("Try --dry-run first", "--dry-run"),
        ("Never call `upload` twice", "upload"),
        ("Run tools/old_tool.py after a release", "tools/old_tool.py"),
    ],
)
def test_a_name_that_left_the_code_is_marked_with_its_commit(limits, lesson, name):
    teach(limits, lesson)
    assert outdated(limits) == []
    limits.git("rm", "-q", "tools/old_tool.py")
    commit = limits.save(f"# There was {name} here.\nVERSION = 2\n", "Start again", "limits.py")
    assert outdated(limits) == [(name, "")]
    for command in (
        ["check"],
        ["show", "kn"],
        ["advise", "--path", "limits.py"],
        ["query", lesson],
        ["context", lesson],
    ):
        assert f"was removed in {commit[:7]}" in " ".join(limits.run(*command).stdout.split()), command
    assert "[outdated]" in limits.run("list").stdout


@pytest.mark.parametrize(
    "lesson",
    [
        "Check the size of every upload",
        "Parse it with json.loads(), and never with ArgumentParser or requests.get()",
        "Use `git push --force-with-lease`, as GitHub's package.json does",
        "check_size() was removed, so leave it to the gateway",
    ],
)
def test_prose_outside_names_and_a_lesson_about_the_removal_are_not(limits, lesson):
    teach(limits, lesson)
    limits.save("VERSION = 2\n", "Start again", "limits.py")
    assert outdated(limits) == []


def test_a_name_that_moved_or_came_back_is_not(limits):
    teach(limits, "Call check_size() before an upload")
    limits.save("VERSION = 2\n", "Take it out", "limits.py")
    limits.save(CODE, "Bring it back", "sizes.py")
    assert outdated(limits) == []


def test_a_certain_rename_is_repaired_through_later_renames(limits):
    teach(limits, "Call check_size() before an upload, and see old_tool.py")
    limits.save(CODE.replace("check_size", "ensure_size"), "Rename", "limits.py")
    limits.git("mv", "tools/old_tool.py", "tools/new_tool.py")
    limits.save(CODE.replace("check_size", "ensure_within"), "Rename again", "limits.py")
    assert sorted(outdated(limits)) == [("check_size", "ensure_within"), ("old_tool.py", "new_tool.py")]
    limits.run("check", "--fix")
    assert limits.json("show", "kn")["concept"] == "Call ensure_within() before an upload, and see new_tool.py"
    assert limits.json("check")["problems"] == []


def test_another_function_in_the_same_place_is_no_rename(limits):
    teach(limits, "Call check_size() before an upload")
    start, end = CODE.index("def check_size"), CODE.index("def upload")
    limits.save(f"{CODE[:start]}def log_size(size):\n    print(size)\n\n\n{CODE[end:]}", "Replace", "limits.py")
    assert outdated(limits) == [("check_size", "")]


@pytest.mark.process
def test_a_lesson_and_its_guard_follow_their_function_and_others_stay(limits):
    teach(limits, "check_size() must accept zero")
    teach(limits, "An upload is sent as JSON", "kn-other")
    limits.run("update", "kn", "--guard", "if size and")
    function = CODE[CODE.index("def check_size") : CODE.index("def upload")]
    limits.save(CODE.replace(function, ""), path="limits.py")
    limits.save(function, "Move check_size", "sizes.py")
    assert [tip["id"] for tip in limits.json("advise", "--path", "sizes.py")["advice"]] == ["kn"]
    event = {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": {"file_path": "sizes.py"}}
    assert "must accept zero" in limits.run("hook", input=json.dumps(event), env={"ORGMEM_HOOK_SECONDS": "60"}).stdout
    limits.save(function.replace("if size >", "if size and size >"), path="sizes.py")
    assert [line["id"] for line in limits.json("advise", "--strict", code=1)["violations"]] == ["kn"]
