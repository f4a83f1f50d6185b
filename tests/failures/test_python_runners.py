"""pytest and unittest, run for real."""

import os
import subprocess
import sys

import pytest

from orgmem.failures.junit import read_junit
from orgmem.failures.model import Failure
from orgmem.failures.runners.registry import read_results

SHOP = '''
def price(name):
    return {"tea": 3}[name]

def order():
    try:
        price("x")
    except KeyError as error:
        raise ValueError("bad order:\\n\\nno such item") from error

def double(n):
    """
    >>> double(2)
    5
    """
    return 2 * n
'''
PYTEST = """
import pytest, shop

@pytest.fixture
def db():
    raise OSError("no database")

def test_raised():
    print("E   noise")
    shop.price("milk")

def test_where():
    assert len([1]) == 4

class TestCart:
    @pytest.mark.parametrize("name", ["a - b.c", "ok"])
    def test_case(self, name):
        assert name == "ok"

def test_lines():
    shop.order()

def test_setup(db): pass

def test_lookup(nope): pass

@pytest.mark.skip
def test_later(): pass
"""
UNITTEST = '''
import unittest, shop

class Cart(unittest.TestCase):
    def test_a_raised(self):
        """Has a docstring."""
        shop.price("milk")

    def test_b_cases(self):
        for n in (1, 2):
            with self.subTest(n=n):
                self.assertEqual(n, 0)

    def test_c_prints(self):
        print("noise", flush=True)

    @unittest.skip("later")
    def test_d_later(self): pass
'''
FAILED = {
    "test_shop.test_raised": ("KeyError", "'milk'", "price", 3),
    "test_shop.test_where": ("AssertionError", "assert 1 == 4\n +  where 1 = len([1])", "test_where", 13),
    "test_shop.TestCart.test_case[a - b.c]": ("AssertionError", "assert 'a - b.c' == 'ok'", "test_case", 18),
    "test_shop.test_lines": ("ValueError", "bad order:\n\nno such item\nCaused by: KeyError: 'x'", "price", 3),
    "test_shop.test_setup": ("OSError", "no database", "db", 6),
    "test_shop.test_lookup": ("", "fixture 'nope' not found", "", 25),
}


@pytest.fixture
def run(tmp_path):
    files = {"shop": SHOP, "test_shop": PYTEST, "cart": UNITTEST, "broken": "import nope", "pytest": None}
    for name, text in files.items():
        (tmp_path / (f"{name}.py" if text else f"{name}.ini")).write_text(text or "[pytest]")

    def run(*arguments, ci=""):
        kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        env = kept | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"} | ({"CI": ci} if ci else {})
        command = [sys.executable, "-m", *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
        ).stdout

    return run


def identities(results):
    return {one.test: (one.error_type, one.message, *one.frames[0][1:3]) for one in results.failures}


@pytest.mark.parametrize("flag", ["-ra", "-q", "-qq", "-v", "-vv", "-rA", "-rN", "--tb=short", "--tb=native"])
def test_pytest_gives_one_identity_in_every_form(run, tmp_path, flag):
    results = read_results(run("pytest", flag, "--junitxml=r.xml", ci="true" if flag == "-ra" else ""))
    assert identities(read_junit([tmp_path / "r.xml"]).results) == FAILED
    # With no summary, nothing names a test's file.
    assert identities(results) == {test.removeprefix("test_shop." * (flag == "-rN")): FAILED[test] for test in FAILED}
    assert (results.ran, results.skips, results.finished) == (7, 1, True)
    assert results.lists_all == (flag in ("-v", "-vv", "-rA"))
    assert results.passed == ({"test_shop.TestCart.test_case[ok]"} if results.lists_all else set())


@pytest.mark.parametrize("style", ["line", "no"])
def test_a_single_line_ends_in_a_gap(run, style):
    found = {one.test: one for one in read_results(run("pytest", f"--tb={style}")).failures}
    assert found.keys() == FAILED.keys()
    assert found["test_shop.test_lines"][1:3] == ("ValueError", "bad order:...")
    assert [frame.line for frame in found["test_shop.test_raised"].frames] == [3] * (style == "line")


def test_a_run_that_stops_is_not_finished(run):
    stopped, unloaded = read_results(run("pytest", "-x")), read_results(run("pytest", "broken.py"))
    assert (len(stopped.failures), stopped.finished) == (1, False)
    assert identities(unloaded) == {"broken": ("ModuleNotFoundError", "No module named 'nope'", "<module>", 1)}
    assert (unloaded.ran, unloaded.finished) == (0, False)


def test_a_green_run_tells_passed_from_skipped(run):
    results = read_results(run("pytest", "-v", "-k", "later or (case and not b.c)"))
    assert (results.passed, results.skipped) == ({"test_shop.TestCart.test_case[ok]"}, {"test_shop.test_later"})
    assert (results.failures, results.ran, results.lists_all, results.finished) == ([], 1, True, True)
    assert results.platform == f"{sys.platform}, Python {sys.version_info.major}.{sys.version_info.minor}"


def test_a_doctest(run, tmp_path):
    results = read_results(run("pytest", "--doctest-modules", "shop.py", "--junitxml=r.xml"))
    assert [one[:3] for one in results.failures] == [("shop.double", "DocTestFailure", "Expected:\n    5\nGot:\n    4")]
    assert results.failures == read_junit([tmp_path / "r.xml"]).results.failures


@pytest.mark.parametrize("marker", ["... [40 lines truncated] ...\n", ""])
def test_a_cut_gives_no_test_the_error_of_another(run, marker):
    log = run("pytest")
    head = log[: log.index('>       shop.price("milk")')]
    results = read_results(head + marker + log[log.index(">       shop.order()") :])
    assert {one.test for one in results.failures} == FAILED.keys()
    assert Failure("test_shop.test_raised", "KeyError", "'milk'...") in results.failures
    results = read_results(log[: log.index("____ test_where")].rstrip("_") + marker + log.splitlines()[-1])
    assert identities(results)["test_raised"] == FAILED["test_shop.test_raised"]
    assert not results.finished


@pytest.mark.parametrize("flags", [[], ["-v"], ["-b"]])
def test_unittest(run, flags):
    results = read_results(run("unittest", *flags, "cart"))
    assert identities(results) == {
        "cart.Cart.test_a_raised": ("KeyError", "'milk'", "price", 3),
        "cart.Cart.test_b_cases": ("AssertionError", "1 != 0", "test_b_cases", 12),
    }
    assert (results.ran, results.skips, results.finished, results.lists_all) == (3, 1, True, flags == ["-v"])
    if results.lists_all:
        assert (results.passed, results.skipped) == ({"cart.Cart.test_c_prints"}, {"cart.Cart.test_d_later"})


def test_unittest_that_stops_is_not_finished(run):
    assert not read_results(run("unittest", "-f", "cart")).finished
    results = read_results(run("unittest", "broken"))
    assert [one[:3] for one in results.failures] == [("broken", "ModuleNotFoundError", "No module named 'nope'")]
    assert not results.finished
