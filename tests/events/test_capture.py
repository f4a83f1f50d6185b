"""`orgmem capture` and `orgmem event` as a CI job sees them."""

import os
import signal
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

pytestmark = pytest.mark.process

FAILS = "import sys; print('building'); sys.stderr.write('error: linker failed on libfoo\\n'); sys.exit(3)"


def capture(project, script, *options, **settings):
    return project.run("capture", *options, "--", sys.executable, "-c", script, **settings)


def start(project, code):
    command = [sys.executable, "-m", "orgmem", "capture", "--", sys.executable, "-u", "-c", code]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=project.root, stdin=pipe, stdout=pipe, stderr=pipe)


def test_a_green_command_is_untouched_byte_for_byte_and_records_nothing(project):
    process = start(project, "import os; os.write(1, os.read(0, 99) + bytes(range(256))); os.write(2, b'\\rdone')")
    assert process.communicate(b"in") == (b"in" + bytes(range(256)), b"\rdone")
    assert (process.returncode, project.git("status", "--porcelain")) == (0, "")


def test_output_arrives_while_the_command_runs(project):
    process = start(project, "print('first', end=''); input()")
    assert process.stdout.read(5) == b"first"
    process.communicate(b"\n")


def test_a_repeat_prints_what_is_known_in_the_log_and_the_step_summary(project, memory, tmp_path):
    first = capture(project, FAILS, code=3)
    assert first.stdout == "building\n"
    assert first.stderr.startswith("error: linker failed on libfoo\norgmem: 1 new")
    (id,) = memory.ids()
    cause = "libfoo moved <img src=x> [see](http://x)\n::add-mask::a ##[error]b"
    memory.update(id, {"learning.rootCause": cause})
    runbook = memory.add_words("procedure", "Rebuild libfoo", {"related": [id]})
    again = capture(project, FAILS, code=3, env={"GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md")})
    summary = (tmp_path / "summary.md").read_text()
    for expected in ("seen 2 times", "came back after its lesson", "libfoo moved", f"orgmem run {runbook}"):
        assert expected in again.stderr
        assert expected in summary
    page = MarkdownIt().render(summary)
    assert ("<img" in page, "<a " in page) == (False, False)
    assert id in project.run("stats").stdout.partition("Came back")[2]


def test_stored_text_cannot_issue_workflow_commands(project, memory):
    text = "x\n::set-output name=a::b\n  ::stop-commands::z\r::error::c\nmid ##[error]d"
    id = memory.add_words("knowledge", "::warning::title\n" + text)
    for arguments in (["show", id], ["query", "title"], ["list"], ["show", id, "--json"]):
        output = project.run(*arguments).stdout
        assert "##[" not in output
        assert not any(line.strip().startswith("::") for line in output.splitlines())
    assert "##[error]d" in project.json("show", id)["definition"]


def test_json_is_alone_on_stdout(project):
    report = project.json("event", "failure", "--log", "-", input="error: linker failed on libfoo\n")
    assert {"episode", "fingerprint", "seen", "excerpt", "failedTests", "advice"} <= report.keys()
    captured = capture(project, FAILS, "--json", code=3)
    assert captured.stdout.startswith(f'{{"event": "failure", "outcome": "failure", "episode": "{report["episode"]}"')
    assert "building" in captured.stderr


def test_the_exit_code_stands_whatever_is_wrong_with_the_memory(folder):
    assert "orgmem init" in capture(folder, FAILS, code=3).stderr
    folder.write("episodes", "a file where a folder should be")
    assert "Cannot write" in capture(folder, FAILS, code=3, env={"CI": "true"}).stderr
    capture(folder, "pass", code=0, env={"ORGMEM_ROOT": "nowhere"})
    assert "Cannot run no-such-program" in folder.run("capture", "--", "no-such-program", code=127).stderr


def test_a_server_left_running_does_not_hold_the_job(project):
    server = "import sys; sys.stdin.read()"
    process = start(project, f"import subprocess, sys; subprocess.Popen([sys.executable, '-c', {server!r}])")
    assert process.wait(timeout=60) == 0
    process.communicate()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no signals to pass on")
def test_a_cancelled_job_stops_its_command_and_records_nothing(project):
    process = start(project, "import time; print('up'); time.sleep(60)")
    process.stdout.readline()
    process.terminate()
    process.communicate()
    assert (process.returncode, project.git("status", "--porcelain")) == (-signal.SIGTERM, "")


def test_a_failed_check_before_a_deployment_fails_the_event(project, memory):
    steps = [{"action": "Check", "run": "git rev-parse --verify mended"}]
    id = memory.add(
        {"type": "procedure", "name": "Pre-deployment check", "trigger": {"type": "automatic"}, "steps": steps}
    )
    project.write("../instinct-config.yaml", "procedures: [{name: pre_deployment_check, trigger: before_deployment}]")
    event = ("event", "before_deployment", "--allow-commands")
    shown = project.run(*event, code=1).stdout
    assert shown.count(id) == 1
    assert "No trigger" not in shown
    assert "it is disputed" in " ".join(project.run(*event, code=1).stdout.split())
    retry = project.json(*event, code=1)
    assert (retry["failedChecks"], retry["proposed"], retry["runs"]) == ([id], [id], [])
    project.git("tag", "mended", project.commit())
    project.run("run", id, "--allow-commands", "--restart")
    assert project.json(*event)["failedChecks"] == []
