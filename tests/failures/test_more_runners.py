"""nextest, gotestsum, Playwright, RSpec, PHPUnit, CTest and `dotnet test`, and the tools that wrap runners.

The samples are the real tools' output, except those of `dotnet test`, which follow its documented form.
"""

import io
import re
from pathlib import Path

import pytest

from orgmem import ProjectEvent, Reporter
from orgmem.events.occurrence import Occurrence
from orgmem.failures.junit import read_junit
from orgmem.failures.logs.reader import read_log, summary_of
from orgmem.failures.run import Run
from orgmem.failures.symptoms import same_error, same_test

SAMPLES = Path(__file__).parent / "samples"
TEA = "no tea on the list"
# By log: the report of the same run, a part of each failure's title, and the flaky tests.
RUNS = {
    "nextest/retries.log": (
        "report.xml",
        {"crashed": "SIGABRT", "equal": "left == right", "raised": TEA, "slow": "timeout"},
        ["shop.tests::flaky"],
    ),
    "gotestsum/testname.log": ("rerun.xml", {"top_shelf": "no column named bay"}, ["stock.TestFlaky"]),
    "gotestsum/pkgname.log": ("rerun.xml", {"top_shelf": "no column named bay"}, ["stock.TestFlaky"]),
    "gotestsum/crashes.log": (None, {"TestCrash": "nil map", "TestSlow": "timed out"}, []),
    "playwright/list.log": (
        "report.xml",
        {"adds up": "toBe", "syncs": TEA, "is quick": "timeout", "crashes": "exited unexpectedly"},
        ["tests/cart.spec.js is flaky"],
    ),
    "rspec/progress.log": (
        "report.xml",
        {"syncs": TEA, "is quick": "execution expired", "adds up": "expected: 4", "has a price": TEA},
        ["spec/shop_spec.rb:13"],
    ),
    "rspec/unloaded.log": (None, {"": "cannot load such file"}, []),
    "phpunit/default.log": (
        "report.xml",
        {"testRaised": "No tea", "testWrapped": "No tea", "testEqual": "identical", '"large"': "9", "#0": "7"},
        [],
    ),
    "phpunit/fatal.log": (None, {"": "Allowed memory size"}, []),
    "ctest/output.log": ("report.xml", {"prices": TEA, "crashed": "SEGFAULT", "slow": "Timeout"}, ["flaky"]),
    "dotnet/xunit.log": ("report.xml", {"Syncs": TEA, "AddsUp(size: 3)": "Values differ"}, []),
    "dotnet/crash.log": (None, {"Recurses": "Stack overflow"}, []),
}
RUNS["playwright/dot.log"] = RUNS["playwright/list.log"]
RUNS["rspec/documentation.log"] = RUNS["rspec/progress.log"]


def run_of(name):
    with (SAMPLES / name).open("rb") as log:
        return Run(read_log(log), None, "test")


def verdicts(memory, log="", **fields):
    report = memory.event(ProjectEvent("failure", log=io.BytesIO(log.encode()) if log else None, job="test", **fields))
    return sorted(failure.verdict for failure in report.failures)


@pytest.mark.parametrize("name", RUNS)
def test_failures_have_their_error_and_retries_are_flakes(name, project):
    _, errors, flaky = RUNS[name]
    occurrence = Occurrence(ProjectEvent("failure", log=SAMPLES / name), project.root, Reporter())
    failures = occurrence.run.failures
    assert len(failures) == len(errors)
    for failure, (test, error) in zip(failures, errors.items(), strict=True):
        assert failure.test.endswith(test)
        assert error in occurrence.title_of([failure]).removeprefix(failure.test)
    assert [failure.test for failure in occurrence.run.retried] == flaky


@pytest.mark.parametrize("name", [name for name, (report, *_) in RUNS.items() if report])
def test_the_console_and_the_report_agree(name):
    logged = run_of(name).symptoms.each
    reported = Run(None, read_junit([(SAMPLES / name).with_name(RUNS[name][0])]), "test").symptoms.each
    assert len(logged) == len(reported)
    for own in logged:
        (other,) = (symptom for symptom in reported if same_test(symptom.test, own.test))
        # PHPUnit's report leaves out what caused an error, and that of an older CTest how a test ended.
        assert same_error(own, other) or own.test.endswith("testWrapped") or other.is_unread


@pytest.mark.parametrize("wrapper", ["turbo", "pnpm", "nx", "nx-static", "lerna"])
def test_a_wrapper_changes_no_failure_and_keeps_packages_apart(wrapper, memory):
    plain = [*run_of("wrapped/api.log").symptoms.each, *run_of("wrapped/web.log").symptoms.each]
    wrapped = run_of(f"wrapped/{wrapper}.log")
    assert sorted(symptom._replace(task="") for symptom in wrapped.symptoms.each) == sorted(plain)
    assert verdicts(memory, (SAMPLES / "wrapped/api.log").read_text()) == ["new"]
    report = memory.event(ProjectEvent("failure", log=SAMPLES / f"wrapped/{wrapper}.log", job="test"))
    assert (report.failures[0].verdict, len(report.failures[0].tests)) == ("known", 1)
    assert sum(len(failure.tests) for failure in report.failures) == 3


def interleaved(prefixes_and_texts, *, without_blanks=False):
    columns = [
        [f"{prefix} {line}" for line in text.split("\n") if line or not without_blanks]
        for prefix, text in prefixes_and_texts.items()
    ]
    return "\n".join(column[row] for row in range(max(map(len, columns))) for column in columns if row < len(column))


@pytest.mark.parametrize(
    "name", ["pytest/xdist.log", "go/default.log", "cargo/default.log", "maven/q.log", "rspec/progress.log"]
)
def test_docker_compose_changes_no_failure(name):
    services = {"tests-1  |": (SAMPLES / name).read_text(), "db-1     |": "LOG: ready\nERROR: no role app\n" * 3}
    run = Run(summary_of(interleaved(services) + "\ntests-1 exited with code 1"), None, "test")
    assert [symptom._replace(task="") for symptom in run.symptoms.each] == list(run_of(name).symptoms.each)


@pytest.mark.parametrize("runner", ["jest", "vitest", "mocha"])
def test_pnpm_drops_blank_lines_and_no_failure(runner):
    name = next(log for log in (f"{runner}/default.log", f"{runner}/spec.log") if (SAMPLES / log).exists())
    log = interleaved({"apps/web test:": (SAMPLES / name).read_text()}, without_blanks=True)
    run = Run(summary_of(f"Scope: 2 of 3 workspace projects\napps/web test$ {runner}\n{log}"), None, "test")
    assert [symptom._replace(task="") for symptom in run.symptoms.each] == list(run_of(name).symptoms.each)


def test_two_packages_that_do_not_build_are_two_failures(memory):
    errors = {"web": "src/a.ts(3,1): error TS2304: Cannot find name 'tea'.", "api": "Error: Cannot find module 'pg'"}
    tasks = {
        f"{name}:build:": f"cache miss, executing 1a\n{error}\n ELIFECYCLE  Command failed."
        for name, error in errors.items()
    }
    assert verdicts(memory, errors["web"]) == ["new"]
    assert verdicts(memory, interleaved(tasks) + "\n ERROR  run failed: command  exited (1)") == ["known", "new"]


def test_a_loggers_name_and_a_files_are_no_prefix():
    log = "INFO:root: a\nWARNING:shop:   b\nmain.c:12: error: c\n" * 9
    assert summary_of(log).text == log.strip()


def python_chain(root):
    return (
        "E   {root}\n\nshop/a.py:3: {kind}\n\nThe above exception was the direct cause of the following exception:\n\n"
        "E   SyncError: the sync failed\n\nshop/a.py:9: SyncError\n"
    ).format(root=root, kind=root.partition(":")[0])


PYTEST = (
    "=== FAILURES ===\n___ test_sync ___\n\n{}=== short test summary info ===\nFAILED t.py::test_sync\n1 failed in 0.1s"
)
GROUP = """\
  + Exception Group Traceback (most recent call last):
  |   File "/app/shop/a.py", line 4, in sync
  | ExceptionGroup: the sync failed (1 sub-exception)
  +-+---------------- 1 ----------------
    | Traceback (most recent call last):
    |   File "/app/shop/a.py", line 1, in load
    | KeyError: '{}'
    +------------------------------------
"""
WRAPPED = {
    "raise from": PYTEST.format(python_chain("KeyError: '{}'")),
    "exception group": PYTEST.format(GROUP),
    "a script's group": GROUP,
    "jest": (SAMPLES / "wrapped/web.log").read_text().replace("{", "{{").replace("}", "}}").replace(TEA, "{0}"),
    "node": "Error: the sync failed\n    at sync (/a.js:3:9) {{\n  [cause]: Error: {}\n      at f (/a.js:1:1)\n}}",
    "java": 'Exception in thread "main" com.a.SyncException: failed\n\tat a.B.c(B.java:3)\n'
    "Caused by: java.io.IOException: {}",
    "anyhow": "Error: the sync failed\n\nCaused by:\n    0: loading\n    1: {}",
    "go": "--- FAIL: TestSync (0.00s)\n    a_test.go:9: sync: load: {}\nFAIL\nFAIL\tshop\t0.1s",
}


@pytest.mark.parametrize("form", WRAPPED)
def test_two_errors_under_one_wrapper_are_two_failures(form, memory):
    first, other = (WRAPPED[form].format(cause) for cause in ("the list is gone", "a column is missing"))
    verdicts(memory, first)
    assert set(verdicts(memory, first)) == {"known"}
    assert set(verdicts(memory, other)) != {"known"}


@pytest.mark.parametrize(
    "case",
    [
        '<testcase name="t"><failure message="Failed"/><system-out>Loading\nerror: {}</system-out></testcase>',
        '<testcase name="t"><system-err>error: {}</system-err><failure/></testcase>',
        '<testcase name="t"><error message="exited with error code 1"/></testcase><system-out>error: {}</system-out>',
        '<testcase name="t"><failure message="Test failed">t\nerror: {}</failure></testcase>',
    ],
    ids=["ctest", "before", "bazel", "below"],
)
def test_a_report_that_only_says_failed_has_its_error_elsewhere(case, memory, tmp_path):
    def report(error):
        (tmp_path / "report.xml").write_text(f"<testsuite>{case.format(error)}</testsuite>")
        return memory.event(ProjectEvent("failure", junit=[tmp_path / "report.xml"])).failures[0]

    assert report("the list is gone").title == "t failed: error: the list is gone"
    assert report("the list is gone").verdict == "known"
    assert report("a column is missing").verdict == "likely"


@pytest.mark.parametrize(
    "log",
    [
        "FAILED tests/test_a.py::test_sum\n1 failed in 0.1s",
        "✗ adds up the items\n1 test failed",
        "make: *** [Makefile:3: test] Error 1",
        "Tests failed. See above.",
        (SAMPLES / "ctest/default.log").read_text().replace("SEGFAULT", "Failed").replace("(Timeout)", "(Failed)"),
    ],
)
def test_without_an_error_nothing_is_known_and_no_run_adds_another_episode(log, memory):
    assert verdicts(memory, log) == ["new"]
    memory.failures.learn("The list was not deployed")
    assert [verdicts(memory, log) for _ in range(3)] == [["likely"]] * 3
    assert memory.stats()["total"] == 2


def test_two_panics_in_one_file_are_two_causes(memory):
    panics = {"a": (2, "no currency"), "b": (4, "the lock is poisoned")}
    panics |= dict.fromkeys("c", (6, "called `Option::unwrap()` on a `None` value"))
    panics["d"] = (8, panics["c"][1])
    log = "".join(
        f"---- {test} stdout ----\nthread '{test}' panicked at src/lib.rs:{line}:1:\n{message}\n\n"
        for test, (line, message) in panics.items()
    )
    assert verdicts(memory, log) == ["new"] * 4


@pytest.mark.parametrize("pod", ["api-{}", "api-7d9f8c6b54-{}", "backup-28374650-{}", "api-5c9bd7-{}"])
def test_a_pods_random_name_splits_no_failure(pod, memory):
    logs = [f'Error: pod "{pod.format(ending)}" was evicted' for ending in ("x7k2p", "xkqzp", "24567", "bcdfg")]
    assert [verdicts(memory, log)[0] for log in logs] == ["new", "known", "known", "known"]
    assert verdicts(memory, re.sub(r'"\w+-', '"search-', logs[0])) != ["known"]
