"""A failure's cause comes from its fix's message, and the link to the fix survives rewriting."""

import json
import re
import subprocess
import sys

import pytest
from project import Project

from orgmem import Memory

BUGGY = "def check_size(size, high=None):\n    if high and size > high:\n        raise ValueError('too large')\n"
FIXED = BUGGY.replace("if high and", "if high is not None and")
TEST = """\
import unittest
from limits import check_size
class Limits(unittest.TestCase):
    def test_zero(self):
        self.assertRaises(ValueError, check_size, 1, high=0)
"""
SUBJECT, REASON = "Refuse everything under a ceiling of zero", "Zero is falsy, so the check was skipped."
FEATURE = "".join(f"\n\ndef label_{number}(name):\n    return name.center({number}).strip()\n" for number in range(20))


class Limits(Project):
    def save(self, text, path="limits.py"):
        (self.root / path).write_text(text)

    def capture(self, *options, **env):
        return self.run("capture", *options, "--", sys.executable, "-B", "-m", "unittest", "-v", code=None, env=env)

    def failure(self):
        return json.loads(self.capture("--json").stdout)["failures"][0]

    def clone(self, folder, *options):
        self.git("clone", "-q", *options, self.root.as_uri(), str(folder))
        return Limits(folder)


@pytest.fixture
def limits(project):
    limits = Limits(project.root)
    limits.save(BUGGY)
    limits.save(TEST, "test_limits.py")
    limits.commit("Add limits")
    return limits


def fix_on_a_branch(limits, more=""):
    """Record a failure and its fix as CI would, and let the default branch move on."""
    limits.git("switch", "-qc", "topic")
    limits.capture(CI="true")
    limits.save(FIXED)
    fix = limits.commit(f"{SUBJECT}\n\n{REASON}")
    limits.capture(CI="true")
    limits.save(FIXED + more)
    limits.commit("Add labels\n\nThe page needs them.")
    limits.git("switch", "-q", "main")
    limits.save("x = 1\n", "other.py")
    limits.commit("Other work")
    return fix


def test_the_reason_of_the_fix_is_the_cause_until_one_is_written(limits):
    id = limits.failure()["episode"]
    limits.save(FIXED)
    fix = limits.commit(f"{SUBJECT}\n\n{REASON}")
    limits.capture()
    limits.save(BUGGY)
    shown = limits.capture().stderr
    assert f"From the message of {fix[:7]}: {REASON}" in shown
    assert "orgmem learn" not in shown
    assert REASON in " ".join(limits.run("show", id).stdout.split())
    assert not limits.json("show", id)["learning"]
    assert REASON in limits.run("learn", code=2).stderr
    limits.run("learn", "--yes")
    assert limits.json("show", id)["learning"] == {"rootCause": REASON}
    assert limits.failure()["causeFrom"] is None


def test_a_fix_that_passed_before_its_commit_is_linked_to_that_commit(limits):
    limits.capture()
    limits.save(FIXED)
    limits.capture()
    fix = limits.commit(f"{SUBJECT}\n\n{REASON}")
    limits.save("x = 1\n", "other.py")
    limits.commit("Fix something else\n\nAnother reason.")
    limits.save(BUGGY)
    failure = limits.failure()
    assert (failure["fixedBy"], failure["causeFrom"], failure["rootCause"]) == ([fix], fix, REASON)


def test_each_fix_that_passed_before_its_commit_stays_linked(limits):
    fixes = []
    for mended in FIXED, BUGGY.replace("if high and", "if high != None and"):
        id = limits.failure()["episode"]
        limits.save(mended)
        limits.capture()
        fixes.append(limits.commit(f"{SUBJECT}\n\n{REASON}"))
        limits.save(BUGGY)
        limits.commit("Simplify the check")
    assert limits.json("show", id)["fixedBy"] == fixes


def test_of_several_commits_between_red_and_green_none_is_taken_for_the_cause(limits):
    limits.capture()
    limits.save("x = 1\n", "other.py")
    limits.commit("Add a setting\n\nThe page needs it.")
    limits.save(FIXED)
    limits.commit(f"{SUBJECT}\n\n{REASON}")
    limits.capture()
    limits.save(BUGGY)
    assert limits.failure()["rootCause"] is None


@pytest.mark.parametrize("rewrite", ["squash", "forge squash", "rebase", "cherry-pick"])
def test_the_link_survives_a_rewrite_and_the_gate_with_it(limits, tmp_path, rewrite):
    original = fix_on_a_branch(limits, FEATURE)
    if "squash" in rewrite:
        limits.git("merge", "-q", "--squash", "topic")
        listed = f"Limits (#12)\n\n* {SUBJECT}\n\n{REASON}\n\n* Add labels\n\nThe page needs them."
        limits.git("commit", "-q", *(["-m", listed] if "forge" in rewrite else ["--no-edit"]))
        fix = limits.git("rev-parse", "HEAD")
    else:
        limits.git(*(["rebase", "main", "topic"] if rewrite == "rebase" else ["cherry-pick", "main..topic"]))
        limits.git("switch", "-qC", "main")
        fix = limits.git("rev-parse", "HEAD^")
    limits.git("branch", "-qD", "topic")
    mate = limits.clone(tmp_path / "mate")
    assert not mate.git("cat-file", "-t", original, check=False)
    mate.save(BUGGY + FEATURE)
    (undo,) = mate.json("advise", "--fail-on-undo", code=1)["undoes"]
    failure = mate.failure()
    assert (undo["commit"], undo["record"]) == (fix, failure["episode"])
    assert (failure["fixedBy"], failure["rootCause"]) == ([fix], REASON)
    assert mate.json("show", failure["episode"])["fixedBy"] == [fix]


def test_a_fix_that_this_clone_lacks_is_named_by_its_subject_alone(limits, tmp_path):
    original = fix_on_a_branch(limits)
    limits.git("checkout", "topic", "--", ".claude")
    limits.commit("Only the memory")
    limits.git("branch", "-qD", "topic")
    shown = limits.clone(tmp_path / "mate").capture().stderr
    assert SUBJECT in shown
    assert original[:7] not in shown


def test_a_shallow_clone_names_no_fix(limits, tmp_path):
    limits.capture(CI="true")
    limits.save(FIXED)
    limits.commit(SUBJECT)
    limits.save("Hello\n", "README.md")
    limits.commit("Reword the readme")
    shallow = limits.clone(tmp_path / "shallow", "--depth", "1")
    (resolved,) = json.loads(shallow.capture("--json", CI="true").stdout)["resolved"]
    assert resolved["commits"] == []


def test_a_teammate_without_the_episode_still_gets_the_reason(limits, tmp_path):
    limits.save(FIXED)
    limits.commit(f"Fix a ceiling of zero\n\n{REASON}")
    mate = limits.clone(tmp_path / "mate")
    mate.save(BUGGY)
    assert REASON in mate.capture().stderr


def test_a_slip_between_two_commits_is_not_listed_but_is_recognised(limits):
    limits.save(FIXED)
    limits.commit(SUBJECT)
    typo = FIXED.replace("size > high", "szie > high")
    limits.save(typo)
    id = limits.failure()["episode"]
    assert limits.json("stats")["total"] == 1
    limits.save(FIXED + FEATURE)
    limits.capture()
    limits.commit("Add labels\n\nThe page needs them.")
    assert (limits.json("stats")["total"], limits.json("stats")["signals"]) == (0, 0)
    assert limits.json("query", "szie")["memories"] == limits.json("list")["memories"] == []
    assert limits.json("show", id)["id"] == id
    limits.run("related", id)
    limits.save(typo)
    failure = limits.failure()
    assert (failure["verdict"], failure["episode"], failure["rootCause"]) == ("known", id, None)
    assert not limits.git("ls-files", ".claude/memory/episodes")


@pytest.mark.parametrize("policy", ["oldest", "least-used", "lowest-confidence"])
def test_forget_takes_unexplained_failures_first(limits, policy):
    limits.run("add", "knowledge", "Never retry a payment without a key", "--confidence", "0.3")
    id = json.loads(limits.capture("--json", CI="true").stdout)["episode"]
    assert [record["id"] for record in limits.json("forget", "--max-records", 1, "--policy", policy)["records"]] == [id]


def test_stats_count_what_happened(limits):
    limits.capture(CI="true")
    limits.save(FIXED)
    limits.commit(f"Fix a ceiling of zero\n\n{REASON}")
    limits.capture(CI="true")
    limits.commit("Memory")
    limits.save(BUGGY)
    limits.capture()
    limits.run("advise")
    counts = {"days": 30, "failuresAnswered": 1, "lessonsGiven": 0, "commitsGiven": 0, "warnings": 1}
    assert limits.json("stats")["recentHelp"] == counts | {"warningsSettled": 0, "warningsHeeded": 0}
    limits.save(FIXED + FEATURE)
    limits.commit("Heed the warning")
    limits.save(BUGGY + FEATURE)
    limits.run("advise")
    limits.commit("Ignore the warning")
    limits.capture(CI="true")
    stats = limits.json("stats")
    assert stats["recentHelp"] == counts | {"warnings": 2, "warningsSettled": 2, "warningsHeeded": 1}
    assert stats["returns"] == {"withLesson": {"fixed": 0, "returned": 0}, "withoutLesson": {"fixed": 1, "returned": 1}}
    assert "Gone by the next commit: 1 of 2 warned changes." in " ".join(limits.run("stats").stdout.split())


class Agent:
    """Claude Code, as its hooks see it."""

    def __init__(self, limits, session="one"):
        self.limits, self.session = limits, session

    def send(self, name, tool, given, **fields):
        event = {"hook_event_name": name, "session_id": self.session, "tool_name": tool, "tool_input": given}
        said = self.limits.run("hook", input=json.dumps(event | fields), env={"ORGMEM_HOOK_SECONDS": "120"}).stdout
        return json.loads(said)["hookSpecificOutput"]["additionalContext"] if said else ""

    def edit(self, text, path="limits.py"):
        old = (self.limits.root / path).read_text()
        self.limits.save(text, path)
        return self.send("PostToolUse", "Edit", {"file_path": path, "old_string": old, "new_string": text})

    def test(self):
        done = subprocess.run(
            [sys.executable, "-B", "-m", "unittest"], cwd=self.limits.root, capture_output=True, text=True, check=False
        )
        command = {"command": "python -m unittest"}
        if done.returncode:
            return self.send("PostToolUseFailure", "Bash", command, error=f"Exit code 1\n{done.stderr}")
        return self.send("PostToolUse", "Bash", command, tool_response={"stdout": done.stderr})

    def mend(self):
        """Turn the failure green, and return the id that the hook asks about."""
        self.test()
        self.edit(FIXED)
        asked = self.test()
        assert "\n" not in asked
        return "".join(re.findall(r"orgmem learn --id (\S+)", asked))


@pytest.mark.process
def test_an_agent_is_asked_once_and_its_answer_belongs_to_the_failure(limits):
    agent = Agent(limits)
    id = agent.mend()
    assert (agent.test(), limits.git("status", "--porcelain")) == ("", "M limits.py")
    limits.run("learn", "--id", id, "Zero is falsy")
    assert limits.json("inbox", "list")["items"] == []
    limits.save(BUGGY)
    assert "Cause: Zero is falsy" in Agent(limits, "two").test()
    assert limits.json("stats")["recentHelp"]["lessonsGiven"] == 1


@pytest.mark.process
def test_an_agent_that_does_not_answer_is_later_told_the_reason_of_its_commit(limits):
    Agent(limits).mend()
    fix = limits.commit(f"{SUBJECT}\n\n{REASON}")
    limits.save(BUGGY)
    assert f"Cause: From the message of {fix[:7]}: {REASON}" in Agent(limits, "two").test()


@pytest.mark.process
@pytest.mark.parametrize("slip", ["a typo", "a new test", "a new file of tests"])
def test_a_typo_or_a_test_first_red_brings_no_request_and_no_item(limits, slip):
    if slip == "a typo":
        limits.save(FIXED)
        limits.commit()
        limits.save(FIXED.replace("size > high", "szie > high"))
    else:
        limits.git(*(["rm", "-q"] if "file" in slip else ["add"]), "test_limits.py")
        if "file" not in slip:
            limits.save("import unittest\n", "test_limits.py")
        limits.commit()
        limits.save(TEST, "test_limits.py")
    assert Agent(limits).mend() == ""
    assert (limits.json("inbox", "list")["items"], limits.json("stats")["total"]) == ([], 0)


@pytest.mark.process
def test_a_failure_that_outlives_several_edits_is_worth_asking_about(limits):
    agent = Agent(limits)
    for attempt in range(2):
        agent.edit(f"{BUGGY}# attempt {attempt}\n")
        agent.test()
    agent.edit(f"{BUGGY}# one more\n")
    assert agent.mend()


@pytest.mark.process
def test_the_inbox_item_has_the_likely_cause_and_fix_and_takes_what_is_typed(limits):
    id = Agent(limits).mend()
    with Memory.open(limits.root) as memory:
        (item,) = memory.inbox.list()
        (proposal,) = memory.inbox.preview(item.id)
        assert proposal["record"]["learning"] == {"rootCause": "limits.py had `if high and size > high:`."}
        assert "now has `if high is not None and size > high:`" in proposal["record"]["event"]["outcome"]
        memory.inbox.correct(item.id, f"{item.text}\nCause: Zero is falsy.\nAlways compare with None.")
        assert [promoted.id for promoted in memory.inbox.promote(item.id)] == [id]
        episode = memory.get(id)
    assert (episode.learning.root_cause, episode.learning.prevention) == ("Zero is falsy.", "Always compare with None.")
    assert not episode.private


@pytest.mark.process
def test_where_agents_writes_are_reviewed_the_answer_waits_in_the_inbox(limits):
    limits.write("config.yaml", "agentWrites: inbox\n")
    limits.commit()
    held = limits.json("learn", "--id", Agent(limits).mend(), "Zero is falsy")
    assert limits.git("status", "--porcelain") == "M limits.py"
    (promoted,) = limits.json("inbox", "promote", held["inbox"])["records"]
    assert limits.json("show", promoted["id"])["learning"]["rootCause"] == "Zero is falsy"
