"""The samples are one small project, run by each tool."""

from pathlib import Path

import pytest

from orgmem.failures.junit import read_junit
from orgmem.failures.runners import jest, mocha, node, vitest
from orgmem.failures.traces.javascript import failure_of

SAMPLES = Path(__file__).parent / "samples"
READERS = {"jest": jest, "vitest": vitest, "mocha": mocha, "node": node}
FILE = "test/vitest.test.mjs "
LOGS = [f"{tool}/{file.name}" for tool in READERS for file in sorted((SAMPLES / tool).glob("*.log"))]
FULL = {
    "jest": "default.log verbose.log bail.log report.xml",
    "vitest": "default.log verbose.log dot.log tap.log tap-flat.log report.xml",
    "mocha": "spec.log dot.log tap.log list.log report.xml xunit.xml",
    "node": "spec20.log spec24.log tap20.log tap24.log report20.xml report24.xml",
}
STRICT = "AssertionError: Expected values to be strictly equal:\n1 !== 2"
DEEP = (
    "AssertionError: Expected values to be strictly deep-equal:\n+ actual - expected\n{\na: 1,\n+   b: 2\n-   b: 3\n}"
)
ASSERTED = {
    "jest": (
        "Error: expect(received).toBe(expected) // Object.is equality\nExpected: 2\nReceived: 1",
        "Error: expect(received).toEqual(expected) // deep equality\n- Expected  - 1\n+ Received  + 1\n"
        'Object {\n"a": 1,\n-   "b": 3,\n+   "b": 2,\n}',
    ),
    "vitest": (
        "AssertionError: expected 1 to be 2 // Object.is equality",
        "AssertionError: expected { a: 1, b: 2 } to deeply equal { a: 1, b: 3 }",
    ),
    "mocha": (STRICT, DEEP),
    "node": (STRICT, DEEP),
}


def text(sample):
    return (SAMPLES / sample).read_text(encoding="utf-8")


def read(sample):
    if sample.endswith(".xml"):
        return read_junit([SAMPLES / sample]).results
    return READERS[sample.partition("/")[0]].read(text(sample))


def short(tests):
    return {test.removeprefix(FILE) for test in tests}


@pytest.mark.parametrize(("tool", "form"), [(tool, form) for tool, forms in FULL.items() for form in forms.split()])
def test_every_form_gives_the_same_failures(tool, form):
    failures = {failure.test: failure for failure in read(f"{tool}/{form}").failures}
    wanted = {
        "cart price reads the cost": ("TypeError: Cannot read properties of undefined (reading 'net')", 2, False),
        "cart pays": ("RangeError: payment refused\nreason: card expired", 5, False),
        "cart counts": (ASSERTED[tool][0], 10, True),
        "cart compares": (ASSERTED[tool][1], 9, True),
    }
    for test, (error, line, in_test) in wanted.items():
        failure = failures[FILE * (tool == "vitest") + test]
        frame = failure.frames[0]
        assert (failure.error, frame.line, frame.in_test) == (error, line, in_test)
        assert (f"test/{tool}.test." if in_test else "src/cart.js") in frame.file
    assert not short(failures) & {"cart", "cart price", "outer", "later", "connects", "net connects"}


@pytest.mark.parametrize("sample", LOGS)
def test_only_its_own_reader_takes_a_log(sample):
    assert [tool for tool, reader in READERS.items() if reader.MARK.search(text(sample))] == [sample.split("/")[0]]


BOTH = {"cart is empty", "cart price rounds"}


@pytest.mark.parametrize(
    ("sample", "passed", "ran", "skips", "finished"),
    [
        ("jest/verbose.log", {*BOTH, "net connects"}, 8, 1, True),
        ("jest/report.xml", {*BOTH, "net connects"}, 8, 1, True),
        ("jest/green.log", {"cart is empty", "net connects"}, 2, 7, True),
        ("jest/one.log", set(), 1, 8, True),
        ("jest/default.log", set(), 8, 1, False),
        ("jest/bail.log", set(), 8, 1, False),
        ("vitest/default.log", {*BOTH, "connects"}, 7, 2, False),
        ("vitest/green.log", {"cart is empty", "connects"}, 2, 7, True),
        ("vitest/bail.log", {"cart is empty"}, 2, 1, False),
        ("vitest/dot.log", set(), 7, 2, False),
        ("mocha/green.log", BOTH, 2, 1, True),
        ("mocha/tap.log", {*BOTH, "net connects"}, 8, 1, False),
        ("mocha/list.log", {*BOTH, "net connects"}, 8, 1, False),
        ("mocha/bail.log", {"cart is empty"}, 2, 1, False),
        ("mocha/load.log", set(), 0, 0, False),
        ("node/spec24.log", BOTH, 9, 2, False),
        ("node/tap20.log", BOTH, 9, 2, False),
        ("node/report24.xml", BOTH, 9, 2, False),
    ],
)
def test_what_ran(sample, passed, ran, skips, finished):
    results = read(sample)
    assert (short(results.passed), results.ran, results.skips, results.finished) == (passed, ran, skips, finished)
    assert results.lists_all == bool(passed)


@pytest.mark.parametrize(
    ("sample", "test", "error"),
    [
        ("jest/default.log", "test/load.test.js", "Error: Cannot find module '../src/gone.js'"),
        ("vitest/dot.log", "test/vload.test.mjs", "Error: Cannot find module '../src/gone.js'"),
        ("mocha/load.log", "", "Error: Cannot find module '../src/gone.js'"),
        ("node/tap24.log", "test/load.test.js", "Error: Cannot find module '../src/gone.js'"),
        ("jest/default.log", "stock lists", "Error: no database"),
        ("vitest/report.xml", f"{FILE}stock", "Error: no database"),
        ("mocha/dot.log", "stock", "Error: no database"),
        ("mocha/xunit.xml", "stock", "Error: no database"),
        ("node/spec20.log", "stock", "Error: no database"),
        ("node/dot24.log", "reads the cost", "TypeError: Cannot read"),
    ],
)
def test_files_that_do_not_load_and_hooks(sample, test, error):
    assert {failure.test: failure.error for failure in read(sample).failures}[test].startswith(error)


def test_a_missing_module_is_the_same_whichever_file_asked_for_it():
    assert read("mocha/load.log").failures[0].message == "Cannot find module '../src/gone.js'"


def test_a_retry_that_passes():
    assert [(one.test, one.message) for one in read("jest/verbose.log").retried] == [("net connects", "too slow")]
    assert [one.test for one in read("vitest/default.log").retried] == [f"{FILE}connects"]


@pytest.mark.parametrize("sample", LOGS)
def test_a_cut_log_invents_nothing(sample):
    whole, lines, reader = read(sample), text(sample).split("\n"), READERS[sample.split("/")[0]]
    tests = [f" {failure.test}" for failure in whole.failures]
    for start in range(1, len(lines) - 12, 3):
        for end in range(start + 2, len(lines) - 10, 7):
            cut = reader.read("\n".join([*lines[:start], "... [40 lines truncated] ...", *lines[end:]]))
            assert cut.passed <= whole.passed | {"net connects"}, (start, end)
            for failure in cut.failures:
                assert not failure.test or any(test.endswith(f" {failure.test}") for test in tests), (
                    start,
                    end,
                    failure,
                )
            assert not cut.finished or len(cut.failures) == len(whole.failures), (start, end)


@pytest.mark.parametrize("sample", ["jest/verbose.log", "vitest/dot.log", "mocha/dot.log", "node/spec24.log"])
def test_the_failures_after_a_cut_are_whole(sample):
    log = text(sample)
    rest = log[log.rindex("\n", 0, log.rindex("compares") + 200) :]
    cut = READERS[sample.split("/")[0]].read(f"{log[:20]}\n[... output truncated ...]{rest}")
    [found], [wanted] = ([one for one in run.failures if one.test.endswith("pays")] for run in (cut, read(sample)))
    assert (found[1:], cut.finished) == (wanted[1:], False)


def test_paths_with_spaces_and_the_frames_of_a_cause():
    trace = "Error: no\n  at async Cart.pay (C:\\My Shop (old)\\cart.js:3:1)\nCaused by: Error: x\n  at f (a.js:1:1)"
    frames = [frame[:3] for frame in failure_of("t", trace).frames]
    assert frames == [("a.js", "f", 1), ("C:\\My Shop (old)\\cart.js", "pay", 3)]
