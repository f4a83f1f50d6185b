"""A step of several lines fails at its first failing line."""

import os

import pytest

from orgmem.procedures.script import windows_command

posix_only = pytest.mark.skipif(os.name == "nt", reason="These are scripts for sh")


def run(memory, script):
    steps = [{"action": "First", "run": script}, {"action": "Second", "run": "touch second"}]
    return memory.run(memory.add({"type": "procedure", "name": "Move", "steps": steps}), allow_commands=True)


@posix_only
@pytest.mark.parametrize(
    "failing",
    [
        "cp absent copy",
        "cd absent && touch copy",
        "cat absent | gzip > copy.gz",
        "cat absent |\n  gzip > copy.gz",
        "! true",
        "false; true",
        "for name in a b; do\n  cp $name copy\n  true\ndone",
        "cat > note <<END\nit's text\nEND\nfalse && true",
    ],
)
def test_nothing_runs_after_a_failing_line(memory, project, failing):
    assert run(memory, f"true\n{failing}\ntouch later\n").outcome == "failed"
    assert not (project.root / "later").exists()
    assert not (project.root / "second").exists()


@posix_only
@pytest.mark.parametrize(
    ("script", "written"),
    [
        ("cat > out <<END\none\n\ntwo\nEND\ntrue", "one\n\ntwo\n"),
        ("echo one \\\n  two > out\ntrue", "one two\n"),
        ("echo 'one\ntwo' > out\ntrue", "one\ntwo\n"),
        ("# it's a comment\n\nword=one\nfalse ||\n  echo $word > out", "one\n"),
        ("if false\nthen\n  true\nelse\n  echo one > out\nfi\ntrue", "one\n"),
        ("say()\n{\n  echo $1\n}\ncase a in\n  a) say one > out ;;\nesac\ntrue", "one\n"),
        ("set +e\n(exit 3)\necho $? > out", "3\n"),
    ],
)
def test_a_script_keeps_its_meaning(memory, project, script, written):
    assert run(memory, script).outcome == "succeeded"
    assert (project.root / "out").read_text() == written


def test_on_windows_each_line_depends_on_the_one_before():
    script = "rem Back it up\r\nif exist a copy a ^\r\nb\r\n\r\n:: Then remove it\r\ndel a\r\n"
    assert windows_command(script) == "(if exist a copy a b) && (del a)"
