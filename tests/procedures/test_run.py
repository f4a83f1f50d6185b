"""`orgmem run`: checklists, commands, approval, resuming, and the evidence that a run leaves."""

import json
import os
import select
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from orgmem import OrgmemError, StoreError
from orgmem.cli.output.plans import command_text, visible
from orgmem.procedures.guide import Guide
from orgmem.procedures.running import run_procedure

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the commands are for sh, and the questions need a pty")

ID = "pr-deploy"
# Waits for the terminal on the first attempt, and passes on any later one.
WAIT_ONCE = "test -e waited || { touch waited; echo WAIT''ING; read line; }"


def logs(word, **fields):
    return {"action": f"Do {word}", "run": f"echo {word} >> log", **fields}


def write(project, *steps, **fields):
    procedure = {"id": ID, "name": "Deploy", "steps": steps, **fields}
    return project.write(f"procedural/ops/{ID}.yaml", json.dumps({"procedure": procedure}).encode())


def log(project):
    file = project.root / "log"
    return file.read_text().split() if file.exists() else []


def verdicts(memory):
    return [entry["support"] for entry in memory.find(ID).data["pendingEvidence"]]


def user_files():
    return list(Path(os.environ["ORGMEM_DATA_DIR"]).rglob("*"))


class Answers(Guide):
    def __init__(self, *answers):
        self.answers = list(answers)

    def ask(self, task):
        return self.answers.pop(0)


class Session:
    """The real command on a terminal."""

    def __init__(self, process, terminal):
        self.process, self.terminal, self.screen, self.read_to = process, terminal, b"", 0

    def read(self):
        assert select.select([self.terminal], [], [], 60)[0], self.screen
        try:
            data = os.read(self.terminal, 65536)
        except OSError:  # how Linux says that the other end is closed
            return b""
        self.screen += data
        return data

    def expect(self, text):
        while (at := self.screen.find(text.encode(), self.read_to)) < 0:
            assert self.read(), self.screen
        self.read_to = at + len(text.encode())

    def answer(self, question, keys):
        self.expect(question)
        os.write(self.terminal, keys.encode())

    def ends(self, code):
        while self.read():
            pass
        assert self.process.wait(60) == code, self.screen
        assert b"Traceback" not in self.screen
        return self.screen.decode()


@contextmanager
def on_terminal(project, *arguments):
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "orgmem", "run", ID, *arguments]
    process = subprocess.Popen(
        command,
        cwd=project.root,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        start_new_session=True,
        # A test run started in the background ignores Ctrl-C, and would pass that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(theirs)
    try:
        yield Session(process, ours)
    finally:
        if process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        os.close(ours)


@pytest.mark.process
def test_commands_run_in_the_project_and_the_run_is_evidence(project, memory):
    file = write(project, logs("one", check="echo checked >> log"), {"action": "Say", "run": "echo said $ORGMEM_RUN"})
    before = file.read_bytes()
    done = project.run("run", "pr-dep", "--allow-commands", cwd=project.store)
    assert f"said {ID}" in done.stdout
    done = project.run("run", ID, "--allow-commands", "--json")
    report = json.loads(done.stdout)
    assert f"said {ID}" in done.stderr
    assert (report["outcome"], report["approved"]) == ("succeeded", False)
    assert [step["result"] for step in report["steps"]] == ["done", "done"]
    assert "by: orgmem run" in (project.root / report["signal"]).read_text()
    assert log(project) == ["one", "checked"] * 2
    assert verdicts(memory) == ["positive"] * 2
    assert file.read_bytes() == before


def test_unattended_commands_wait_for_approval_which_yes_does_not_give(project, memory):
    write(project, logs("one"))
    project.commit()
    report = project.json("run", ID, "--yes", input="y\n", code=1)
    assert report["outcome"] == "unapproved"
    assert f"orgmem run {ID} --approve" in report["message"]
    project.run("run", ID, "--approve", "--dry-run", code=2)
    assert "echo one >> log" in project.run("run", ID, "--approve").stdout
    assert (log(project), verdicts(memory), project.git("status", "--porcelain")) == ([], [], "")
    project.run("run", ID)
    assert log(project) == ["one"]


def test_a_dry_run_shows_everything_and_writes_nothing(project):
    write(project, logs("one", check="test -s log"), "Tell the team", prerequisites=["A backup"], rollback=logs("undo"))
    project.commit()
    shown = project.run("run", ID, "--dry-run", "--allow-commands").stdout
    for text in ("A backup", "echo one >> log", "test -s log", "Tell the team", "echo undo >> log", "not approved"):
        assert text in shown
    assert (project.git("status", "--porcelain"), user_files()) == ("", [])


@pytest.mark.parametrize(
    ("change", "holds"),
    [
        ({"confidence": 0.3, "tags": ["ops"], "evidence": [{"episode": "ep-1"}]}, True),
        ({"steps": ["Back up", logs("b"), logs("a")]}, False),
        ({"steps": [logs("a"), logs("b")]}, False),
        ({"steps.1.run": "echo a >>  log"}, False),
        ({"steps.2.check": "true"}, False),
        ({"rollback.run": "echo other"}, False),
    ],
)
def test_an_approval_covers_exact_content(project, memory, change, holds):
    memory.add({"procedure": {"id": ID, "name": "Deploy", "steps": ["Back up", logs("a"), logs("b")]}})
    memory.update(ID, {"rollback": logs("undo")})
    memory.approve(ID)
    memory.update(ID, change)
    assert memory.run(ID, guide=Answers("done")).outcome == ("succeeded" if holds else "unapproved")
    assert log(project) == (["a", "b"] if holds else [])


def test_a_terminal_shows_hidden_text_and_runs_only_what_it_showed(project, memory):
    write(project, {"action": "Greet", "run": "echo shown >> log #\x1b[2K\r\u202e\u200b"})
    with on_terminal(project, "--yes") as session:
        session.answer("[y/N]", "\n")
        assert "#<U+001B>[2K<U+000D><U+202E><U+200B>" in session.ends(1)
    assert log(project) == []
    with on_terminal(project) as session:
        session.expect("echo shown")
        write(project, logs("swapped"))
        session.answer("[y/N]", "y\n")
        session.ends(0)
    assert memory.run(ID).outcome == "unapproved"
    assert log(project) == ["shown"]


def test_padding_and_blank_characters_cannot_hide_a_command():
    assert visible("部署 ls\u00a0\u3164" + " " * 500 + "; x") == "部署 ls<U+00A0><U+3164><500 spaces>; x"
    assert command_text("x" + "\n" * 100 + "Step 2: ls") == "  $ x\n  | <99 blank lines>\n  | Step 2: ls"


def test_a_checklist_is_ticked_left_and_resumed(project, memory):
    write(project, "First", "Second", "Third", prerequisites=["A backup"])
    with on_terminal(project) as session:
        session.answer("Does it hold?", "y\n")
        session.answer("[d]one", "what\n")
        session.answer("[d]one", "d\n")
        session.answer("[d]one", "q\n")
        assert "paused at step 2" in session.ends(1)
    assert verdicts(memory) == []
    with on_terminal(project) as session:
        session.answer("[d]one", "skip\n")
        session.answer("[d]one", "\x04")
        screen = session.ends(1)
    assert "First" not in screen
    assert "paused at step 3" in screen
    with on_terminal(project) as session:
        session.answer("[d]one", "f\n")
        assert "failed at step 3" in session.ends(1)
    assert verdicts(memory) == ["negative"]


def test_with_nobody_to_ask_a_manual_step_pauses_until_yes(project, memory):
    write(project, logs("one"), "Look at the graphs", logs("three"))
    assert "step 2, which needs a person" in project.run("run", ID, "--allow-commands", code=1).stderr
    assert (log(project), verdicts(memory)) == (["one"], [])
    project.run("run", ID, "--allow-commands", "--restart", code=1)
    project.run("run", ID, "--allow-commands", "--yes")
    assert (log(project), verdicts(memory)) == (["one", "one", "three"], ["positive"])


def test_a_failed_check_rolls_back_and_disputes(project, memory):
    write(project, logs("one", check="exit 7"), logs("two"), rollback=logs("undo"))
    report = project.json("run", ID, "--allow-commands", code=1)
    assert "step 1: its check exited with 7" in report["message"]
    assert (report["rollback"]["result"], log(project), verdicts(memory)) == ("done", ["one", "undo"], ["negative"])
    write(project, {"action": "Break", "run": "false"}, rollback="Restore the snapshot")
    shown = project.run("run", ID, "--allow-commands", code=1).stderr
    for text in ("disputed", "Restore the snapshot", "by hand"):
        assert text in shown


def test_a_rollback_that_fails_says_so(project, memory):
    write(project, {"action": "Break", "run": "false"}, rollback=logs("undo", check="false"))
    report = memory.run(ID, allow_commands=True)
    assert (report.outcome, report.rollback) == ("failed", "failed")


def test_a_step_with_only_a_check_is_asked_if_anyone_is_there(project, memory):
    write(project, {"action": "Turn it on", "check": "test -e on"})
    assert memory.run(ID, guide=Answers("stop"), allow_commands=True).outcome == "paused"
    assert memory.run(ID, guide=Answers("done"), allow_commands=True).outcome == "failed"
    (project.root / "on").touch()
    assert memory.run(ID, allow_commands=True).outcome == "succeeded"


@pytest.mark.parametrize(("ending", "code"), [(signal.SIGINT, 130), (9, -9)])
def test_an_interrupted_run_resumes_and_never_runs_twice_at_once(project, memory, ending, code):
    write(project, logs("one"), logs("two", check=WAIT_ONCE), logs("three"), rollback=logs("undo"))
    memory.approve(ID)
    with on_terminal(project) as session:
        session.expect("WAITING")
        assert "running already" in memory.run(ID, restart=True).message
        memory.add_words("episode", "The store is not locked while a command runs")
        os.killpg(session.process.pid, ending)
        session.ends(code)
    assert verdicts(memory) == []
    assert memory.run(ID, dry_run=True).results == ("done",)
    assert memory.run(ID).outcome == "succeeded"
    assert (log(project), verdicts(memory)) == (["one", "two", "three"], ["positive"])


def test_an_interrupted_rollback_is_what_resumes(project, memory):
    write(project, logs("one", check="false"), rollback={"run": f"{WAIT_ONCE}; echo undo >> log"})
    with on_terminal(project, "--allow-commands") as session:
        session.expect("WAITING")
        os.killpg(session.process.pid, signal.SIGKILL)
        session.ends(-9)
    assert memory.run(ID, allow_commands=True).rollback == "done"
    assert (log(project), verdicts(memory)) == (["one", "undo"], ["negative"])


def test_progress_belongs_to_one_content_and_one_work_tree(project, memory, notices, tmp_path):
    write(project, logs("one"), "Look")
    project.commit()
    memory.approve(ID)
    memory.run(ID)
    project.git("worktree", "add", "-q", str(tmp_path / "other"))
    project.run("run", ID, "--yes", cwd=tmp_path / "other")
    assert (tmp_path / "other" / "log").read_text() == "one\n"
    write(project, logs("new"), "Look")
    memory.run(ID, allow_commands=True)
    assert log(project) == ["one", "new"]
    assert any("starts over" in notice for notice in notices)


def test_damaged_progress_is_not_silently_run_again(project, memory):
    write(project, logs("one"), "Look")
    memory.run(ID, allow_commands=True)
    next(file for file in user_files() if file.suffix == ".json").write_text("{")
    with pytest.raises(StoreError, match="--restart"):
        memory.run(ID, allow_commands=True)
    assert memory.run(ID, guide=Answers("done"), allow_commands=True, restart=True).outcome == "succeeded"


def test_event_text_stays_text(project, memory):
    write(project, {"action": "Keep it", "run": 'printf %s "$ORGMEM_EVENT_TEXT" > log'})
    text = '"; touch made; $(touch made) 失败'
    memory.run(ID, allow_commands=True, env={"ORGMEM_EVENT_TEXT": text + "\0"})
    assert (project.root / "log").read_text(encoding="utf-8") == text
    assert not (project.root / "made").exists()


def test_runs_that_show_nothing_are_no_evidence(project, memory):
    write(project, "First", "Second", prerequisites=["A backup"], rollback=logs("undo"))
    memory.approve(ID)
    assert memory.run(ID, guide=Answers("failed")).outcome == "paused"
    assert memory.run(ID, guide=Answers("done", "skipped", "skipped")).outcome == "skipped"
    assert run_procedure(memory._services, ID, guide=Answers("done", "done", "done"), record=False).ok
    write(project, {"action": "Cannot start", "run": "echo \0"}, rollback=logs("undo"))
    assert "could not be started" in memory.run(ID, allow_commands=True).message
    assert (log(project), verdicts(memory)) == ([], [])


def test_what_cannot_be_run_is_refused(project, memory):
    write(project, logs("one"), status="superseded", supersededBy="pr-new")
    assert "pr-new" in project.run("run", ID, "--allow-commands", code=1).stderr
    write(project, logs("one"), status="archived")
    assert memory.run(ID, allow_commands=True).outcome == "refused"
    with pytest.raises(OrgmemError, match="archived"):
        memory.approve(ID)
    write(project)
    assert "no steps" in memory.run(ID).message
    with pytest.raises(OrgmemError, match="not a procedure"):
        memory.run(memory.add_words("episode", "It broke"))
    assert (log(project), verdicts(memory)) == ([], [])
