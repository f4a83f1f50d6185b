"""A failure is known by its cause, with real runs of pytest in a real repository."""

import io
import json
import os
import sys
from contextlib import chdir
from dataclasses import replace

import pytest

from orgmem import FlakyTest, InvalidQueryError, NotFoundError, ProjectEvent, capture
from orgmem.editing.editor import Editor

CODE = """
def total(cart):
    return cart[{key!r}] * 2

def label(name):
    return name.{method}()
"""
TESTS = """
from shop import label, total

def test_total():
    assert total({"price": 2}) == 4

def test_total_of_nothing():
    assert total({"price": 0}) == 0

def test_label():
    assert label("tea") == "Tea"
"""


class Shop:
    def __init__(self, project, memory, clock):
        self.project, self.memory, self.clock = project, memory, clock
        (project.root / ".gitignore").write_text("*.xml\n")
        (project.root / "test_shop.py").write_text(TESTS)
        self.change("Start")

    def change(self, message, key="price", method="title"):
        (self.project.root / "shop.py").write_text(CODE.format(key=key, method=method))
        return self.project.commit(message)

    def test(self, *options, **fields):
        self.clock.advance(minutes=1)
        with chdir(self.project.root), open(os.devnull, "w") as quiet:
            command = [sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider", *options]
            event = capture(command, stdout=quiet.fileno(), stderr=quiet.fileno())
            return self.memory.event(replace(event, **fields))


@pytest.fixture
def shop(project, memory, clock, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    return Shop(project, memory, clock)


def verdicts(report):
    return [(failure.verdict, failure.episode) for failure in report.failures]


def report_of(folder, *cases):
    """Each case is a test's name and the XML inside it."""
    listed = "".join(f'<testcase classname="cart" name="{name}">{inner}</testcase>' for name, inner in cases)
    (folder / "report.xml").write_text(f"<testsuite>{listed}</testsuite>")
    return [folder / "report.xml"]


def failed(message, kind="KeyError"):
    return f'<failure type="{kind}" message="{message}"/>'


@pytest.fixture
def run(memory, clock, tmp_path):
    def run(*cases, **fields):
        clock.advance(minutes=1)
        name = "failure" if any("<failure" in inner for _, inner in cases) else "success"
        return memory.event(ProjectEvent(name, junit=report_of(tmp_path, *cases), **fields))

    return run


def test_a_cause_is_known_however_the_tests_were_run(shop, memory, project):
    shop.change("Break the total", key="cost")
    (first,) = shop.test("-q").failures
    assert (first.verdict, first.tests) == ("new", ["test_shop.test_total", "test_shop.test_total_of_nothing"])
    assert memory.failures.learn("The key was renamed").id == first.episode
    (project.root / "test_shop.py").write_text(TESTS.replace("test_total(", "test_sum("))
    for options in (["-x", "--tb=short"], ["-v", "test_shop.py::test_total_of_nothing"], ["--junitxml=r.xml"]):
        report = shop.test(*options, junit=["r.xml"] * ("--junitxml=r.xml" in options))
        assert (verdicts(report), report.failures[0].root_cause) == ([("known", first.episode)], "The key was renamed")
    shop.change("Break the label too", key="cost", method="upper")
    both = shop.test("-q")
    assert [failure.verdict for failure in both.failures] == ["known", "new"]
    assert both.failures[1].tests == ["test_shop.test_label"]
    assert "KeyError" not in memory.get(both.failures[1].episode).body
    assert project.run("list").stdout.count("The key was renamed") == 1


def test_each_failure_is_closed_by_a_run_in_which_its_tests_passed(shop, memory, project):
    shop.change("Break the total", key="cost")
    total = shop.test("-q").episode
    shop.change("Break the label", key="cost", method="upper")
    label = shop.test("-q").failures[1].episode
    fix = shop.change("Mend the total", method="upper")
    assert shop.test("-q", "-k", "label").resolved == shop.test("-q", job="another leg").resolved == []
    assert [(one.id, one.commits) for one in shop.test("--tb=line").resolved] == [(total, (fix,))]
    skipped = TESTS.replace("def test_label", "import pytest\n@pytest.mark.skip\ndef test_label")
    (project.root / "test_shop.py").write_text(skipped)
    project.commit("Skip it")
    assert shop.test("-q").resolved == []
    (project.root / "test_shop.py").write_text(TESTS)
    (project.root / "pytest.ini").write_text("[pytest]\naddopts = -k 'not label'\n")
    project.commit("Leave it out")
    assert shop.test("-q").resolved == []
    (project.root / "pytest.ini").unlink()
    shop.change("Mend the label")
    assert [one.id for one in shop.test("-q", "test_shop.py::test_label").resolved] == [label]
    assert "Mend the total" in project.run("show", total.rpartition("-")[2]).stdout


def test_a_command_that_runs_no_test_closes_nothing(shop):
    shop.change("Break the total", key="cost")
    total = shop.test("-q").episode
    shop.change("Mend the total")
    for option in ("--setup-plan", "--setup-only", "--fixtures", "--version", "--help"):
        assert shop.test(option).resolved == [], option
    assert [one.id for one in shop.test("-qq").resolved] == [total]


def test_long_parameters_leave_room_for_the_error(run):
    assert run((f"pays[{'a long case ' * 20}]", failed("id"))).failures[0].title == "cart.pays[…] failed: KeyError: id"
    assert run(("ships[eu]", failed("zone"))).failures[0].title == "cart.ships[eu] failed: KeyError: zone"


def test_an_episode_comes_to_concern_what_its_fix_changed(run, memory, project):
    (project.root / "test_cart.py").touch()
    project.commit("Test first")
    id = run(("pays", failed("id"))).episode
    (project.root / "cart.py").touch()
    assert run(("pays", "")).resolved == []  # an untracked fix is no flake
    project.commit("Mend")
    assert run(("pays", "<skipped/>")).resolved == run(("other", "")).resolved == []
    assert not run(("pays", "")).resolved[0].flaky
    assert memory.get(id).paths == ["test_cart.py", "cart.py"]


def test_another_leg_of_a_matrix_closes_nothing(run, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("RUNNER_OS", "Windows")
    run(("pays", failed("id")))
    monkeypatch.setenv("RUNNER_OS", "Linux")
    assert run(("pays", "")).resolved == []


def test_a_bland_failure_after_its_lesson_is_only_likely_until_it_is_merged(run, memory, project):
    bland = ("pays", failed("assert 1 == 0", "AssertionError"))
    original = run(bland).episode
    memory.failures.learn("Tax was rounded twice")
    assert verdicts(run(bland)) == [("known", original)]
    project.commit("Other code")
    report = run(bland)
    (failure,) = report.failures
    assert (failure.verdict, failure.like, report.failures[0].root_cause, report.seen) == ("likely", original, "", 1)
    assert original in memory.get(failure.episode).related
    memory.supersede(failure.episode, original)
    again = run(bland)
    assert (verdicts(again), again.seen, again.failures[0].root_cause) == (
        [("known", original)],
        4,
        "Tax was rounded twice",
    )


def test_a_retry_that_passes_is_a_flake_and_no_failure(run, memory, project):
    flake = ("mails", '<flakyFailure type="TimeoutError" message="the outbox was empty"/>')
    first, second = (run(flake) for _ in range(2))
    assert (first.failures, second.resolved) == ([], [])
    assert second.flaky_tests == [FlakyTest("cart.mails", first.flaky_tests[0].episode, 2)]
    red = run(("mails", failed("the outbox was empty", "TimeoutError")))
    assert (red.failures[0].flaky, red.failures[0].flaky_times) == (True, 2)
    run(("pays", '<flakyFailure message="slow"/>'))
    assert [(one["test"], one["times"]) for one in memory.stats()["flakyTests"]] == [
        ("cart.mails", 2),
        ("cart.pays", 1),
    ]
    assert "cart.mails" in project.run("stats").stdout
    for first in range(0, 20, 5):  # a run records five new causes at most
        run(*((f"ships_{n}", '<flakyFailure message="slow"/>') for n in range(first, first + 5)))
    assert "Flaky tests (10 of 22)" in project.run("stats").stdout


def test_a_branch_cut_earlier_gets_the_default_branchs_failures_and_lessons(run, memory, project):
    project.git("branch", "early")
    id = run(("pays", failed("id"))).episode
    project.commit("Record it")
    project.git("branch", "later")
    memory.failures.learn("Orders need an id")
    rule = memory.add_words("knowledge", "Give each order an id", {"related": [id]})
    project.commit("Explain it")
    for branch in ("early", "later"):
        project.git("switch", "-q", branch)
        report = run(("pays", failed("id")), ("ships", failed("refused", "ConnectionError")))
        assert (report.episode, report.failures[0].root_cause, rule in report.advice) == (id, "Orders need an id", True)
        assert [failure.on_default_branch for failure in report.failures] == [True, False]
        project.git("clean", "-fdq")


def test_local_failures_stay_private_until_their_lesson_is_written(run, memory, project, monkeypatch):
    memory.update_settings({"localFailures": "private"})
    project.commit()
    id = run(("pays", failed("id"))).episode
    assert verdicts(run(("pays", failed("id")))) == [("known", id)]
    assert project.git("status", "--porcelain") == ""
    assert project.json("learn", "Orders need an id", "--prevention", "Validate them")["shared"]
    assert (memory.get(id).private, memory.get(id).seen) == (None, 2)
    project.commit()
    assert run(("pays", failed("id"))).seen == 3
    assert project.git("status", "--porcelain") == ""
    other = run(("ships", failed("refused", "ConnectionError"))).episode
    memory.update(other, {"learning.rootCause": "The depot was down"})
    monkeypatch.setenv("CI", "true")
    in_ci = run(("mails", failed("bad", "ValueError"))).episode
    assert [memory.get(one).private for one in (other, in_ci)] == [None, None]


def test_learn_asks_which_of_several(run, memory, project):
    with pytest.raises(NotFoundError, match="No failure"):
        memory.failures.learn("A cause")
    first, second = run(("pays", failed("id")), ("ships", failed("refused", "ConnectionError"))).failures
    refusal = project.run("learn", "A cause", code=2).stderr
    assert first.episode in refusal
    assert second.episode in refusal
    project.run("learn", "Orders need an id", "--id", first.episode)
    assert memory.failures.learn("The depot was down").id == second.episode
    with pytest.raises(InvalidQueryError, match="explained already"):
        memory.failures.learn("Another cause")


def test_the_report_opens_with_its_verdicts(run, memory, project, tmp_path):
    run(("pays", failed("id")))
    memory.failures.learn("Orders need an id")
    (report,) = report_of(tmp_path, ("ships", failed("refused", "ConnectionError")), ("pays", failed("id")))
    lines = project.run("event", "failure", "--junit", report).stdout.splitlines()
    assert lines[0] == "orgmem: 1 known, 1 new"
    assert "  Cause       Orders need an id" in lines
    assert not any("Similar" in line for line in lines)
    keys = {"tests", "verdict", "episode", "like", "why", "flaky", "onDefaultBranch"}
    assert keys <= project.json("event", "failure", "--junit", report)["failures"][0].keys()


def test_a_report_from_before_the_command_is_not_its_report(memory, notices, tmp_path):
    reports = report_of(tmp_path, ("pays", failed("id")))
    log, later = io.BytesIO(b"error: cannot find symbol\n"), reports[0].stat().st_mtime + 5
    report = memory.event(ProjectEvent("failure", log=log, junit=reports, started=later))
    assert (report.failed_tests, report.failures[0].title) == ([], "error: cannot find symbol")
    assert "from before the command" in notices[0]


def test_a_kill_between_the_writes_of_a_success_loses_no_verdict(run, memory, project, monkeypatch):
    rule = memory.add_words("knowledge", "Give each order an id", {"related": [run(("pays", failed("id"))).episode]})
    project.commit("Mend")
    add_signal, written = Editor.add_signal, []

    def only_one(*arguments, **options):
        if written:
            raise KeyboardInterrupt
        written.append(add_signal(*arguments, **options))
        return written[0]

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(Editor, "add_signal", only_one)
        run(("pays", ""))
    assert len(run(("pays", "")).resolved) == 1
    assert len(memory.get(rule).pending_evidence) == 1


def test_an_episode_that_has_only_a_fingerprint_is_known_by_it_and_then_by_its_cause(run, memory, tmp_path):
    cases = [("pays", failed("id")), ("refunds", failed("id"))]
    fingerprint = memory.event(ProjectEvent("failure", junit=report_of(tmp_path, *cases)), dry_run=True).fingerprint
    id = memory.add_words("episode", "Paying fails", {"episodeType": "failure", "fingerprint": fingerprint})
    assert verdicts(run(*cases)) == verdicts(run(cases[1])) == [("known", id)]


def test_ten_thousand_failures_make_five_small_episodes(run, project):
    report = run(*((f"case{n}", failed(f"no {n}", f"Kind{n % 90}Error")) for n in range(10_000)))
    assert (len(report.written), sum(len(failure.tests) for failure in report.failures)) == (5, 10_000)
    assert max(map(len, project.files().values())) < 40_000


def test_a_failure_that_was_fixed_often_fits_on_a_screen(memory, project):
    id = memory.add_words("episode", "Boom", {"episodeType": "failure"})
    for number in range(30):
        memory.add_signal(id, "fixed", commits=[f"{number:07}a"], subjects=[f"Mend {number}"])
    shown = project.run("show", id).stdout
    assert "2026-03-01  0000029  Mend 29" in shown
    assert "and 25 earlier" in shown
    assert len(json.loads(project.run("show", id, "--json").stdout)["fixedBy"]) == 30
